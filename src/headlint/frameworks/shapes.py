"""Shapes that are known only in part."""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType

Dim = int | None  # None is an unknown width
Shape = tuple[Dim | EllipsisType, ...]  # at most one `...`, for any number of further axes

BATCH = -2  # the width of the batch axis. Not -1, which asks a reshape to work a width out
ANY: Shape = (...,)
BATCHED: Shape = (BATCH, ...)


def closed(shape: Shape) -> tuple[Dim, ...] | None:
    """The dims, if their number is known."""
    dims = tuple(dim for dim in shape if not isinstance(dim, EllipsisType))
    return dims if len(dims) == len(shape) else None


def rank(shape: Shape) -> int | None:
    return None if ... in shape else len(shape)


def likely(shape: Shape, *axes: int) -> list[Dim]:
    """The dims at the lowest rank that has a batch axis and all these axes."""
    dims = [dim for dim in shape if not isinstance(dim, EllipsisType)]
    if ... in shape:
        gap = shape.index(...)
        needed = max((axis + 1 if axis >= 0 else -axis for axis in axes), default=0)
        dims[gap:gap] = [None] * max(needed - len(dims), gap == 0)
    return dims


def like(original: Shape, dims: Sequence[Dim]) -> Shape:
    """Dims worked out from `likely(original)`, with the rank left open if the original's was."""
    if ... not in original:
        return tuple(dims)
    first: Shape = (BATCH, ...) if dims and dims[0] == BATCH else (...,)
    return first if original[-1] is ... else (*first, *dims[1:])


def from_end(shape: Shape, axis: int) -> int | None:
    """An axis counted from the end, taking the likely rank where it is open."""
    if axis < 0:
        return axis
    if shape and shape[-1] is ...:
        return None
    return axis - size if axis < (size := len(likely(shape))) else None


def dim(shape: Shape, axis: int | None) -> Dim:
    """The width of an axis, where that does not rest on a guess."""
    if axis is None or not -len(shape) <= axis < len(shape):
        return None
    passed = shape[: axis + 1] if axis >= 0 else shape[axis:]
    found = shape[axis]
    return None if ... in passed or isinstance(found, EllipsisType) else found


def width(shape: Shape, axis: int | None) -> int | None:
    """Like `dim`, but only a plain number."""
    found = dim(shape, axis)
    return None if found == BATCH else found


def with_last(shape: Shape, units: Dim) -> Shape:
    """What a dense layer makes of it."""
    if shape == (BATCH,):
        return (..., units)  # a batch of numbers passes only if it is one number
    return (*shape, units) if not shape or shape[-1] is ... else (*shape[:-1], units)


def leading(shape: Shape) -> Dim:
    return BATCH if shape[:1] == (BATCH,) else None


def without_first(shape: Shape) -> Shape:
    """The shape of one row."""
    return shape if shape[:1] == ANY else shape[1:]
