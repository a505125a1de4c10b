"""What still holds of labels after arithmetic on them, or after some are picked."""

from __future__ import annotations

import math
from dataclasses import replace

from headlint.infer.constants import OPERATORS
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr


def same_labels(a: Labels | None, b: Labels | None) -> bool:
    return a is b or bool(a and b and (a.kind, a.classes, a.reaches, a.mode) == (b.kind, b.classes, b.reaches, b.mode))


def shifted(labels: Labels | None, operator: str, number: float, reflected: bool, node: Expr) -> Labels | None:
    """Labels after arithmetic with a number."""
    if labels is None or operator not in ("+", "-", "*", "/") or (operator == "/" and (reflected or not number)):
        return None
    if labels.kind is LabelKind.CONTINUOUS and labels.written == "cases":
        return None  # such as the scores -2 to 2, on their way to being ids
    if labels.kind is LabelKind.CONTINUOUS:
        apply = OPERATORS[operator]
        ends = [apply(number, end) if reflected else apply(end, number) for end in labels.reaches or ()]
        finite = sorted(end for end in ends if isinstance(end, float | int) and math.isfinite(end))
        return replace(labels, reaches=(finite[0], finite[1]) if len(finite) == 2 else None)
    if labels.kind is LabelKind.IDS and operator in ("+", "-") and number.is_integer():
        return replace(labels, classes=None, reaches=None, mode=None)
    if labels.kind is LabelKind.IDS and operator == "/" and number > 1 and (labels.classes or 0) > 2:
        return Labels(LabelKind.CONTINUOUS, node, f"class ids divided by {number:g}")
    return None


def mixed(a: Labels | None, b: Labels | None, operator: str) -> Labels | None:
    """A sum or product with continuous values is continuous, over a range that we do not know."""
    is_continuous = a and b and a.kind is b.kind is LabelKind.CONTINUOUS and operator in ("+", "-", "*", "/", "@")
    return replace(a, reaches=None) if a and is_continuous else None


def any_subset(labels: Labels) -> Labels | None:
    """What still holds of labels after some rows are picked, perhaps by their class."""
    if labels.kind is LabelKind.IDS and labels.reaches:
        return None  # whole numbers, which only their range showed to be quantities or not
    is_counted_by_values = labels.kind is LabelKind.IDS and labels.classes != 2
    return replace(labels, classes=None if is_counted_by_values else labels.classes, reaches=None)


def class_count(labels: Labels | None) -> int | None:
    """The number of classes that an encoder would find in class ids."""
    if labels is None or labels.kind is not LabelKind.IDS:
        return None
    return None if labels.written == "cases" and labels.classes != 2 else labels.classes
