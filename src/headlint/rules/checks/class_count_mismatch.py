"""HL203: the last layer's width differs from the number of classes."""

from collections.abc import Iterator

from headlint.repairs import Repair, SetArgument
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import count, count_evidence, the_labels, unless_miscounted
from headlint.sites import Head, LabelKind, Labels, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    units = evidence.class_units(site)
    if units is None or not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    has_class_axis = head.axis is not None or head.rank != 1
    columns = evidence.labels_of(site, LabelKind.ONE_HOT, LabelKind.MULTI_HOT) if has_class_axis else []
    if labels := next((each for each in columns if each.classes not in (None, 0, units)), None):
        fault = _mismatch(head, units, labels, "column")
        if any(other.classes == units for other in columns):
            fault = fault._replace(at=labels.place, repair=Repair(f"encode every split with {units} columns"))
        yield fault
    elif loss.family.is_categorical and (ids := evidence.labels_of(site, LabelKind.IDS)):
        # A split may lack the last classes, and one spare unit often stands for padding or background.
        labels = max(ids, key=lambda each: each.classes or 0)
        if labels.classes and labels.classes < units and not any(x.classes for x in ids if x.split == "training"):
            return
        if labels.written == "samples" and (labels.classes or 0) < units:
            return
        fewest = -1 if evidence.may_lack_a_class(labels, site) else 0
        if labels.classes and labels.classes > 1 and not fewest <= units - labels.classes <= 1:
            fault = _mismatch(head, units, labels, "class")
            yield fault._replace(severity="warning") if units > labels.classes else fault


def _mismatch(head: Head, units: int, labels: Labels, noun: str) -> Fault:
    assert labels.classes
    changes = (SetArgument(head.units_setting, labels.classes),) if head.units_setting else ()
    return Fault(
        f"the last layer has {count(units, 'unit')}, but {the_labels(labels)} have {count(labels.classes, noun)} "
        f"(from {count_evidence(labels)})",
        remedies.units_place(head),
        Repair(f"give it {count(labels.classes, 'unit')}{unless_miscounted(labels)}", changes),
        labels=labels,
    )


RULE = Rule(
    code="HL203",
    severity="error",
    summary="The last layer's units differ from a known number of classes. With integer labels, surplus units are a "
    "warning, and exactly one spare unit is allowed.",
    harm="With too few units, or with one-hot labels of another width, training stops with an error; Keras on JAX "
    "ignores the surplus classes instead. Spare units still train, but stand for classes that do not exist.",
    fix_safety="The number of units becomes the number of classes. That is unsafe: the labels may be what is wrong, "
    "and saved weights no longer fit.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head=('layers.Dense(3, activation="softmax")', 'layers.Dense(4, activation="softmax")'),
            loss='"categorical_crossentropy"',
        ),
        "torch": examples.torch("ids", head=("nn.Linear(8, 3)", "nn.Linear(8, 4)"), loss="nn.CrossEntropyLoss()"),
    },
    check=check,
)
