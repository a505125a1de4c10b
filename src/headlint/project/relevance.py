"""The text filter: whether a file is worth parsing.

A file may train if its code matches `keywords.TRAINING`, or if it uses an imported name whose
definition does, at any remove. In doubt the answer is yes.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from headlint.keywords import MISNOMER
from headlint.project.cache import BoundedCache
from headlint.project.imports import Binding, resolve
from headlint.project.modules import ModuleLocation
from headlint.project.outline import DECORATORS, MAIN, TOP_LEVEL, FileText
from headlint.source.documents import MEGABYTE, Document

if TYPE_CHECKING:
    from headlint.project.files import Project


def may_train(project: Project, document: Document) -> bool:
    return bool(document.problems) or project.text_filter.may_train(document)


class _Use(NamedTuple):
    """The use of `module.a.b`, or with no attributes, of the module as a whole."""

    module: ModuleLocation
    attributes: tuple[str, ...]


class _Part(NamedTuple):
    """One part of a module's outline."""

    file: Path
    name: str


class _Module(NamedTuple):
    """A module with all that it imports. Asking about that is far cheaper than dividing each module into parts."""

    module: ModuleLocation
    with_submodules: bool


_Step = _Use | _Part | _Module


class TextFilter:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: BoundedCache[Path, FileText] = BoundedCache(4 * MEGABYTE)
        # By the folder of the entry file, since that decides what an import means.
        self._verdicts: BoundedCache[tuple[Path, _Step], bool] = BoundedCache(50_000)

    def forget(self, file: Path) -> None:
        self._texts.discard(file)
        self._verdicts.clear()

    def may_train(self, document: Document) -> bool:
        text = self._text(document.path, document)
        if (
            text.escapes
            or text.may_misname
            or text.imports.is_dynamic
            or (text.mentions_training and any(map(text.matches, text.parts)))
        ):
            return True
        entry = document.path
        imported = self._imported_by(_Module(ModuleLocation(entry, None), with_submodules=False), entry)
        if not any(self._reaches_training(module, entry) for module in imported):
            return False
        names = {name for part in text.parts for name in text.names(part)}
        return any(self._reaches_training(use, entry) for name in names for use in self._imported(text, name, entry))

    def definition_may_train(self, file: Path, name: str) -> bool:
        """Whether a top-level function or class may train, by what it names or by what the top level gives it."""
        text = self._text(file)
        if name not in text.parts or MISNOMER.occur_in(text.parts[name]):
            return True
        starts = (_Part(file, part) for part in (name, TOP_LEVEL, MAIN) if part in text.parts)
        return any(self._reaches_training(start, file) for start in starts)

    def _reaches_training(self, start: _Step, entry: Path) -> bool:
        folder = entry.parent
        reached_from: dict[_Step, _Step | None] = {start: None}
        pending: list[_Step] = [start]
        while pending:
            step = pending.pop()
            verdict = self._verdicts.get((folder, step))
            if verdict is False:
                continue
            if verdict or self._trains(step):
                on_path: _Step | None = step
                while on_path:
                    self._verdicts.put((folder, on_path), True, 1)
                    on_path = reached_from[on_path]
                return True
            for following in self._following(step, entry):
                if following not in reached_from:
                    reached_from[following] = step
                    pending.append(following)
        for step in reached_from:
            self._verdicts.put((folder, step), False, 1)
        return False

    def _trains(self, step: _Step) -> bool:
        if (file := step.file if isinstance(step, _Part) else step.module.file) is None:
            return False
        text = self._text(file)
        if text.escapes or not text.mentions_training:
            return text.escapes
        if isinstance(step, _Use):  # the module may pass on a loss that it imports
            losses = text.imported_losses
            return bool(losses) and ("*" in losses or not step.attributes or step.attributes[0] in losses)
        return isinstance(step, _Module) or text.matches(step.name)

    def _following(self, step: _Step, entry: Path) -> Iterator[_Step]:
        if isinstance(step, _Module):
            return self._imported_by(step, entry)
        return self._used_by(step, entry) if isinstance(step, _Part) else self._run_by(step, entry)

    def _imported_by(self, importer: _Module, entry: Path) -> Iterator[_Module]:
        file, folder = importer.module
        if file:
            for binding in self._text(file).imports.bindings:
                for module, attributes in self._targets(binding, file, entry):
                    yield _Module(module, with_submodules=not attributes)
        if folder and importer.with_submodules:
            for name in self._project.finder.names_in(folder):
                if submodule := self._project.find_module(name, [folder]):
                    yield _Module(submodule, with_submodules=True)

    def _used_by(self, part: _Part, entry: Path) -> Iterator[_Step]:
        text = self._text(part.file)
        for name in text.names(part.name):
            yield from self._meanings(text, name, entry)

    def _run_by(self, use: _Use, entry: Path) -> Iterator[_Step]:
        """All that may run or be handed over when something is taken from a module."""
        (file, folder), attributes = use
        whole = not attributes or attributes[0] == "__dict__"
        if folder:
            for name in self._project.finder.names_in(folder) if whole else attributes[:1]:
                if submodule := self._project.find_module(name, [folder]):
                    yield _Use(submodule, () if whole else attributes[1:])
        if file:
            text = self._text(file)
            everything = [(name,) for name in (*text.parts, *text.bindings) if name != MAIN]
            always = (TOP_LEVEL, DECORATORS, "__getattr__")
            yield from (_Part(file, name) for name in always if name in text.parts)
            for dotted in everything if whole else [attributes]:
                yield from self._meanings(text, dotted, entry)

    def _meanings(self, text: FileText, name: tuple[str, ...], entry: Path) -> Iterator[_Step]:
        if name[0] in text.parts:
            yield _Part(text.document.path, name[0])
        yield from self._imported(text, name, entry)

    def _imported(self, text: FileText, name: tuple[str, ...], entry: Path) -> Iterator[_Use]:
        for binding in (*text.bindings.get(name[0], ()), *text.bindings.get("*", ())):
            bound = tuple(binding.name.split("."))
            if name[: len(bound)] == bound:
                rest = name[len(bound) :]
            elif binding.name == "*":
                rest = name
            else:
                continue
            for module, attributes in self._targets(binding, text.document.path, entry):
                yield _Use(module, attributes + rest)

    def _targets(self, binding: Binding, file: Path, entry: Path) -> Iterator[tuple[ModuleLocation, tuple[str, ...]]]:
        for script in (file,) if binding.level or file == entry else (entry, file):
            yield from resolve(self._project.finder, binding, file, self._project.search_path(script))

    def _text(self, file: Path, document: Document | None = None) -> FileText:
        text = self._texts.get(file)
        if text is None or (document and document is not text.document):
            document = document or self._project.document(file)
            text = self._texts.put(file, FileText(document), document.size)
        return text
