"""HL208: a row of class scores is regressed onto a class id."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    units = evidence.class_units(site)
    if not (pair := evidence.pairing(site)) or pair[1].family is not Family.REGRESSION or not units or units < 2:
        return
    loss = pair[1]
    for labels in evidence.labels_of(site, LabelKind.IDS):
        if labels.written == "samples" and (labels.classes is None or labels.classes > units):
            continue  # made-up whole numbers may as well be counts
        # A 0 or a 1 is a fair target for any number of outputs, unless there is one output for each.
        if evidence.is_one_column(labels, site) and (labels.classes != 2 or units == 2):
            too_few = labels.classes is not None and not 0 <= units - labels.classes <= 1
            yield Fault(
                f"{labels_are(labels)}, but {loss.name} treats them as quantities and pulls all {units} outputs "
                "towards the same number",
                loss.spelling,
                remedies.conform(site, cheatsheet.CLASS_IDS, units=labels.classes if too_few else None),
                labels=labels,
            )
            return


RULE = Rule(
    code="HL208",
    severity="error",
    summary="Class ids under a regression loss, with two or more units.",
    harm="The loss raises an error about shapes, or compares every unit with the same class id, and accuracy stays "
    "at chance.",
    fix_safety="The loss becomes the cross-entropy that takes class ids, with the activation that it needs. That is "
    "unsafe, since a regression with one unit may have been meant.",
    examples={
        "keras": examples.keras(
            "ids", head='layers.Dense(4, activation="softmax")', loss=('"mse"', '"sparse_categorical_crossentropy"')
        ),
        "torch": examples.torch("ids", head="nn.Linear(8, 4)", loss=("nn.MSELoss()", "nn.CrossEntropyLoss()")),
    },
    check=check,
    explains=("HL104", "HL206", "HL302"),
)
