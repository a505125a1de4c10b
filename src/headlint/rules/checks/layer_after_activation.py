"""HL109: dropout or normalisation spoils the finished probabilities."""

from collections.abc import Iterator

from headlint.repairs import DropStep, Repair
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Scale, StepKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    later = evidence.after_activation(head)
    if not later or head.scale is not Scale.PROBABILITIES or loss.takes is not Scale.PROBABILITIES:
        return
    effect = "zeroes and rescales" if later[0].kind is StepKind.DROPOUT else "shifts and rescales"
    yield Fault(
        f"{step_name(later[0])} comes after the final {head.activations[-1].name}, so it {effect} the "
        f"probabilities that {loss.name} gets",
        later[0].spelling,
        Repair(
            "remove it, or move it before the last layer",
            tuple(map(DropStep, later)),
            settled=all(step.kind is StepKind.DROPOUT for step in later),
        ),
    )


RULE = Rule(
    code="HL109",
    severity="warning",
    summary="Dropout or a normalisation layer follows the output's softmax or sigmoid.",
    harm="What reaches the loss is no longer a probability. After dropout, Keras reports a far higher loss and a "
    "lower accuracy during training than the model really has, or the loss becomes NaN; PyTorch's `BCELoss` raises. "
    "After normalisation the predictions themselves leave the range from 0 to 1.",
    fix_safety="The layer is removed. That is safe for dropout. It is unsafe for normalisation, whose weights may be "
    "in saved checkpoints.",
    examples={
        "keras": examples.keras(
            "ids",
            head=(
                'layers.Dense(4, activation="softmax"), layers.Dropout(0.5)',
                'layers.Dense(4, activation="softmax")',
            ),
            loss='"sparse_categorical_crossentropy"',
        ),
        "torch": examples.torch(
            "binary",
            head=("nn.Linear(8, 1), nn.Sigmoid(), nn.Dropout(0.5)", "nn.Linear(8, 1), nn.Sigmoid()"),
            loss="nn.BCELoss()",
        ),
    },
    check=check,
)
