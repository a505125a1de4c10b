"""The head, loss and label mode that each task takes: the one table behind rules, fixes and `guide`."""

from typing import Literal, NamedTuple

Task = Literal["binary", "multi-class", "multi-label", "regression"]


class Row(NamedTuple):
    """One task with one way to store its labels. A PyTorch head never has an activation."""

    task: Task
    labels: Literal["0 or 1", "integer ids", "one-hot", "multi-hot", "numbers"]
    label_mode: str | None  # of Keras's `*_dataset_from_directory`; None if no mode gives these labels
    class_mode: str | None  # of `flow_from_directory`, likewise
    units: Literal["one", "one per class", "one per label", "one per target"]
    keras_activation: str | None
    keras_loss: str  # the string, which is also the function's name
    keras_loss_class: str
    keras_metric: str
    torch_loss_class: str  # in `torch.nn`
    torch_loss_function: str  # in `torch.nn.functional`


BINARY = Row(
    task="binary",
    labels="0 or 1",
    label_mode="binary",
    class_mode="binary",
    units="one",
    keras_activation="sigmoid",
    keras_loss="binary_crossentropy",
    keras_loss_class="BinaryCrossentropy",
    keras_metric="accuracy",
    torch_loss_class="BCEWithLogitsLoss",
    torch_loss_function="binary_cross_entropy_with_logits",
)
CLASS_IDS = Row(
    task="multi-class",
    labels="integer ids",
    label_mode="int",
    class_mode="sparse",
    units="one per class",
    keras_activation="softmax",
    keras_loss="sparse_categorical_crossentropy",
    keras_loss_class="SparseCategoricalCrossentropy",
    keras_metric="accuracy",
    torch_loss_class="CrossEntropyLoss",
    torch_loss_function="cross_entropy",
)
ONE_HOT = CLASS_IDS._replace(
    labels="one-hot",
    label_mode="categorical",
    class_mode="categorical",
    keras_loss="categorical_crossentropy",
    keras_loss_class="CategoricalCrossentropy",
)
MULTI_LABEL = BINARY._replace(
    task="multi-label",
    labels="multi-hot",
    label_mode=None,
    class_mode=None,
    units="one per label",
    keras_metric="binary_accuracy",
)
REGRESSION = Row(
    task="regression",
    labels="numbers",
    label_mode="int",  # with a `labels=` list, whose numbers pass through unchanged
    class_mode=None,
    units="one per target",
    keras_activation=None,
    keras_loss="mean_squared_error",
    keras_loss_class="MeanSquaredError",
    keras_metric="mae",
    torch_loss_class="MSELoss",
    torch_loss_function="mse_loss",
)

ROWS = (BINARY, CLASS_IDS, ONE_HOT, MULTI_LABEL, REGRESSION)
