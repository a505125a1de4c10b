"""HL206: the activation cannot reach the targets."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Family, LabelKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)) or pair[1].family is not Family.REGRESSION:
        return
    head = pair[0]
    if (step := head.activation) is None or evidence.is_renormalised(head):
        return
    low, high = step.reach
    for labels in evidence.labels_of(site, LabelKind.CONTINUOUS, LabelKind.IDS):
        if (value := evidence.outlier(labels, low, high)) is not None:
            bound = f"below {low:g}" if value < low else f"above {high:g}"
            repair = remedies.conform(site, cheatsheet.REGRESSION)
            yield Fault(
                f"{step_name(step)} never gives a value {bound}, but the targets go {bound} (from {labels.evidence})",
                step.spelling,
                repair.settled_if(labels.kind is LabelKind.CONTINUOUS),
                labels=labels,
            )
            return


RULE = Rule(
    code="HL206",
    severity="error",
    summary="Under a regression loss, the output's activation cannot reach values that the targets are known to take.",
    harm="The model can never predict the targets that lie outside the activation's range, however long it trains.",
    fix_safety="The activation is removed. That is safe when the targets are continuous, and unsafe when they are "
    "class ids, which may call for a classifier instead.",
    examples={
        "keras": examples.keras(
            "numbers", head=('layers.Dense(1, activation="sigmoid")', "layers.Dense(1)"), loss='"mse"', metric='"mae"'
        ),
        "torch": examples.torch(
            "numbers",
            head=("nn.Linear(8, 1), nn.Sigmoid()", "nn.Linear(8, 1)"),
            loss="nn.MSELoss()",
            arguments="model(x), y.unsqueeze(1)",
        ),
    },
    check=check,
    explains=("HL104", "HL301"),
)
