"""The syntax around a node. A file may have been parsed anew, so nodes are matched by their spans."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from headlint.fixes.splices import last_name
from headlint.project import Project
from headlint.syntax.nodes import Argument, Block, Call, FunctionDef, Name, Node, Stmt


class Surroundings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._nodes: dict[Path, list[Node]] = {}
        self._calls: dict[Path, defaultdict[str | None, list[Call]]] = {}

    def ancestors(self, node: Node) -> list[Node]:
        """The nodes around this one, innermost first."""
        chain: list[Node] = []
        body = self._project.parsed(node.source).body
        first = bisect_left(body, node.end, key=lambda statement: statement.end)
        level: Iterable[Node] = body[first : first + 1]
        while (inner := next((each for each in level if contains(each, node)), None)) and not same(inner, node):
            chain.append(inner)
            level = inner.children()
        return chain[::-1]

    def parent(self, node: Node) -> Node | None:
        """The node directly around this one; for an argument's value, the call."""
        return next((each for each in self.ancestors(node) if not isinstance(each, Argument)), None)

    def function(self, node: Node) -> FunctionDef | None:
        return next((each for each in self.ancestors(node) if isinstance(each, FunctionDef)), None)

    def is_only_statement(self, statement: Stmt) -> bool:
        """Whether its block would be empty without it."""
        parent = self.parent(statement)
        blocks: list[Block] = [getattr(parent, field, ()) for field in ("body", "orelse", "final")]
        return any(len(block) == 1 and same(block[0], statement) for block in blocks)

    def is_unread(self, target: Node) -> bool:
        """Whether an assignment's target is `_`, or a variable that its file never names again."""
        if not isinstance(target, Name):
            return False
        namesakes = (node for node in self.nodes(target.source.path) if isinstance(node, Name) and node.id == target.id)
        return target.id == "_" or all(same(node, target) for node in namesakes)

    def calls(self, path: Path, name: str) -> list[Call]:
        """The calls in a file of anything whose last name is this."""
        if path not in self._calls:
            self._calls[path] = defaultdict(list)
            for node in self.nodes(path):
                if isinstance(node, Call):
                    self._calls[path][last_name(node.func)].append(node)
        return self._calls[path][name]

    def nodes(self, path: Path) -> list[Node]:
        """Every node of a file, over all its cells."""
        if path not in self._nodes:
            sources = self._project.document(path).sources
            found: list[Node] = [statement for source in sources for statement in self._project.parsed(source).body]
            for node in found:
                found.extend(node.children())
            self._nodes[path] = found
        return self._nodes[path]


def contains(outer: Node, inner: Node) -> bool:
    in_one_text = (outer.source.path, outer.source.cell) == (inner.source.path, inner.source.cell)
    return in_one_text and outer.start <= inner.start and inner.end <= outer.end


def same(one: Node | None, other: Node | None) -> bool:
    if one is None or other is None:
        return False
    return type(one) is type(other) and contains(one, other) and contains(other, one)
