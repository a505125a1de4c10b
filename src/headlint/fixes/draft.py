"""A fix in the making: its edits so far, and the reasons to doubt it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from headlint.fixes.names import Names
from headlint.fixes.sharing import Sharing, may_be_equally_wrong
from headlint.fixes.splices import Splice, UnwritableError, is_string
from headlint.fixes.surroundings import Surroundings, contains, same
from headlint.repairs import Change
from headlint.sites import Setting, TrainingSite
from headlint.syntax.nodes import Argument, Arm, Compare, Constant, DictDisplay, Expr, IfExp, Node


class Draft:
    """Collects the edits for one change at one site."""

    def __init__(
        self, site: TrainingSite, change: Change, surroundings: Surroundings, sharing: Sharing, entry: Path
    ) -> None:
        self.site = site
        self.surroundings = surroundings
        self.names = Names(surroundings)
        self.splices: list[Splice] = []
        self.doubtful = False
        self.note = ""  # the first reason for doubt that the user should hear
        self._change = change
        self._sharing = sharing
        self._entry = entry

    def add(self, *splices: Splice) -> None:
        self.splices += splices

    def doubt(self, note: str) -> None:
        self.doubtful = True
        self.note = self.note or note

    def where(self, node: Node) -> str:
        return describe_place(node, self._entry)

    def claim(self, node: Node) -> None:
        """Makes sure that no healthy site rests on a node that is about to be edited."""
        for other in self._sharing.dissenters(node, self._change, self.site):
            if not may_be_equally_wrong(other, self.site):
                place = self.where(other.place)
                raise UnwritableError(f"the loss at {place} relies on the same code, so give this model its own copy")
            self.doubtful = True
        # One arm of a choice is what its option promises, and the caller may be what should change.
        for around in self.surroundings.ancestors(node):
            if isinstance(around, Arm | IfExp) and "__name__" not in around.test.text:
                self.doubtful |= not contains(around, self.site.place)

    def claim_use(self, place: Node) -> None:
        """A function that reads the output may be given other scores too, which its present text suits."""
        self.claim(place)
        if (function := self.surroundings.function(place)) is None or function.name in ("forward", "call"):
            return
        routes = self._sharing.routes_to(place)
        spellings = {route.func.text for route in routes}  # `model.predict` is no call of the project's `predict`
        for file in dict.fromkeys([place.source.path, *self.files()]):
            for call in self.surroundings.calls(file, function.name):
                if call.func.text in spellings and not any(same(call, route) for route in routes):
                    self.doubt(f"{self.where(call)} may give {function.name} other scores, so check it")

    def value_to_edit(self, setting: Setting | None, origin: Expr | None) -> Expr:
        """Where a value is written if nothing else shares it, and otherwise the argument that passes it on."""
        argument = setting.argument if setting else None
        if origin and (origin is argument or not self._serves_others(origin)):
            try:
                self.claim(origin)
                return origin
            except UnwritableError:
                if argument is None or contains(argument, origin):
                    raise
        if setting is None or argument is None:
            raise UnwritableError
        self.claim(setting.call)
        # The variable or the parameter that stood here no longer has any effect.
        self.doubtful |= origin is None or self.surroundings.function(argument) is not None
        return argument

    def files(self) -> list[Path]:
        return files_of(self.site, self._entry)

    def nodes(self) -> Iterator[Node]:
        return (node for file in self.files() for node in self.surroundings.nodes(file))

    def _strings(self, files: Iterable[Path]) -> Iterable[tuple[Constant, str]]:
        nodes = (node for file in files for node in self.surroundings.nodes(file))
        return ((node, node.value) for node in nodes if isinstance(node, Constant) and isinstance(node.value, str))

    def _serves_others(self, origin: Expr) -> bool:
        if self._sharing.is_passed_elsewhere(origin, self._change):
            return True
        if not isinstance(origin, Constant) or not is_string(origin):
            return False
        files = dict.fromkeys([origin.source.path, *self.files()])
        return any(text == origin.value and self._selects(node) for node, text in self._strings(files))

    def _selects(self, string: Constant) -> bool:
        """Whether the program tests for this string, or looks something up by it."""
        return any(
            isinstance(around, Compare)
            or (isinstance(around, Argument) and around.keyword == "choices")
            or (isinstance(around, DictDisplay) and any(key and contains(key, string) for key in around.keys))
            for around in self.surroundings.ancestors(string)[:2]
        )


def files_of(site: TrainingSite, entry: Path) -> list[Path]:
    """The files through which a site runs."""
    nodes = (site.place, *site.trail, site.head and site.head.layer, site.loss and site.loss.spelling)
    return list(dict.fromkeys([entry, *(node.source.path for node in nodes if node)]))


def describe_place(node: Node, entry: Path) -> str:
    """Such as "line 12", "cell 3, line 2" or "utils.py:40"."""
    source, line = node.source, node.source.position(node.start)[0]
    if source.path != entry:
        return f"{Path(os.path.relpath(source.path, entry.parent)).as_posix()}:{line}"
    return f"line {line}" if source.cell is None else f"cell {source.cell}, line {line}"
