"""Arrays and tensors of any library, with what is known of them as a model's output or as labels."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from headlint.frameworks import formulas, shapes
from headlint.frameworks.indexing import indexed
from headlint.frameworks.labelling import any_subset, mixed, same_labels, shifted
from headlint.frameworks.shapes import ANY, BATCH, Shape
from headlint.frameworks.sizes import Size, size_value
from headlint.frameworks.traces import Projection, Trace, signature
from headlint.infer.calls import Builtin, Invocation, Table, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.interpreter import Event, Interpreter
from headlint.infer.objects import Class
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Condition, Known, Unknown, UnknownInteger, Value
from headlint.sites import LabelKind, Labels, Step, UseKind
from headlint.syntax.nodes import Call, Expr

METHODS = Table()
TENSOR_TYPE = LIBRARY.library_class("torch.Tensor tensorflow.Tensor numpy.ndarray")
_UNCHANGING_ATTRIBUTES = frozenset({"data", "values", "iloc", "loc", "logits"})  # the last is Inception's
_CHANGE_IN_PLACE = frozenset({"drop", "clip", "fillna", "mask", "where"})  # pandas' do, given `inplace`
_MOST_OUTPUTS = 8
_TINY = 1e-4  # added to probabilities only to keep their log finite


class UseEvent(Event):
    is_handed_over = False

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


class Tensor(Value):
    name: str | None = None  # of the Keras layer that gave it
    from_model = False  # it is computed from some layer's output
    base: Tensor | None = None  # the tensor that it is a view of
    tested: Tensor | None = None  # the data that it is a comparison of
    argmax: UseEvent | None = None  # that it is the result of
    over_first: Step | None = None  # the softmax that gave it, over the batch if there proves to be a second axis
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
        result.formula, result.base = self.formula, self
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

    def note_use(self, run: Interpreter, kind: UseKind, place: Expr, threshold: Value | None = None) -> UseEvent | None:
        if self.trace is None or self.trace.layer is None:
            return None
        run.events.append(event := UseEvent(run, kind, self, place, threshold))
        return event

    def glimpse(self, run: Interpreter) -> None:
        self.note_use(run, UseKind.OTHER, run.exact_place)

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        self.glimpse(run)

    def escape(self, run: Interpreter) -> None:
        if use := self.note_use(run, UseKind.OTHER, run.place):
            use.is_handed_over = True

    def forget(self) -> None:
        """After a write in place. It is never undone, since knowing less is right on every path."""
        for tensor in self._sharing_memory():
            tensor.trace = tensor.labels = None
            tensor.cause = "it is changed in place"

    def _sharing_memory(self) -> Iterator[Tensor]:
        tensor: Tensor | None = self
        while tensor:
            yield tensor
            tensor = tensor.base

    def truth(self, run: Interpreter) -> Value:
        """Code that branches on a label may keep only some classes."""
        for tensor in (self.tested or self)._sharing_memory():
            tensor.labels = tensor.labels and any_subset(tensor.labels)
        return super().truth(run)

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
        if (name.endswith("_") and name[0] != "_") or name in ("fill", "resize", "put", "pop"):
            self.shape = ANY if name.startswith(("resize", "t_", "transpose", "pop")) else self.shape
            self.forget()
            return Builtin(lambda call: self)
        is_plain = not (self.trace or self.formula or name in _CHANGE_IN_PLACE) or name in (
            "device",
            "dtype",
            "requires_grad",
            "is_cuda",
        )
        return self.vague() if is_plain else Builtin(self._unknown_method)

    def _in_place(self, call: Invocation, method: str) -> Value:
        result = METHODS[method].call(call.with_receiver(self))
        self.shape = ANY
        self.forget()
        return result

    def _unknown_method(self, call: Invocation) -> Value:
        if call.keywords.get("inplace"):
            self.shape = ANY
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
        for use in (part.argmax for part in parts if isinstance(part, Tensor) and part.argmax):
            if use.tensor.trace and self.trace and use.tensor.trace.layer is self.trace.layer:
                use.kind = UseKind.OTHER  # it picks the top score, as in Grad-CAM, and one unit's is the right one
        return indexed(run, self, parts)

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
                return Tensor(self.shape, self.trace._replace(is_scaled=operator != "+"))
        if operator == "@" and not reflected:
            return self.times_matrix(run, other)
        if isinstance(other, Weights) and not isinstance(self, Weights):
            return other.operate(run, operator, self, node, not reflected)
        if operator == "+" and isinstance(other, Tensor) and (scores := sum_of_scores(run, [self, other])):
            return scores
        other.glimpse(run)
        shape = self.shape if isinstance(other, Known | UnknownInteger) else _broadcast(self.shape, other)
        if number is not None:
            result = self.computed(run, shape, shifted(self.labels, operator, number, reflected, node))
            result.formula = formulas.with_number(self, operator, number, reflected, node)
        else:
            result = self.computed(run, shape, mixed(self.labels, as_tensor(other).labels, operator))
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
            result = self.computed(run)
            result.tested = self
            return result
        self.note_use(run, UseKind.THRESHOLD if ordered else UseKind.OTHER, node, other)
        if self.trace or (self.labels and self.labels.kind not in (LabelKind.IDS, LabelKind.CONTINUOUS)):
            return self.decided()
        is_independent = self.labels is not None and self.labels.kind is LabelKind.CONTINUOUS
        labels = Labels(LabelKind.IDS, node, "a comparison", 2, may_be_multi_hot=is_independent)
        result = Tensor(self.shape, labels=labels)
        result.tested = self
        return result

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if not isinstance(other, Tensor) or not same_labels(self.labels, other.labels):
            return None
        mine, theirs = self.trace, other.trace
        if mine and theirs and signature(mine) == signature(theirs) and self.shape == other.shape:
            return self
        if mine or theirs or self.formula or other.formula:
            return None
        shape = self.shape if self.shape == other.shape else shapes.BATCHED if _both_batched(self, other) else ANY
        return Tensor(shape, None, self.labels, self.cause)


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
        is_wider = shapes.width(x.shape, -1) == 1 and shapes.width(self.shape, -1) != 1 and self.shape != ()
        if operator == "+" and x.trace and x.trace.layer and not x.trace.steps and not is_wider:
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


def called_on(path: dict[Condition, bool], output: Value) -> Value:
    """The output of a model that was called on this path. A condition inside a model is not one around it."""
    if isinstance(output, Tensor) and (trace := output.trace) and not trace.assumed.keys() <= path.keys():
        output = copy(output)
        output.trace = trace._replace(assumed={test: path[test] for test in trace.assumed if test in path})
    return output


def _both_batched(a: Tensor, b: Tensor) -> bool:
    return shapes.leading(a.shape) == shapes.leading(b.shape) == BATCH


def _broadcast(shape: Shape, other: Value) -> Shape:
    if isinstance(other, Tensor):
        if other.shape == shape or other.shape == ():
            return shape
        if shapes.rank(shape) == shapes.rank(other.shape) is not None:
            return tuple(a if a == b else None for a, b in zip(shape, other.shape, strict=True))
    return ANY
