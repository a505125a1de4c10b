"""Subscripts of tensors: what becomes of the shape, the head and the labels."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from headlint.frameworks import shapes
from headlint.frameworks.labelling import any_subset
from headlint.frameworks.shapes import ANY, Dim, Shape
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.traces import Projection
from headlint.infer.calls import literal
from headlint.infer.constants import Const
from headlint.infer.containers import Span, is_slice
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import Known, Unknown, UnknownInteger, Value
from headlint.sites import LabelKind

if TYPE_CHECKING:
    from headlint.frameworks.tensors import Tensor


def indexed(run: Interpreter, tensor: Tensor, parts: list[Value]) -> Tensor:
    def is_constant(part: Value, value: object) -> bool:
        return isinstance(part, Known) and part.value is value

    taking = [part for part in parts if not (is_constant(part, None) or is_constant(part, ...))]
    gap = next((i for i, part in enumerate(parts) if is_constant(part, ...)), len(parts))
    old = shapes.likely(tensor.shape, len(taking) - 1 + (gap < len(parts)))
    if len(taking) > len(old):
        return tensor.computed(run)
    parts[gap : gap + 1] = [Const(slice(None))] * (len(old) - len(taking))
    # On an open shape, a lone index is about rows, even where the likely rank says that it meets the classes.
    class_axis = None if tensor.class_axis is None or tensor.shape[-1:] == ANY else len(old) + tensor.class_axis
    dims: list[Dim] = []
    kept_at, cut, filtered, rank_known = None, False, False, True
    axes = iter(enumerate(old))
    for part in parts:
        if is_constant(part, None):
            dims.append(1)
            continue
        axis, size = next(axes)
        span = literal(part, slice)
        whole = span == slice(None)
        if axis == class_axis:
            kept_at, cut = (len(dims), False) if whole else (None, True)
        if span is not None or isinstance(part, Span | RowNumbers):
            dims.append(size if whole else sliced(size, span) if axis else None)
        elif literal(part, int) is None and not isinstance(part, UnknownInteger):
            dims.append(None)  # a mask or a list of indices, unless it is a number after all
            filtered, rank_known = True, False
    if parts and is_constant(parts[0], None) and tensor.shape == ANY and not tensor.trace and not tensor.labels:
        return tensor.reshaped((1, ...), -1)  # a batch of one
    shape = shapes.like(tensor.shape, dims) if rank_known else shapes.like((..., *tensor.shape[-1:]), [None, *dims[1:]])
    if cut:
        result = _part_of_classes(run, tensor, shape, shapes.dim(tensor.shape, tensor.class_axis) == 1)
    elif len(parts) > 1 and tensor.class_axis is None and tensor.trace and tensor.trace.is_normalised:
        return tensor.computed(run, shape)
    else:
        axis_now = tensor.class_axis if class_axis is None or kept_at is None else kept_at - len(dims)
        result = tensor.reshaped(shape, axis_now, tensor.is_squeezed)
    is_cut_short = bool(taking) and is_slice(taking[0]) and literal(taking[0], slice) != slice(None)
    if result.labels and (filtered or (is_cut_short and result.labels.is_sorted)):
        result.labels = any_subset(result.labels)
    if filtered or any(isinstance(part, RowNumbers) for part in parts):
        if not any(isinstance(part, Unknown) for part in parts):  # which may be a number, and give a view
            result.base = None
        result.labels = result.labels and replace(result.labels, is_sorted=False)
    return result


def sliced(size: Dim, span: slice | None) -> Dim:
    if span is None or span.step is not None:
        return None
    if size is not None and size >= 0:
        return len(range(size)[span])
    return 1 if span.stop == (span.start or 0) + 1 or span == slice(-1, None) else None


def _part_of_classes(run: Interpreter, tensor: Tensor, shape: Shape, is_whole: bool) -> Tensor:
    """Some of the class axis: all of it, if it has just one unit."""
    trace, labels = tensor.trace, tensor.labels
    if labels and labels.kind in (LabelKind.ONE_HOT, LabelKind.MULTI_HOT):
        labels = None
    elif labels and shapes.rank(tensor.shape) != 1 and not is_whole:
        # One column of a table that was written out, or scaled to [0, 1], may well be the class.
        may_be_class = labels.written or labels.reaches == (0, 1)
        labels = any_subset(labels) if labels.kind is LabelKind.IDS else None if may_be_class else labels
    if trace and is_whole:
        stays = len(shape) == len(tensor.shape)
        return tensor.reshaped(shape, trace.axis if stays else None, not stays)
    result = tensor.computed(run, shape, labels)
    result.base = tensor
    if trace and trace.layer and not trace.is_normalised:
        # Each unit stands alone, so these are a head of their own, which other slices say nothing about.
        result.trace = trace._replace(layer=Projection(trace.layer.call, trace.layer.name, None), axis=None)
    return result
