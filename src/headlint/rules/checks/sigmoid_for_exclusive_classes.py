"""HL101: sigmoid scores each class on its own, where exactly one class is right."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, Scale, StepKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    sigmoid = head.activation
    if sigmoid is None or sigmoid.kind is not StepKind.SIGMOID or head.units == 1 or evidence.is_renormalised(head):
        return
    one_hot = evidence.labels_of(site, LabelKind.ONE_HOT)
    if loss.family.is_categorical:
        reason = f"{loss.name} means that exactly one class is right"
        row = remedies.row_of_loss(site)
    # A focal loss on one-hot labels is how detectors are meant to be trained.
    elif loss.family is Family.BINARY and one_hot and "focal" not in loss.name.lower():
        reason = f"{labels_are(one_hot[0])}, so exactly one class is right"
        row = cheatsheet.ONE_HOT
    else:
        return
    takes = Scale.LOGITS if site.framework == "torch" else None
    repair = remedies.conform(site, row, takes=takes)
    repair = repair.settled_if(loss.family.is_categorical and not remedies.drops_hidden_activation(repair))
    if loss.family.is_categorical and evidence.may_be_yes_or_no(head):
        repair = Repair(f"use binary cross-entropy if the single unit answers yes or no; otherwise {repair.advice}")
    classes = f"each of the {head.units} classes" if head.units else "each class"
    yield Fault(
        f"{reason}, but sigmoid scores {classes} on its own and the scores do not sum to 1",
        sigmoid.spelling,
        remedies.or_bypass(site, repair) if site.framework == "torch" else repair,
    )


RULE = Rule(
    code="HL101",
    severity="warning",
    summary="A sigmoid over two or more units, where the loss or the labels show that exactly one class is right.",
    harm="Sigmoid answers a separate yes-or-no question for each unit. The model usually still trains, but its "
    "scores do not sum to 1, so they are not the probabilities of the classes.",
    harm_in=(
        (
            "torch",
            "In PyTorch the loss also stays high, because `CrossEntropyLoss` applies a softmax of its own "
            "to the squashed scores.",
        ),
    ),
    fix_safety="In Keras the sigmoid becomes a softmax; in PyTorch, or under `from_logits=True`, it is removed. "
    "That is safe under a categorical loss, unless other code compares the output with a threshold or, where the "
    "sigmoid is removed, reads it as probabilities. Under binary cross-entropy the loss changes too, which is "
    "unsafe, since one-against-rest training can be deliberate.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head=('layers.Dense(4, activation="sigmoid")', 'layers.Dense(4, activation="softmax")'),
            loss='"categorical_crossentropy"',
        ),
        "torch": examples.torch(
            "ids", head=("nn.Linear(8, 4), nn.Sigmoid()", "nn.Linear(8, 4)"), loss="nn.CrossEntropyLoss()"
        ),
    },
    check=check,
    explains=("HL104", "HL106"),
)
