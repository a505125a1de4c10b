"""Keras losses, as strings, functions and objects."""

from __future__ import annotations

from typing import NamedTuple

from headlint.frameworks.layers import forward_to, receiver, set_fields
from headlint.frameworks.observations import LossKind, compute_loss, setting
from headlint.frameworks.tensors import Cost, as_tensor
from headlint.infer.calls import Builtin, Invocation
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value
from headlint.sites import Family, Loss, Scale
from headlint.syntax.nodes import Expr

_BINARY = LossKind(Family.BINARY, Scale.PROBABILITIES)
_ONE_HOT = LossKind(Family.ONE_HOT, Scale.PROBABILITIES)
_SPARSE = LossKind(Family.SPARSE, Scale.PROBABILITIES)
_DISTANCE = LossKind(Family.REGRESSION, Scale.VALUES, symmetric=True)
_OTHER = LossKind(Family.OTHER, Scale.VALUES, symmetric=True)


class Row(NamedTuple):
    class_name: str
    functions: str  # the function's names, which are also its strings
    kind: LossKind
    parameters: str = ""  # those after the two tensors, as far as `from_logits`


ROWS = (
    Row("BinaryCrossentropy", "binary_crossentropy bce BCE", _BINARY, "from_logits"),
    Row("CategoricalCrossentropy", "categorical_crossentropy", _ONE_HOT, "from_logits"),
    Row("SparseCategoricalCrossentropy", "sparse_categorical_crossentropy", _SPARSE, "from_logits"),
    Row(
        "BinaryFocalCrossentropy", "binary_focal_crossentropy", _BINARY, "apply_class_balancing alpha gamma from_logits"
    ),
    Row("CategoricalFocalCrossentropy", "categorical_focal_crossentropy", _ONE_HOT, "alpha gamma from_logits"),
    Row(
        "SparseCategoricalFocalCrossentropy",
        "sparse_categorical_focal_crossentropy",
        _SPARSE,
        "alpha gamma from_logits",
    ),
    Row(
        "KLDivergence",
        "kl_divergence kld KLD kullback_leibler_divergence",
        LossKind(Family.DIVERGENCE, Scale.PROBABILITIES),
    ),
    Row("MeanSquaredError", "mean_squared_error mse MSE", _DISTANCE),
    Row("MeanAbsoluteError", "mean_absolute_error mae MAE", _DISTANCE),
    Row("MeanSquaredLogarithmicError", "mean_squared_logarithmic_error msle MSLE", _DISTANCE),
    Row(
        "MeanAbsolutePercentageError",
        "mean_absolute_percentage_error mape MAPE",
        LossKind(Family.REGRESSION, Scale.VALUES),
    ),
    Row("Huber", "huber huber_loss", _DISTANCE),
    Row("LogCosh", "log_cosh logcosh", _DISTANCE),
    Row("Hinge", "hinge", _OTHER),
    Row("SquaredHinge", "squared_hinge", _OTHER),
    Row("CategoricalHinge", "categorical_hinge", _OTHER),
    Row("Poisson", "poisson", _OTHER),
    Row("CosineSimilarity", "cosine_similarity", _OTHER),
    Row("CTC", "ctc", _OTHER),
    Row("Dice", "dice", _OTHER),
    Row("Tversky", "tversky", _OTHER),
    Row("Circle", "circle", _OTHER),
    Row("CategoricalGeneralizedCrossEntropy", "categorical_generalized_cross_entropy", _OTHER),
)
BY_STRING = {name: row.kind for row in ROWS for name in (row.class_name, *row.functions.split())}
# Keras 3 resolves these by shapes, in any letter case; the last is from Keras 1 and early Keras 2.
OTHER_STRINGS = ("crossentropy", "ce", "cosine_proximity")

LOSS = LIBRARY.library_class("Loss", within="keras.losses")
LOSS.methods.define("__init__")(lambda call: None)
LOSS.methods.define("__call__")(forward_to("call"))


def _described(call: Invocation, row: Row, name: str) -> Loss | Unknown:
    loss = row.kind.loss(name, call.spelling)
    if "from_logits" in call.parameters:
        loss.from_logits = setting(call, "from_logits")
        flag = call.get("from_logits")
        if isinstance(flag, Unknown) and call.open:
            return flag
        loss.takes = Scale.LOGITS if call.flag("from_logits") else loss.takes
    if call.literal(int, "axis", default=-1) != -1:
        return Unknown("the loss is given another class axis")
    return loss


def applying(loss: Loss | Unknown) -> Builtin:
    return Builtin(lambda call: compute_loss(call, "keras", loss, "y_pred", "y_true"), "y_true y_pred")


def from_string(name: str, spelling: Expr) -> Value:
    kind = BY_STRING.get(name)
    return applying(kind.loss(name, spelling) if kind else Unknown(f"headlint does not know the loss {name!r}"))


def _register(row: Row) -> None:
    def function(call: Invocation) -> Value:
        loss = _described(call, row, call.function_name)
        names = ("output", "target") if "output" in call.keywords else ("y_pred", "y_true")
        return compute_loss(call, "keras", loss, *names)

    def initialise(call: Invocation) -> None:
        loss = _described(call, row, row.class_name)
        if isinstance(loss, Loss):
            loss.built, loss.built_in = call.node if call.written else None, receiver(call).type.scope is not None
        set_fields(call, {"loss()": applying(loss)})

    LIBRARY.define(row.functions, f"y_true y_pred {row.parameters}", "keras.losses keras.backend keras.ops")(function)
    methods = LIBRARY.library_class(row.class_name, LOSS, within="keras.losses").methods
    methods.define("__init__", f"self {row.parameters}")(initialise)
    methods.define("call")(forward_to("loss()"))


def _register_logits_function(names: str, kind: LossKind) -> None:
    def function(call: Invocation) -> Value:
        loss = kind._replace(takes=Scale.LOGITS).loss(call.function_name, call.spelling)
        if as_tensor(call["logits"]).trace is None:
            return Cost("it is the value of a loss")  # plain TensorFlow, with no Keras layer in sight
        loss.built_in = True  # it has no sibling that a fix could name instead
        return compute_loss(call, "keras", loss, "logits", "labels")

    LIBRARY.define(names, "labels logits", "tensorflow.nn tensorflow.losses")(function)


@LIBRARY.define("keras.backend.ctc_batch_cost", "y_true y_pred")
def _ctc(call: Invocation) -> Value:
    return compute_loss(call, "keras", _OTHER.loss("ctc_batch_cost", call.spelling), "y_pred", "y_true")


for _row in ROWS:
    _register(_row)
_register_logits_function("sigmoid_cross_entropy_with_logits sigmoid_cross_entropy", _BINARY)
_register_logits_function(
    "softmax_cross_entropy softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits_v2", _ONE_HOT
)
_register_logits_function("sparse_softmax_cross_entropy_with_logits sparse_softmax_cross_entropy", _SPARSE)
