"""Spells a library's names the way that the file imports them, and adds an import where it must."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from headlint.fixes.splices import Splice, UnwritableError, append, indentation, replace
from headlint.fixes.surroundings import Surroundings, contains, same
from headlint.syntax.nodes import (
    Alias,
    Assign,
    Attribute,
    AugAssign,
    ClassDef,
    For,
    FunctionDef,
    Import,
    ImportFrom,
    Name,
    Node,
    Parameter,
    running_order,
)

# What these names mean in a file that gets them from a star import, or from nowhere.
_CONVENTIONAL = {
    "F": "torch.nn.functional",
    "nn": "torch.nn",
    "torch": "torch",
    "tf": "tensorflow",
    "keras": "keras",
    "K": "keras.backend",
    "layers": "keras.layers",
    "np": "numpy",
}
_KERAS_ROOT = re.compile(r"(tensorflow\.python\.keras|tensorflow\.keras|tf_keras|keras)\b")


def is_framework(meaning: str) -> bool:
    return meaning.startswith(("torch.", "tensorflow.", "tf_keras.", "keras."))


class _Binding(NamedTuple):
    name: str
    meaning: str  # dotted
    statement: Import | ImportFrom
    alias: Alias


class Names:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings

    def meaning(self, node: Node) -> str | None:
        """The dotted name of an imported module or of something in it; None for any other expression."""
        if isinstance(node, Attribute):
            module = self.meaning(node.value)
            return module and f"{module}.{node.attr}"
        if not isinstance(node, Name) or self._is_assigned(node.id, node):
            return None
        binding = self._binding(node)
        return binding.meaning if binding else _CONVENTIONAL.get(node.id)

    def rename(self, node: Node, name: str) -> list[Splice]:
        """Turns a reference to something in Keras or PyTorch into one to its neighbour `name`."""
        meaning = self.meaning(node) or ""
        if meaning and not is_framework(meaning):
            raise UnwritableError
        if isinstance(node, Attribute):
            # `tf.sigmoid` exists, but `tf.softmax` does not.
            prefix = "nn." if meaning.rpartition(".")[0] == "tensorflow" else ""
            return [Splice(node.source, node.end - len(node.attr), node.end, prefix + name)]
        if not isinstance(node, Name) or self._is_assigned(node.id, node):
            raise UnwritableError
        if (binding := self._binding(node)) is None:  # it comes from a star import, and so does its neighbour
            self._require_unused(name, node)
            return [replace(node, name)]
        if known := self._spelling_of(f"{binding.meaning.rpartition('.')[0]}.{name}", node):
            return [replace(node, known)]
        self._require_unused(name, node)
        indent = indentation(binding.alias)
        return [append(binding.alias, f", {name}" if indent is None else f",\n{indent}{name}"), replace(node, name)]

    def keras(self, module: str, name: str, at: Node) -> tuple[str, list[Splice]]:
        """How to write `keras.<module>.<name>` at a place, and the import that this needs."""
        imports = [(match[0], each) for each in self._bindings(at) if (match := _KERAS_ROOT.match(each.meaning))]
        root = imports[0][0] if imports else "tensorflow.keras"
        if known := self._spelling_of(f"{root}.{module}.{name}", at):
            return known, []
        if not imports or (indent := indentation(statement := imports[0][1].statement)) is None:
            raise UnwritableError
        self._require_unused(name, at)
        line = f"from {root}.{module} import {name}\n{indent}"
        return name, [Splice(statement.source, statement.start, statement.start, line)]

    def _spelling_of(self, meaning: str, at: Node) -> str | None:
        spellings = [
            binding.name + meaning[len(binding.meaning) :]
            for binding in self._bindings(at)
            if f"{meaning}.".startswith(f"{binding.meaning}.") and not self._is_assigned(binding.name, at)
        ]
        return min(spellings, key=len, default=None)

    def _binding(self, name: Name) -> _Binding | None:
        return next((each for each in reversed(list(self._bindings(name))) if each.name == name.id), None)

    def _bindings(self, at: Node) -> Iterator[_Binding]:
        """The imports that have run by the time that a place is reached."""
        in_function = self._surroundings.function(at) is not None
        for node in self._surroundings.nodes(at.source.path):
            if not isinstance(node, Import | ImportFrom):
                continue
            scope = self._surroundings.function(node)
            is_earlier = running_order(node) < running_order(at)
            if not ((is_earlier and contains(scope, at)) if scope else (is_earlier or in_function)):
                continue
            for alias in node.names:
                if isinstance(node, ImportFrom):
                    meaning = f"{'.' * node.level}{node.module}.{alias.name}"
                    yield _Binding(alias.asname or alias.name, meaning, node, alias)
                else:
                    top = alias.name.partition(".")[0]
                    yield _Binding(alias.asname or top, alias.name if alias.asname else top, node, alias)

    def _require_unused(self, name: str, at: Node) -> None:
        if self._is_assigned(name, at) or any(binding.name == name for binding in self._bindings(at)):
            raise UnwritableError

    def _is_assigned(self, name: str, at: Node) -> bool:
        """Whether the file gives the name a meaning of its own that may hold at a place."""
        for node in self._surroundings.nodes(at.source.path):
            if _binds(node, name) and ((scope := self._surroundings.function(node)) is None or contains(scope, at)):
                return True
        return False


def bindings(surroundings: Surroundings, name: str, at: Node) -> list[Node]:
    """What gives a variable a value in the scope of a place."""
    scope = surroundings.function(at)
    return [
        node
        for node in surroundings.nodes(at.source.path)
        if _binds(node, name) and ((own := surroundings.function(node)) is scope or same(own, scope))
    ]


def _binds(node: Node, name: str) -> bool:
    """Whether a node gives a name a value, other than by importing it."""
    if isinstance(node, FunctionDef | ClassDef | Parameter):
        return node.name == name
    targets = node.targets if isinstance(node, Assign) else (node.target,) if isinstance(node, For | AugAssign) else ()
    parts = (part for target in targets for part in getattr(target, "items", (target,)))
    return any(isinstance(part, Name) and part.id == name for part in parts)
