"""Loops: short ones pass by pass, and the rest as one pass that stands for all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from headlint.infer.budgets import MAX_UNROLLED, STEPS_TO_UNROLL
from headlint.infer.calls import literal
from headlint.infer.containers import Items, Range
from headlint.infer.paths import RAISED, Action, Changes
from headlint.infer.values import (
    ABSENT,
    FALSE,
    NONE,
    TRUE,
    Branch,
    Condition,
    Known,
    Unknown,
    UnknownInteger,
    Value,
    choose,
    leaves,
    without,
)

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

T = TypeVar("T")


class Exit(Value):
    """How a statement ends, other than by going on to the next, which is NONE."""

    alternatives = 0

    def __init__(self, result: Value | None = None) -> None:
        self.result = result  # of a `return`

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if isinstance(other, Exit) and self.result and other.result:
            return Exit(choose(condition, self.result, other.result))
        return None


BREAK, CONTINUE = Exit(), Exit()


def in_order(run: Interpreter, steps: Sequence[T], do: Callable[[T], Value | None], start: int = 0) -> Value:
    """Do each step until one exits. After a step that exits on some paths only, go on along the others."""
    for index in range(start, len(steps)):
        outcome = do(steps[index])
        if outcome is None or outcome is NONE:
            continue
        if NONE not in leaves(outcome):
            return outcome
        if not isinstance(exits := without(outcome, [NONE]), Branch | Exit):
            continue
        goes_on = replaced(outcome, lambda leaf: TRUE if leaf is NONE else FALSE)
        return run.decide(goes_on, lambda: in_order(run, steps, do, index + 1), lambda: exits)  # noqa: B023
    return NONE


def replaced(value: Value, replace: Callable[[Value], Value]) -> Value:
    if isinstance(value, Branch):
        return choose(value.condition, replaced(value.then, replace), replaced(value.otherwise, replace))
    return replace(value)


def repeat(
    run: Interpreter, items: Items, body: Callable[[Value], Value | None], generalise: Action = lambda: None
) -> Value:
    """Run a loop's body over the items. The outcome may be a `return` or BREAK.

    Where one pass is to stand for all, `generalise` first forgets what holds for the first pass only.
    """

    def summarised(values: Sequence[Value]) -> tuple[Value, Changes]:
        run.uncounted_loops += 1
        result = run.trial(lambda: generalise() or in_order(run, values, one_pass))
        run.uncounted_loops -= 1
        return result

    def one_pass(item: Value) -> Value:
        run.spend()
        if item.optional:
            present = replaced(item, lambda leaf: FALSE if leaf is ABSENT else TRUE)
            return run.decide(present, lambda: one_pass(without(item, [ABSENT])), lambda: None)
        return replaced(body(item) or NONE, lambda leaf: NONE if leaf is CONTINUE else leaf)

    if (number := _any_number(items)) is not None:
        # Layers are stacked in such loops, but so are epochs counted and grids searched. One pass's cost tells which.
        steps, events = run.steps_left, len(run.events)
        outcome, changes = summarised([number])
        if (steps - run.steps_left) * len(items.values) <= STEPS_TO_UNROLL:
            del run.events[events:]
            return in_order(run, items.values, one_pass)
    elif items.counted and len(items.values) <= MAX_UNROLLED:
        return in_order(run, items.values, one_pass)
    else:
        values = items.values if len(items.values) <= MAX_UNROLLED else [items.typical()]
        outcome, changes = summarised(values)
    for (_, key), (cells, value) in changes.items():
        run.store(cells, key, _widened(cells.get(key), value))
    return NONE if outcome is RAISED else outcome


def _any_number(items: Items) -> Value | None:
    """What stands for each item, if they are numbers, and more than would list a few variants of a model."""
    if isinstance(items, Range):
        return UnknownInteger() if len(items.values) > 1 else None
    if not items.counted or not 3 < len(items.values) <= MAX_UNROLLED:
        return None
    number = Unknown("it is one of several numbers")
    if all(map(_is_number, items.values)):
        return number
    is_enumerated = all(
        isinstance(pair, Items) and [*map(_is_number, pair.values)] == [True, True] for pair in items.values
    )
    return Items([UnknownInteger(), number]) if is_enumerated else None


def _is_number(value: Value) -> bool:
    return literal(value, float) is not None


def _widened(before: Value | None, after: Value) -> Value:
    """A cell's value after an unknown number of passes, given its value after one."""
    if isinstance(before, Items) and isinstance(after, Items) and len(before.values) != len(after.values):
        return Items(after.values, counted=False)
    is_number = literal(before, float) is not None and any(isinstance(leaf, Known) for leaf in leaves(after))
    if before and is_number and before.merge(after, Condition()) is None:
        return Unknown("it changes in a loop")
    return after
