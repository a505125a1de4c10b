"""HL301: accuracy is asked of a model that predicts a number."""

from collections.abc import Iterator

from headlint.repairs import Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are
from headlint.sites import Family, LabelKind, StepKind, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    if site.loss is None or site.loss.family is not Family.REGRESSION:
        return
    continuous = evidence.labels_of(site, LabelKind.CONTINUOUS)
    if continuous:
        reason, names = labels_are(continuous[0]), remedies.ACCURACIES
    elif _looks_like_regression(site):
        # Someone who names a binary or categorical accuracy has class labels in mind.
        reason, names = (
            f"this model predicts numbers (its loss is {site.loss.name}, and its output has no upper limit)",
            ("accuracy", "exact_accuracy"),
        )
    else:
        return
    for metric in site.metrics:
        if metric.name in names:
            if change := remedies.error_metric(site, metric):
                repair = Repair(f'measure "{change.name}" instead', (change,), settled=bool(continuous))
            else:
                repair = Repair(
                    'give each output its own metrics, and this one "mae"' if metric.shared else "remove it"
                )
            yield Fault(f"accuracy counts right classes, but {reason}", metric.spelling, repair, metric=metric)


def _looks_like_regression(site: TrainingSite) -> bool:
    head = site.head
    if head is None or head.layer is None or site.labels:
        return False
    judges_patches = (head.rank or 2) > 2 and head.layer_name.startswith("Conv")
    if head.units in (1, None) and (judges_patches or site.is_part):
        return False  # a GAN's discriminator, whose labels are ones and zeros
    unbounded = all(step.kind is StepKind.HIDDEN and step.reach[1] == float("inf") for step in head.activations)
    return unbounded and not any(use.kind is UseKind.ARGMAX or evidence.cuts_at_half(use) for use in site.uses)


RULE = Rule(
    code="HL301",
    severity="warning",
    summary="An accuracy metric on a regression: the targets are continuous, or an unbounded head meets a regression "
    "loss with no sign of class labels.",
    harm="Accuracy counts exact matches of classes. On a regression it stays at 0 or at some meaningless figure, "
    "with no error, however well the model does.",
    fix_safety='The metric becomes `"mae"`. That is safe when the targets are known to be continuous and no other '
    "code speaks of accuracy. Lookups in the history change with it. It is only described when a callback monitors "
    "the metric, since lower would then be better.",
    examples={"keras": examples.keras("numbers", head="layers.Dense(1)", loss='"mse"', metric=('"accuracy"', '"mae"'))},
    check=check,
    explains=("HL302",),
)
