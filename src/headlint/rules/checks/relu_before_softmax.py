"""HL110: relu clips the scores on their way into the output's softmax."""

from collections.abc import Iterator

from headlint.repairs import DropStep, Repair
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Family, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    softmax = evidence.class_softmax(head)
    if head.layer is None or loss.family is Family.REGRESSION:
        return
    for first, second in evidence.in_a_row(head):
        if first.name in ("relu", "relu6") and second is softmax and not first.built_in:
            yield Fault(
                f"{first.name} turns every negative score into 0 just before the {step_name(second)}, so the model "
                "cannot tell unlikely classes apart",
                first.spelling,
                Repair(f"remove the {first.name}", (DropStep(first),), settled=True),
            )


RULE = Rule(
    code="HL110",
    severity="warning",
    summary="The last layer's scores pass through relu straight into the output's softmax or log-softmax.",
    harm="A class whose score is negative gets no gradient, and can stay unlearnt. Accuracy is lower than without "
    "the relu.",
    fix_safety="The relu is removed. That is safe unless other code reads the scores between it and the softmax.",
    examples={
        "keras": examples.keras(
            "8 ids, positive inputs",
            head=('layers.Dense(8, activation="relu"), layers.Softmax()', "layers.Dense(8), layers.Softmax()"),
            loss='"sparse_categorical_crossentropy"',
        ),
        "torch": examples.torch(
            "8 ids, positive inputs",
            head=("nn.Linear(8, 8), nn.ReLU(), nn.LogSoftmax(dim=1)", "nn.Linear(8, 8), nn.LogSoftmax(dim=1)"),
            loss="nn.NLLLoss()",
        ),
    },
    check=check,
)
