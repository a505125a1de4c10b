"""Tuples and lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from headlint.infer.budgets import MAX_ALTERNATIVES, MAX_LENGTH, MAX_OPTIONAL_ITEMS, MAX_UNROLLED
from headlint.infer.calls import Invocation, Table, literal
from headlint.infer.constants import Const, constant
from headlint.infer.values import (
    ABSENT,
    Branch,
    Condition,
    Known,
    Unknown,
    UnknownInteger,
    Value,
    choose,
    without,
)
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

HANDED_OVER = "it was handed to code that headlint cannot read"


class Span(Value):
    """A slice whose bounds are not all known. A known one is a Const."""


def is_slice(index: Value) -> bool:
    return isinstance(index, Span) or literal(index, slice) is not None


class Items(Value):
    """A tuple, or a list's contents at one moment. An item may be ABSENT on some paths.

    If not `counted`, the items are in order, but each stands for an unknown number like it.
    """

    def __init__(self, values: Iterable[Value], counted: bool = True, origin: Expr | None = None) -> None:
        self.values = tuple(values)
        self.counted = counted
        self.origin = origin
        self.fixed = len(self.values) if counted else 0  # how many at the front are exactly one item each
        self._length: Value | None = None

    @property
    def exact(self) -> bool:
        return self.counted and not any(value.optional for value in self.values)

    @cached_property
    def size(self) -> int:
        """How many items it has at any depth, counting a shared one each time."""
        return sum(1 + value.size if isinstance(value, Items) else 1 for value in self.values)

    def __add__(self, other: Items) -> Items:
        if len(self.values) + len(other.values) > MAX_LENGTH:
            return Items([Unknown("the list is too long to follow")], counted=False)
        joined = Items(self.values + other.values, self.counted and other.counted)
        joined.fixed = self.fixed + other.fixed * self.counted
        return joined

    def narrowed(self, run: Interpreter) -> Items:
        """These items, less those that the current path leaves out."""
        if not run.assumed or not any(value.optional for value in self.values):
            return self
        run.spend(len(self.values))
        return Items((value for value in map(run.narrow, self.values) if value is not ABSENT), self.counted)

    def each(self, run: Interpreter, function: Callable[[Value], Value]) -> Items:
        def present(value: Value) -> Value:
            return value if value is ABSENT else function(value)

        return Items((run.split(v, present) if v.optional else function(v) for v in self.values), self.counted)

    def typical(self) -> Value:
        """One value that may be any of the items."""
        distinct = list(dict.fromkeys(self.values))
        if not 0 < len(distinct) <= MAX_ALTERNATIVES:
            return Unknown("it is one of many items" if distinct else "it comes from a list that seems empty")
        found, *others = (without(value, [ABSENT]) for value in distinct)
        for other in others:
            found = choose(Condition(), found, other)
        return found

    def elements(self, run: Interpreter) -> Value:
        return self.narrowed(run)

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return SEQUENCE_METHODS[name].bind(self) if name == "index" else self.vague()

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        items = self.narrowed(run)
        if isinstance(index, Span):
            return items._some()
        if (part := literal(index, slice)) is not None:
            return items._sliced(part)
        position = literal(index, int)
        if position is None or not (items.counted or position in (0, -1) or 0 < position < items.fixed):
            # Which name or number an unknown index picks is not worth a branch for each.
            plain = len(items.values) > 1 and all(isinstance(value, Known) for value in items.values)
            return Unknown("it is one of several items") if plain else items.typical()
        passed = items.values[: position + 1] if position >= 0 else items.values[position:]
        if any(value.optional for value in passed):
            run.one(next(value for value in passed if value.optional))
            return self.vague()
        return items.values[position] if -len(items.values) <= position < len(items.values) else self.vague()

    def _sliced(self, part: slice) -> Items:
        if part.step == 0:
            return Items([self.vague()], counted=False)
        if self.exact or (part.start in (None, 0) and part.stop is None and part.step in (None, -1)):
            return Items(self.values[part], self.counted)
        if part.start in (None, 0) and part.step is None and 0 <= (part.stop or -1) <= self.fixed:
            return Items(self.values[part]) if not any(value.optional for value in self.values[part]) else self._some()
        if part == slice(None, -1) and len(self.values) > 1 and not self.values[-1].optional:
            return Items(self.values[:-1], counted=False)
        return self._some()

    def _some(self) -> Items:
        return Items([self.typical()], counted=False)

    def length(self, run: Interpreter) -> Value:
        if (items := self.narrowed(run)).exact:
            return Const(len(items.values))
        self._length = self._length or UnknownInteger()
        return self._length

    def truth(self, run: Interpreter) -> Value:
        return self.length(run).truth(run)

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        if operator == "+" and isinstance(other, Items | ListValue | Unknown):
            more = run.items(other)
            return more + self if reflected else self + more
        if operator == "*" and isinstance(other, Known | Unknown):
            times = literal(other, int)
            if times is None or times * len(self.values) > MAX_LENGTH:
                return Items(self.values, counted=False)
            return Items(self.values * times, self.counted)
        return None

    def held(self) -> Iterable[Value]:
        return self.values

    def escape(self, run: Interpreter) -> None:
        run.spend(len(self.values))
        for value in self.values:
            value.escape(run)

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        for value in self.values[-MAX_ALTERNATIVES:] if depth else ():
            value.publish(run, depth - 1)

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if not isinstance(other, Items) or self.size > MAX_LENGTH:
            return None
        mine, theirs = self.values, other.values
        if len(mine) == len(theirs):
            values = [choose(condition, a, b) for a, b in zip(mine, theirs, strict=True)]
        else:
            shortest = min(len(mine), len(theirs))
            shared = next((i for i in range(shortest) if mine[i] is not theirs[i]), shortest)
            if len(mine) + len(theirs) - 2 * shared > MAX_OPTIONAL_ITEMS:
                return Items([*mine[:shared], Unknown("too many branches disagree about it")], counted=False)
            values = [
                *mine[:shared],
                *(Branch(condition, value, ABSENT) for value in mine[shared:]),
                *(Branch(condition, ABSENT, value) for value in theirs[shared:]),
            ]
        return Items(values, self.counted and other.counted)


class Range(Items):
    """The numbers of a short `range`, which a loop may choose not to follow one by one."""

    @staticmethod
    def of(numbers: range) -> Items:
        if len(numbers[: MAX_UNROLLED + 1]) <= MAX_UNROLLED:
            return Range(map(Const, numbers))
        items = Items([UnknownInteger()], counted=False)
        items._length = constant(-((numbers.start - numbers.stop) // numbers.step))
        return items


class ListValue(Value):
    """A list, or a set in some order."""

    def __init__(self, run: Interpreter, items: Items, origin: Expr | None = None) -> None:
        self._cells = run.cells()
        self._cells["items"] = items
        self._loops = run.uncounted_loops  # that were in progress when it was made
        self.origin = origin

    def items(self, run: Interpreter) -> Items:
        return run.items(self._cells["items"])

    def replace(self, run: Interpreter, items: Items) -> None:
        run.store(self._cells, "items", items)

    def extend(self, run: Interpreter, items: Items) -> None:
        run.spend(len(items.values))
        if run.uncounted_loops > self._loops:
            items = Items(items.values, counted=False)
        self.replace(run, self.items(run) + items)

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return SEQUENCE_METHODS.get(name, SEQUENCE_METHODS["remove"]).bind(self)

    def elements(self, run: Interpreter) -> Value:
        return self.items(run)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        found = self.items(run).item(run, index, node)
        sliced = is_slice(index)
        return ListValue(run, found) if sliced and isinstance(found, Items) else found

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        items, position = self.items(run), literal(index, int)
        values = list(items.values)
        if position is not None and -len(values) <= position < len(values) and (items.exact or position == -1):
            values[position] = value
            self.replace(run, Items(values, items.counted))
        else:
            self.replace(run, run.some(Unknown("an unknown item of the list is replaced")))

    def length(self, run: Interpreter) -> Value:
        return self.items(run).length(run)

    def truth(self, run: Interpreter) -> Value:
        return self.items(run).truth(run)

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        result = self.items(run).operate(run, operator, other, node, reflected)
        return ListValue(run, result) if isinstance(result, Items) else None

    def held(self) -> Iterable[Value]:
        return self._cells.values()

    def escape(self, run: Interpreter) -> None:
        items = self.items(run)
        self.replace(run, run.some(Unknown(HANDED_OVER)))
        items.escape(run)

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        self._cells["items"].publish(run, depth)


SEQUENCE_METHODS = Table()


def _list(call: Invocation) -> ListValue:
    receiver = call.positional[0]
    return receiver if isinstance(receiver, ListValue) else ListValue(call.run, call.run.items(receiver))


@SEQUENCE_METHODS.define("append", "self item")
def _append(call: Invocation) -> None:
    _list(call).extend(call.run, Items(call.positional[1:2]))


@SEQUENCE_METHODS.define("extend", "self items")
def _extend(call: Invocation) -> None:
    _list(call).extend(call.run, call.run.items(call["items"]))


@SEQUENCE_METHODS.define("insert", "self index item")
def _insert(call: Invocation) -> None:
    items, index = _list(call).items(call.run), call.literal(int, "index")
    if index is None or not (items.exact or index == 0):
        _list(call).escape(call.run)
    else:
        values = (*items.values[:index], *call.positional[2:3], *items.values[index:])
        _list(call).replace(call.run, Items(values, items.counted))


@SEQUENCE_METHODS.define("pop", "self index")
def _pop(call: Invocation) -> Value:
    items, index = _list(call).items(call.run), call.literal(int, "index", default=-1)
    values = list(items.values)
    if index is None or not -len(values) <= index < len(values) or not (items.exact or index == -1):
        return call.opaque("an unknown item is popped")
    if values[index].optional:
        call.run.one(values[index])
    popped = values.pop(index)
    _list(call).replace(call.run, Items(values, items.counted) if values or items.counted else items)
    return popped


@SEQUENCE_METHODS.define("index", "self item")
def _index(call: Invocation) -> Value:
    items, wanted = _list(call).items(call.run), call["item"]
    if items.exact and isinstance(wanted, Known) and all(isinstance(value, Known) for value in items.values):
        matches = (i for i, value in enumerate(items.values) if vars(value)["value"] == wanted.value)
        return next(map(Const, matches), UnknownInteger())
    return UnknownInteger()


@SEQUENCE_METHODS.define("copy")
def _copy_list(call: Invocation) -> Value:
    return ListValue(call.run, _list(call).items(call.run))


@SEQUENCE_METHODS.define("sort reverse")
def _reorder(call: Invocation) -> None:
    _list(call).replace(call.run, reordered(call.run, _list(call).items(call.run)))


SEQUENCE_METHODS.define("count")(lambda call: UnknownInteger())
SEQUENCE_METHODS.define("remove")(lambda call: call.opaque("the list is changed in a way that is not followed"))


def reordered(run: Interpreter, items: Items) -> Items:
    """The same items in an order that we do not know."""
    return Items([items.typical()] * len(items.values), items.counted) if items.exact else run.some(items.typical())
