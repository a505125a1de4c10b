"""HL207: quantities are given to a loss that takes classes."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, TrainingSite

_NOISE = 0.3  # GANs blur their labels on purpose, as far as this beyond 0 and 1


def check(site: TrainingSite) -> Iterator[Fault]:
    if (loss := site.loss) is None:
        return
    for labels in evidence.labels_of(site, LabelKind.CONTINUOUS):
        one_number_each = labels.shape is not None and len(labels.shape) == 1 and site.head and site.head.rank == 2
        if loss.family is Family.SPARSE or (loss.family is Family.CROSS_ENTROPY and one_number_each):
            problem = f"{loss.name} takes integer class ids, but {labels_are(labels)}"
            alternative = "pass whole class ids if the model is a classifier"
            is_regressor = evidence.class_units(site) == 1
        elif loss.family is Family.BINARY and evidence.outlier(labels, -_NOISE, 1 + _NOISE) is not None:
            problem = (
                f"{loss.name} takes targets between 0 and 1, but these go outside that range (from {labels.evidence})"
            )
            alternative = "scale the targets to that range"
            is_regressor = site.head is not None
        else:
            continue
        repair = Repair("to predict a number, use one unit with no activation and mean squared error")
        if is_regressor:
            repair = remedies.conform(site, cheatsheet.REGRESSION)
        yield Fault(problem, loss.spelling, repair._replace(advice=f"{repair.advice}, or {alternative}"), labels=labels)
        return


RULE = Rule(
    code="HL207",
    severity="error",
    summary="Continuous targets under a loss that takes class ids, or under binary cross-entropy when they are known "
    "to go outside the range from 0 to 1.",
    harm="A loss that takes class ids raises an error, or cuts each target to a whole number. Binary cross-entropy "
    "raises one, or goes negative while nothing is learnt.",
    fix_safety="The loss becomes mean squared error and the activation is removed. That is unsafe, since the targets "
    "may be what is wrong. With several units under a loss that takes class ids, the fix is only described.",
    examples={
        "keras": examples.keras(
            "numbers",
            head=('layers.Dense(1, activation="sigmoid")', "layers.Dense(1)"),
            loss=('"binary_crossentropy"', '"mean_squared_error"'),
            metric='"mae"',
        ),
        "torch": examples.torch(
            "numbers",
            head="nn.Linear(8, 1)",
            loss=("nn.BCEWithLogitsLoss()", "nn.MSELoss()"),
            arguments="model(x), y.unsqueeze(1)",
        ),
    },
    check=check,
    explains=("HL101", "HL102", "HL103", "HL104", "HL105", "HL106", "HL107", "HL110", "HL302", "HL306"),
)
