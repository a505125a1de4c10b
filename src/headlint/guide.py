"""The cheat sheet as three questions, and its answer as code to paste."""

from __future__ import annotations

from typing import NamedTuple

from headlint.cheatsheet import BINARY, CLASS_IDS, MULTI_LABEL, ONE_HOT, REGRESSION, Row


class Choice(NamedTuple):
    description: str
    leads_to: Question | Row


class Question(NamedTuple):
    option: str  # the command-line option that answers it
    text: str
    choices: dict[str, Choice]


_LABELS = Question(
    "labels",
    "How are the labels stored?",
    {
        "binary": Choice("0 or 1, for two classes", BINARY),
        "ids": Choice("one integer per example: 0, 1, 2, ...", CLASS_IDS),
        "one-hot": Choice("one row per example, with a single 1: [0, 0, 1, 0]", ONE_HOT),
    },
)
_ANSWERS = Question(
    "answers",
    "How many classes can be right for one example?",
    {
        "one": Choice("exactly one: a photo shows a cat or a dog", _LABELS),
        "several": Choice("any number: a film is both a comedy and a drama", MULTI_LABEL),
    },
)
FIRST_QUESTION = Question(
    "predict",
    "What does the model predict?",
    {
        "class": Choice("a class: spam or not, which digit", _ANSWERS),
        "number": Choice("a number: a price, a temperature", REGRESSION),
    },
)


class _Wording(NamedTuple):
    """What the example code says for a row, beyond the cheat sheet's own columns."""

    units_name: str | None  # of the variable that holds the number of units
    units: int
    torch_targets: str
    torch_prediction: str
    torch_metric: str


_ACCURACY = "accuracy = (predicted == {}).float().mean()"
_WORDING = {
    BINARY: _Wording(
        None, 1, "floats, 0.0 or 1.0, of shape (batch, 1)", "(outputs > 0).float()", _ACCURACY.format("targets")
    ),
    CLASS_IDS: _Wording(
        "num_classes", 10, "integers of shape (batch,)", "outputs.argmax(dim=1)", _ACCURACY.format("targets")
    ),
    ONE_HOT: _Wording(
        "num_classes",
        10,
        "floats of shape (batch, num_classes)",
        "outputs.argmax(dim=1)",
        _ACCURACY.format("targets.argmax(dim=1)"),
    ),
    MULTI_LABEL: _Wording(
        "num_labels",
        10,
        "floats, 0.0 or 1.0, of shape (batch, num_labels)",
        "(outputs > 0).float()",
        _ACCURACY.format("targets"),
    ),
    REGRESSION: _Wording(
        "num_targets", 1, "floats of shape (batch, num_targets)", "outputs", "mae = (predicted - targets).abs().mean()"
    ),
}


def keras_code(row: Row, units: int | None = None) -> str:
    heading, width = _opening(row, units, "Keras", "import keras")
    activation = f', activation="{row.keras_activation}"' if row.keras_activation else ""
    remark = "" if row.keras_activation else "  # no activation, so any number"
    return f"""{heading}
model = keras.Sequential([
    keras.layers.Flatten(),
    keras.layers.Dense(64, activation="relu"),  # your own layers go here
    keras.layers.Dense({width}{activation}),{remark}
])
model.compile(
    optimizer="adam",
    loss="{row.keras_loss}",
    metrics=["{row.keras_metric}"],
)

{_keras_loading(row)}
"""


def torch_code(row: Row, units: int | None = None) -> str:
    heading, width = _opening(row, units, "PyTorch", "from torch import nn")
    wording = _WORDING[row]
    remark = ", so any number" if row.keras_activation is None else ": the loss applies its own"
    return f"""{heading}
model = nn.Sequential(
    nn.Flatten(),
    nn.LazyLinear(64),  # your own layers go here
    nn.ReLU(),
    nn.Linear(64, {width}),  # no activation{remark}
)
criterion = nn.{row.torch_loss_class}()


def step(inputs, targets):
    # targets: {wording.torch_targets}
    outputs = model(inputs)
    loss = criterion(outputs, targets)
    predicted = {wording.torch_prediction}
    {wording.torch_metric}
    return loss, {wording.torch_metric.partition(" ")[0]}
"""


def _opening(row: Row, units: int | None, framework: str, imports: str) -> tuple[str, str]:
    """The lines before the model, and the expression for the head's units."""
    heading = f"# {framework}, {row.task} task. Labels: {row.labels}. Units: {row.units}.\n{imports}\n"
    wording = _WORDING[row]
    if wording.units_name is None:
        return heading, str(wording.units)
    reminder = "" if units else "  # change this to fit your data"
    return f"{heading}\n{wording.units_name} = {units or wording.units}{reminder}\n", wording.units_name


def _keras_loading(row: Row) -> str:
    if row.label_mode is None:
        return "# No label_mode gives these labels. Pass one column of 0 or 1 per label:\n# model.fit(x, y)"
    if row is REGRESSION:
        source, labels = "a folder, with one number per file, in file name order", "labels=numbers, "
    else:
        source, labels = "one folder per class", ""
    return (
        f"# To load images from {source}:\n"
        "# data = keras.utils.image_dataset_from_directory(\n"
        f'#     "images", {labels}label_mode="{row.label_mode}"\n'
        "# )\n"
        "# model.fit(data)"
    )
