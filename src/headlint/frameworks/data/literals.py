"""Python lists and numbers, read as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.blanks import Empty
from headlint.frameworks.labelling import any_subset
from headlint.frameworks.shapes import ANY, Shape
from headlint.frameworks.tensors import Tensor, as_tensor
from headlint.infer.calls import literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import ABSENT, Condition, Known, UnknownInteger, Value, leaves
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Node

_MAX_RANK = 5
_EVIDENCE = "the numbers written in the code"


def to_array(run: Interpreter, value: Value, depth: int = 0) -> Tensor:
    """Any value as a tensor, with whatever its items show about it."""
    if literal(value, float) is not None:
        return Tensor((), labels=_labels_of_numbers([[value]], value.origin or run.place, flat=True, counted=False))
    if isinstance(value, UnknownInteger):
        return Tensor((), labels=Labels(LabelKind.IDS, run.place, "a running number"))
    if not isinstance(value, Items | ListValue) or depth > _MAX_RANK:
        return as_tensor(value)
    items = run.items(value)
    values = _alternatives(run, items)
    run.spend(len(values) // 8)
    count, place = len(values) if items.exact and len(values) == len(items.values) else None, value.origin or run.place
    if not values:
        return Empty() if items.exact else Tensor()
    if all(literal(item, float) is not None for item in values):
        return Tensor((count,), labels=_labels_of_numbers([values], place, flat=True, counted=count is not None))
    rows = [to_array(run, item, depth + 1) for item in values]
    shape = _stacked(count, rows)
    if shapes.rank(shape) == 2 and all(isinstance(item, Items | ListValue) for item in values):
        table = [_alternatives(run, run.items(item)) for item in values]
        if shape[1] is not None and all(literal(cell, float) is not None for row in table for cell in row):
            return Tensor(shape, labels=_labels_of_numbers(table, place, flat=shape[1] == 1, counted=count is not None))
    if rows[0].trace and all(rows[0].merge(row, Condition()) is rows[0] for row in rows):
        return Tensor(shape, rows[0].trace)
    for row in rows:
        row.glimpse(run)
    labels = combined_labels([row.labels for row in rows])
    if labels and not labels.written and any(item.optional for item in items.values):
        labels = any_subset(labels)  # a condition left some rows out
    return Tensor(shape, labels=labels, cause=rows[0].cause)


def _alternatives(run: Interpreter, items: Items) -> list[Value]:
    return [leaf for item in items.values for leaf in leaves(run.narrow(item)) if leaf is not ABSENT]


def _stacked(count: int | None, rows: Sequence[Tensor]) -> Shape:
    first = rows[0].shape
    if first == ANY or any(row.shape != first for row in rows) or not (first or rows[0].labels or rows[0].trace):
        return (1, ...) if count == 1 else ANY  # a table's cells may be arrays themselves
    return first if first[:1] == ANY else (count, *(None if dim == shapes.BATCH else dim for dim in first))


def _labels_of_numbers(table: Sequence[Sequence[Value]], place: Node, flat: bool, counted: bool) -> Labels | None:
    labels = _kind_of_numbers(table, place, flat, counted)
    return labels and replace(labels, written="samples" if counted else "cases", is_sorted=True)


def _kind_of_numbers(table: Sequence[Sequence[Value]], place: Node, flat: bool, counted: bool) -> Labels | None:
    rows = [[float(cell.value) for cell in row if isinstance(cell, Known)] for row in table]  # type: ignore[arg-type]
    numbers = {number for row in rows for number in row}
    reaches = min(numbers), max(numbers)
    if not flat and numbers <= {0, 1}:
        sums = {sum(row) for row in rows}
        kind = LabelKind.ONE_HOT if sums == {1} else LabelKind.MULTI_HOT if max(sums) > 1 else None
        return kind and Labels(kind, place, _EVIDENCE, len(rows[0]))
    if not all(number.is_integer() for number in numbers):
        return Labels(LabelKind.CONTINUOUS, place, _EVIDENCE, reaches=reaches)
    if numbers == {-1, 1} or len(numbers) == 1:
        return None  # signs for a hinge loss, or a constant
    if reaches[0] < 0:
        return Labels(LabelKind.CONTINUOUS, place, _EVIDENCE, reaches=reaches) if reaches[0] not in (-1, -100) else None
    repeats = not counted or len(numbers) < sum(map(len, rows)) or len(numbers) == 2
    if numbers == set(range(len(numbers))) and repeats:
        return Labels(LabelKind.IDS, place, _EVIDENCE, len(numbers))
    return Labels(LabelKind.IDS, place, _EVIDENCE, reaches=reaches)


def combined_labels(parts: Sequence[Labels | None]) -> Labels | None:
    """What holds of several sets of labels put together."""
    first = parts[0]
    known = [part for part in parts if part and first and part.kind is first.kind]
    if first is None or len(known) < len(parts):
        return None
    classes = first.classes if all(part.classes == first.classes for part in known) else None
    return replace(first, classes=classes, is_sorted=True)
