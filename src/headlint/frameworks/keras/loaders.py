"""Keras's own data sets, and its loaders for folders and data frames."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from headlint.frameworks.data.batches import batch_of, classes_in_folder, classes_in_output, sample_of
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.data.sklearn import KnownLabels
from headlint.frameworks.keras.names import DATAFRAME_CLASS_MODES, DIRECTORY_CLASS_MODES, LABEL_MODES
from headlint.frameworks.keras.pipelines import Pipeline
from headlint.frameworks.observations import note_misnomer, setting
from headlint.frameworks.shapes import BATCH, BATCHED, Shape
from headlint.frameworks.sizes import size_value
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Invocation, literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Known, Unknown, Value
from headlint.sites import ClassCount, LabelKind, Labels

DATA_SETS: dict[str, tuple[KnownLabels, Shape]] = {
    "mnist": (KnownLabels("MNIST", 10), (None,)),
    "fashion_mnist": (KnownLabels("Fashion-MNIST", 10), (None,)),
    "cifar10": (KnownLabels("CIFAR-10", 10), (None, 1)),
    "cifar100": (KnownLabels("CIFAR-100", 100), (None, 1)),
    "imdb": (KnownLabels("the IMDB data set", 2), (None,)),
    "reuters": (KnownLabels("the Reuters data set", 46), (None,)),
    "boston_housing": (KnownLabels("the Boston housing data set", reaches=(5, 50)), (None,)),
    "california_housing": (KnownLabels("the California housing data set", reaches=(15_000, 500_000)), (None,)),
}


@LIBRARY.define("load_data", "label_mode", within=" ".join(f"keras.datasets.{name}" for name in DATA_SETS))
def _load_data(call: Invocation) -> Value:
    name = call.callee.split(".")[-2]
    known, shape = DATA_SETS[name]
    if name == "cifar100":
        known = known._replace(
            classes={"fine": 100, "coarse": 20}.get(call.literal(str, "label_mode", default="fine") or "")
        )
    return Items(Items([Tensor(), Tensor(shape, labels=known.at(call))]) for _ in range(2))


LIBRARY.packages.add("tensorflow_datasets")
_CATALOGUE = {
    **{name: known.classes for name, (known, _) in DATA_SETS.items() if name.endswith(("mnist", "10", "100"))},
    **dict.fromkeys(("cats_vs_dogs", "horses_or_humans", "imdb_reviews", "malaria"), 2),
    "beans": 3,
    "rock_paper_scissors": 3,
    "tf_flowers": 5,
    "colorectal_histology": 8,
    **dict.fromkeys(("eurosat", "stl10", "svhn_cropped"), 10),
    "plant_village": 38,
    "caltech101": 102,
    "stanford_dogs": 120,
    "food101": 101,
    "oxford_flowers102": 102,
}


@LIBRARY.define("tensorflow_datasets.load", "name")
def _load_from_catalogue(call: Invocation) -> Value:
    name, splits = (call.literal(str, "name") or "").split(":")[0].split("/")[0], call.get("split")
    if (
        name not in _CATALOGUE
        or not call.flag("as_supervised")
        or call.get("batch_size")
        or isinstance(splits, Unknown)
    ):
        return Unknown("headlint does not know this TensorFlow data set")
    label = Tensor((), labels=Labels(LabelKind.IDS, call.node, f"the {name} data set", _CATALOGUE[name]))
    loaded: Value = Pipeline(Items([Tensor(), label]))
    if splits is None:
        by_split = DictValue(call.run.cells())
        by_split.entries.update(train=loaded, validation=loaded, test=loaded)
        loaded = by_split
    elif isinstance(splits, Items | ListValue):
        loaded = call.run.some(loaded)
    return Items([loaded, Unknown("it describes a data set")]) if call.flag("with_info") else loaded


def _mode(
    call: Invocation, name: Literal["label_mode", "class_mode"], accepted: tuple[str, ...]
) -> str | Unknown | None:
    """A loader's mode. The first accepted one is the default."""
    if (given := call.given(name)) is None:
        return accepted[0]
    given = call.run.one(given)
    if (mode := literal(given, str)) is None:
        return None if isinstance(given, Known) else given.vague()
    if mode not in accepted:
        note_misnomer(call.run, name, given, accepted)
    return mode


def _class_count(call: Invocation, listed_by: str) -> ClassCount | None:
    if (listed := call.get(listed_by)) is not None:
        number = literal(call.run.length(listed), int)
        return ClassCount(number, f"the list given as {listed_by}") if number else None
    return classes_in_output(call) or classes_in_folder(call, call.get("directory"))


def _labels(call: Invocation, parameter: str, mode: str, kind: LabelKind, count: ClassCount | int | None) -> Labels:
    """A plain number of classes is one that the mode itself implies."""
    evidence = f'{"" if call.given(parameter) else "the default "}{parameter}="{mode}"'
    counted = count if isinstance(count, ClassCount) else None
    return Labels(kind, call.node, evidence, _number(count), mode=setting(call, parameter), counted=counted)


def _number(count: ClassCount | int | None) -> int | None:
    return count.number if isinstance(count, ClassCount) else count


def _names(call: Invocation, classes: int | None) -> Value:
    name = Unknown("it is a folder's name")
    return ListValue(call.run, Items([name] * classes) if classes else call.run.some(name))


@LIBRARY.define(
    "image_dataset_from_directory text_dataset_from_directory audio_dataset_from_directory",
    "directory labels label_mode class_names",
    within="keras.utils",
)
def _dataset_from_directory(call: Invocation) -> Value:
    run, mode = call.run, _mode(call, "label_mode", LABEL_MODES)
    source = run.one(call.given("labels") or Known("inferred"))
    is_inferred = literal(source, str) == "inferred"
    count = _class_count(call, "class_names") if is_inferred else None
    classes = _number(count)
    target: Value = mode if isinstance(mode, Unknown) else Tensor(BATCHED, cause="the loader is given its labels")
    if mode == "categorical":
        target = Tensor((BATCH, classes), labels=_labels(call, "label_mode", "categorical", LabelKind.ONE_HOT, count))
    elif mode == "binary":
        target = Tensor((BATCH, 1), labels=_labels(call, "label_mode", "binary", LabelKind.IDS, 2))
    elif mode == "int" and is_inferred:
        target = Tensor((BATCH,), labels=_labels(call, "label_mode", "int", LabelKind.IDS, count))
    has_labels = mode is not None and not (isinstance(source, Known) and source.value is None)
    element: Value = Items([Tensor(BATCHED), target]) if has_labels else Tensor(BATCHED)
    if "batch_size" in call.keywords and call.get("batch_size") is None:
        element = sample_of(run, element)
    dataset = Pipeline(element, class_names=_names(call, classes))
    return Items([dataset, dataset]) if call.literal(str, "subset") == "both" else dataset


def _flow(call: Invocation, mode: str | Unknown | None, count: ClassCount | int | None) -> Pipeline:
    classes = _number(count)
    target: Value = (
        mode if isinstance(mode, Unknown) else Tensor(BATCHED, cause="they come from a data frame's columns")
    )
    if mode == "categorical":
        target = Tensor((BATCH, classes), labels=_labels(call, "class_mode", "categorical", LabelKind.ONE_HOT, count))
    elif isinstance(mode, str) and mode in ("binary", "sparse"):
        target = Tensor((BATCH,), labels=_labels(call, "class_mode", mode, LabelKind.IDS, count))
    element = Tensor(BATCHED) if mode is None else Items([Tensor(BATCHED), target])
    return Pipeline(element, num_classes=size_value(classes), class_indices=_names(call, classes))


def _flow_from_directory(call: Invocation) -> Value:
    return _flow(call, _mode(call, "class_mode", DIRECTORY_CLASS_MODES), _class_count(call, "classes"))


def _flow_from_dataframe(call: Invocation) -> Value:
    mode = _mode(call, "class_mode", DATAFRAME_CLASS_MODES)
    count = _class_count(call, "classes") if call.get("classes") else classes_in_output(call)
    pipeline = _flow(call, mode, 2 if mode == "binary" else count)
    if isinstance(pipeline.element, Items):
        target = pipeline.element.values[1]
        if isinstance(target, Tensor) and target.labels and target.labels.kind is LabelKind.ONE_HOT:
            target.labels.may_be_multi_hot = True  # a column of lists gives several ones a row
    return pipeline


GENERATOR = LIBRARY.library_class("ImageDataGenerator", within="keras.utils")
for _table in (GENERATOR.methods, LIBRARY.methods_of_unknowns):
    _table.define("flow_from_directory", "self directory target_size color_mode classes class_mode")(
        _flow_from_directory
    )
    _table.define(
        "flow_from_dataframe",
        "self dataframe directory x_col y_col weight_col target_size color_mode classes class_mode",
    )(_flow_from_dataframe)


@GENERATOR.methods.define("flow", "self x y")
def _flow_from_arrays(call: Invocation) -> Value:
    arrays = Items([call["x"], call["y"]]) if call.get("y") else call["x"]
    return Pipeline(batch_of(call.run, sample_of(call.run, arrays)))


LIBRARY.library_class("Sequence PyDataset", within="keras.utils")
LIBRARY.library_class("Tokenizer", within="keras.utils").methods.define("texts_to_sequences")(
    lambda call: Tensor((None, None), labels=Labels(LabelKind.IDS, call.node, "texts_to_sequences"))
)


@LIBRARY.define("keras.utils.pad_sequences", "sequences")
def _pad_sequences(call: Invocation) -> Value:
    labels = to_array(call.run, call["sequences"]).labels
    is_ids = labels is not None and labels.kind is LabelKind.IDS
    return Tensor((None, None), labels=replace(labels, classes=None)) if labels and is_ids else Tensor()
