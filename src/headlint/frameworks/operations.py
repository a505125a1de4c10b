"""Casts, reshapes and reductions, as functions and as methods, for NumPy, PyTorch and TensorFlow alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from copy import copy

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import combined_labels, to_array
from headlint.frameworks.formulas import Stage
from headlint.frameworks.shapes import ANY, BATCH, Dim
from headlint.frameworks.tensors import (
    METHODS,
    TENSOR_TYPE,
    Blank,
    Cost,
    Empty,
    RowNumbers,
    Size,
    Tensor,
    dim_of,
    size_value,
)
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.constants import Const
from headlint.infer.containers import Items, ListValue, Span
from headlint.infer.interpreter import Interpreter
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Condition, Unknown, Value
from headlint.sites import LabelKind, Labels, UseKind
from headlint.syntax.nodes import Expr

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


def _axis(call: Invocation) -> int | None:
    return call.literal(int, "axis", "dim")


def _dims(call: Invocation, *names: str) -> list[Dim] | None:
    """Numbers given as one sequence, or one by one after the tensor."""
    run, first = call.run, call.get(*names)
    given = run.items(first) if isinstance(first, Items | ListValue | Size) else Items(call.positional[1:])
    if call.open or not given.exact or not given.values or (len(given.values) == 1 and type(first) is Unknown):
        return None
    return [dim_of(run.narrow(value)) for value in given.values]


# Moves and casts.

_MOVES = "cpu cuda detach clone copy contiguous numpy to_numpy toarray todense requires_grad_ pin_memory"
_FLOAT_CASTS = "float double half bfloat16 type_as identity stop_gradient reset_index nan_to_num"
_CONSTRUCTORS = "array asarray asanyarray tensor as_tensor from_numpy constant convert_to_tensor float32 float64"


@operation(f"{_MOVES} {_FLOAT_CASTS}")
def _unchanged(call: Invocation, tensor: Tensor) -> Value:
    return tensor


@operation("tolist to_list")
def _to_list(call: Invocation, tensor: Tensor) -> Value:
    return tensor if tensor.trace or tensor.labels else Tensor(cause=tensor.cause)  # a column's cells may be lists


@operation(f"{_CONSTRUCTORS} to type astype cast", "dtype")
def _cast(call: Invocation, tensor: Tensor) -> Value:
    subject = call.run.one(first_argument(call))
    if isinstance(subject, RowNumbers):
        return subject
    dtype = call.argument("dtype")
    if dtype and any(word in dtype.text.lower() for word in ("int", "long", "bool")):
        return _to_integers(call, tensor)
    return tensor if call.receivers else copy(tensor)


@operation("long int bool byte int32 int64")
def _to_integers(call: Invocation, tensor: Tensor) -> Value:
    if tensor.decides:
        return tensor
    is_whole = tensor.labels is not None and tensor.labels.kind is not LabelKind.CONTINUOUS
    return tensor.computed(call.run, tensor.shape, tensor.labels if is_whole else None)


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


# Shapes.

METHODS.define("dim ndimension")(lambda call: call.run.attribute(call.positional[0], "ndim"))


@operation("size", "dim", within="torch.Tensor")
def _size(call: Invocation, tensor: Tensor) -> Value:
    return size_value(shapes.dim(tensor.shape, _axis(call))) if call.get("dim") else Size(tensor.shape)


LIBRARY.define("shape", within="numpy tensorflow keras.ops")(
    lambda call: call.run.attribute(first_argument(call), "shape")
)


def reshape(tensor: Tensor, dims: Sequence[Dim] | None) -> Tensor:
    """`dims` may hold one -1."""
    if dims is None:
        return tensor.reshaped(ANY, None)
    old, units = shapes.closed(tensor.shape), shapes.width(tensor.shape, tensor.class_axis)
    new = list(dims)
    if -1 in new:
        gap = new.index(-1)
        new[gap] = _remaining(old, new[:gap] + new[gap + 1 :], gap)
    if units == 1 or tensor.is_squeezed:
        has_axis = len(new) > 1 and new[-1] == 1
        return tensor.reshaped(tuple(new), -1 if has_axis else None, not has_axis and len(new) == 1)
    same_last = (
        len(new) > 1 and new[-1] == units and (units is not None or dims[-1] != -1 or shapes.rank(tensor.shape) == 2)
    )
    if same_last and tensor.class_axis == -1:
        return tensor.reshaped(tuple(new), -1)
    return tensor.reshaped(tuple(new), None)


def _remaining(old: Sequence[Dim] | None, others: list[Dim], gap: int) -> Dim:
    """The width that a -1 stands for."""
    if not old:
        return None
    if gap > 0 and others[0] in (None, BATCH):
        old, others = old[1:], others[1:]  # the first axis is taken to stay the batch
    elif gap == 0 and old[0] == BATCH:
        sample = _product(old[1:])
        return BATCH if sample is not None and sample == _product(others) else None
    total, rest = _product(old), _product(others)
    return total // rest if total and rest and total % rest == 0 else None


def _product(dims: Sequence[Dim]) -> int | None:
    known = [dim for dim in dims if dim is not None and dim >= 0]
    return math.prod(known) if len(known) == len(dims) else None


@operation("reshape view", "shape")
def _reshape(call: Invocation, tensor: Tensor) -> Value:
    return reshape(tensor, _dims(call, "shape", "newshape"))


@operation("view_as reshape_as", "other")
def _reshape_as(call: Invocation, tensor: Tensor) -> Value:
    return reshape(tensor, shapes.closed(to_array(call.run, call["other"]).shape))


@operation("flatten ravel", "start_dim end_dim")
def _flatten(call: Invocation, tensor: Tensor) -> Value:
    return flatten(tensor, call.literal(int, "start_dim", default=0), call.literal(int, "end_dim", default=-1))


def flatten(tensor: Tensor, start: int | None, end: int | None) -> Tensor:
    if end == -1 and start is not None and start in (0, 1):
        return reshape(tensor, [shapes.leading(tensor.shape), -1][1 - start :])
    if (
        start == 0
        and tensor.class_axis == -1
        and (end == -2 or (end == 1 and len(shapes.likely(tensor.shape, 2)) == 3))
    ):
        return tensor.reshaped((None, shapes.dim(tensor.shape, -1)), -1)
    return tensor.reshaped(ANY, None)


def rearranged(tensor: Tensor, old: Sequence[Dim], order: Sequence[int | None]) -> Tensor:
    """The tensor with its axes, whose widths are `old`, in this order. None is a new axis of width one."""
    dims = [1 if axis is None else old[axis] for axis in order]
    shape = shapes.like(tensor.shape, dims)
    classes = None if tensor.class_axis is None or tensor.shape[-1:] == ANY else len(old) + tensor.class_axis
    if tensor.is_squeezed and order and order[-1] is None:
        return tensor.reshaped(shape, -1)
    if classes is None:
        return tensor.reshaped(shape, tensor.class_axis if order[-1:] == [len(old) - 1] else None, tensor.is_squeezed)
    if classes in order:
        return tensor.reshaped(shape, order.index(classes) - len(order))
    return tensor.reshaped(shape, None, squeezed=True)


@operation("squeeze", "dim")
def _squeeze(call: Invocation, tensor: Tensor) -> Value:
    axis, given = _axis(call), call.get("dim", "axis")
    old = shapes.likely(tensor.shape, axis or 0)
    if given is None:
        result = rearranged(tensor, old, [index for index, dim in enumerate(old) if dim != 1])
        if (
            None in old and ... not in result.shape and (len(result.shape) > 1 or not result.is_squeezed)
        ):  # those axes may go too
            result.shape = (..., result.shape[-1]) if result.class_axis == -1 else ANY
        return result
    if axis is None or not -len(old) <= axis < len(old):
        return tensor.reshaped(ANY, None)
    goes = old[axis] in (1, None)  # nobody squeezes an axis that they do not expect to go
    if old[axis] is None and axis % len(old) - len(old) == tensor.class_axis:
        return tensor.reshaped(ANY, None)
    return rearranged(tensor, old, [index for index in range(len(old)) if not goes or index != axis % len(old)])


@operation("unsqueeze expand_dims", "dim")
def _unsqueeze(call: Invocation, tensor: Tensor) -> Value:
    axis = _axis(call) if call.get("dim", "axis") else -1
    if axis is None:
        return tensor.reshaped(ANY, None)
    if axis == 0 and tensor.shape == ANY and not (tensor.trace or tensor.labels):
        return Tensor((1, ...), cause=tensor.cause)  # a batch of one
    old = shapes.likely(tensor.shape, max(axis - 1, 0) if axis >= 0 else min(axis + 1, -1))
    order: list[int | None] = list(range(len(old)))
    order.insert(axis if axis >= 0 else len(old) + 1 + axis, None)
    return rearranged(tensor, old, order)


def permute(tensor: Tensor, order: Sequence[Dim] | None) -> Tensor:
    axes = [axis % len(order) for axis in order if axis is not None] if order else []
    old = shapes.likely(tensor.shape, len(axes) - 1)
    if not axes or sorted(axes) != list(range(len(old))):
        return tensor.reshaped(ANY, None)
    return rearranged(tensor.reshaped(tuple(old), tensor.class_axis, tensor.is_squeezed), old, axes)


@operation("permute permute_dimensions", "dims")
def _permute(call: Invocation, tensor: Tensor) -> Value:
    return permute(tensor, _dims(call, "dims", "perm", "axes"))


@operation("transpose swapaxes", "dims other")
def _transpose(call: Invocation, tensor: Tensor) -> Value:
    first, second = call.literal(int, "dims", "dim0"), call.literal(int, "other", "dim1")
    if first is None or second is None or len(call.positional) > 3:
        return _permute(call, tensor)
    old = shapes.likely(tensor.shape, first, second)
    if not all(-len(old) <= axis < len(old) for axis in (first, second)):
        return tensor.reshaped(ANY, None)
    order = list(range(len(old)))
    order[first], order[second] = order[second], order[first]
    return rearranged(tensor, old, order)


@operation("cat concat concatenate stack vstack hstack column_stack", "dim")
def _join(call: Invocation, _: Tensor) -> Value:
    run, name = call.run, call.callee.rpartition(".")[2]
    items = run.items(first_argument(call))
    parts = [part for value in items.values if not (part := to_array(run, run.narrow(value))).is_empty]
    axis = _axis(call) if call.get("dim", "axis") else -1 if "keras.backend" in call.callee else 0
    if not parts:
        return Tensor()
    first = parts[0]
    if any(isinstance(value, Empty) for value in items.values) and not first.trace:
        return _joined(call, parts, ANY, None)
    alike = all(first.merge(part, Condition()) is first for part in parts[1:]) if first.trace else False
    along_rows = ("cat", "concat", "concatenate", "hstack" if shapes.rank(first.shape) == 1 else "vstack")
    rows = axis == 0 and name in along_rows and bool(first.shape)
    if rows or (axis == 0 and name == "stack"):
        shape = first.shape if all(part.shape[1:] == first.shape[1:] for part in parts) else ANY
        if shape[:1] != ANY:
            shape = (shapes.leading(shape), *shape[1:]) if rows else (None, *shape)
        if alike:
            return Tensor(shape, first.trace)
        if not first.shape and not first.labels:
            return Tensor(cause=first.cause)  # a column's cells may be arrays
        if fills := [Const(part.fill) for part in parts if isinstance(part, Blank) and part.fill is not None]:
            labels = to_array(run, Items(fills, counted=False)).labels
            return Tensor(shape, labels=labels if len(fills) == len(parts) else None)
        return _joined(call, parts, shape, combined_labels([part.labels for part in parts]))
    ranks = {shapes.rank(part.shape) for part in parts} - {None}
    if name.startswith(("cat", "concat")) and len(ranks) == 1 and (rank := ranks.pop()):
        return _joined(call, parts, (shapes.leading(first.shape), *[None] * (rank - 1)), None)
    return _joined(call, parts, ANY, None)


def _joined(call: Invocation, parts: list[Tensor], shape: shapes.Shape, labels: Labels | None) -> Tensor:
    for part in parts[1:]:
        part.glimpse(call.run)
    return parts[0].computed(call.run, shape, labels)


@operation("split chunk", "size dim")
def _pieces(call: Invocation, tensor: Tensor) -> Value:
    """Only pieces that are cut from the class axis are followed."""
    is_cut = call.literal(int, "dim", "axis") == -1 == tensor.class_axis
    if not is_cut or tensor.trace is None:
        return tensor.computed(call.run).vague()
    return call.run.some(call.run.item(tensor, Items([Const(...), Span()])))


@operation("gather", "dim index", within="torch")
def _gather(call: Invocation, tensor: Tensor) -> Value:
    """One unit's score for each sample, as when a Q-network's action is picked."""
    axis = _axis(call)
    if axis is None or not (tensor.trace and tensor.trace.is_raw) or shapes.from_end(tensor.shape, axis) != -1:
        return tensor.computed(call.run)
    return call.run.item(tensor, Items([Const(...), Span()]))


@operation("masked_select boolean_mask", "mask")
def _masked(call: Invocation, tensor: Tensor) -> Value:
    return Tensor(ANY, tensor.trace and tensor.trace._replace(axis=None, squeezed=False), cause=tensor.cause)


@LIBRARY.define("resize resize_images resize_bilinear", within="tensorflow.image keras.ops.image")
def _resized(call: Invocation) -> Value:
    tensor = to_array(call.run, call.run.one(first_argument(call)))
    return Tensor((shapes.leading(tensor.shape), ..., None, shapes.dim(tensor.shape, -1)), tensor.trace)


# Reductions and decoding.


def _reduced(call: Invocation, tensor: Tensor) -> tuple[shapes.Shape, bool | None]:
    """The shape after a reduction, and whether it ran over the class axis."""
    if (axis := _axis(call)) is None:
        return (() if call.get("axis", "dim") is None else ANY), None
    old = shapes.likely(tensor.shape, axis)
    if not -len(old) <= axis < len(old):
        return ANY, None
    position = axis % len(old) - len(old)
    old[axis : axis + 1 or None] = [1] if call.literal(bool, "keepdim", "keepdims") else []
    return shapes.like(tensor.shape, old), position == tensor.class_axis and tensor.shape[-1:] != ANY


@operation("argmax", "dim keepdim")
def _argmax(call: Invocation, tensor: Tensor) -> Value:
    shape, over_classes = _reduced(call, scores := tensor.decides or tensor)
    if over_classes or (over_classes is None and _is_one_sample(call, scores)):
        scores.note_use(call.run, UseKind.ARGMAX, call.node)
    labels = tensor.labels
    if scores.trace or _axis(call) not in (1, -1):
        return Tensor(shape, cause="it is the result of an argmax")
    classes = labels.classes if labels and labels.kind is LabelKind.ONE_HOT else None
    return Tensor(shape, labels=Labels(LabelKind.IDS, call.node, "argmax", classes))


def _is_one_sample(call: Invocation, tensor: Tensor) -> bool:
    """With no axis, argmax runs over the classes only if there is nothing else."""
    return call.get("axis", "dim") is None and tensor.class_axis == -1 and tensor.shape[:-1] in ((), (1,))


@operation("max", "dim keepdim", within="torch")
def _max(call: Invocation, tensor: Tensor) -> Value:
    if call.literal(int, "dim") is None:
        return _reduce(call, tensor) if call.get("dim") is None else tensor.computed(call.run)
    return Maximum([_reduce(call, tensor), _argmax(call, tensor)])


@operation("topk", "k dim", within="torch")
def _top_k(call: Invocation, tensor: Tensor) -> Value:
    axis = call.literal(int, "dim", default=-1)
    if axis and call.literal(int, "k") == 1 and shapes.from_end(tensor.shape, axis) == tensor.class_axis:
        tensor.note_use(call.run, UseKind.ARGMAX, call.node)
    return Maximum([tensor.computed(call.run), Tensor(cause="it is the result of `topk`")])


class Maximum(Items):
    """What `torch.max(x, dim)` gives."""

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return self.values[name == "indices"] if name in ("values", "indices") else self.vague()


@operation("mean sum amax reduce_mean reduce_sum reduce_max", "dim keepdim")
def _reduce(call: Invocation, tensor: Tensor) -> Value:
    shape, over_classes = _reduced(call, tensor)
    trace = tensor.trace
    if trace and trace.is_raw and trace.axis == -1 and over_classes is False:
        return Tensor(shape, trace)  # scores pooled over time or space are still scores
    return tensor.computed(call.run, shape)


@operation("round rint around", "decimals")
def _round(call: Invocation, tensor: Tensor) -> Value:
    if call.literal(int, "decimals", default=0) != 0:
        return tensor.computed(call.run, tensor.shape)
    tensor.note_use(call.run, UseKind.ROUND, call.node)
    return tensor.decided()


def _define_comparison(names: str, operator: str) -> None:
    def compare(call: Invocation, tensor: Tensor) -> Value:
        return call.run.compare(operator, tensor, call["other"], call.node)

    operation(names, "other")(compare)


for _names, _operator in {"gt greater": ">", "ge greater_equal": ">=", "lt less": "<", "le less_equal": "<="}.items():
    _define_comparison(_names, _operator)


@operation("matmul mm bmm dot spmm", "other", within=f"{MODULES} torch.sparse")
def _matrix_product(call: Invocation, tensor: Tensor) -> Value:
    if call.keywords.keys() & {"transpose_a", "transpose_b"}:
        return tensor.computed(call.run)
    return tensor.times_matrix(call.run, call["other"])


@operation("scatter_", "dim index value", within="torch.Tensor")
def _scatter_in_place(call: Invocation, tensor: Tensor) -> Value:
    """The usual way to one-hot encode before `F.one_hot` existed."""
    axis, is_blank = _axis(call), tensor.trace is None and tensor.labels is None
    tensor.forget()
    if is_blank and call.literal(float, "value") == 1 and axis and (shapes.from_end(tensor.shape, axis) or -1) == -1:
        tensor.labels = Labels(LabelKind.ONE_HOT, call.node, "scatter_", may_be_multi_hot=True)
    return tensor


@operation("unique")
def _unique(call: Invocation, tensor: Tensor) -> Value:
    if call.keywords or "tensorflow" in call.callee:
        return Unknown("it comes from `unique`")
    return Tensor((tensor.labels.classes if tensor.labels and tensor.labels.kind is LabelKind.IDS else None,))


@operation("one_hot", "num_classes", within="torch.nn.functional tensorflow keras.backend keras.ops")
def one_hot(call: Invocation, tensor: Tensor) -> Value:
    counted = tensor.labels.classes if tensor.labels and tensor.labels.kind is LabelKind.IDS else None
    classes = call.literal(int, "num_classes", "depth", default=counted)
    classes = None if classes == -1 else classes
    name = call.callee.rpartition(".")[2]
    shape = tensor.shape
    if name == "to_categorical" and len(shape) > 1 and shape[-1] == 1:
        shape = shape[:-1]
    if call.keywords.keys() & {"axis", "on_value", "off_value"}:
        return Tensor()
    return Tensor((*shape, classes), labels=Labels(LabelKind.ONE_HOT, call.node, name, classes))


operation("to_categorical", "num_classes", within="keras.utils")(one_hot)
