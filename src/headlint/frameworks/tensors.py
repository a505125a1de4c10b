"""Arrays and tensors of any library, with what is known of them as a model's output or as labels."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from headlint.frameworks import formulas, shapes
from headlint.frameworks.shapes import ANY, BATCH, Dim, Shape
from headlint.infer.calls import Builtin, Invocation, Table, literal
from headlint.infer.constants import OPERATORS, Const
from headlint.infer.containers import Items, Span
from headlint.infer.interpreter import Event, Interpreter
from headlint.infer.objects import Class
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Condition, Known, Unknown, UnknownInteger, Value
from headlint.sites import LabelKind, Labels, Setting, Step, StepKind, UseKind
from headlint.syntax.nodes import Call, Expr

METHODS = Table()
TENSOR_TYPE = LIBRARY.library_class("torch.Tensor tensorflow.Tensor numpy.ndarray")
_UNCHANGING_ATTRIBUTES = frozenset({"data", "values", "iloc", "loc"})
COMPARISON = "a comparison"  # as the evidence for labels
_MOST_OUTPUTS = 8
_TINY = 1e-4  # added to probabilities only to keep their log finite


class Projection:
    """One linear or convolution layer. Outputs belong together when they came through the same one."""

    def __init__(self, call: Call, name: str, units: int | None, setting: Setting | None = None) -> None:
        self.call = call
        self.name = name
        self.units = units
        self.setting = setting
        self.activation_setting: Setting | None = None

    @cached_property
    def summed(self) -> Projection:
        """This layer with another's scores added, so that no parameter of its own decides the output."""
        return Projection(self.call, self.name, self.units)


class Trace(NamedTuple):
    """How a tensor came from the last layer that it passed."""

    layer: Projection | None
    assumed: dict[Condition, bool]  # the path on which it passed
    axis: int | None = -1  # where the layer's units are now, from the end; None once they are mixed with other axes
    steps: tuple[Step, ...] = ()
    squeezed: bool = False  # the layer's one unit is no longer an axis
    is_output: bool = False  # it has left the outermost model

    @property
    def is_raw(self) -> bool:
        return not any(step.is_activation for step in self.steps)

    @property
    def is_normalised(self) -> bool:
        return any(step.kind in (StepKind.SOFTMAX, StepKind.LOG_SOFTMAX) for step in self.steps)

    @property
    def is_probability(self) -> bool:
        return bool(self.steps) and self.steps[-1].kind in (StepKind.SOFTMAX, StepKind.SIGMOID)


class UseEvent(Event):
    def __init__(self, run: Interpreter, kind: UseKind, tensor: Tensor, place: Expr, threshold: Value | None) -> None:
        super().__init__(run)
        self.kind = kind
        self.tensor = Tensor(tensor.shape, tensor.trace)  # as it is now
        self.place = place
        self.threshold = threshold


class Cost(Unknown):
    """The result of a known loss, and whatever is computed from it."""

    def vague(self) -> Unknown:
        return self

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return self

    def call(self, call: Invocation) -> Value:
        return self

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        return None if operator in ("==", "!=", "<", "<=", ">", ">=") else self

    def truth(self, run: Interpreter) -> Value:
        return Condition().test()


class BatchSize(UnknownInteger):
    """The width of a batch axis, which a reshape can put back."""


class RowNumbers(Value):
    """Indices that pick rows without regard to their labels, such as a fold or a shuffle."""

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self


class Tensor(Value):
    name: str | None = None  # of the Keras layer that gave it
    from_model = False  # it is computed from some layer's output
    decides: Tensor | None = None  # the output that it is a yes or a no for
    formula: formulas.Formula | None = None  # the hand-written loss that it may be a part of

    def __init__(
        self,
        shape: Shape = ANY,
        trace: Trace | None = None,
        labels: Labels | None = None,
        cause: str = "no last layer is in sight on the way to it",
    ) -> None:
        self.shape = shape
        self.trace = trace
        self.labels = labels
        self.cause = cause  # of whatever is not known

    def vague(self) -> Unknown:
        return Unknown(self.cause if self.trace is None else "the output is changed in a way that is not followed")

    def computed(self, run: Interpreter, shape: Shape = ANY, labels: Labels | None = None) -> Tensor:
        """The result of arithmetic on this tensor, which is no longer plainly a layer's output."""
        self.glimpse(run)
        cause = "it is computed from layers' outputs, not simply the last one's" if self.trace else self.cause
        result = Tensor(shape, labels=labels, cause=cause)
        result.from_model = self.from_model or self.trace is not None
        result.formula = formulas.started(self, run.place)
        return result

    def decided(self) -> Tensor:
        """The result of a threshold, or of rounding."""
        result = Tensor(self.shape, cause="it is a yes or a no")
        result.decides = self if self.trace else self.decides
        return result

    def reshaped(self, shape: Shape, axis: int | None, squeezed: bool = False) -> Tensor:
        """The same numbers in another shape, with the class axis at `axis`."""
        trace = self.trace and self.trace._replace(axis=axis, squeezed=squeezed)
        labels = self.labels
        if labels and labels.kind in (LabelKind.ONE_HOT, LabelKind.MULTI_HOT) and axis != -1:
            labels = None
        result = Tensor(shape, trace, labels, self.cause)
        result.formula = self.formula
        return result

    @property
    def class_axis(self) -> int | None:
        return self.trace.axis if self.trace else -1

    @property
    def is_empty(self) -> bool:
        return self.shape[:1] == (0,)

    @property
    def is_squeezed(self) -> bool:
        return self.trace is not None and self.trace.squeezed

    def note_use(self, run: Interpreter, kind: UseKind, place: Expr, threshold: Value | None = None) -> None:
        if self.trace and self.trace.layer:
            run.events.append(UseEvent(run, kind, self, place, threshold))

    def glimpse(self, run: Interpreter) -> None:
        self.note_use(run, UseKind.OTHER, run.place)

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        self.glimpse(run)

    def forget(self) -> None:
        """After a write in place. It is never undone, since knowing less is right on every path."""
        self.trace = self.labels = None
        self.cause = "it is changed in place"

    def is_a(self, type: Class) -> bool | None:
        return None if type is TENSOR_TYPE else False

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name in METHODS:
            return METHODS[name].bind(self)
        if name in _UNCHANGING_ATTRIBUTES:
            return self
        if name == "shape":
            return Size(self.shape)
        if name == "ndim":
            return size_value(shapes.rank(self.shape))
        if name in ("squeeze_", "unsqueeze_", "sigmoid_", "relu_", "clamp_"):
            return Builtin(lambda call: self._in_place(call, name.removesuffix("_")))
        if (name.endswith("_") and name[0] != "_") or name in ("fill", "resize", "put"):
            self.forget()
            return Builtin(lambda call: self)
        is_plain = not (self.trace or self.formula) or name in ("device", "dtype", "requires_grad", "is_cuda")
        return self.vague() if is_plain else Builtin(self._unknown_method)

    def _in_place(self, call: Invocation, method: str) -> Value:
        result = METHODS[method].call(call.with_receiver(self))
        self.shape = ANY
        self.forget()
        return result

    def _unknown_method(self, call: Invocation) -> Value:
        if call.keywords.get("inplace"):
            self.forget()
        return self.computed(call.run)

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if name in ("data", "shape"):
            self.shape = ANY
            self.forget()

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        self.glimpse(run)
        value.publish(run)
        self.forget()

    def length(self, run: Interpreter) -> Value:
        return size_value(shapes.dim(self.shape, 0))

    def elements(self, run: Interpreter) -> Value:
        return run.some(self.item(run, Const(0), run.place))

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        parts = [run.one(part) for part in index.values] if isinstance(index, Items) and index.exact else [index]
        if any(literal(part, str) is not None for part in parts):
            return self.vague()
        return _indexed(run, self, parts)

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        if isinstance(other, Cost):
            return None
        number = literal(other, float)
        if operator in ("<", "<=", ">", ">=", "==", "!="):
            return self._compared(run, operator, other, node)
        if self.trace and number is not None:
            scales_logits = (
                self.trace.is_raw and number > 0 and (operator == "*" or (operator, reflected) == ("/", False))
            )
            if scales_logits or (operator == "+" and 0 <= number <= _TINY and self.trace.is_probability):
                return Tensor(self.shape, self.trace)
        if operator == "@" and not reflected:
            return self.times_matrix(run, other)
        if isinstance(other, Weights) and not isinstance(self, Weights):
            return other.operate(run, operator, self, node, not reflected)
        if operator == "+" and isinstance(other, Tensor) and (scores := sum_of_scores(run, [self, other])):
            return scores
        other.glimpse(run)
        shape = self.shape if isinstance(other, Known) else _broadcast(self.shape, other)
        if number is not None:
            result = self.computed(run, shape, _shifted(self.labels, operator, number, reflected, node))
            result.formula = formulas.with_number(self, operator, number, reflected, node)
        else:
            result = self.computed(run, shape, _mixed(self, other, operator))
            result.formula = formulas.between(self, as_tensor(other), operator, node)
        return result

    def times_matrix(self, run: Interpreter, matrix: Value) -> Tensor:
        if isinstance(matrix, Weights) and not (self.trace and self.trace.is_normalised):
            self.glimpse(run)
            return Tensor(shapes.with_last(self.shape, matrix.layer.units), Trace(matrix.layer, run.assumed))
        if isinstance(matrix, Tensor) and matrix.trace and matrix.trace.is_raw and not (self.trace or self.from_model):
            return Tensor((..., shapes.dim(matrix.shape, -1)), matrix.trace)  # a graph's adjacency mixes only rows
        matrix.glimpse(run)
        is_one_hot = isinstance(matrix, Tensor) and matrix.labels and matrix.labels.kind is LabelKind.ONE_HOT
        if is_one_hot and self.trace and self.trace.is_probability and self.trace.is_normalised:
            # This adds up the probabilities of each class's members, so the softmax cannot simply be taken out.
            step = replace(self.trace.steps[-1], built_in=True, over=None, width=None, applied=None, built=None)
            return Tensor(ANY, Trace(None, run.assumed, None, (step,)))
        return self.computed(run)

    def _compared(self, run: Interpreter, operator: str, other: Value, node: Expr) -> Value:
        ordered = operator not in ("==", "!=")
        if literal(other, float) is None:
            other.glimpse(run)
            return self.computed(run)
        self.note_use(run, UseKind.THRESHOLD if ordered else UseKind.OTHER, node, other)
        if self.trace or (self.labels and self.labels.kind not in (LabelKind.IDS, LabelKind.CONTINUOUS)):
            return self.decided()
        is_independent = self.labels is not None and self.labels.kind is LabelKind.CONTINUOUS
        return Tensor(self.shape, labels=Labels(LabelKind.IDS, node, COMPARISON, 2, may_be_multi_hot=is_independent))

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if not isinstance(other, Tensor) or not _same_labels(self.labels, other.labels):
            return None
        mine, theirs = self.trace, other.trace
        if mine and theirs and _signature(mine) == _signature(theirs) and self.shape == other.shape:
            return self
        if mine or theirs or self.formula or other.formula:
            return None
        shape = self.shape if self.shape == other.shape else shapes.BATCHED if _both_batched(self, other) else ANY
        return Tensor(shape, None, self.labels, self.cause)


class Empty(Tensor):
    """Made from an empty list. Its shape is left open, since code that we missed may have filled that list."""

    @property
    def is_empty(self) -> bool:
        return True


class Blank(Tensor):
    """A tensor of one value throughout, such as `zeros(...)`, which a loop may fill with a layer's outputs."""

    def __init__(self, made_by: Call, shape: Shape, fill: float | None) -> None:
        super().__init__(shape)
        self.made_by = made_by
        self.fill = fill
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
        agrees = trace and (self.is_untouched or (self.trace and _signature(self.trace) == _signature(trace)))
        marks_a_class = self.fill == 0 and literal(row, float) == 1 and _picks_cells(index, self.shape)
        self.forget()
        if agrees and isinstance(row, Tensor):
            self.trace, self.shape = trace, shapes.with_last(self.shape, shapes.dim(row.shape, -1))
        elif marks_a_class:
            classes = shapes.width(self.shape, -1)
            self.labels = Labels(LabelKind.ONE_HOT, self.made_by, "zeros with ones put in", classes)
            self.labels.may_be_multi_hot = True


def _picks_cells(index: Value, shape: Shape) -> bool:
    """Whether it is like `[row, label]`, with a last part that varies, on an array with a class axis."""
    if not isinstance(index, Items) or not 1 < len(index.values) == shapes.rank(shape):
        return False
    return all(isinstance(part, Unknown | Tensor) for part in index.values)


class Weights(Tensor):
    """A trainable tensor, with which a layer is written by hand: `x @ w + b`."""

    def __init__(self, call: Call, shape: Shape) -> None:
        super().__init__(shape)
        self.layer = Projection(call, "hand-written", shapes.width(shape, -1) if shapes.rank(shape) == 2 else None)

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        if isinstance(other, Known | Cost | Weights):
            return super().operate(run, operator, other, node, reflected)
        x = as_tensor(other)
        if operator == "@" and reflected:
            return x.times_matrix(run, self)
        if operator == "+" and x.trace and x.trace.layer and not x.trace.steps:
            return x  # a bias
        if operator == "*" and self.shape in ((), (1,)) and not (x.trace or x.from_model):
            return Tensor(ANY, Trace(self.layer, run.assumed, None))  # a slope
        return x.computed(run)


def sum_of_scores(run: Interpreter, parts: list[Tensor]) -> Tensor | None:
    """The raw scores of several last layers, added up, are raw scores again."""
    first = parts[0].trace
    if first is None or first.layer is None:
        return None
    units = shapes.width(parts[0].shape, first.axis)
    for part in parts:
        trace = part.trace
        if trace is None or trace.layer is None or trace.steps or trace.axis != first.axis:
            return None
        if shapes.width(part.shape, trace.axis) != units or shapes.rank(part.shape) != shapes.rank(parts[0].shape):
            return None
    for part in parts:
        part.glimpse(run)
    return Tensor(parts[0].shape, first._replace(layer=first.layer.summed))


def as_tensor(value: Value) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor(cause=value.vague().cause)


def as_output(value: Value) -> Value:
    """What the outermost model returns."""
    if type(value) is Items and len(value.values) <= _MOST_OUTPUTS:
        return Items((as_output(part) if type(part) is Tensor else part for part in value.values), value.counted)
    if type(value) is Tensor and value.trace and value.trace.layer:
        return Tensor(value.shape, value.trace._replace(is_output=True), cause=value.cause)
    return value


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


def _signature(trace: Trace) -> object:
    return trace.layer, trace.axis, trace.squeezed, [(step.spelling, step.name, step.over) for step in trace.steps]


def _same_labels(a: Labels | None, b: Labels | None) -> bool:
    return a is b or bool(a and b and (a.kind, a.classes, a.reaches, a.mode) == (b.kind, b.classes, b.reaches, b.mode))


def _both_batched(a: Tensor, b: Tensor) -> bool:
    return shapes.leading(a.shape) == shapes.leading(b.shape) == BATCH


def _broadcast(shape: Shape, other: Value) -> Shape:
    if isinstance(other, Tensor):
        if other.shape == shape or other.shape == ():
            return shape
        if shapes.rank(shape) == shapes.rank(other.shape) is not None:
            return tuple(a if a == b else None for a, b in zip(shape, other.shape, strict=True))
    return ANY


def _shifted(labels: Labels | None, operator: str, number: float, reflected: bool, node: Expr) -> Labels | None:
    """Labels after arithmetic with a number."""
    if labels is None or operator not in ("+", "-", "*", "/") or (operator == "/" and (reflected or not number)):
        return None
    if labels.kind is LabelKind.CONTINUOUS:
        apply = OPERATORS[operator]
        ends = [apply(number, end) if reflected else apply(end, number) for end in labels.reaches or ()]
        finite = sorted(end for end in ends if isinstance(end, float | int) and math.isfinite(end))
        return replace(labels, reaches=(finite[0], finite[1]) if len(finite) == 2 else None)
    if labels.kind is LabelKind.IDS and operator in ("+", "-") and number.is_integer():
        return replace(labels, classes=None, reaches=None, mode=None)
    if labels.kind is LabelKind.IDS and operator == "/" and number > 1 and (labels.classes or 0) > 2:
        return Labels(LabelKind.CONTINUOUS, node, f"class ids divided by {number:g}")
    return None


def _mixed(tensor: Tensor, other: Value, operator: str) -> Labels | None:
    """A sum or product with continuous values is continuous, over a range that we do not know."""
    operands = [tensor.labels, other.labels if isinstance(other, Tensor) else None]
    continuous = next((labels for labels in operands if labels and labels.kind is LabelKind.CONTINUOUS), None)
    if continuous and operator in ("+", "-", "*", "/", "@") and all(o and o.kind is continuous.kind for o in operands):
        return replace(continuous, reaches=None)
    return None


def _indexed(run: Interpreter, tensor: Tensor, parts: list[Value]) -> Tensor:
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
            dims.append(size if whole else _sliced(size, span) if axis else None)
        elif literal(part, int) is None and not isinstance(part, UnknownInteger):
            dims.append(None)  # a mask or a list of indices, unless it is a number after all
            filtered, rank_known = True, False
    if parts and is_constant(parts[0], None) and tensor.shape == ANY and not tensor.trace and not tensor.labels:
        return Tensor((1, ...), cause=tensor.cause)
    shape = shapes.like(tensor.shape, dims) if rank_known else shapes.like((..., *tensor.shape[-1:]), [None, *dims[1:]])
    if cut:
        return _part_of_classes(run, tensor, shape, shapes.dim(tensor.shape, tensor.class_axis) == 1)
    axis_now = tensor.class_axis if class_axis is None or kept_at is None else kept_at - len(dims)
    if len(parts) > 1 and tensor.class_axis is None and tensor.trace and tensor.trace.is_normalised:
        return tensor.computed(run, shape)
    result = tensor.reshaped(shape, axis_now, tensor.is_squeezed)
    if filtered and result.labels:
        result.labels = any_subset(result.labels)
    return result


def _sliced(size: Dim, span: slice | None) -> Dim:
    if span is None or span.step is not None:
        return None
    if size is not None and size >= 0:
        return len(range(size)[span])
    return 1 if span.stop == (span.start or 0) + 1 or span == slice(-1, None) else None


def any_subset(labels: Labels) -> Labels:
    """What still holds of labels after some rows are picked, perhaps by their class."""
    is_counted_by_values = labels.kind is LabelKind.IDS and labels.classes != 2
    return replace(labels, classes=None if is_counted_by_values else labels.classes, reaches=None)


def _part_of_classes(run: Interpreter, tensor: Tensor, shape: Shape, is_whole: bool) -> Tensor:
    """Some of the class axis: all of it, if it has just one unit."""
    trace, labels = tensor.trace, tensor.labels
    if labels and labels.kind in (LabelKind.ONE_HOT, LabelKind.MULTI_HOT):
        labels = None
    elif labels and shapes.rank(tensor.shape) != 1 and not is_whole:
        labels = any_subset(labels) if labels.kind is LabelKind.IDS else labels
    if trace and is_whole:
        stays = len(shape) == len(tensor.shape)
        return tensor.reshaped(shape, trace.axis if stays else None, not stays)
    result = tensor.computed(run, shape, labels)
    if trace and trace.layer and not trace.is_normalised:
        # Each unit stands alone, so these are a head of their own, which other slices say nothing about.
        result.trace = trace._replace(layer=Projection(trace.layer.call, trace.layer.name, None), axis=None)
    return result
