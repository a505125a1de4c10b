"""Replaces a Keras metric, unless other code looks it up by its name."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.repairs import ReplaceMetric
from headlint.sites import Metric
from headlint.syntax.nodes import Argument, Call, Constant, Subscript

_LONG_NAMES = {"mae": "mean_absolute_error", "mse": "mean_squared_error"}
_ON_LOGITS = {
    "auc": "from_logits=True",
    "precision": "thresholds=0",
    "recall": "thresholds=0",
    "binary_accuracy": "threshold=0.0",
}


def replace(draft: Draft, change: ReplaceMetric) -> None:
    metric, name, spelling = change.metric, change.name, change.metric.spelling
    draft.claim(spelling)
    long_name = _LONG_NAMES.get(name, name)
    class_name = "AUC" if name == "auc" else long_name.title().replace("_", "")
    if change.on_logits and not metric.built:
        # The object keeps the name under which the string was reported.
        spelled, imports = draft.names.keras("metrics", class_name, spelling)
        named = f"name={splices.literal(_key(metric), spelling)}"
        draft.add(*imports, splices.replace(spelling, f"{spelled}({_ON_LOGITS[name]}, {named})"))
        return
    if name != metric.name:
        if not (metric.built and splices.find_argument(metric.built, 0, "name")):
            _require_not_looked_up(draft, _key(metric))
        if splices.is_string(spelling):
            draft.add(splices.replace(spelling, splices.literal(name, spelling)))
        elif metric.built and any(each.keyword not in (None, "name", "dtype", "k") for each in metric.built.args):
            raise UnwritableError
        else:
            draft.add(*draft.names.rename(spelling, class_name if last_name(spelling)[:1].isupper() else long_name))
    if change.on_logits and metric.built:
        draft.add(splices.add_argument(metric.built, _ON_LOGITS[name]))


def _key(metric: Metric) -> str:
    """The name under which Keras reports the metric."""
    if isinstance(metric.spelling, Constant):
        return str(metric.spelling.value)
    return metric.name.removeprefix("exact_")


def _require_not_looked_up(draft: Draft, key: str) -> None:
    for node, text in draft.strings(draft.files()):
        if f"val_{key}" in text or f"{{{key}" in text or (text == key and _is_lookup(draft, node)):
            raise UnwritableError(f'{draft.where(node)} looks up "{key}" by name, so change that too')


def _is_lookup(draft: Draft, string: Constant) -> bool:
    match draft.surroundings.ancestors(string):
        case [Subscript(), *_] | [Argument(keyword="monitor" | "objective"), *_] | [_, Subscript(), *_]:
            return True
        case [Argument(), Call(func=func), *_]:
            return last_name(func) in ("get", "Objective")
    return False
