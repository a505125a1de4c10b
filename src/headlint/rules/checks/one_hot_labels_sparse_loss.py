"""HL202: one-hot rows under a loss that takes class ids."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import ConvertLabels, Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    wrong = evidence.labels_of(site, LabelKind.ONE_HOT)
    if site.loss is None or site.loss.family is not Family.SPARSE or not wrong:
        return
    problem = f"{site.loss.name} takes integer class ids, but {labels_are(wrong[0])}"
    if site.framework == "keras":
        at, repair = remedies.reconcile(site, wrong, labelled=cheatsheet.ONE_HOT, expected=cheatsheet.CLASS_IDS)
    else:
        at = wrong[0].given or site.place
        repair = Repair("pass their class ids, with .argmax(dim=-1)", (ConvertLabels(wrong[0], "argmax(dim=-1)"),))
    yield Fault(problem, at, repair, labels=wrong[0])


RULE = Rule(
    code="HL202",
    severity="error",
    summary="One-hot labels under Keras's sparse categorical cross-entropy, or under PyTorch's `NLLLoss`.",
    harm="The loss expects one class id for each sample, so training stops with an error.",
    fix_safety="In Keras the loss becomes the one-hot one, or the one split that is off is loaded like the others; "
    "both are safe. In PyTorch an unsafe fix turns the labels into class ids at the loss.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head='layers.Dense(4, activation="softmax")',
            loss=('"sparse_categorical_crossentropy"', '"categorical_crossentropy"'),
        ),
        "torch": examples.torch(
            "one-hot",
            head="nn.Linear(8, 4), nn.LogSoftmax(dim=1)",
            loss="nn.NLLLoss()",
            arguments=("model(x), y", "model(x), y.argmax(dim=-1)"),
        ),
    },
    check=check,
    explains=("HL302",),
)
