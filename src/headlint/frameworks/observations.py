"""What the library models note while a program is followed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from headlint.frameworks import shapes
from headlint.frameworks.blanks import Blank
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.tensors import Cost, Tensor
from headlint.infer.calls import Invocation, literal
from headlint.infer.constants import Option
from headlint.infer.containers import Items, ListValue
from headlint.infer.interpreter import Event, Interpreter
from headlint.infer.values import Condition, Unknown, Value, leaves
from headlint.sites import (
    Family,
    Framework,
    Head,
    LabelKind,
    Labels,
    Loss,
    Metric,
    Misnomer,
    NameKind,
    Scale,
    Setting,
    Split,
)
from headlint.syntax.nodes import Call, Expr

TRAINING = Condition()  # whether models are in training mode


def setting(call: Invocation, name: str) -> Setting | None:
    """A parameter of a call that the project spells out."""
    if not call.written:
        return None
    value = call.given(name)
    return Setting(call.node, name, call.argument(name), call.run.narrow(value).origin if value else None)


class LossKind(NamedTuple):
    """A row of a loss table."""

    family: Family
    takes: Scale
    symmetric: bool = False
    broadcasts: bool = False

    def loss(self, name: str, spelling: Expr) -> Loss:
        return Loss(self.family, self.takes, name, spelling, symmetric=self.symmetric, broadcasts=self.broadcasts)


class Compilation:
    """One call of a Keras model's `compile`."""

    fitted = False
    called = False  # the model is also used as a layer
    loaded = False  # its weights come from a file
    superseded = False  # the model is compiled again


class SiteEvent(Event):
    """An output meets a loss."""

    metrics: tuple[Metric, ...] = ()
    compilation: Compilation | None = None
    provisional = False  # noted at `compile`, in case no `fit` is in sight
    output_index = 0
    swapped = False

    def __init__(
        self, run: Interpreter, framework: Framework, place: Call, output: Tensor, loss: Loss | Unknown, target: Tensor
    ) -> None:
        super().__init__(run)
        self.framework = framework
        self.place = place
        self.layer = output.trace and output.trace.layer
        self.involves_model = self.layer is not None
        self.loss = loss if isinstance(loss, Loss) else None
        if output.trace and (self.loss is None or self.loss.built_in):
            output = Tensor(output.shape, output.trace.without_guesses())
        self.head = head_of(output, framework, self.loss)
        self.labels = _labels_of(target, self.head, self.loss) or _column(
            target, framework, self.head, self.loss, place
        )
        self.unknown: dict[str, str] = {}
        if self.head is None:
            self.unknown["head"] = output.cause
        if isinstance(loss, Unknown):
            self.unknown["loss"] = loss.cause
        if self.labels is None:
            self.unknown["labels"] = target.cause.replace(Tensor().cause, "nothing in sight says how they are encoded")

    def set_split(self, split: Split, given: Expr | None) -> None:
        if self.labels:
            self.labels.split, self.labels.given = split, given


class MisnomerEvent(Event):
    def __init__(self, run: Interpreter, kind: NameKind, given: str, accepted: tuple[str, ...], spelling: Expr) -> None:
        super().__init__(run)
        self.misnomer = Misnomer(kind, given, accepted, spelling, self.trail)


def note_misnomer(run: Interpreter, kind: NameKind, given: Value, accepted: tuple[str, ...]) -> None:
    """Note a string that is not accepted, unless it is an option's default that a test may have sent elsewhere."""
    is_in_doubt = isinstance(given, Option) and any(holds != test.default for test, holds in run.assumed.items())
    if (name := literal(given, str)) is not None and given.origin and not is_in_doubt:
        run.events.append(MisnomerEvent(run, kind, name, accepted, given.origin))


def compute_loss(call: Invocation, framework: Framework, loss: Loss | Unknown, output: str, target: str) -> Value:
    """Note that a call computes a loss from the arguments with these parameter names."""
    run = call.run
    predicted, wanted = (to_array(run, call[name]) for name in (output, target))
    swapped = predicted.labels is not None and wanted.trace is not None and wanted.trace.layer is not None
    either_way = isinstance(loss, Loss) and loss.symmetric and not predicted.trace
    if swapped or (either_way and wanted.trace and (wanted.trace.is_output or not predicted.from_model)):
        predicted, wanted, target = wanted, predicted, output
    if isinstance(loss, Loss) and call.written:
        loss = replace(loss, applied=call.node)
    wanted.glimpse(run)
    event = SiteEvent(run, framework, call.node, predicted, loss, wanted)
    event.swapped = swapped
    event.set_split("training", call.argument(target))
    run.events.append(event)
    return Cost("it is the value of a loss")


def ingredients(run: Interpreter, value: Value, depth: int = 4) -> Iterator[Value]:
    """The value, and what it was computed from."""
    for one in leaves(value):
        yield one
        parts = one.handed if isinstance(one, Unknown) else ()
        if isinstance(one, Items | ListValue):
            parts = run.items(one).values
        for part in parts[:8] if depth else ():
            yield from ingredients(run, part, depth - 1)


def note_hand_written_loss(run: Interpreter, framework: Framework, place: Call, value: Value) -> SiteEvent | None:
    """Note a site, if the value is that of a loss whose formula we recognise."""
    for one in ingredients(run, value):
        if isinstance(one, Tensor) and one.formula and (loss := one.formula.loss):
            event = SiteEvent(run, framework, place, one.formula.output, loss, one.formula.target or Tensor())
            run.events.append(event)
            return event
    return None


def head_of(tensor: Tensor, framework: Framework | None = None, loss: Loss | None = None) -> Head | None:
    """The head behind a tensor, as the loss (if any) will read it."""
    if (trace := tensor.trace) is None:
        return None
    shape, layer, steps = tensor.shape, trace.layer, trace.steps
    rank = shapes.rank(shape)
    compares_classes = loss is not None and (loss.family.is_categorical or loss.family is Family.DIVERGENCE)
    axis = trace.axis
    if framework == "keras" and not trace.squeezed:
        axis = -1
    elif compares_classes and loss and loss.family is not Family.DIVERGENCE and rank != 1:
        axis = shapes.from_end(shape, 1)
    units = shapes.width(shape, axis)
    if trace.squeezed:
        # What were scores of single items may now be the classes, as in span and ranking heads.
        is_one_per_sample = len(shapes.likely(shape)) == 1 and not compares_classes
        units, axis = (1 if is_one_per_sample else None), None
        if compares_classes and rank != 1:
            steps = tuple(replace(step, width=None, over=None) if step.width == 1 else step for step in steps)
    if layer is None:
        return Head(None, "", units, None, steps, rank=rank, axis=axis)
    decides_units = units == layer.units and (axis == trace.axis or trace.squeezed)
    units_setting = layer.setting if decides_units else None
    return Head(
        layer.call, layer.name, units, units_setting, steps, layer.activation_setting, rank, axis, trace.squeezed
    )


def _column(target: Tensor, framework: Framework, head: Head | None, loss: Loss | None, place: Call) -> Labels | None:
    """Labels of which only the shape is known. One number a sample is a class id or a quantity, as the loss says."""
    dims = shapes.closed(target.shape)
    if isinstance(target, Blank) and target.fill is not None and loss and loss.family is Family.REGRESSION:
        return Labels(LabelKind.IDS, target.made_by, "all zeros or all ones") if framework == "keras" else None
    if target.labels or target.trace or target.from_model or loss is None or dims is None or dims[1:] not in ((), (1,)):
        return None
    if loss.family is Family.BINARY and head and head.rank == 1 and head.units != 1:
        return None  # rows of several classes may have been flattened
    # In Keras, whether a regression's targets are really classes matters to its metrics.
    is_quantity = loss.family is Family.REGRESSION and framework == "torch"
    if not dims or target.is_empty or not (is_quantity or loss.family is Family.BINARY or loss.family.is_categorical):
        return None
    kind = LabelKind.CONTINUOUS if is_quantity else LabelKind.IDS
    shape = (None if dims[0] == shapes.BATCH else dims[0], *dims[1:])
    return Labels(kind, target.origin or place, "their shape, one number for each sample", shape=shape)


def _has_same_axes(labels: Labels, head: Head) -> bool:
    """Whether the last axis of zeros and ones is surely the classes, and not a mask's width or a sequence."""
    is_rank_equal = labels.shape is not None and len(labels.shape) == head.rank
    if labels.may_be_mask:
        if labels.shape is not None and len(labels.shape) < 2:
            return False  # one number a sample
        return head.axis == -1 and head.units != 1 and (is_rank_equal or labels.classes == head.units)
    is_rank_short = labels.shape is not None and len(labels.shape) < (head.rank or 0)
    return head.axis in (-1, None) and not (labels.written and is_rank_short)


def _labels_of(target: Tensor, head: Head | None, loss: Loss | None) -> Labels | None:
    if (labels := target.labels) is None:
        return None
    dims = shapes.closed(target.shape)
    labels = replace(labels, shape=dims and tuple(None if dim == shapes.BATCH else dim for dim in dims))
    family, units = loss.family if loss else None, head.units if head else None
    if labels.kind is LabelKind.ONE_HOT and labels.may_be_multi_hot and family is Family.BINARY and units != 1:
        return None
    if labels.kind in (LabelKind.ONE_HOT, LabelKind.MULTI_HOT) and head and not _has_same_axes(labels, head):
        return None
    if labels.kind is not LabelKind.IDS:
        return labels
    # Whole numbers are class ids only where their shape and the loss let them be.
    has_output_rank = head is not None and dims is not None and len(dims) == head.rank and len(dims) > 2
    if (
        family is Family.CROSS_ENTROPY
        and has_output_rank
        and shapes.width(target.shape, 1) in (units, None)
        and units != 1
    ):
        return None  # a weight for each class at each position
    columns = shapes.width(target.shape, -1) if dims is None or len(dims) > 1 else 1
    if family is not Family.SPARSE and columns != 1 and (columns is None or units in (None, columns)):
        is_table = dims and len(dims) == 2 and (head is None or head.rank in (None, 1, 2))  # not one id a position
        if labels.may_be_multi_hot and columns and is_table and family is not Family.REGRESSION:
            return replace(labels, kind=LabelKind.MULTI_HOT, classes=columns, reaches=None)
        if family is not Family.ONE_HOT or labels.classes == 2 or (columns and not labels.classes):
            return None
    if family is Family.REGRESSION and labels.classes is None and labels.reaches:
        return replace(labels, kind=LabelKind.CONTINUOUS)
    return labels
