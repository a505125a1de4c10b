"""Operations that move numbers about: reshapes, transposes, joins and cuts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.blanks import Blank, Empty
from headlint.frameworks.data.literals import combined_labels, to_array
from headlint.frameworks.operations import axis_of, operation
from headlint.frameworks.shapes import ANY, BATCH, Dim
from headlint.frameworks.sizes import Size, dim_of, size_value
from headlint.frameworks.tensors import METHODS, Tensor
from headlint.infer.calls import Invocation, first_argument
from headlint.infer.constants import Const
from headlint.infer.containers import Items, ListValue, Span, is_slice
from headlint.infer.interpreter import Interpreter
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Condition, Unknown, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr


def _dims(call: Invocation, *names: str) -> list[Dim] | None:
    """Numbers given as one sequence, or one by one after the tensor."""
    run, first = call.run, call.get(*names)
    given = run.items(first) if isinstance(first, Items | ListValue | Size) else Items(call.positional[1:])
    if call.open or not given.exact or not given.values or (len(given.values) == 1 and type(first) is Unknown):
        return None
    return [dim_of(run.narrow(value)) for value in given.values]


METHODS.define("dim ndimension")(lambda call: call.run.attribute(first_argument(call), "ndim"))


@operation("size", "dim", within="torch.Tensor")
def _size(call: Invocation, tensor: Tensor) -> Value:
    return size_value(shapes.dim(tensor.shape, axis_of(call))) if call.get("dim") else Size(tensor.shape)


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
        rows = ... if end == 1 and ... in tensor.shape else None  # the last axis may have been one of the two
        return tensor.reshaped((rows, shapes.dim(tensor.shape, -1)), -1)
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
    axis, given = axis_of(call), call.get("dim", "axis")
    old = shapes.likely(tensor.shape, axis or 0)
    if given is None:
        result = rearranged(tensor, old, [index for index, dim in enumerate(old) if dim != 1])
        unknown_may_go = None in old and ... not in result.shape and (len(result.shape) > 1 or not result.is_squeezed)
        batch_may_go = result.trace and not result.is_squeezed and result.shape[:1] == (BATCH,)  # if it is of one
        if unknown_may_go or batch_may_go:
            result.shape = (..., result.shape[-1]) if result.class_axis == -1 else ANY
        return result
    if axis in (None, -1, 2) and tensor.trace and any(step.is_guessed for step in tensor.trace.steps):
        tensor = Tensor(tensor.shape, tensor.trace.without_guesses())  # attention weights over a middle axis
    if axis is None or not -len(old) <= axis < len(old):
        return tensor.reshaped(ANY, None)
    goes = old[axis] in (1, None, BATCH)  # nobody squeezes an axis that they do not expect to go
    if old[axis] is None and axis % len(old) - len(old) == tensor.class_axis:
        return tensor.reshaped(ANY, None)
    return rearranged(tensor, old, [index for index in range(len(old)) if not goes or index != axis % len(old)])


@operation("unsqueeze expand_dims", "dim")
def _unsqueeze(call: Invocation, tensor: Tensor) -> Value:
    axis = axis_of(call) if call.get("dim", "axis") else -1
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
    run, name = call.run, call.function_name
    items = run.items(first_argument(call))
    parts = [part for value in items.values if not (part := to_array(run, run.narrow(value))).is_empty]
    axis = axis_of(call) if call.get("dim", "axis") else -1 if "keras.backend" in call.callee else 0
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
        if fills := [
            Const(part.fill)
            for part in parts
            if isinstance(part, Blank) and part.is_untouched and part.fill is not None
        ]:
            labels = to_array(run, Items(fills, counted=False)).labels
            return Tensor(shape, labels=labels if len(fills) == len(parts) else None)
        labels = combined_labels([part.labels for part in parts])
        if rows and labels and labels.kind is LabelKind.ONE_HOT and shapes.rank(first.shape) in (None, 1):
            # Single rows would be joined end to end.
            return _joined(call, parts, ANY, replace(labels, classes=None, may_be_multi_hot=True))
        return _joined(call, parts, shape, labels)
    ranks = {shapes.rank(part.shape) for part in parts} - {None}
    rank = ranks.pop() if name.startswith(("cat", "concat")) and len(ranks) == 1 else None
    shape = (shapes.leading(first.shape), *[None] * (rank - 1)) if rank else ANY
    if alike and not items.counted:  # a decoder's steps
        return _scattered(first, shape)
    return _joined(call, parts, shape, None)


def _scattered(tensor: Tensor, shape: shapes.Shape = ANY) -> Tensor:
    """The same head's numbers, with no axis known to be its units."""
    return Tensor(shape, tensor.trace and tensor.trace._replace(axis=None, squeezed=False), cause=tensor.cause)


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
    return Pieces(tensor)


class Pieces(Unknown):
    """Each is a head of its own, such as a detector's box and its class."""

    def __init__(self, whole: Tensor) -> None:
        super().__init__(whole.vague().cause)
        self.whole = whole

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self if is_slice(index) else run.item(self.whole, Items([Const(...), Span()]))

    def elements(self, run: Interpreter) -> Value:
        return run.some(self.item(run, Const(0), run.place))


@operation("gather", "dim index", within="torch")
def _gather(call: Invocation, tensor: Tensor) -> Value:
    """One unit's score for each sample, as when a Q-network's action is picked, or some of the rows."""
    axis = axis_of(call)
    if axis is None or not (tensor.trace and tensor.trace.is_raw):
        return tensor.computed(call.run)
    if shapes.from_end(tensor.shape, axis) == -1:
        return call.run.item(tensor, Items([Const(...), Span()]))
    return _scattered(tensor) if axis == 0 else tensor.computed(call.run)


@operation("masked_select boolean_mask", "mask")
def _masked(call: Invocation, tensor: Tensor) -> Value:
    return _scattered(tensor)


@operation("index_select", "dim index", within="torch")
def _selected(call: Invocation, tensor: Tensor) -> Value:
    are_rows = axis_of(call) == 0 and tensor.trace is not None
    return call.run.item(tensor, Span()) if are_rows else tensor.computed(call.run)


@LIBRARY.define("resize resize_images resize_bilinear", within="tensorflow.image keras.ops.image")
def _resized(call: Invocation) -> Value:
    tensor = to_array(call.run, call.run.one(first_argument(call)))
    return Tensor((shapes.leading(tensor.shape), ..., None, shapes.dim(tensor.shape, -1)), tensor.trace)
