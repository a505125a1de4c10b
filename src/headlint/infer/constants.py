"""Numbers, strings, paths and option defaults, and arithmetic on them."""

from __future__ import annotations

import operator
import posixpath
from collections.abc import Callable, Hashable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from headlint.infer.budgets import MAX_LENGTH, MAX_MAGNITUDE
from headlint.infer.calls import Builtin, Invocation
from headlint.infer.values import FALSE, NONE, TRUE, Branch, Condition, Known, Unknown, Value
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "<<": operator.lshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Only methods whose result is never much longer than their input.
_STRING_METHODS = frozenset(
    "lower upper title capitalize strip lstrip rstrip split rsplit startswith endswith find isdigit".split()
)
_PATH_ATTRIBUTES = frozenset({"parent", "name", "stem", "suffix"})


class Const(Known):
    """A Known that can be computed with."""

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if isinstance(self.value, str) and name in _STRING_METHODS:
            return Builtin(lambda call: compute(call, getattr(self.value, name)))
        if isinstance(path := self.value, PurePosixPath):
            if name in _PATH_ATTRIBUTES:
                return Const(getattr(path, name))
            if name == "parents":
                return run.tuple_of(map(Const, path.parents))
            if name == "joinpath":
                return Builtin(lambda call: compute(call, path.joinpath))
            if name in ("resolve", "absolute", "expanduser"):
                return Builtin(lambda call: Const(PurePosixPath(posixpath.normpath(path))))
        return self.vague()

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if isinstance(self.value, str) and isinstance(index, Known):
            return attempt(operator.getitem, self.value, index.value)
        return self.vague()

    def length(self, run: Interpreter) -> Value:
        return attempt(len, self.value)

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        if not isinstance(other, Known):
            return None
        left, right = (other.value, self.value) if reflected else (self.value, other.value)
        if operator not in OPERATORS or _is_explosive(operator, left, right):
            return self.vague()
        return attempt(OPERATORS[operator], left, right)


class Option(Const):
    """A command-line option. It counts as its default, except that code which branches on it is followed both ways."""

    def __init__(self, value: object, origin: Expr | None) -> None:
        super().__init__(value, origin)
        self.tests: dict[Hashable, Branch] = {}

    def truth(self, run: Interpreter) -> Value:
        if type(self.value) in (int, float) and self.value not in (0, 1):
            return TRUE
        return self.tests.setdefault("truth", Condition(bool(self.value), selects=True).test())

    def merge(self, other: Value, condition: Condition) -> Value | None:
        return None


def constant(value: object) -> Value:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if value is None:
        return NONE
    too_long = isinstance(value, str | bytes | PurePosixPath) and len(str(value)) > MAX_LENGTH
    if too_long or (isinstance(value, int) and abs(value) > MAX_MAGNITUDE):
        return Unknown("it is too large to work out")
    return Const(value)


def attempt(function: Callable[..., object], *arguments: object) -> Value:
    try:
        return constant(function(*arguments))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return Unknown("working it out raises an error")


def compute(call: Invocation, function: Callable[..., object]) -> Value:
    """Apply a pure function of Python's own, if all its arguments are known."""
    arguments = [call.run.one(argument) for argument in call.positional]
    known = [argument.value for argument in arguments if isinstance(argument, Known)]
    if len(known) < len(arguments) or call.keywords or call.open:
        return next((argument.vague() for argument in arguments if not isinstance(argument, Known)), NONE.vague())
    result = attempt(function, *known)
    if isinstance(result, Known) and isinstance(result.value, list | tuple):
        return call.run.list_of(map(Const, result.value))
    return result


def _is_explosive(operator: str, left: object, right: object) -> bool:
    """Whether even computing the result could take too long."""
    if operator in ("**", "<<"):
        return isinstance(right, int) and right > 64
    if isinstance(left, str | bytes) or isinstance(right, str | bytes):
        return operator == "%" or (operator == "*" and any(isinstance(n, int) and n > 200 for n in (left, right)))
    return False
