"""HL306: Keras's accuracy measures something other than it seems to."""

from collections.abc import Iterator

from headlint.repairs import Repair, ReplaceMetric
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import labels_are, metric_name
from headlint.sites import LabelKind, Metric, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    multi_hot = evidence.labels_of(site, LabelKind.MULTI_HOT)
    on_logits = evidence.trains_binary_logits(site)
    for metric in site.metrics:
        if metric.name == "accuracy" and multi_hot:
            problem = f"{labels_are(multi_hot[0])}, but {metric_name(metric)} checks only the largest output"
        elif on_logits and not metric.adjusted and _cuts_at_half(site, metric):
            problem = f"{metric_name(metric)} cuts the model's raw scores at 0.5, which means 62% sure, not 50%"
        else:
            continue
        advice = "measure BinaryAccuracy(threshold=0.0)" if on_logits else "measure binary_accuracy"
        changes = () if metric.shared else (ReplaceMetric(metric, "binary_accuracy", on_logits),)
        yield Fault(problem, metric.spelling, Repair(advice, changes, settled=True), metric=metric)


def _cuts_at_half(site: TrainingSite, metric: Metric) -> bool:
    return metric.name == "binary_accuracy" or (metric.name == "accuracy" and evidence.class_units(site) == 1)


RULE = Rule(
    code="HL306",
    severity="warning",
    summary='`"accuracy"` on multi-hot labels; `"accuracy"` or a default `BinaryAccuracy` on a binary logit. Most '
    "tutorials do this, so the rule is off by default.",
    harm='Keras picks the meaning of `"accuracy"` from the shapes. With several columns it compares only the '
    "largest output with the first label, and reports a far lower figure than the model earns. On a logit it cuts "
    "at 0.5 instead of 0, which moves the figure slightly.",
    fix_safety="The metric becomes binary accuracy, with `threshold=0.0` on logits. That is safe: it keeps its old "
    "name where other code uses that.",
    examples={
        "keras": examples.keras(
            "multi-hot",
            head='layers.Dense(4, activation="sigmoid")',
            loss='"binary_crossentropy"',
            metric=('"accuracy"', '"binary_accuracy"'),
        ),
    },
    check=check,
)
