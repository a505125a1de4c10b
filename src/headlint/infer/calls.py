"""A call in progress, and functions that are modelled in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from headlint.infer.values import TRUE, Known, Unknown, Value
from headlint.syntax.nodes import Call, Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

T = TypeVar("T")


class Invocation:
    """The arguments of one call. A Builtin reads them by parameter name."""

    open = False  # it may have more arguments, from a `*` or `**` that we cannot read
    rest: Value | None = None  # all the positional arguments, as Items, where a `*` left their number open
    callee = ""  # the library function's dotted name
    receivers = 0  # leading arguments that are not in `node.args`
    parameters: Sequence[str] = ()

    def __init__(
        self, run: Interpreter, node: Call, positional: list[Value], keywords: dict[str, Value], written: bool = False
    ) -> None:
        self.run = run
        self.node = node
        self.positional = positional
        self.keywords = keywords
        self.written = written  # `node` is this very call, not one that led a library to make it
        self.spelling: Expr = node.func  # where the library function was named

    def with_receiver(self, receiver: Value) -> Invocation:
        bound = self.with_arguments([receiver, *self.positional], self.keywords)
        bound.receivers += 1
        return bound

    def without_receiver(self) -> Invocation:
        unbound = self.with_arguments(self.positional[1:], self.keywords)
        unbound.receivers -= 1
        return unbound

    @property
    def function_name(self) -> str:
        """The callee's name without its module."""
        return self.callee.rpartition(".")[2]

    def with_arguments(self, positional: list[Value], keywords: dict[str, Value]) -> Invocation:
        changed = Invocation(self.run, self.node, positional, keywords, self.written)
        changed.open, changed.rest, changed.receivers = self.open, self.rest, self.receivers
        changed.spelling, changed.callee = self.spelling, self.callee
        return changed

    def given(self, *names: str) -> Value | None:
        """The argument for any of these parameters, with all its alternatives; None if it was left out."""
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
            if name in self.parameters and (index := self.parameters.index(name)) < len(self.positional):
                return self.positional[index]
        return Unknown("it may be among arguments that are unpacked at run time") if self.open else None

    def get(self, *names: str) -> Value | None:
        """Like `given`, as a single alternative. An explicit None counts as left out."""
        if (value := self.given(*names)) is None:
            return None
        value = self.run.one(value)
        return None if isinstance(value, Known) and value.value is None else value

    def __getitem__(self, name: str) -> Value:
        return self.get(name) or Unknown(f"no {name} is given")

    def literal(self, kind: type[T], *names: str, default: T | None = None) -> T | None:
        """The argument as a Python value; the default if it was left out; None if it is unknown."""
        value = self.get(*names)
        return default if value is None else literal(value, kind)

    def flag(self, name: str, default: bool = False) -> bool:
        """The argument's truth. If that is unknown, the call is followed both ways."""
        if (value := self.given(name)) is None:
            return default
        if name not in self._truths:  # asked again on each side, it must be the same question
            self._truths[name] = self.run.truth(value)
        return self.run.one(self._truths[name]) is TRUE

    @cached_property
    def _truths(self) -> dict[str, Value]:
        return {}

    def argument(self, name: str) -> Expr | None:
        """The expression written for a parameter in this call."""
        if not self.written:
            return None
        wanted = self.parameters.index(name) - self.receivers if name in self.parameters else -1
        for index, argument in enumerate(self.node.args):
            if argument.star:
                wanted = -1
            elif argument.keyword == name or (argument.keyword is None and index == wanted):
                return argument.value
        return None

    def opaque(self, cause: str) -> Unknown:
        """The result of a call into code that we cannot read."""
        result = Unknown(cause)
        result.made_by, result.handed = self.node, (*self.positional, *self.keywords.values())
        for argument in result.handed:
            argument.escape(self.run)
        return result


def literal(value: Value | None, kind: type[T]) -> T | None:
    """The Python value, if it is known and of this kind. An int will do for a float, but a bool for neither."""
    if isinstance(value, Known):
        found = value.value
        if kind is float and type(found) is int:
            found = float(found)
        if type(found) is kind:
            return found
    return None


Handler = Callable[[Invocation], Value | None]
H = TypeVar("H", bound=Handler)


class Builtin(Value):
    """A function or method of Python or of a library, modelled by a handler."""

    def __init__(self, handler: Handler, parameters: str = "") -> None:
        self.handler = handler
        self.parameters = parameters.split()

    def call(self, call: Invocation) -> Value:
        call.parameters = self.parameters
        return call.run.cases(self.handler, call)

    def bind(self, receiver: Value) -> Value:
        return Bound(self, receiver)

    def truth(self, run: Interpreter) -> Value:
        return TRUE


class Bound(Value):
    """A method together with its `self`."""

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver

    def call(self, call: Invocation) -> Value:
        return self.function.call(call.with_receiver(self.receiver))

    def glimpse(self, run: Interpreter) -> None:
        if not isinstance(self.function, Builtin):
            run.call_back(self)
        else:
            self.receiver.escape(run)

    def truth(self, run: Interpreter) -> Value:
        return TRUE


class Table(dict[str, Value]):
    """Library functions, or the methods of one type, by name."""

    def define(self, names: str, parameters: str = "", within: str = "") -> Callable[[H], H]:
        """Model these space-separated names, inside each of these space-separated modules, with a handler."""

        def register(handler: H) -> H:
            self.add(names, Builtin(handler, parameters), within)
            return handler

        return register

    def add(self, names: str, value: Value, within: str = "") -> None:
        for prefix in [f"{module}." for module in within.split()] or [""]:
            self.update(dict.fromkeys((prefix + name for name in names.split()), value))


def first_argument(call: Invocation) -> Value:
    """The handler of anything that gives back what it was given, or its `self`."""
    if call.positional:
        return call.positional[0]
    return next(iter(call.keywords.values()), None) or Unknown("no argument is given")
