"""Dicts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from headlint.infer.budgets import MAX_ALTERNATIVES
from headlint.infer.calls import Invocation, Table, literal
from headlint.infer.constants import Const, Option
from headlint.infer.containers import HANDED_OVER, Items
from headlint.infer.values import (
    ABSENT,
    FALSE,
    NONE,
    TRUE,
    Cells,
    Condition,
    Known,
    Unknown,
    Value,
    leaves,
    without,
)
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


class DictValue(Value):
    """Keys are Python values where known, and otherwise the abstract value itself."""

    def __init__(self, entries: Cells, origin: Expr | None = None) -> None:
        self.entries = entries
        self.origin = origin

    @property
    def complete(self) -> bool:
        return not any(isinstance(key, Value) for key in self.entries)

    def lookup(self, run: Interpreter, key: Value, default: Value) -> Value:
        if isinstance(key, Unknown | Option) and key not in self.entries and self.complete:
            choices = [name for name in self.entries if isinstance(name, str)]
            if len(choices) == len(self.entries) < MAX_ALTERNATIVES:
                return self._select(run, key, choices, default)
        found = self.entries.get(_key(key), ABSENT)
        if found is ABSENT and (not self.complete or not isinstance(key, Known)):
            return next((k.vague() for k in (key, *self.entries) if isinstance(k, Unknown)), self.vague())
        return run.split(found, lambda value: default if value is ABSENT else value) if found.optional else found

    def _select(self, run: Interpreter, key: Value, choices: list[str], default: Value) -> Value:
        if not choices:
            return default
        return run.decide(
            run.truth(run.compare("==", key, Const(choices[0]))),
            lambda: self.entries[choices[0]],
            lambda: self._select(run, key, choices[1:], default),
        )

    def pairs(self, run: Interpreter, pair: Callable[[Value, Value], Value]) -> Items:
        run.spend(len(self.entries))
        keys = [key if isinstance(key, Value) else Const(key) for key in self.entries]
        rows = [
            Items([value]).each(run, lambda present, key=key: pair(key, present)).values[0]  # type: ignore[misc]
            for key, value in zip(keys, list(self.entries.values()), strict=True)
        ]
        return Items(rows, self.complete)

    def update(self, run: Interpreter, source: Value) -> None:
        source = run.one(source)
        rows = source.pairs(run, _pair) if isinstance(source, DictValue) else run.items(source)
        for row in rows.values:
            run.split(row, lambda pair: None if pair is ABSENT else run.set_item(self, *run.unpack(pair, 2)))

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return DICT_METHODS[name].bind(self) if name in DICT_METHODS else self.item(run, Const(name), node)

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        run.store(self.entries, name, value)  # as in EasyDict and its kin

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        found = without(self.lookup(run, index, ABSENT), [ABSENT])
        return Unknown("the dict has no such key") if found is ABSENT else found

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        if isinstance(index, Unknown):
            run.spend(len(self.entries))
            for key in [key for key in self.entries if not isinstance(key, Unknown)]:
                run.store(self.entries, key, index.vague())
            if any(literal(leaf, float) is not None for leaf in leaves(value)):
                value = Unknown("it is one of many numbers in a dict")  # such as a count, which later passes raise
        run.store(self.entries, _key(index), value)

    def elements(self, run: Interpreter) -> Value:
        return self.pairs(run, lambda key, _: key)

    def length(self, run: Interpreter) -> Value:
        return self.elements(run).length(run)

    def truth(self, run: Interpreter) -> Value:
        return self.length(run).truth(run)

    def contains(self, run: Interpreter, key: Known) -> Value:
        found = self.entries.get(_key(key), ABSENT)
        if found is ABSENT and not self.complete:
            return Condition().test()
        return run.split(found, lambda value: FALSE if value is ABSENT else TRUE)

    def held(self) -> Iterable[Value]:
        return self.entries.values()

    def escape(self, run: Interpreter) -> None:
        values = Items(self.entries.values())
        unknown = Unknown(HANDED_OVER)
        self.set_item(run, next((key for key in self.entries if isinstance(key, Unknown)), unknown), unknown)
        values.escape(run)

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        Items(self.entries.values()).publish(run, depth)


def _key(value: Value) -> Hashable:
    return value.value if isinstance(value, Known) and not isinstance(value.value, slice) else value


def _pair(key: Value, value: Value) -> Value:
    return Items([key, value])


DICT_METHODS = Table()


def _dict(call: Invocation) -> DictValue:
    receiver = call.positional[0]
    assert isinstance(receiver, DictValue)
    return receiver


DICT_METHODS.define("keys")(lambda call: _dict(call).elements(call.run))
DICT_METHODS.define("values")(lambda call: _dict(call).pairs(call.run, lambda _, value: value))
DICT_METHODS.define("items")(lambda call: _dict(call).pairs(call.run, _pair))
DICT_METHODS.define("copy")(lambda call: new_dict(call))
DICT_METHODS.define("clear popitem")(lambda call: call.opaque("the dict is changed in a way that is not followed"))


@DICT_METHODS.define("get", "self key default")
def _get(call: Invocation) -> Value:
    return _dict(call).lookup(call.run, call["key"], call.given("default") or NONE)


@DICT_METHODS.define("pop", "self key default")
def _pop_entry(call: Invocation) -> Value:
    found = _get(call)
    call.run.store(_dict(call).entries, _key(call["key"]), ABSENT)
    return found


@DICT_METHODS.define("setdefault", "self key default")
def _set_default(call: Invocation) -> Value:
    found = _get(call)
    call.run.store(_dict(call).entries, _key(call["key"]), found)
    return found


@DICT_METHODS.define("update")
def _update(call: Invocation) -> None:
    _fill(_dict(call), call.without_receiver())


def new_dict(call: Invocation) -> DictValue:
    """What `dict(...)` gives for these arguments."""
    return _fill(DictValue(call.run.cells(), call.node), call)


def _fill(target: DictValue, call: Invocation) -> DictValue:
    for source in call.positional[:1]:
        target.update(call.run, source)
    if call.open:
        target.escape(call.run)
    for name, value in call.keywords.items():
        call.run.store(target.entries, name, value)
    return target
