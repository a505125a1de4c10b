"""HL201: class ids under the loss that takes one-hot rows."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if site.loss is None or site.loss.family is not Family.ONE_HOT:
        return
    units = site.head.units if site.head else None
    # Several columns of zeros and ones are no class ids, whatever made them.
    wrong = [
        labels
        for labels in evidence.labels_of(site, LabelKind.IDS)
        if labels.classes != 2 or labels.shape is None or len(labels.shape) < 2 or labels.shape[-1] not in (units, None)
    ]
    if wrong:
        problem = f"{site.loss.name} takes one-hot labels, but {labels_are(wrong[0])}"
        at, repair = remedies.reconcile(site, wrong, labelled=cheatsheet.CLASS_IDS, expected=cheatsheet.ONE_HOT)
        yield Fault(problem, at, repair, labels=wrong[0])


RULE = Rule(
    code="HL201",
    severity="error",
    summary="Integer or binary labels under Keras's categorical cross-entropy, which takes one-hot labels. "
    "Validation labels count too, and so does a loader's default `label_mode`.",
    harm="The labels have one column and the output has several, so training stops with an error about shapes.",
    fix_safety="The loss becomes the sparse one, with its metrics. If only one split is off, that split is loaded "
    "or encoded like the others. Both are safe, unless a metric that headlint does not know gets the labels too, or "
    "labels of 0 and 1 meet a last layer of unknown width.",
    examples={
        "keras": examples.keras(
            "ids",
            head='layers.Dense(4, activation="softmax")',
            loss=('"categorical_crossentropy"', '"sparse_categorical_crossentropy"'),
        ),
    },
    check=check,
    explains=("HL302",),
)
