"""Phrases for the facts of a site, shared by messages, related places and `inspect`."""

from __future__ import annotations

from collections.abc import Sequence

from headlint.sites import ClassCount, Head, LabelKind, Labels, Loss, Metric, Scale, Step, Use, UseKind

_KINDS = {
    LabelKind.IDS: "integer class ids",
    LabelKind.ONE_HOT: "one-hot",
    LabelKind.MULTI_HOT: "multi-hot",
    LabelKind.CONTINUOUS: "continuous numbers",
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}{'es' if noun.endswith('s') else 's'}"


def listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))


def step_name(step: Step) -> str:
    return step.name.replace("log_softmax", "log-softmax").replace("_norm", " normalisation")


def metric_name(metric: Metric) -> str:
    """The metric as the user wrote it, less any module."""
    return metric.spelling.text.rpartition(".")[2]


def the_labels(labels: Labels) -> str:
    return "the labels" if labels.split == "training" else f"the {labels.split} labels"


def labels_are(labels: Labels) -> str:
    """Such as "the validation labels are one-hot (from to_categorical)"."""
    return f"{the_labels(labels)} are {_kind(labels)} (from {labels.evidence})"


def count_evidence(labels: Labels) -> str:
    """Where the number of classes came from, as a phrase to follow "from"."""
    return (_counted(labels) or labels).evidence


def unless_miscounted(labels: Labels) -> str:
    """What to add to advice that rests on the number of classes."""
    counted = _counted(labels)
    return f", unless {counted.doubt}" if counted and counted.doubt else ""


def _counted(labels: Labels) -> ClassCount | None:
    return labels.counted if labels.counted and labels.counted.number == labels.classes else None


def _kind(labels: Labels) -> str:
    return "0 or 1" if labels.kind is LabelKind.IDS and labels.classes == 2 else _KINDS[labels.kind]


def describe_head(head: Head) -> str:
    units = count(head.units, "unit") if head.units is not None else "units not known"
    return f"{units}, {' then '.join(map(step_name, head.steps)) or 'no activation'}"


def describe_loss(loss: Loss) -> str:
    takes = "raw scores (logits)" if loss.takes is Scale.LOGITS else loss.takes.value
    return loss.name if loss.takes is Scale.VALUES else f"{loss.name}, takes {takes}"


def describe_labels(labels: Labels) -> str:
    noun = "label" if labels.kind is LabelKind.MULTI_HOT else "class"
    classes = f", {count(labels.classes, noun)}" if labels.classes else ""
    if counted := _counted(labels):
        return f"{_KINDS[labels.kind]}, from {labels.evidence}{classes}, from {counted.evidence}"
    return f"{_KINDS[labels.kind]}{classes}, from {labels.evidence}"


def describe_use(use: Use) -> str:
    if use.kind is UseKind.ACTIVATION:
        return f"{step_name(use.head.steps[-1])} is applied to the output"
    if use.kind is UseKind.THRESHOLD and use.threshold is not None:
        return f"the output is compared with {use.threshold:g}"
    return {UseKind.ARGMAX: "argmax of the output", UseKind.ROUND: "the output is rounded"}.get(
        use.kind, "the output is read here"
    )
