"""Code that shares the mistake, and that a fix would leave as wrong as it was."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from headlint.fixes.arguments import operands
from headlint.fixes.draft import Draft
from headlint.fixes.splices import find_argument, last_name
from headlint.repairs import Change, ConvertLabels, ReplaceLoss, SetArgument, Threshold
from headlint.sites import Loss, Scale, UseKind
from headlint.syntax.nodes import Arithmetic, Call, Compare, Node

_Complaints = Iterator[tuple[Node, str]]


def doubt(draft: Draft, changes: Sequence[Change]) -> None:
    if loss := draft.site.loss:
        for change in changes:
            for place, complaint in _left_by(draft, loss, change):
                draft.doubt(f"{draft.where(place)} {complaint}")


def _left_by(draft: Draft, loss: Loss, change: Change) -> _Complaints:
    match change:
        case Threshold():
            yield from _other_cuts(draft)
        case ReplaceLoss() if change.from_logits or change.class_name == "BCEWithLogitsLoss":
            yield from _other_cuts(draft)
        case ReplaceLoss(class_name="CrossEntropyLoss") if loss.takes is Scale.LOG_PROBABILITIES:
            yield from _exponentials(draft)
        case SetArgument(value=False) if change.setting == loss.from_logits:
            yield from _metrics_on_logits(draft)
        case ConvertLabels() if "squeeze" in change.method and loss.broadcasts:
            yield from _broadcasts(draft, loss)


def _other_cuts(draft: Draft) -> _Complaints:
    """A cut at 0.5 is moved by the fix, or has a finding of its own."""
    for use in draft.site.uses:
        cut = use.threshold if use.kind is UseKind.THRESHOLD and not use.head.activations else None
        if cut and 0 < cut < 1 and cut != 0.5:
            yield use.place, f"compares the raw scores with {cut:g}, so apply sigmoid there"


def _exponentials(draft: Draft) -> _Complaints:
    for use in draft.site.uses:
        if not use.head.activations and isinstance(use.place, Call) and last_name(use.place.func) == "exp":
            yield use.place, "takes the output for log-probabilities, so use softmax there in place of exp"


def _metrics_on_logits(draft: Draft) -> _Complaints:
    for metric in draft.site.metrics:
        if metric.built and (given := find_argument(metric.built, None, "from_logits")) and given.value.text == "True":
            yield given, "says from_logits=True to a metric too, so remove that as well"


def _broadcasts(draft: Draft, loss: Loss) -> _Complaints:
    pair = {argument.value.text for argument in operands(draft, loss)}
    for node in draft.nodes():
        if isinstance(node, Arithmetic | Compare) and pair <= {operand.text for operand in node.operands}:
            yield node, "pairs the same two tensors, so do the same there"
