"""HL102: a softmax over one number is always 1."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import DropStep, Repair, ReplaceStep
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Family, Head, LabelKind, Step, StepKind, TrainingSite, Use, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    constant = [
        (step, use)
        for _, step, use in evidence.applied_steps(site)
        if step.kind in evidence.SOFTMAXES and step.width == 1 and step.over in (None, "classes")
    ]
    if trained := next((step for step, use in constant if use is None), None):
        yield Fault(_problem(trained), trained.spelling, _repair(site))
    elif (pair := evidence.pairing(site)) and pair[1].family.is_categorical and _has_one_unit(site, pair[0]):
        problem = f"the last layer has a single unit, so {pair[1].name} has only one class to choose from"
        yield Fault(problem, remedies.units_place(pair[0]), _repair(site))
    else:
        ranks_items = pair is not None and pair[1].family.is_categorical  # so there is a third axis after all
        for step, use in constant:
            if use and not (step.is_guessed and ranks_items):
                yield Fault(_problem(step), step.spelling, _repair_use(step, use), use=use)


def _problem(step: Step) -> str:
    return f"{step_name(step)} over a single unit gives {1 if step.kind is StepKind.SOFTMAX else 0} for every input"


def _has_one_unit(site: TrainingSite, head: Head) -> bool:
    if head.rank == 1 and evidence.may_be_yes_or_no(head):
        return True
    one_id_each = any(len(labels.shape or ()) == 1 for labels in evidence.labels_of(site, LabelKind.IDS))
    return evidence.class_units(site) == 1 or (head.units == 1 and head.rank == 1 and one_id_each)


def _repair_use(step: Step, use: Use) -> Repair:
    if len(use.head.activations) > 1:
        return Repair(f"remove the {step_name(step)}", (DropStep(step),))
    return Repair("use sigmoid, which turns one score into a probability", (ReplaceStep(step, "sigmoid"),))


def _repair(site: TrainingSite) -> Repair:
    row, classes = evidence.intended_row(site), evidence.class_count(site)
    if site.head and site.head.units is None and evidence.may_be_yes_or_no(site.head):
        return Repair("use binary cross-entropy for a yes-or-no answer")
    if row is None or not (pair := evidence.pairing(site)) or pair[0].units != 1:
        return Repair("use sigmoid for a yes-or-no answer, no activation for a number, or one unit per class")
    loss = pair[1]
    widen = Repair("give the last layer one unit per class")
    if row is cheatsheet.REGRESSION:
        return remedies.conform(site, row).settled_if(bool(site.labels) and loss.family is Family.REGRESSION)
    if loss.family is Family.BINARY and row is cheatsheet.BINARY:
        return remedies.conform(site, row).settled_if(True)
    may_be_binary = row is cheatsheet.BINARY or not (site.labels or evidence.uses_of(site, UseKind.ARGMAX))
    # PyTorch's two forms take different labels: a column suits the binary one, and two flat class ids a second unit.
    keeps_one_unit = site.framework == "keras" or remedies.has_label_column(site) or (site.labels and not classes)
    if may_be_binary and keeps_one_unit:
        repair = remedies.conform(site, cheatsheet.BINARY)
        return (
            repair if classes else repair._replace(advice=f"for two classes {repair.advice}; for more, {widen.advice}")
        )
    if may_be_binary and not site.labels:
        return Repair(f"for two classes use BCEWithLogitsLoss on the raw score; for more, {widen.advice}")
    if row is cheatsheet.BINARY:
        row = cheatsheet.CLASS_IDS
    return remedies.conform(site, row, units=classes) if classes and classes > 1 else widen


RULE = Rule(
    code="HL102",
    severity="error",
    summary="A softmax over a single unit, or a single unit under a categorical loss, which applies that softmax.",
    harm="Softmax makes its outputs sum to 1, so a single output is always 1. Every sample gets the same "
    "prediction, even where the loss seems to fall. A categorical loss on one unit is 0 or raises an error.",
    fix_safety="Under binary cross-entropy the softmax becomes a sigmoid, which is safe. For a regression it is "
    "removed, which is safe when the targets are known. A fix that changes the loss or the number of units is unsafe.",
    examples={
        "keras": examples.keras(
            "binary",
            head=('layers.Dense(1, activation="softmax")', 'layers.Dense(1, activation="sigmoid")'),
            loss='"binary_crossentropy"',
        ),
        "torch": examples.torch(
            "binary", head=("nn.Linear(8, 1), nn.Softmax(dim=1)", "nn.Linear(8, 1), nn.Sigmoid()"), loss="nn.BCELoss()"
        ),
    },
    check=check,
    explains=(
        "HL101",
        "HL104",
        "HL105",
        "HL106",
        "HL107",
        "HL110",
        "HL201",
        "HL202",
        "HL203",
        "HL204",
        "HL205",
        "HL206",
        "HL301",
        "HL302",
    ),
)
