"""Where names live."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from headlint.infer.values import ABSENT, Branch, Cells, Condition, Value, without

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter
    from headlint.infer.objects import Class, Function
    from headlint.project.schedule import Schedule


class Deferred(Value):
    """A value that is worked out when its variable is first read."""

    deferred = True

    def force(self, run: Interpreter) -> Value:
        raise NotImplementedError

    def merge(self, other: Value, condition: Condition) -> Value | None:
        return self if other is ABSENT else None


class Scope:
    """The variables of a module, a class body, a comprehension or one call of a function."""

    is_class = False
    defines: Class | None = None  # the class whose body this is, once it has run
    function: Function | None = None  # the function whose call this is
    yielded: Value | None = None  # a list, in a generator
    schedule: Schedule | None = None  # of an imported module

    def __init__(self, variables: Cells, parent: Scope | None, file: Path) -> None:
        self.variables = variables
        self.parent = parent
        self.file = file
        self.globals: Scope = parent.globals if parent else self
        self.declared: dict[str, Scope] = {}  # `global` and `nonlocal` names, and their owners
        self.stars: list[Value] = []  # the modules imported with `*`

    def child(self, variables: Cells) -> Scope:
        """A scope inside this one. As in Python, it does not see a class body's names."""
        return Scope(variables, self.parent if self.is_class else self, self.file)

    def owner(self, name: str) -> Scope | None:
        scope: Scope | None = self.declared.get(name, self)
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope

    def read(self, run: Interpreter, name: str) -> Value | None:
        value = self.variables.get(name)
        if type(value) is Branch:
            value = run.narrow(value)
            if value.optional and (value := without(value, [ABSENT])) is ABSENT:
                return None
        if value is None or not value.deferred:
            return value
        return run.split(value, lambda leaf: leaf.force(run) if isinstance(leaf, Deferred) else leaf)
