"""Shapes, widths and row numbers as values that a program handles."""

from __future__ import annotations

from headlint.frameworks import shapes
from headlint.frameworks.shapes import BATCH, Dim, Shape
from headlint.infer.calls import literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import UnknownInteger, Value
from headlint.syntax.nodes import Expr


class BatchSize(UnknownInteger):
    """The width of a batch axis, which a reshape can put back."""


class EveryRow(UnknownInteger):
    """The index with which a loader asks for each sample. One that is looked up or worked out may skip classes."""


class RowNumbers(Value):
    """Indices that pick rows without regard to their labels, such as a fold or a shuffle."""

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self


class Size(Value):
    """A tensor's `shape`."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    def elements(self, run: Interpreter) -> Value:
        dims = shapes.closed(self.shape)
        return run.some(UnknownInteger()) if dims is None else Items(map(size_value, dims))

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if (axis := literal(index, int)) is None:
            return run.item(self.elements(run), index, node)
        return size_value(shapes.dim(self.shape, axis))

    def length(self, run: Interpreter) -> Value:
        return size_value(shapes.rank(self.shape))


def size_value(dim: Dim) -> Value:
    return BatchSize() if dim == BATCH else UnknownInteger() if dim is None else Const(dim)


def dim_of(value: Value | None) -> Dim:
    number = literal(value, int)
    return BATCH if isinstance(value, BatchSize) else number if number is not None and number >= -1 else None
