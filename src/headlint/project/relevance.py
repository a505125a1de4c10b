"""The text filter: whether a file is worth parsing.

A file may train if its code matches `keywords.TRAINING`, or if it uses an imported name whose
definition does, within a few removes. In doubt the answer is yes.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from headlint.keywords import MISNOMER
from headlint.project.cache import BoundedCache
from headlint.project.modules import ModuleLocation
from headlint.project.outline import DECORATORS, MAIN, TOP_LEVEL
from headlint.project.uses import REMOVES_FROM_DEFINITION, REMOVES_FROM_TOP_LEVEL, Module, Outlook, Part, Step, UseGraph
from headlint.source.documents import Document

if TYPE_CHECKING:
    from headlint.project.files import Project


def may_train(project: Project, document: Document) -> bool:
    return bool(document.problems) or project.text_filter.may_train(document)


class TextFilter:
    def __init__(self, project: Project) -> None:
        self._uses = UseGraph(project)
        self._verdicts: BoundedCache[tuple[Outlook, Step], bool] = BoundedCache(50_000)

    def forget(self, file: Path) -> None:
        self._uses.forget(file)
        self._verdicts.clear()

    def may_train(self, document: Document) -> bool:
        text = self._uses.text(entry := document.path, document)
        if (
            self._uses.escapes(text)
            or text.may_misname
            or text.imports.is_dynamic
            or (text.mentions_training and any(map(text.matches, text.parts)))
        ):
            return True
        imported = self._uses.following(Module(ModuleLocation(entry, None), with_submodules=False), entry)
        if not any(self._reaches_training(module, entry) for module in imported):
            return False
        return any(self._part_may_train(entry, part) for part in text.parts if part != DECORATORS)

    def definition_may_train(self, file: Path, name: str) -> bool:
        """Whether a top-level function or class may train, by what it names or by what the top level gives it."""
        text = self._uses.text(file)
        if name not in text.parts or MISNOMER.occur_in(text.code(name)):
            return True
        return any(self._part_may_train(file, part) for part in (name, TOP_LEVEL, MAIN) if part in text.parts)

    def _part_may_train(self, entry: Path, part: str) -> bool:
        is_run = part == MAIN or (part == TOP_LEVEL and entry.name != "__init__.py")
        removes = REMOVES_FROM_TOP_LEVEL if is_run else REMOVES_FROM_DEFINITION
        return self._reaches_training(Part(entry, part, removes), entry)

    def _reaches_training(self, start: Step, entry: Path) -> bool:
        outlook = self._uses.outlook(entry)
        reached_from: dict[Step, Step | None] = {start: None}
        pending: list[Step] = [start]
        while pending:
            step = pending.pop()
            verdict = self._verdicts.get((outlook, step))
            if verdict is False:
                continue
            if verdict or self._uses.trains(step):
                outlook = self._uses.outlook(entry)  # which the search may have widened
                on_path: Step | None = step
                while on_path:
                    self._verdicts.put((outlook, on_path), True, 1)
                    on_path = reached_from[on_path]
                return True
            for following in self._uses.following(step, entry):
                if following not in reached_from:
                    reached_from[following] = step
                    pending.append(following)
        outlook = self._uses.outlook(entry)
        for step in reached_from:
            self._verdicts.put((outlook, step), False, 1)
        return False
