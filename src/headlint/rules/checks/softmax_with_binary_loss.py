"""HL103: a binary loss on a softmax over three or more classes."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Family, LabelKind, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    softmax = evidence.class_softmax(head)
    if loss.family is not Family.BINARY or softmax is None:
        return
    classes = softmax.width or head.units or evidence.class_count(site) or 0
    if classes < 3:
        return
    has_ids = bool(evidence.labels_of(site, LabelKind.IDS))
    repair = remedies.conform(site, cheatsheet.CLASS_IDS if has_ids else cheatsheet.ONE_HOT)
    exclusive = evidence.labels_of(site, LabelKind.IDS, LabelKind.ONE_HOT)
    if not exclusive and _is_read_as_multi_label(site):
        repair = remedies.conform(site, cheatsheet.MULTI_LABEL)
        repair = repair._replace(advice=f"{repair.advice}, or use a categorical loss if exactly one class is right")
    elif not exclusive:
        repair = repair._replace(advice=f"{repair.advice}, or use sigmoid if several classes can be right at once")
    yield Fault(
        f"{step_name(softmax)} picks one of {classes} classes, but {loss.name} treats each as a separate "
        "yes-or-no question",
        loss.spelling,
        repair.settled_if(bool(exclusive) and site.framework == "keras"),
    )


def _is_read_as_multi_label(site: TrainingSite) -> bool:
    has_binary_metric = any(metric.name == "binary_accuracy" for metric in site.metrics)
    decides_each = has_binary_metric or evidence.uses_of(site, UseKind.THRESHOLD, UseKind.ROUND)
    return bool(decides_each) and not evidence.uses_of(site, UseKind.ARGMAX)


RULE = Rule(
    code="HL103",
    severity="warning",
    summary="A softmax over three or more units under binary cross-entropy.",
    harm="The head and the loss describe different tasks. With one-hot labels the model still trains, but the loss "
    "is a mean over separate yes-or-no questions, not the cross-entropy of the classes. If several classes can be "
    "right at once, the softmax cannot say so.",
    fix_safety="The loss becomes the categorical one that fits the labels. That is safe in Keras when the labels "
    "are known to be one-hot or class ids. Otherwise the task may be multi-label, and the fix is unsafe; so it is "
    "in PyTorch, where the softmax is removed too. If the labels are unknown and other code decides each class on "
    "its own, the softmax becomes a sigmoid instead.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head='layers.Dense(4, activation="softmax")',
            loss=('"binary_crossentropy"', '"categorical_crossentropy"'),
        ),
        "torch": examples.torch(
            "one-hot",
            head=("nn.Linear(8, 4), nn.Softmax(dim=1)", "nn.Linear(8, 4)"),
            loss=("nn.BCELoss()", "nn.CrossEntropyLoss()"),
        ),
    },
    check=check,
    explains=("HL104", "HL105", "HL110", "HL204", "HL302"),
)
