"""HL204: under a binary loss, the units and the labels do not pair up."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import Repair, SetArgument
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import count_evidence, labels_are
from headlint.sites import Family, Head, LabelKind, Labels, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)) or pair[1].family is not Family.BINARY:
        return
    head, loss = pair
    units = evidence.class_units(site)
    for labels in evidence.labels_of(site, LabelKind.IDS, LabelKind.ONE_HOT):
        if labels.kind is LabelKind.ONE_HOT:
            if units != 1 or (head.axis is None and head.rank != 1 and site.framework == "torch"):
                continue
            problem = f"the last layer has a single unit, but {labels_are(labels)}, with a column for each class"
        elif (labels.classes or 0) > 2 + evidence.may_lack_a_class(labels, site):
            problem = (
                f"{loss.name} tells two classes apart, but the labels have {labels.classes} "
                f"(from {count_evidence(labels)})"
            )
        elif units and units > 1 and evidence.is_one_column(labels, site):
            problem = (
                f"{loss.name} takes one label for each of the {units} units, but {labels_are(labels)}, in one column"
            )
        else:
            continue
        repair = _repair(site, head, labels)
        resizes = any(
            isinstance(change, SetArgument) and change.setting == head.units_setting for change in repair.changes
        )
        yield Fault(problem, remedies.units_place(head) if resizes else loss.spelling, repair, labels=labels)
        return


def _repair(site: TrainingSite, head: Head, labels: Labels) -> Repair:
    if labels is not site.labels[0]:
        return Repair(f"prepare the {labels.split} labels in the same way as the training labels")
    if labels.kind is LabelKind.ONE_HOT and labels.classes is None:
        return Repair("give it one unit per class, and use softmax with a categorical loss")
    if labels.kind is LabelKind.ONE_HOT:
        return remedies.conform(site, cheatsheet.ONE_HOT, units=labels.classes)
    picks_a_class = evidence.class_softmax(head) or evidence.uses_of(site, UseKind.ARGMAX)
    if labels.classes == 2 and site.framework == "keras" and not picks_a_class:
        return remedies.conform(site, cheatsheet.BINARY, units=1)
    return remedies.conform(site, cheatsheet.CLASS_IDS, units=labels.classes if head.units else None)


RULE = Rule(
    code="HL204",
    severity="error",
    summary="Under binary cross-entropy: one column of labels for several units, one unit for one-hot labels, or "
    "class ids above 1.",
    harm="Binary cross-entropy pairs each unit with a label between 0 and 1. Other shapes raise an error. Larger "
    "class ids raise one too, or drive the loss negative while nothing is learnt.",
    fix_safety="Units, activation and loss become the cheat sheet's row for the labels. That is unsafe, since it "
    "changes what the model returns.",
    examples={
        "keras": examples.keras(
            "ids",
            head=('layers.Dense(1, activation="sigmoid")', 'layers.Dense(4, activation="softmax")'),
            loss=('"binary_crossentropy"', '"sparse_categorical_crossentropy"'),
        ),
        "torch": examples.torch(
            "one-hot",
            head=("nn.Linear(8, 1)", "nn.Linear(8, 4)"),
            loss=("nn.BCEWithLogitsLoss()", "nn.CrossEntropyLoss()"),
        ),
    },
    check=check,
    explains=("HL101", "HL104", "HL105", "HL107", "HL110", "HL203", "HL209", "HL302", "HL306"),
)
