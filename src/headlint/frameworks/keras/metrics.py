"""The `metrics` argument of `compile`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from headlint.infer.calls import Invocation, literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.library import External
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Value
from headlint.sites import Metric
from headlint.syntax.nodes import Call, Expr

_CLASSES = (
    "Accuracy BinaryAccuracy CategoricalAccuracy SparseCategoricalAccuracy TopKCategoricalAccuracy "
    "SparseTopKCategoricalAccuracy Precision Recall AUC F1Score"
)
_ADJUSTMENTS = frozenset({"threshold", "thresholds", "from_logits", "class_id", "top_k"})


class MetricObject(Value):
    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self.origin = metric.built


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=K)(?=C)", "_", name).lower()


def _from_name(dotted: str, spelling: Expr, built: Call | None = None) -> Metric:
    name = dotted.rpartition(".")[2]
    return Metric("exact_accuracy" if name.lower() == "accuracy" else _snake_case(name), spelling, built)


@LIBRARY.define(_CLASSES, within="keras.metrics")
def _new_metric(call: Invocation) -> Value:
    metric = _from_name(call.callee, call.spelling, call.node)
    is_only_named = len(call.positional) == 1 and literal(call.positional[0], str) is not None
    metric.adjusted = (
        call.open or bool(call.keywords.keys() & _ADJUSTMENTS) or bool(call.positional and not is_only_named)
    )
    return MetricObject(metric)


def metrics_for(
    run: Interpreter, given: Value | None, index: int, name: str | None, outputs: int
) -> tuple[Metric, ...]:
    """The metrics of one of a model's outputs."""
    if given is None:
        return ()
    given = run.one(given)
    if isinstance(given, DictValue):
        return tuple(_metrics(run, given.entries[name], False)) if name in given.entries else ()
    if outputs > 1 and isinstance(given, Items | ListValue) and len((items := run.items(given)).values) == outputs:
        # Keras 3 deals such a list out, one to each output. Keras 2 does so only if it holds lists.
        is_nested = all(isinstance(item, Items | ListValue) for item in items.values)
        return tuple(_metrics(run, items.values[index], not is_nested))
    return tuple(_metrics(run, given, outputs > 1))


def _metrics(run: Interpreter, given: Value, shared: bool) -> Iterator[Metric]:
    for item in run.items(given).values if isinstance(given, Items | ListValue) else [given]:
        item = run.narrow(item)
        if isinstance(item, MetricObject):
            yield replace(item.metric, shared=shared)
        elif (name := literal(item, str)) is not None and item.origin:
            yield Metric(
                "accuracy" if name.lower() in ("acc", "accuracy") else _snake_case(name), item.origin, shared=shared
            )
        elif isinstance(item, External) and item.origin and LIBRARY.canonical(item.name).startswith("keras.metrics."):
            yield replace(_from_name(item.name, item.origin), shared=shared)
