"""Casts and arithmetic, and the means to model an operation of NumPy, PyTorch and TensorFlow at once."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from headlint.frameworks import shapes
from headlint.frameworks.blanks import Empty
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.formulas import Stage
from headlint.frameworks.labelling import any_subset
from headlint.frameworks.shapes import ANY
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.tensors import METHODS, TENSOR_TYPE, Cost, Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.constants import Const
from headlint.infer.containers import ListValue
from headlint.infer.library import External
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value, leaves
from headlint.sites import LabelKind

Operation = Callable[[Invocation, Tensor], Value]
MODULES = "numpy torch tensorflow tensorflow.math keras.backend keras.ops"


def operation(names: str, parameters: str = "", within: str = MODULES) -> Callable[[Operation], Operation]:
    """Model functions whose first argument is a tensor, and the methods of the same names."""

    def register(function: Operation) -> Operation:
        def handler(call: Invocation) -> Value:
            subject = call.run.one(first_argument(call))
            return subject if isinstance(subject, Cost) else function(call, to_array(call.run, subject))

        builtin = Builtin(handler, f"input {parameters}")
        LIBRARY.add(names, builtin, within)
        METHODS.add(names, builtin)
        return function

    return register


def axis_of(call: Invocation) -> int | None:
    return call.literal(int, "axis", "dim")


_MOVES = "cpu cuda detach clone copy contiguous from_numpy numpy to_numpy toarray todense requires_grad_ pin_memory"
_FLOAT_CASTS = "float double half bfloat16 type_as identity stop_gradient reset_index nan_to_num"
_CONSTRUCTORS = "array asarray asanyarray tensor as_tensor constant convert_to_tensor float32 float64"


@operation(f"{_MOVES} {_FLOAT_CASTS}")
def _unchanged(call: Invocation, tensor: Tensor) -> Value:
    return tensor


@operation("tolist to_list")
def _to_list(call: Invocation, tensor: Tensor) -> Value:
    return tensor if tensor.trace or tensor.labels else Tensor(cause=tensor.cause)  # a column's cells may be lists


@operation(f"{_CONSTRUCTORS} to type", "dtype")
def _cast(call: Invocation, tensor: Tensor) -> Value:
    subject = call.run.one(first_argument(call))
    if isinstance(subject, RowNumbers):
        return subject
    # `to` takes the type after a device, and a variable may hold it.
    written = [argument.value.text for argument in call.node.args[1 - call.receivers :] if call.written]
    named = [
        one.name
        for value in (*call.positional[1:], *call.keywords.values())
        for one in leaves(value)
        if isinstance(one, External)
    ]
    types = " ".join([*written, *named]).lower()
    if "bool" in types:
        return _to_truths(call, tensor)
    if "int" in types or "long" in types:
        return _to_integers(call, tensor)
    if isinstance(subject, ListValue) and call.callee.startswith("torch") and tensor.shape[1:] == (1,):
        holds_tensors = any(isinstance(row, Tensor) for row in call.run.items(subject).values)
        return tensor.reshaped(ANY, None) if holds_tensors else tensor  # each may count as one number
    return tensor if call.receivers else copy(tensor)


@operation("astype cast", "dtype")
def _cast_to_type(call: Invocation, tensor: Tensor) -> Value:
    if isinstance(call.get("dtype"), Unknown) and tensor.labels and tensor.labels.kind is LabelKind.IDS:
        tensor = Tensor(tensor.shape, labels=any_subset(tensor.labels))  # as truth values, they would be two classes
    return _cast(call, tensor)


@operation("bool")
def _to_truths(call: Invocation, tensor: Tensor) -> Value:
    if tensor.labels and tensor.labels.kind is LabelKind.IDS and tensor.labels.classes != 2:
        return call.run.compare("!=", tensor, Const(0), call.node)
    return _to_integers(call, tensor)


@operation("long int byte int32 int64")
def _to_integers(call: Invocation, tensor: Tensor) -> Value:
    if tensor.decides:
        return tensor
    is_whole = tensor.labels is not None and tensor.labels.kind is not LabelKind.CONTINUOUS
    return tensor if is_whole else tensor.computed(call.run, tensor.shape)


@operation("FloatTensor DoubleTensor Variable", within="torch torch.cuda torch.autograd")
def _from_data_or_sizes(call: Invocation, tensor: Tensor) -> Value:
    if not call.positional:
        return Empty()
    return tensor if tensor.shape else Tensor()  # a number is a size


TENSOR_TYPE.methods.define("__new__")(LIBRARY["torch.FloatTensor"].call)


@operation("LongTensor IntTensor", within="torch torch.cuda")
def _whole_from_data_or_sizes(call: Invocation, tensor: Tensor) -> Value:
    return _to_integers(call, tensor) if tensor.shape else Tensor()


@operation("item")
def _item(call: Invocation, tensor: Tensor) -> Value:
    return tensor.reshaped((), None, tensor.is_squeezed or shapes.dim(tensor.shape, tensor.class_axis) == 1)


@operation("clamp clip clamp_min clamp_max clip_by_value")
def _clamp(call: Invocation, tensor: Tensor) -> Value:
    if call.keywords.keys() & {"out", "inplace"}:
        tensor.forget()
    keeps_meaning = tensor.trace is not None and tensor.trace.is_probability
    return Tensor(tensor.shape, tensor.trace) if keeps_meaning else tensor.computed(call.run, tensor.shape)


@operation("exp sqrt sin cos normalize l2_normalize", within=f"{MODULES} torch.nn.functional")
def _elementwise(call: Invocation, tensor: Tensor) -> Value:
    return tensor.computed(call.run, tensor.shape)


@operation("abs square")
def _magnitude(call: Invocation, tensor: Tensor) -> Value:
    result = tensor.computed(call.run, tensor.shape)
    result.formula = result.formula and result.formula.advanced(Stage.DIFFERENCE, Stage.DISTANCE)
    return result


def _define_arithmetic(names: str, operator: str) -> None:
    def apply(call: Invocation, tensor: Tensor) -> Value:
        if call.keywords.keys() - {"name"} or len(call.positional) != 2:
            return tensor.computed(call.run)
        return call.run.operate(operator, tensor, call["other"], call.node)

    operation(names, "other")(apply)


_ARITHMETIC = {"add": "+", "sub subtract": "-", "mul multiply": "*", "div divide divide_no_nan": "/", "pow power": "**"}
for _names, _operator in _ARITHMETIC.items():
    _define_arithmetic(_names, _operator)
