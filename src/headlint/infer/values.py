"""The protocol that every abstract value follows, and the values that stand for doubt."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from headlint.infer.budgets import MAX_ALTERNATIVES
from headlint.syntax.nodes import Call, Expr

if TYPE_CHECKING:
    from headlint.infer.calls import Invocation
    from headlint.infer.interpreter import Interpreter
    from headlint.infer.objects import Class


class Cells(dict[Hashable, "Value"]):
    """Mutable state: variables, fields or entries. Write to it with `Paths.store`, so that a fork can undo it."""

    __slots__ = ("born",)

    def __init__(self, born: int) -> None:
        self.born = born


class Value:
    """What an expression may evaluate to. Each default says "I do not know", so subclasses add only knowledge."""

    origin: Expr | None = None  # the literal, name or call that it came from
    alternatives = 1
    optional = False  # it is ABSENT on some path
    deferred = False  # it is still to be worked out on some path

    def vague(self) -> Unknown:
        """The result of doing to this value something that is not modelled."""
        return Unknown("it comes from an operation that headlint does not follow")

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        pass

    def call(self, call: Invocation) -> Value:
        return call.opaque(self.vague().cause)

    def is_a(self, type: Class) -> bool | None:
        return False

    def bind(self, receiver: Value) -> Value:
        """This value as an attribute of `receiver`, when it was found on the class."""
        return self

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self.vague()

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        pass

    def elements(self, run: Interpreter) -> Value:
        """What iterating yields, as Items."""
        return run.some(self.vague())

    def length(self, run: Interpreter) -> Value:
        return self.vague()

    def truth(self, run: Interpreter) -> Value:
        """TRUE, FALSE, or a Branch of them."""
        return Condition().test()

    def operate(self, run: Interpreter, operator: str, other: Value, node: Expr, reflected: bool) -> Value | None:
        """`self <operator> other`, or the reverse if `reflected`. None leaves it to the other operand."""
        return None

    def escape(self, run: Interpreter) -> None:
        """Forget whatever code that we cannot read might change, now that it holds this value."""
        self.glimpse(run)

    def held(self) -> Iterable[Value]:
        """What a tuple, a list or a dict holds, on any path."""
        return ()

    def glimpse(self, run: Interpreter) -> None:
        """Note that code which we cannot read has seen this value, though it would not change it."""

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        """Note that somebody may read this value, or what it holds: it is printed, saved or given to a caller."""

    def merge(self, other: Value, condition: Condition) -> Value | None:
        """One value for `self if condition else other`, where no Branch is needed."""
        return None


class _Absent(Value):
    optional = True


ABSENT: Value = _Absent()  # a variable, entry or list item that one side of a condition never made


class Condition:
    """A test that could not be decided. The same test of the same value gives the same object."""

    __slots__ = ("binds", "default", "formula", "implies", "selects")

    def __init__(self, default: bool | None = None, selects: bool = False) -> None:
        self.default = default  # how it falls when no command-line option is given
        self.selects = selects  # a user picks its side, by name or by option
        self.binds: tuple[Value, Value] | None = None  # if it holds, the first is the second
        self.formula: Value | None = None  # for a compound test, its truth in terms of simpler ones
        self.implies: dict[bool, dict[Condition, bool]] | None = None  # and what each of its sides settles

    def test(self) -> Branch:
        return Branch(self, TRUE, FALSE)


class Branch(Value):
    """`then if condition else otherwise`. Values that share a condition stay correlated."""

    def __init__(self, condition: Condition, then: Value, otherwise: Value) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.alternatives = then.alternatives + otherwise.alternatives
        self.optional = then.optional or otherwise.optional
        self.deferred = then.deferred or otherwise.deferred

    def negated(self) -> Branch:
        return Branch(self.condition, self.otherwise, self.then)

    def vague(self) -> Unknown:
        return Unknown("it differs between branches")

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if isinstance(other, Branch) and other.condition is self.condition:
            then = choose(condition, self.then, other.then)
            otherwise = choose(condition, self.otherwise, other.otherwise)
            if then.alternatives + otherwise.alternatives <= self.alternatives:
                return choose(self.condition, then, otherwise)
        return None

    def escape(self, run: Interpreter) -> None:
        run.split(self, lambda value: value.escape(run))

    def publish(self, run: Interpreter, depth: int = 2) -> None:
        for side in (self.then, self.otherwise):
            side.publish(run, depth)


def choose(condition: Condition, then: Value, otherwise: Value) -> Value:
    """The simplest value for `then if condition else otherwise`."""
    if then is otherwise:
        return then
    if (merged := then.merge(otherwise, condition)) is not None:
        return merged
    if then.alternatives + otherwise.alternatives <= MAX_ALTERNATIVES:
        return Branch(condition, then, otherwise)
    too_many = Unknown("too many branches disagree about it")
    if condition.default is True and then.alternatives < MAX_ALTERNATIVES:
        return Branch(condition, then, too_many)
    if condition.default is False and otherwise.alternatives < MAX_ALTERNATIVES:
        return Branch(condition, too_many, otherwise)
    return too_many


def leaves(value: Value) -> tuple[Value, ...]:
    return leaves(value.then) + leaves(value.otherwise) if type(value) is Branch else (value,)


def without(value: Value, unwanted: Iterable[Value]) -> Value:
    """Drop the alternatives on which the program cannot go on. If that is all of them, ABSENT."""
    if not isinstance(value, Branch):
        return ABSENT if value in unwanted else value
    then, otherwise = without(value.then, unwanted), without(value.otherwise, unwanted)
    if then is ABSENT or otherwise is ABSENT:
        return otherwise if then is ABSENT else then
    return Branch(value.condition, then, otherwise)


class Known(Value):
    """A value that Python itself could hold, such as a number or a string."""

    def __init__(self, value: object, origin: Expr | None = None) -> None:
        self.value = value
        self.origin = origin

    def truth(self, run: Interpreter) -> Value:
        return TRUE if self.value else FALSE

    def merge(self, other: Value, condition: Condition) -> Value | None:
        same = type(other) is type(self) and isinstance(other, Known) and type(other.value) is type(self.value)
        return self if same and isinstance(other, Known) and other.value == self.value else None


TRUE, FALSE, NONE = Known(True), Known(False), Known(None)


class FromCaller(str):
    """The cause of an unknown that is a function's argument, at most reshaped, with no caller in sight."""


class Unknown(Value):
    """A value that could not be worked out, and why.

    It remembers what was read from it, so that asking twice about `config.binary` is one question.
    """

    made_by: Call | None = None  # the opaque call that returned it
    handed: tuple[Value, ...] = ()  # that call's arguments, or the operands that it was computed from
    may_be_none = True
    index: Value | None = None  # with which it was picked
    method: tuple[Unknown, str] | None = None  # the owner and the name, if it was read as an attribute

    def __init__(self, cause: str) -> None:
        self.cause = cause

    @cached_property
    def fields(self) -> Cells:
        return Cells(0)

    @cached_property
    def tests(self) -> dict[Hashable, Branch]:
        return {}

    def vague(self) -> Unknown:
        return Unknown(self.cause)

    def part(self, key: Hashable) -> Value:
        if (found := self.fields.get(key)) is None:
            found = self.fields[key] = part = Unknown(self.cause)
            part.handed = (self,)
        return found

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if (found := self.fields.get(name)) is None:
            found = self.fields[name] = member = Unknown(self.cause)
            member.method, member.handed = (self, name), (self,)
        return found

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        self.part(name)
        run.store(self.fields, name, value)

    def call(self, call: Invocation) -> Value:
        if self.method and (method := call.run.library.methods_of_unknowns.get(self.method[1])):
            return method.call(call.with_receiver(self.method[0]))
        if not call.keywords and all(isinstance(argument, Known) for argument in call.positional):
            return self.part(("call", *(repr(vars(argument)["value"]) for argument in call.positional)))
        return call.opaque(str(self.cause))

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if isinstance(index, Known):
            part = self.part(("item", repr(index.value)))
            if isinstance(part, Unknown):
                part.index, part.may_be_none = index, not isinstance(index.value, slice)
            return part
        picked = self.vague()
        picked.index = index
        return picked

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        value.publish(run)
        if self.method:  # such as `table.loc[rows, "label"] = 2`, which changes what `table["label"]` was given
            fields = self.method[0].fields
            for written in [key for key in fields if isinstance(key, tuple) and key[0] == "item"]:
                run.store(fields, written, self.vague())
        if isinstance(index, Known) and isinstance(index.value, str):
            key = "item", repr(index.value)
            self.part(key)
            run.store(self.fields, key, value)

    def length(self, run: Interpreter) -> Value:
        return self.part(("length",))

    def truth(self, run: Interpreter) -> Value:
        return self.tests.setdefault("truth", Condition().test())

    def merge(self, other: Value, condition: Condition) -> Value | None:
        if type(other) is not type(self) or not isinstance(other, Unknown):
            return None
        merged = self.vague()
        merged.made_by, merged.handed = self.made_by or other.made_by, (self, other)
        return merged


class Overridden(Unknown):
    """A command-line option, on a path where it is known not to be its default."""

    def __init__(self, option: Value) -> None:
        super().__init__("it comes from the command line")
        self.option = option


class UnknownInteger(Unknown):
    """A count or an index of unknown size."""

    may_be_none = False

    def __init__(self, cause: str = "it is a number that is only known at run time") -> None:
        self.cause = cause


class Test(Unknown):
    """The result of comparing an unknown. It may be a whole array, so it is a condition only where one is needed."""

    def __init__(self, outcome: Value) -> None:
        self.cause = "it is the result of a comparison"
        self.outcome = outcome

    def truth(self, run: Interpreter) -> Value:
        return self.outcome
