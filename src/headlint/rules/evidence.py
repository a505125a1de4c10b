"""Questions about a site that several rules ask. Each answers None or False unless it is sure."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from headlint import cheatsheet
from headlint.cheatsheet import Row
from headlint.sites import Family, Head, LabelKind, Labels, Loss, Scale, Step, StepKind, TrainingSite, Use, UseKind

SQUASHING = (StepKind.SIGMOID, StepKind.SOFTMAX)
SOFTMAXES = (StepKind.SOFTMAX, StepKind.LOG_SOFTMAX)


def pairing(site: TrainingSite) -> tuple[Head, Loss] | None:
    """The head and the loss, where both are known and the loss is one that we can judge."""
    if site.head is None or site.loss is None or site.loss.family is Family.OTHER:
        return None
    if site.swapped and site.loss.family is Family.DIVERGENCE:
        return None  # a reverse KL divergence, in which the output really is the target
    return site.head, site.loss


def is_cross_entropy(loss: Loss) -> bool:
    return loss.family is Family.BINARY or loss.family.is_categorical


def class_units(site: TrainingSite) -> int | None:
    """The head's units, if the loss takes that axis for its classes."""
    head, loss = site.head, site.loss
    if head is None or head.layer is None:
        return None
    if loss is None or not loss.family.is_categorical or loss_reads_class_axis(site):
        return head.units
    # A single score for each candidate, squeezed, is how ranking and span heads are written.
    return head.units if head.axis is None and head.units != 1 else None


def loss_reads_class_axis(site: TrainingSite) -> bool:
    """Whether the units lie where a categorical loss looks: last in Keras, second in PyTorch."""
    if (head := site.head) is None:
        return False
    if site.framework == "keras":
        return head.axis == -1 or (head.axis is None and head.rank != 1)
    return head.axis is not None and (head.rank in (None, 1) or head.rank + head.axis == 1)


def may_be_yes_or_no(head: Head) -> bool:
    """Whether it is one squeezed sigmoid, with no sign of an axis of candidates for a categorical loss to rank."""
    return (
        head.is_squeezed and head.rank in (None, 1) and [step.kind for step in head.activations] == [StepKind.SIGMOID]
    )


def class_softmax(head: Head) -> Step | None:
    """The softmax or log-softmax over the classes in which the head ends."""
    steps = [step for step in head.activations if step.kind is not StepKind.LOG]
    return steps[-1] if steps and steps[-1].kind in SOFTMAXES and steps[-1].over == "classes" else None


def after_activation(head: Head) -> tuple[Step, ...]:
    """The dropout and normalisation that follow the last activation."""
    return head.steps[head.steps.index(head.activation) + 1 :] if head.activation else ()


def is_renormalised(head: Head) -> bool:
    """Whether a normalisation layer undoes the bounds of the last activation."""
    return any(step.kind is StepKind.NORMALISATION for step in after_activation(head))


def in_a_row(head: Head) -> Iterator[tuple[Step, Step]]:
    """Each step with the next, looking through dropout."""
    return pairwise(step for step in head.steps if step.kind is not StepKind.DROPOUT)


def squashes_again(first: Step, second: Step) -> bool:
    """Whether the second step takes the first one's probabilities for logits."""
    along_classes = all(step.over in (None, "classes") for step in (first, second))
    return along_classes and first.kind in SQUASHING and second.kind in (*SQUASHING, StepKind.LOG_SOFTMAX)


def applied_steps(site: TrainingSite) -> Iterator[tuple[Head, Step, Use | None]]:
    """The steps on the way to the loss, and then those applied to predictions, each with its use."""
    if site.head:
        yield from ((site.head, step, None) for step in site.head.steps)
    yield from ((use.head, use.head.steps[-1], use) for use in uses_of(site, UseKind.ACTIVATION))


def uses_of(site: TrainingSite, *kinds: UseKind) -> list[Use]:
    return [use for use in site.uses if use.kind in kinds]


def cuts_at_half(use: Use) -> bool:
    return use.kind is UseKind.ROUND or (use.kind is UseKind.THRESHOLD and use.threshold == 0.5)


def gives_logits(head: Head) -> bool:
    return head.layer is not None and head.scale is Scale.LOGITS


def trains_binary_logits(site: TrainingSite) -> bool:
    match pairing(site):
        case head, Loss(family=Family.BINARY, takes=Scale.LOGITS):
            return gives_logits(head)
    return False


def labels_of(site: TrainingSite, *kinds: LabelKind) -> list[Labels]:
    """The splits of these kinds. A single one-hot or multi-hot column is only a 0/1 label, and is left out."""
    return [
        labels
        for labels in site.labels
        if labels.kind in kinds and (labels.classes != 1 or labels.kind is LabelKind.IDS)
    ]


def class_count(site: TrainingSite) -> int | None:
    """The most classes that any split has."""
    return max((labels.classes for labels in site.labels if labels.classes), default=None)


def may_lack_a_class(labels: Labels, site: TrainingSite) -> bool:
    """Whether one of the counted classes may never reach the loss: a fallback, a dropped or an ignored one."""
    calls = (site.loss.built, site.loss.applied) if site.loss else ()
    keywords = (argument.keyword for call in calls if call for argument in call.args)
    return labels.written == "cases" or "ignore_index" in keywords


def is_one_column(labels: Labels, site: TrainingSite) -> bool:
    """Whether the labels hold one number where the head has several units."""
    head = site.head
    if head is None or head.rank == 1 or (site.framework == "torch" and head.axis is None):
        return False
    if labels.shape is None:
        return labels.mode is not None
    sizes = labels.shape[1:]
    if head.rank is not None and len(labels.shape) < head.rank:
        return head.units not in sizes
    return not sizes or sizes[-1 if site.framework == "keras" or head.axis == -1 else 0] == 1


def extremes(labels: Labels) -> tuple[float, float] | None:
    """The lowest and the highest value known to occur."""
    if labels.reaches is None and labels.kind is LabelKind.IDS and labels.classes:
        return 0, labels.classes - 1
    return labels.reaches


def outlier(labels: Labels, low: float, high: float) -> float | None:
    """A value that the labels are known to take outside these bounds."""
    return next((value for value in extremes(labels) or () if not low <= value <= high), None)


def intended_row(site: TrainingSite) -> Row | None:
    """The cheat-sheet row that the site aims at. The labels outrank the loss, and the loss the head."""
    family = site.loss.family if site.loss else None
    units = site.head.units if site.head else None
    match site.labels[0].kind if site.labels else None:
        case LabelKind.CONTINUOUS if family is not Family.BINARY:
            return cheatsheet.REGRESSION
        case LabelKind.MULTI_HOT:
            return cheatsheet.MULTI_LABEL
        case LabelKind.ONE_HOT:
            return cheatsheet.ONE_HOT
        case LabelKind.IDS if family is Family.REGRESSION and units == 1 and class_count(site) != 2:
            return cheatsheet.REGRESSION
        case LabelKind.IDS:
            one_score = units == 1 or (units is None and family is Family.BINARY)
            if family and family.is_categorical and uses_of(site, UseKind.ARGMAX):
                return cheatsheet.CLASS_IDS
            return cheatsheet.BINARY if one_score and (class_count(site) or 2) <= 2 else cheatsheet.CLASS_IDS
    if family is Family.REGRESSION:
        return cheatsheet.REGRESSION
    if family is Family.BINARY and site.head and class_softmax(site.head) and units != 1:
        return cheatsheet.ONE_HOT
    if family is Family.BINARY:
        return cheatsheet.MULTI_LABEL if units and units > 1 else cheatsheet.BINARY
    if family is Family.ONE_HOT or family is Family.DIVERGENCE:
        return cheatsheet.ONE_HOT
    return cheatsheet.CLASS_IDS if family and family.is_categorical else None
