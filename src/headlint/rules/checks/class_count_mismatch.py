"""HL203: the last layer's width differs from the number of classes."""

from collections.abc import Iterator

from headlint.repairs import (
    Repair,
    SetArgument,
)
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import count
from headlint.sites import (
    LabelKind,
    TrainingSite,
)


def check(site: TrainingSite) -> Iterator[Fault]:
    units = evidence.class_units(site)
    if units is None or not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    columns = evidence.labels_of(site, LabelKind.ONE_HOT, LabelKind.MULTI_HOT) if head.axis or head.rank != 1 else []
    ids = evidence.labels_of(site, LabelKind.IDS) if loss.family.is_categorical else []
    most = evidence.class_count(site)
    for labels in (*columns, *ids):
        classes = labels.classes
        if classes is None or classes == units:
            continue
        # A split may lack the last classes, and one spare unit often stands for padding or background.
        if labels in ids and (classes != most or classes < 2 or units == classes + 1):
            continue
        has_spare_units = labels in ids and units > classes
        split = "" if labels.split == "training" else f"{labels.split} "
        amount = count(classes, "class" if labels in ids else "column")
        problem = (
            f"the last layer has {count(units, 'unit')}, but the {split}labels have {amount} (from {labels.evidence})"
        )
        if any(other.classes == units for other in site.labels if labels in columns):
            yield Fault(problem, labels.place, Repair(f"encode every split with {units} columns"), labels=labels)
        else:
            changes = (SetArgument(head.units_setting, classes),) if head.units_setting else ()
            repair = Repair(f"give it {count(classes, 'unit')}", changes)
            yield Fault(problem, remedies.units_place(head), repair, "warning" if has_spare_units else "error", labels)
        return


RULE = Rule(
    code="HL203",
    severity="error",
    summary="The last layer's units differ from a known number of classes. With integer labels, surplus units are a "
    "warning, and exactly one spare unit is allowed.",
    harm="With too few units, or with one-hot labels of another width, training stops with an error; Keras on JAX "
    "ignores the surplus classes instead. Spare units still train, but the model can predict classes that do not exist.",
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
