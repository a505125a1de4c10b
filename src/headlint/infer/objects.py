"""Functions, classes and instances."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from headlint.infer.budgets import MAX_CALL_DEPTH, MAX_RECURSION
from headlint.infer.calls import Bound, Builtin, Invocation, Table
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.dicts import DictValue
from headlint.infer.scopes import Scope
from headlint.infer.values import ABSENT, NONE, TRUE, FromCaller, Known, Unknown, UnknownInteger, Value, leaves, without
from headlint.syntax.nodes import ClassDef, Expr, FunctionDef, Lambda

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

_ASSIGNED_FIELD = re.compile(r"\.(\w+)(?=\s*(?:,[^=\n(]*)?(?::[^=\n]*)?=(?!=))")


class Function(Value):
    """A function or lambda of the project."""

    def __init__(self, node: FunctionDef | Lambda, scope: Scope, defaults: dict[str, Value]) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults

    @property
    def name(self) -> str:
        return self.node.name if isinstance(self.node, FunctionDef) else "lambda"

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return Const(self.name) if name == "__name__" else self.vague()

    def bind(self, receiver: Value) -> Value:
        return Bound(self, receiver)

    def truth(self, run: Interpreter) -> Value:
        return TRUE

    def glimpse(self, run: Interpreter) -> None:
        run.call_back(self)

    def call(self, call: Invocation) -> Value:
        run = call.run
        if len(run.frames) >= MAX_CALL_DEPTH or run.frames.count(self.node) >= MAX_RECURSION:
            return _give_up(call, f"the calls that lead to {self.name} are nested too deeply to follow")
        result = None if self.node in run.too_costly else run.unless_too_costly(self.node, lambda: self._follow(call))
        if result is not None:
            return result
        cause = f"following {self.name} took too long"
        for name in dict.fromkeys(re.findall(r"\w+", self.node.text)):
            if owner := self.scope.owner(name):
                erase(run, owner.variables[name], cause)
        return _give_up(call, cause)

    def _follow(self, call: Invocation) -> Value:
        run = call.run
        scope = self.scope.child(run.cells())
        scope.function = self
        self._bind_arguments(call, scope)
        run.called.add(self.node)
        run.frames.append(self.node)
        try:
            return run.run_function(self.node, scope)
        finally:
            run.frames.pop()

    def _bind_arguments(self, call: Invocation, scope: Scope) -> None:
        positional, keywords = iter(call.positional), dict(call.keywords)
        for parameter in self.node.parameters:
            name = parameter.name
            value: Value | None
            if parameter.kind == "*":
                value = Items(positional)
                if call.rest is not None and len(value.values) == len(call.positional) - call.receivers:
                    value = call.rest
                elif call.open and (call.rest or not call.written):
                    value += call.run.some(self._unknown_argument(name))
            elif parameter.kind == "**":
                value = DictValue(call.run.cells())
                if call.open:
                    value.set_item(call.run, self._unknown_argument(name), self._unknown_argument(name))
                value.entries.update(keywords.items())
            else:
                value = (next(positional, None) if parameter.kind == "positional" else None) or keywords.pop(name, None)
                value = value or (None if call.open else self.defaults.get(name)) or self._unknown_argument(name)
            scope.variables[name] = value

    def _unknown_argument(self, name: str) -> Unknown:
        cause = f"it depends on the argument `{name}` of {self.name}, and no caller that gives it is in sight"
        return Unknown(FromCaller(cause))


def _give_up(call: Invocation, cause: str) -> Value:
    for argument in (*call.positional, *call.keywords.values()):
        erase(call.run, argument, cause)
    return call.opaque(cause)


class Descriptor(Value):
    """A method under `@staticmethod`, `@classmethod` or `@property`."""

    def __init__(self, kind: str, function: Value) -> None:
        self.kind = kind
        self.function = function

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return Builtin(lambda call: self)  # `@name.setter` keeps the getter

    def bind(self, receiver: Value) -> Value:
        if self.kind == "classmethod":
            return Bound(self.function, receiver.type if isinstance(receiver, Instance) else receiver)
        return self.function if self.kind == "staticmethod" else self


class Class(Value):
    """A class of the project, or one of a library whose methods are Builtins."""

    def __init__(self, name: str, bases: Iterable[Class] = (), scope: Scope | None = None) -> None:
        self.name = name
        self.scope = scope  # of its body; None in a library
        self.node: ClassDef | None = None
        self.methods = Table()  # a library class's
        self.lineage: list[Class] = [self]
        for base in bases:  # a shared ancestor comes after all its children, as in Python
            self.lineage = [known for known in self.lineage if known not in base.lineage] + base.lineage

    @cached_property
    def setters(self) -> dict[str, list[Function]]:
        """For each field, the methods other than `__init__` whose text assigns to it."""
        found: dict[str, list[Function]] = {}
        for method in (value for base in self.lineage if base.scope for value in base.scope.variables.values()):
            if isinstance(method, Function) and method.name != "__init__":
                for name in set(_ASSIGNED_FIELD.findall(method.node.text)):
                    found.setdefault(name, []).append(method)
        return found

    def find(self, name: str, after: Class | None = None) -> Value | None:
        lineage = self.lineage[self.lineage.index(after) + 1 :] if after in self.lineage else self.lineage
        for ancestor in lineage:
            if (found := ancestor.methods.get(name)) is None and ancestor.scope:
                found = ancestor.scope.variables.get(name)
            if found is not None:
                return without(found, [ABSENT]) if found.optional else found
        return None

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name == "__name__":
            return Const(self.name)
        if name in run.library.constructors and FOREIGN in self.lineage and self.find(name) is None:
            return Builtin(lambda call: call.run.call_blindly(self))
        found = self.find(name) or Unknown(f"{self.name} has no `{name}` in sight")
        return found.bind(self) if isinstance(found, Descriptor) else found

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if self.scope:
            run.store(self.scope.variables, name, value)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self  # a generic class with its type arguments

    def truth(self, run: Interpreter) -> Value:
        return TRUE

    def call(self, call: Invocation) -> Value:
        if "__new__" in self.methods:
            return self.methods["__new__"].call(call)
        if isinstance(factory := self.find("__new__"), Function):
            made = factory.call(call.with_receiver(self))
            if any(isinstance(leaf, Instance) and not leaf.is_a(self) for leaf in leaves(made)):
                return made
        instance = Instance(call.run, self, call.node)
        if self.scope:
            call.run.instances.append(instance)
        if (initialiser := self.find("__init__")) is not None:
            call.run.invoke(initialiser, call.with_receiver(instance))
        elif self.scope:
            instance.adopt_arguments(call)
        return instance


FOREIGN = Class("a class that is not in the project")  # the base that stands for any that we cannot read


class Instance(Value):
    def __init__(self, run: Interpreter, type: Class, origin: Expr | None = None) -> None:
        self.type = type
        self.origin = origin
        self.fields = run.cells()
        self.detached = False  # its methods are visited with no caller, so it may not be set up yet

    def is_a(self, type: Class) -> bool | None:
        if type in self.type.lineage:
            return True
        return None if type.scope is None and FOREIGN in self.type.lineage else False

    @property
    def is_transparent(self) -> bool:
        """Whether all its attributes are in sight."""
        return not self.detached and all(base.scope or base.name == "object" for base in self.type.lineage)

    def adopt_arguments(self, call: Invocation) -> None:
        """Stand in for an initialiser that we cannot read, which may override any class attribute."""
        if call.open:
            self.forget(call.run, f"{self.type.name} is given arguments that are unpacked at run time")
        for name, value in call.keywords.items():
            call.run.store(self.fields, name, value)

    def forget(self, run: Interpreter, cause: str) -> None:
        """Make every plain setting unknown, after a write to some field that we cannot name."""
        inherited = [base.scope.variables for base in self.type.lineage if base.scope]
        for cells in (self.fields, *inherited):
            for name in [name for name, value in cells.items() if isinstance(value, Known)]:
                run.store(self.fields, name, Unknown(cause))

    def vague(self) -> Unknown:
        return Unknown(f"headlint does not know this part of {self.type.name}")

    def field(self, run: Interpreter, name: str) -> Value | None:
        found = self.fields.get(name)
        if found is not None and found.optional:
            fallback = self.type.find(name)
            found = run.narrow(found)
            if fallback is not None:
                return run.split(found, lambda value: fallback.bind(self) if value is ABSENT else value)
            found = without(found, [ABSENT])
        return None if found is ABSENT else found

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        found = self.field(run, name)
        if self.detached and (found is None or (isinstance(found, Known) and found.value is None)):
            found = self._set_up(run, name) or found
        if found is not None:
            return found
        if (found := self.type.find(name)) is not None:
            return self._bound(run, found)
        if name == "__class__":
            return self.type if self.type.scope else self.vague()
        if name == "__dict__":
            return DictValue(self.fields)
        if (fallback := self.method("__getattr__")) is not None:
            return run.call(fallback, Const(name))
        unknown = Unknown(f"nothing in sight sets `{name}` on {self.type.name}")
        if FOREIGN in self.type.lineage:
            unknown.cause = f"`{name}` may come from a base class of {self.type.name} that is not in the project"
        return self.fields.setdefault(("unset", name), unknown)

    def _bound(self, run: Interpreter, found: Value) -> Value:
        if isinstance(found, Descriptor) and found.kind == "property":
            return run.call(found.function, self)
        return found.bind(self)

    def _set_up(self, run: Interpreter, name: str) -> Value | None:
        """Call the method that sets a field, if there is just one."""
        setters = self.type.setters.get(name, [])
        if len(setters) == 1 and setters[0].node not in run.frames:
            run.call_blindly(setters[0].bind(self))
            return self.field(run, name)
        return Unknown(f"`{name}` is set in several methods of {self.type.name}") if setters else None

    def method(self, name: str) -> Value | None:
        found = self.type.find(name)
        return found and found.bind(self)

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if (hook := self.type.find("__setattr__")) is not None and isinstance(hook, Builtin):
            run.call(hook, self, Const(name), value)
        elif name == "__dict__":
            DictValue(self.fields).update(run, value)
        else:
            run.store(self.fields, name, value)

    def call(self, call: Invocation) -> Value:
        return call.run.invoke(self.method("__call__") or self.vague(), call)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return run.call(self.method("__getitem__") or self.vague(), index)

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        run.call(self.method("__setitem__") or self.vague(), index, value)

    def elements(self, run: Interpreter) -> Value:
        if (iterate := self.method("__iter__")) is None:
            return run.some(run.call(self.method("__getitem__") or self.vague(), UnknownInteger()))
        iterator = run.call(iterate)
        if iterator is self:
            return run.some(run.call(self.method("__next__") or self.vague()))
        return run.items(iterator)

    def length(self, run: Interpreter) -> Value:
        return run.call(self.method("__len__") or self.vague())

    def truth(self, run: Interpreter) -> Value:
        return super().truth(run) if self.type.find("__len__") or self.type.find("__bool__") else TRUE

    def escape(self, run: Interpreter) -> None:
        if isinstance(hook := self.type.find("__escape__"), Builtin):
            run.call(hook, self)


def erase(run: Interpreter, value: Value, cause: str) -> None:
    """Make an object unknown under all its names, as code of the project that was not followed may change it."""
    pending, seen = list(leaves(value)), set()
    while pending:
        if (leaf := pending.pop()) in seen:
            continue
        seen.add(leaf)
        pending += (part for held in leaf.held() for part in leaves(held))
        if isinstance(leaf, Instance):
            for name in list(leaf.fields):
                run.store(leaf.fields, name, Unknown(cause))


class Super(Value):
    """What `super()` gives."""

    def __init__(self, receiver: Instance, after: Class) -> None:
        self.receiver = receiver
        self.after = after

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if (found := self.receiver.type.find(name, self.after)) is not None:
            return self.receiver._bound(run, found)
        return Builtin(lambda call: NONE) if name == "__init__" else self.receiver.vague()
