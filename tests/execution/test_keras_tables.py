"""The Keras tables, against the installed Keras."""

import inspect
from functools import partial

import keras
import numpy as np
import pytest
from comparing import compare, infer
from formulas import WIDE_RANGE, assert_has_reach, assert_is_of_kind, identify
from keras.src.losses import ALL_OBJECTS_DICT as LOSS_ALIASES
from PIL import Image
from running import Run, to_numpy

from headlint import cheatsheet
from headlint.frameworks.activations import HIDDEN
from headlint.frameworks.keras import losses, names
from headlint.infer.stdlib import LIBRARY
from headlint.sites import Family, Scale

# The tables also serve older releases. These are theirs alone.
OLD_LOSSES = {"huber_loss", "logcosh", "kullback_leibler_divergence", "cosine_proximity"}

START = "import keras\nimport numpy as np\nimport pandas as pd\nimport tensorflow as tf\nfrom keras import layers\n"


def accepts(function, *arguments):
    try:
        function(*arguments)
    except (ValueError, TypeError):
        return False
    return True


def listed(module):
    return sorted(name.removeprefix(f"{module}.") for name in LIBRARY if name.startswith(f"{module}."))


def site_of(folder, head="layers.Dense(3)", loss="'mse'", metrics="[]"):
    program = f"{START}model = keras.Sequential([{head}])\nmodel.compile(loss={loss}, metrics={metrics})\n"
    return infer(program, folder).sites[0]


def test_activation_names_are_those_that_keras_accepts():
    candidates = {*dir(keras.activations), *names.ACTIVATIONS}
    assert {name for name in candidates if accepts(keras.activations.get, name)} == set(names.ACTIVATIONS)


@pytest.mark.parametrize("name", [name for name in HIDDEN if name in names.ACTIVATIONS])
def test_activation_ranges(name):
    assert_has_reach(name, to_numpy(keras.activations.get(name)(keras.ops.array(WIDE_RANGE))))


@pytest.mark.parametrize("name", names.ACTIVATION_LAYERS)
def test_activation_layers_apply_the_function_they_stand_for(name, tmp_path):
    (step,) = site_of(tmp_path, head=f"layers.Dense(3), layers.{name}()").head.steps
    assert step.name == names.ACTIVATION_LAYERS[name]
    outputs = to_numpy(getattr(keras.layers, name)()(WIDE_RANGE))
    assert step.reach[0] <= outputs.min() <= outputs.max() <= step.reach[1]
    if name not in ("LeakyReLU", "PReLU"):  # their slopes are their own
        assert np.allclose(outputs, to_numpy(keras.activations.get(step.name)(keras.ops.array(WIDE_RANGE))))


@pytest.mark.parametrize("name", [name for name in listed("keras.layers") if hasattr(keras.layers, name)])
def test_default_activations(name, tmp_path):
    parameters = inspect.signature(getattr(keras.layers, name)).parameters
    if "activation" in parameters and name != "Activation":
        default = parameters["activation"].default
        head = site_of(tmp_path, head=f"layers.{name}(3)").head
        assert (head.units, [step.name for step in head.steps]) == (3, [default] if default else [])


@pytest.mark.parametrize("name", [name for name in dir(keras.applications) if name[0].isupper()])
def test_application_defaults(name, tmp_path):
    parameters = inspect.signature(getattr(keras.applications, name)).parameters
    head = site_of(tmp_path, head=f"keras.applications.{name}()").head
    assert parameters["include_top"].default
    assert head.units == parameters["classes"].default
    assert head.activation.name == parameters["classifier_activation"].default


def test_loss_names_are_those_that_keras_accepts():
    def trains_with(name):
        if accepts(keras.losses.get, name):
            return True
        model = keras.Sequential([keras.layers.Dense(2, "softmax")])
        model.compile(loss=name, run_eagerly=True)
        return accepts(model.test_on_batch, np.eye(2), np.eye(2))

    known = {*losses.BY_STRING, *losses.OTHER_STRINGS}
    offered = {name for name in (*dir(keras.losses), *LOSS_ALIASES) if accepts(keras.losses.get, name)} - {"Loss"}
    assert offered <= known
    assert {name for name in known if not trains_with(name)} == OLD_LOSSES


def plain(loss, **options):
    """The loss with any focusing switched off, as a function that gives its mean."""
    parameters = inspect.signature(loss).parameters
    options |= {name: value for name, value in (("gamma", 0.0), ("alpha", 1.0)) if name in parameters}
    function = loss(**options) if inspect.isclass(loss) else partial(loss, **options)
    return lambda labels, output: to_numpy(function(keras.ops.array(labels), keras.ops.array(output))).mean()


@pytest.mark.parametrize("name", sorted(losses.BY_STRING.keys() - OLD_LOSSES))
def test_losses_compute_what_their_row_says(name, tmp_path):
    loss, kind = keras.losses.get(name), losses.BY_STRING[name]
    loss = loss if inspect.isfunction(loss) else type(loss)
    assert_is_of_kind(plain(loss), kind)
    if "from_logits" in inspect.signature(loss).parameters:
        assert identify(plain(loss, from_logits=True)) == (kind.family, Scale.LOGITS)
        if inspect.isclass(loss):
            assert site_of(tmp_path, loss=f"keras.losses.{name}(from_logits=True)").loss.takes is Scale.LOGITS


@pytest.mark.parametrize("row", [row for row in losses.ROWS if row.kind.family is not Family.OTHER], ids=lambda r: r[0])
def test_a_row_names_one_loss(row):
    function = getattr(keras.losses, row.class_name)().fn
    assert {keras.losses.get(name) for name in set(row.functions.split()) - OLD_LOSSES} == {function}


@pytest.mark.parametrize("name", listed("keras.metrics"))
def test_metric_names(name, tmp_path):
    (metric,) = site_of(tmp_path, metrics=f"[keras.metrics.{name}()]").metrics
    assert metric.name.removeprefix("exact_") == getattr(keras.metrics, name)().name


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """Folders of two and of three classes."""
    root = tmp_path_factory.mktemp("images")
    for classes in ("ab", "abc"):
        for name in classes:
            (root / classes / name).mkdir(parents=True)
            for number in range(8):
                Image.new("RGB", (4, 4)).save(root / classes / name / f"{number}.png")
    return root


GENERATOR = "tf.keras.preprocessing.image.ImageDataGenerator()"
# The call, its parameter, and the modes that the table gives it.
LOADERS = {
    "dataset": (
        "keras.utils.image_dataset_from_directory(root, class_names=classes, image_size=(4, 4), {})",
        "label_mode",
        names.LABEL_MODES,
    ),
    "directory": (
        GENERATOR + ".flow_from_directory(root, classes=classes, target_size=(4, 4), {})",
        "class_mode",
        names.DIRECTORY_CLASS_MODES,
    ),
    "dataframe": (
        GENERATOR + ".flow_from_dataframe(frame, root, classes=classes, target_size=(4, 4), {})",
        "class_mode",
        names.DATAFRAME_CLASS_MODES,
    ),
}
LABELLING_MODES = ("int", "binary", "categorical", "sparse")


def loading(images, loader, mode):
    call, parameter, _ = LOADERS[loader]
    classes = "ab" if mode == "binary" else "abc"
    rows = [(f"{name}/{number}.png", name) for name in classes for number in range(8)]
    options = f"{parameter}={mode!r}" if mode else ""
    if (loader, mode) == ("dataframe", "multi_output"):
        options += ", y_col=['class']"
    return (
        f"{START}root, classes = {str(images / classes)!r}, {list(classes)}\n"
        f"frame = pd.DataFrame({rows}, columns=['filename', 'class'])\ndata = {call.format(options)}\n"
    )


@pytest.mark.parametrize("loader", LOADERS)
def test_modes_are_those_that_the_loader_accepts(loader, images):
    table = set(LOADERS[loader][2])
    candidates = {*table, *LABELLING_MODES, "input", "raw", "multi_output", "one_hot"}
    assert {mode for mode in candidates if not Run(loading(images, loader, mode)).error} == table


@pytest.mark.parametrize(
    ("loader", "mode"),
    [(loader, mode) for loader, row in LOADERS.items() for mode in (None, *row[2]) if mode in (None, *LABELLING_MODES)],
)
def test_each_mode_gives_the_labels_inferred(loader, mode, images, tmp_path):
    training = (
        "model = keras.Sequential([layers.Flatten(), layers.Dense(1)])\nmodel.compile(loss='mse')\nmodel.fit(data)"
    )
    known = compare(loading(images, loader, mode) + training, "keras", tmp_path, may_raise=True)
    assert all(known.values()), known


@pytest.mark.parametrize("row", cheatsheet.ROWS, ids=lambda row: row.labels)
def test_the_cheat_sheet_names_one_loss(row):
    assert getattr(keras.losses, row.keras_loss_class)().fn is keras.losses.get(row.keras_loss)
    assert losses.BY_STRING[row.keras_loss].takes is (Scale.PROBABILITIES if row.keras_activation else Scale.VALUES)


@pytest.mark.parametrize(
    ("loader", "row"),
    [(loader, row) for loader in ("dataset", "directory") for row in cheatsheet.ROWS if row.class_mode],
)
def test_the_cheat_sheet_rows_train(loader, row, images):
    run = Run(
        loading(images, loader, getattr(row, LOADERS[loader][1]))
        + f"head = layers.Dense({1 if row.units == 'one' else 3}, {row.keras_activation!r})\n"
        + "model = keras.Sequential([layers.Flatten(), head])\n"
        + f"model.compile(loss={row.keras_loss!r}, metrics=[{row.keras_metric!r}], run_eagerly=True)\n"
        + "history = model.fit(data)"
    )
    assert run.error is None
    assert run.loss == pytest.approx(np.log(len(run.names["classes"])), abs=0.01)  # the images are blank
