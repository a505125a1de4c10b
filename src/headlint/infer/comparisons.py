"""Comparisons, and the conditions that they leave open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from headlint.infer.budgets import MAX_ALTERNATIVES
from headlint.infer.constants import OPERATORS, Const, Option, attempt
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue
from headlint.infer.library import External
from headlint.infer.objects import Class, Function
from headlint.infer.values import FALSE, TRUE, Condition, Known, Overridden, Test, Unknown, Value
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in", "<=": ">", ">=": "<"}
_MIRRORS = {"<": ">", ">": "<"}


def compare(run: Interpreter, operator: str, left: Value, right: Value, node: Expr) -> Value:
    if operator in OPERATORS and not (isinstance(left, Known) and isinstance(right, Known)):
        result = left.operate(run, operator, right, node, False) or right.operate(run, operator, left, node, True)
        if result is not None:
            return result
    outcome = _truth(run, _NEGATIONS.get(operator, operator), left, right)
    if operator in _NEGATIONS:
        outcome = run.negation(outcome)
    return Test(outcome) if operator in OPERATORS and Unknown in (type(left), type(right)) else outcome


def _truth(run: Interpreter, operator: str, left: Value, right: Value) -> Value:
    left, right = (side.option if isinstance(side, Overridden) else side for side in (left, right))
    if operator == "in":
        return _membership(run, left, right)
    if type(left) in (Known, Const) and type(right) not in (Known, Const):
        operator, left, right = _MIRRORS.get(operator, operator), right, left
    if not isinstance(right, Known):
        return _between_objects(run, operator, left, right)
    operator = "==" if operator == "is" else operator
    if isinstance(left, Option) and operator == "==" and not _is_number(left.value):
        return _open_test(left, operator, right, default=left.value == right.value)
    if isinstance(left, Known):
        return run.truth(attempt(OPERATORS[operator], left.value, right.value))
    if operator == "==" and isinstance(right.value, bool) and isinstance(left, Unknown):
        return run.truth(left) if right.value else run.negation(left)
    if isinstance(left, Unknown):
        return FALSE if right.value is None and not left.may_be_none else _open_test(left, operator, right)
    if isinstance(left, External) and not run.library.resolve(left.name):
        return Condition().test()
    return FALSE if operator == "==" else Condition().test()


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _open_test(subject: Unknown | Option, operator: str, known: Known, default: bool | None = None) -> Value:
    if isinstance(subject, Option) and isinstance(known.value, bool) and isinstance(subject.value, bool):
        test = subject.tests.setdefault("truth", Condition(subject.value, selects=True).test())
        return test if known.value else test.negated()
    key = operator, repr(known.value)
    tests = subject.tests
    if key not in tests:
        names_a_class = isinstance(subject, Unknown) and subject.method and subject.method[1] == "__name__"
        is_choice = isinstance(known.value, str) and not names_a_class
        condition = Condition(default, selects=default is not None or is_choice)
        if operator == "==":
            # No origin: the literal in a test is not where the value was set, so a fix must not edit it.
            condition.binds = subject, Const(known.value)
        tests[key] = condition.test()
    return tests[key]


def _between_objects(run: Interpreter, operator: str, left: Value, right: Value) -> Value:
    if operator in ("==", "is"):
        if left is right:
            return TRUE
        left, right = (_resolved(run, side) for side in (left, right))
        if isinstance(left, Class | Function) and isinstance(right, Class | Function):
            return TRUE if left is right else FALSE
    if isinstance(left, Unknown):
        return left.tests.setdefault((operator, right), Condition().test())
    return Condition().test()


def _resolved(run: Interpreter, value: Value) -> Value:
    return (run.library.resolve(value.name) if isinstance(value, External) else None) or value


def _membership(run: Interpreter, item: Value, container: Value) -> Value:
    if isinstance(container, DictValue) and isinstance(item, Known) and not isinstance(item, Option):
        return container.contains(run, item)
    if isinstance(container, Known) and isinstance(item, Known):
        return run.truth(attempt(lambda part, whole: part in whole, item.value, container.value))
    if isinstance(container, Unknown) and isinstance(item, Known):
        return container.tests.setdefault(("in", repr(item.value)), Condition().test())
    if isinstance(container, Items | ListValue | DictValue):
        items = run.items(container)
        if items.exact and len(items.values) < MAX_ALTERNATIVES:
            return _equals_any(run, item, items.values)
    return Condition().test()


def _equals_any(run: Interpreter, item: Value, candidates: tuple[Value, ...]) -> Value:
    if not candidates:
        return FALSE
    equal = run.truth(run.compare("==", item, candidates[0]))
    return run.decide(equal, lambda: TRUE, lambda: _equals_any(run, item, candidates[1:]))
