"""Tensors that are made with nothing in them, to be filled later."""

from __future__ import annotations

from headlint.frameworks import shapes
from headlint.frameworks.shapes import Shape
from headlint.frameworks.tensors import Tensor
from headlint.frameworks.traces import signature
from headlint.infer.calls import Invocation, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import Unknown, Value
from headlint.sites import LabelKind, Labels


class Empty(Tensor):
    """Made from an empty list. Its shape is left open, since code that we missed may have filled that list."""

    @property
    def is_empty(self) -> bool:
        return True


class Counting(Tensor):
    """What `arange` gives. As an index, it names no row twice."""


class Blank(Tensor):
    """A tensor of one value throughout, such as `zeros(...)`, which a loop may fill with a layer's outputs."""

    def __init__(self, call: Invocation, shape: Shape, fill: float | None) -> None:
        super().__init__(shape)
        self.made_by = call.node
        self.loops, self.assumed = call.run.uncounted_loops, call.run.assumed  # where it was made
        self.fill = fill  # 0 or 1, while it holds nothing but those
        self.is_untouched = True

    def forget(self) -> None:
        super().forget()
        self.fill, self.is_untouched = None, False

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        value.publish(run)
        row = run.narrow(value)
        depth = len(index.values) if isinstance(index, Items) else 1
        leaves_classes = depth < len(self.shape) or literal(run.item(index, Const(-1)), slice) == slice(None)
        trace = row.trace if isinstance(row, Tensor) and row.class_axis == -1 and leaves_classes else None
        agrees = trace and (self.is_untouched or (self.trace and signature(self.trace) == signature(trace)))
        kind = self._kind_marked(run, index) if self.fill == 0 and literal(row, float) == 1 else None
        is_marked = self.fill is not None and literal(row, float) in (0, 1)
        self.forget()
        if agrees and isinstance(row, Tensor):
            self.trace, self.shape = trace, shapes.with_last(self.shape, shapes.dim(row.shape, -1))
        elif kind:
            classes = shapes.width(self.shape, -1)
            self.labels = Labels(kind, self.made_by, "zeros with ones put in", classes)
            self.labels.may_be_mask = True
            self.labels.may_be_multi_hot = not (run.uncounted_loops == self.loops and _picks_one_a_row(index))
        elif is_marked:
            self.fill = 1.0

    def _kind_marked(self, run: Interpreter, index: Value) -> LabelKind | None:
        """One row that gets a one on every pass of a loop, as over a sample's tags, is multi-hot."""
        on_every_pass = run.uncounted_loops > self.loops and run.assumed == self.assumed
        if on_every_pass and shapes.rank(self.shape) == 1 and isinstance(index, Unknown):
            return LabelKind.MULTI_HOT
        return LabelKind.ONE_HOT if _picks_cells(index, self.shape) else None


def _picks_one_a_row(index: Value) -> bool:
    """Whether it is like `[arange(n), ids]`, with labels that are known to be one number a row."""
    match index:
        case Items(values=(Counting(), Tensor(shape=shape))):
            return shapes.rank(shape) == 1
    return False


def _picks_cells(index: Value, shape: Shape) -> bool:
    """Whether it is like `[row, label]`, with a last part that varies, on an array with a class axis."""
    if not isinstance(index, Items) or not 1 < len(index.values) == shapes.rank(shape):
        return False
    return all(isinstance(part, Unknown | Tensor) for part in index.values)
