"""HL205: the classes are made to compete, where several can be right at once."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are, step_name
from headlint.sites import Family, LabelKind, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    multi_hot = evidence.labels_of(site, LabelKind.MULTI_HOT)
    if not multi_hot or not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    if softmax := evidence.class_softmax(head):
        culprit, at = step_name(softmax), softmax.spelling
    elif loss.family.is_categorical:
        culprit, at = loss.name, loss.spelling
    else:
        return
    settled = site.framework == "keras" and not evidence.uses_of(site, UseKind.ARGMAX)
    yield Fault(
        f"{culprit} allows one right class, but {labels_are(multi_hot[0])}, so several can be right at once",
        at,
        remedies.conform(site, cheatsheet.MULTI_LABEL).settled_if(settled and loss.family is Family.BINARY),
        labels=multi_hot[0],
    )


RULE = Rule(
    code="HL205",
    severity="error",
    summary="Multi-hot labels with a softmax or a categorical loss.",
    harm="Softmax shares a total of 1 among the classes, so at most one of them can score above 0.5. The model "
    "misses most of the labels of a sample that has several.",
    fix_safety="The head becomes sigmoid, or logits in PyTorch, and the loss binary cross-entropy. That is safe in "
    "Keras when the loss is binary already and no code takes an argmax of the output; otherwise it is unsafe.",
    examples={
        "keras": examples.keras(
            "multi-hot",
            head=('layers.Dense(4, activation="softmax")', 'layers.Dense(4, activation="sigmoid")'),
            loss='"binary_crossentropy"',
            metric='"binary_accuracy"',
        ),
        "torch": examples.torch(
            "multi-hot", head="nn.Linear(8, 4)", loss=("nn.CrossEntropyLoss()", "nn.BCEWithLogitsLoss()")
        ),
    },
    check=check,
    explains=("HL101", "HL103", "HL104", "HL105", "HL106", "HL107", "HL110", "HL302"),
)
