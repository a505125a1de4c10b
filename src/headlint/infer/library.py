"""The tables that stand for installed packages, and names that refer into them."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from headlint.infer.calls import Invocation, Table, literal
from headlint.infer.objects import Class
from headlint.infer.values import TRUE, Condition, Known, Unknown, Value
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


class Library(Table):
    """All that is known of code outside the project, by canonical dotted name."""

    def __init__(self) -> None:
        super().__init__()
        self.renames: list[tuple[str, str]] = []  # patterns and replacements that make a dotted name canonical
        self.families: list[tuple[str, Value]] = []  # patterns for canonical names too many to list
        self.packages: set[str] = set()  # they do not change the lists and dicts that they are given
        self.conventional: dict[str, str] = {}  # what an unbound name, such as `nn`, usually means
        self.methods_of_unknowns = Table()  # methods whose name alone says what they do
        self.bases_by_method: dict[str, Class] = {}  # the likely base, behind one we cannot read, of a class with it
        self.constructors: set[str] = set()  # class methods that make an object, even of a base that we cannot read
        self._canonical: dict[str, str] = {}
        self._resolved: dict[str, Value | None] = {}

    def canonical(self, name: str) -> str:
        if (found := self._canonical.get(name)) is None:
            found = name
            for pattern, replacement in self.renames:
                if pattern.startswith(found[:2], 1):  # spares compiling the patterns of other packages
                    found = re.sub(pattern, replacement, found)
            self._canonical[name] = found
        return found

    def resolve(self, name: str) -> Value | None:
        if name not in self._resolved:
            self._resolved[name] = self.get(canonical := self.canonical(name)) or self._family(canonical)
        return self._resolved[name]

    def _family(self, name: str) -> Value | None:
        return next(
            (value for pattern, value in self.families if pattern[:2] == name[:2] and re.fullmatch(pattern, name)), None
        )

    @cached_property
    def _modules(self) -> set[str]:
        return {name[: dot.start()] for name in self for dot in re.finditer(r"\.", name)}

    def exports(self, name: str) -> bool:
        """Whether a star import could bring in this dotted name."""
        return self.canonical(name) in self._modules or self.resolve(name) is not None

    def library_class(self, names: str, *bases: Class, within: str = "") -> Class:
        made = Class(names.split()[0], bases)
        self.add(names, made, within)
        return made


class External(Value):
    """A dotted name inside an installed package. `origin` is where the project spelled it."""

    def __init__(self, name: str, origin: Expr | None = None) -> None:
        self.name = name
        self.origin = origin

    def vague(self) -> Unknown:
        return Unknown(f"headlint does not know {self.name}")

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        dotted = f"{self.name}.{name}"
        found = run.library.get(run.library.canonical(dotted))
        if found is None and isinstance(owner := run.library.get(run.library.canonical(self.name)), Class):
            return owner.find(name) or External(dotted, node)
        return found if isinstance(found, Known) else External(dotted, node)

    def call(self, call: Invocation) -> Value:
        if (found := call.run.library.resolve(self.name)) is None:
            result = self.vague()
            result.made_by, result.handed = call.node, (*call.positional, *call.keywords.values())
            for argument in result.handed:
                argument.glimpse(call.run)
                argument.publish(call.run)
            return result
        call.spelling, call.callee = self.origin or call.spelling, self.name
        return found.call(call)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if self.name.endswith(".__dict__"):
            return External(self.name.removesuffix("__dict__") + (literal(index, str) or "?"), node)
        found = run.library.resolve(self.name)
        return self.vague() if found is None else found.item(run, index, node)

    def truth(self, run: Interpreter) -> Value:
        found = run.library.resolve(self.name)
        return found.truth(run) if isinstance(found, Known) else TRUE if found else super().truth(run)

    def merge(self, other: Value, condition: Condition) -> Value | None:
        return self if isinstance(other, External) and other.name == self.name else None
