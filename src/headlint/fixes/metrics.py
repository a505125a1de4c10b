"""Replaces a Keras metric, and keeps the code that looks it up by name working."""

from __future__ import annotations

from headlint.fixes import lookups, splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.repairs import ReplaceMetric
from headlint.sites import Metric
from headlint.syntax.nodes import Constant

_ERRORS = {"mae": "mean_absolute_error", "mse": "mean_squared_error"}
_ON_LOGITS = {
    "auc": "from_logits=True",
    "precision": "thresholds=0",
    "recall": "thresholds=0",
    "binary_accuracy": "threshold=0.0",
}


def replace(draft: Draft, change: ReplaceMetric) -> None:
    metric, name, spelling = change.metric, change.name, change.metric.spelling
    draft.claim(spelling)
    long_name = _ERRORS.get(name, name)
    class_name = "AUC" if name == "auc" else long_name.title().replace("_", "")
    arguments = [_ON_LOGITS[name]] if change.on_logits else []
    if name in _ERRORS:
        new_key = None if _is_named(metric) else name if splices.is_string(spelling) else long_name
        lookups.follow_accuracy(draft, spelling, _key(metric), new_key)
    elif not _is_named(metric) and (
        (arguments and not metric.built) or (name != metric.name and lookups.is_mentioned(draft, _key(metric)))
    ):
        arguments.append(f"name={splices.literal(_key(metric), spelling)}")

    if arguments and not metric.built:
        spelled, imports = draft.names.keras("metrics", class_name, spelling)
        draft.add(*imports, splices.replace(spelling, f"{spelled}({', '.join(arguments)})"))
        return
    if name != metric.name:
        if splices.is_string(spelling):
            draft.add(splices.replace(spelling, splices.literal(name, spelling)))
        elif metric.built and any(each.keyword not in (None, "name", "dtype", "k") for each in metric.built.args):
            raise UnwritableError
        else:
            draft.add(*draft.names.rename(spelling, class_name if last_name(spelling)[:1].isupper() else long_name))
    if arguments and metric.built:
        draft.add(splices.add_argument(metric.built, ", ".join(arguments)))


def _is_named(metric: Metric) -> bool:
    arguments = metric.built.args if metric.built else ()
    return any(each.keyword == "name" or (not each.keyword and splices.is_string(each.value)) for each in arguments)


def _key(metric: Metric) -> str:
    """The name under which Keras reports the metric."""
    if isinstance(metric.spelling, Constant):
        return str(metric.spelling.value)
    return metric.name.removeprefix("exact_")
