"""HL302: a Keras metric that does not fit the labels or the output."""

from collections.abc import Iterator

from headlint.repairs import Repair, ReplaceMetric
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import listed, metric_name
from headlint.sites import Family, LabelKind, Metric, TrainingSite

_FOR_ONE_HOT = ("categorical_accuracy", "top_k_categorical_accuracy")
_FOR_IDS = ("sparse_categorical_accuracy", "sparse_top_k_categorical_accuracy")


def check(site: TrainingSite) -> Iterator[Fault]:
    if site.loss is None or not evidence.is_cross_entropy(site.loss) or not (row := evidence.intended_row(site)):
        return
    metrics = [metric for metric in site.metrics if not metric.shared]
    has_ids = site.loss.family is Family.SPARSE
    has_columns = site.loss.family is Family.ONE_HOT or bool(evidence.labels_of(site, LabelKind.ONE_HOT))
    on_logits = evidence.trains_binary_logits(site)
    for metric in metrics:
        name = metric_name(metric)
        if metric.name == "exact_accuracy":
            problem, raises = (
                f"{name} counts outputs that equal their label exactly, which scores hardly ever do",
                has_ids,
            )
        elif has_ids and metric.name in (*_FOR_ONE_HOT, "binary_accuracy"):
            problem = f"{name} takes a label for each unit, but {site.loss.name} means that the labels are class ids"
            raises = metric.name != "categorical_accuracy"
        elif has_columns and metric.name in _FOR_IDS:
            problem, raises = f"{name} takes integer class ids, but the labels have a column for each class", True
        elif evidence.class_units(site) == 1 and metric.name in (*_FOR_ONE_HOT, *_FOR_IDS):
            problem, raises = f"{name} picks the largest output, but the last layer has a single unit", False
        else:
            continue
        fitting = remedies.suitable_metric(metric, row)
        changes = (ReplaceMetric(metric, fitting, on_logits),) if fitting != metric.name else ()
        repair = Repair(f"measure {fitting if changes else row.keras_metric} instead", changes, settled=True)
        yield Fault(problem, metric.spelling, repair, "error" if raises else "warning", metric=metric)
    yield from _check_thresholded(site, [metric for metric in metrics if not metric.adjusted], has_ids, on_logits)


def _check_thresholded(site: TrainingSite, metrics: list[Metric], has_ids: bool, on_logits: bool) -> Iterator[Fault]:
    names = (*remedies.THRESHOLDED, "f1_score") if has_ids else remedies.THRESHOLDED
    if not (wrong := [metric for metric in metrics if metric.name in names]):
        return
    subject = listed([metric_name(metric) for metric in wrong]) + (" takes" if len(wrong) == 1 else " take")
    if has_ids:
        problem = f"{subject} a 0 or 1 for each unit, but the labels are class ids"
        repair = Repair("use one-hot labels with categorical_crossentropy, or compute the figures after training")
        yield Fault(problem, wrong[0].spelling, repair, "error", metric=wrong[0])
    elif on_logits:
        arguments = dict.fromkeys("from_logits=True" if metric.name == "auc" else "thresholds=0" for metric in wrong)
        changes = tuple(ReplaceMetric(metric, metric.name, on_logits=True) for metric in wrong)
        repair = Repair(f"pass {listed(list(arguments))}", changes, settled=True)
        yield Fault(
            f"{subject} probabilities, but the model gives raw scores", wrong[0].spelling, repair, metric=wrong[0]
        )


RULE = Rule(
    code="HL302",
    severity="warning",
    summary="A Keras metric that does not fit: categorical accuracy with class ids or the reverse; "
    "`metrics.Accuracy()` on scores; precision, recall or AUC with class ids, or on logits with their default "
    "arguments. It is an error where Keras raises one.",
    harm="The metric raises an error, or reports a wrong figure without one: categorical accuracy on class ids stays "
    "near chance for a model that is almost always right.",
    fix_safety="The metric, or its argument, becomes the one that fits. That is safe: it keeps its old name where "
    "other code uses that. Precision, recall and AUC have no form for class ids.",
    examples={
        "keras": examples.keras(
            "ids",
            head='layers.Dense(4, activation="softmax")',
            loss='"sparse_categorical_crossentropy"',
            metric=('"categorical_accuracy"', '"sparse_categorical_accuracy"'),
        ),
    },
    check=check,
    explains=("HL306",),
)
