"""What each piece of a project's code uses, as far as its text shows. In doubt there is a step too many."""

from __future__ import annotations

from collections.abc import Iterator, Set
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from headlint.project.cache import BoundedCache
from headlint.project.imports import Binding, resolve
from headlint.project.modules import ModuleLocation
from headlint.project.outline import OWN_CALLS, FileText
from headlint.source.documents import MEGABYTE, Document

if TYPE_CHECKING:
    from headlint.project.files import Project

# How many definitions, each using the next, may lie between some code and a loss. In a library nearly everything
# leads to one in the end, so a function that nothing calls gets fewer than the code that a script runs.
REMOVES_FROM_TOP_LEVEL = 8
REMOVES_FROM_DEFINITION = 3
_EVERYTHING = ("*",)  # in place of a name: all that star imports bring in
_MOST_STARS = 150  # in a module with more, looking a name up costs more than it can save


class Use(NamedTuple):
    """The use of `module.a.b`, or with no attributes, of the module as a whole."""

    module: ModuleLocation
    attributes: tuple[str, ...]
    removes: int  # that are left


class Part(NamedTuple):
    """One part of a module's outline."""

    file: Path
    name: str
    removes: int


class Module(NamedTuple):
    """A module with all that it imports. Asking about that is far cheaper than dividing each module into parts."""

    module: ModuleLocation
    with_submodules: bool


Step = Use | Part | Module
_Stars = dict[ModuleLocation, Set[str]]  # what star imports bring in, from each module that they lead to
Outlook = str  # all about an entry file that decides what an import means


class UseGraph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: BoundedCache[Path, FileText] = BoundedCache(6 * MEGABYTE)
        self._stars: BoundedCache[tuple[Path, Path], _Stars] = BoundedCache(2_000)  # by the entry's folder too
        self._sought: set[str] = set()  # the first word of each absolute import that has been followed

    def forget(self, file: Path) -> None:
        self._texts.discard(file)
        self._stars.clear()

    def outlook(self, entry: Path) -> Outlook:
        """The folders in which an import has found something. Most add nothing, so that verdicts can be shared."""
        finder = self._project.finder
        folders = self._project.search_path(entry)
        return "\0".join(str(folder) for folder in folders if not self._sought.isdisjoint(finder.names_in(folder)))

    def escapes(self, text: FileText) -> bool:
        """Whether a file may import from a folder that only the interpreter can work out."""
        if not text.imports.edits_path:
            return False
        usual = self._project.search_path(text.document.path)
        names = {binding.module.partition(".")[0] for binding in text.imports.bindings if binding.may_be_anywhere}
        return any(self._project.may_hold_elsewhere(name, usual) for name in names)

    def trains(self, step: Step) -> bool:
        if (file := step.file if isinstance(step, Part) else step.module.file) is None:
            return False
        text = self.text(file)
        if self._is_unfathomable(text):
            return True
        if not text.mentions_training:
            return False
        if isinstance(step, Use):  # the module may pass on a loss that it imports
            losses = text.imported_losses
            return bool(losses) and ("*" in losses or not step.attributes or step.attributes[0] in losses)
        return isinstance(step, Module) or text.matches(step.name)

    def following(self, step: Step, entry: Path) -> Iterator[Step]:
        if isinstance(step, Module):
            return self._imported_by(step, entry)
        return self._used_by(step, entry) if isinstance(step, Part) else self._run_by(step, entry)

    def _imported_by(self, importer: Module, entry: Path) -> Iterator[Module]:
        file, folder = importer.module
        if file:
            for binding in self.text(file).imports.bindings:
                for module, attributes in self._targets(binding, file, entry):
                    if module.file or binding.name != "*":  # a star takes nothing from a mere folder
                        yield Module(module, with_submodules=not attributes)
        if folder and importer.with_submodules:
            for name in self._project.finder.names_in(folder):
                if submodule := self._project.find_module(name, [folder]):
                    yield Module(submodule, with_submodules=True)

    def _used_by(self, part: Part, entry: Path) -> Iterator[Step]:
        text = self.text(part.file)
        # A base class offers far more than its subclass uses, so near the limit only its own code counts.
        bases = text.bases(part.name) if part.removes <= REMOVES_FROM_DEFINITION else ()
        for name in text.names(part.name) if part.removes else ():
            yield from self._meanings(text, name, entry, 0 if name[0] in bases else part.removes - 1)

    def _run_by(self, use: Use, entry: Path) -> Iterator[Step]:
        """All that may run or be handed over when something is taken from a module."""
        (file, folder), attributes, removes = use
        whole = not attributes or attributes[0] == "__dict__"
        text = self.text(file) if file else None
        if folder and (whole or not (text and text.hides_submodule(attributes[0]))):
            for name in self._project.finder.names_in(folder) if whole and removes else attributes[:1]:
                if submodule := self._project.find_module(name, [folder]):
                    yield Use(submodule, (), removes - 1) if whole else Use(submodule, attributes[1:], removes)
        if file and text:
            if OWN_CALLS in text.effects:
                yield Part(file, OWN_CALLS, removes)
            for dotted in [*((name,) for name in text.globals), _EVERYTHING] if whole else [attributes]:
                yield from self._meanings(text, dotted, entry, removes)

    def _meanings(self, text: FileText, name: tuple[str, ...], entry: Path, removes: int) -> Iterator[Step]:
        yield from (Part(text.document.path, part, removes) for part in text.parts_behind(name[0]))
        yield from self._imported(text, name, entry, removes)

    def _imported(self, text: FileText, name: tuple[str, ...], entry: Path, removes: int) -> Iterator[Use]:
        for binding in text.bindings.get(name[0], ()) if name != _EVERYTHING else ():
            bound = tuple(binding.name.split("."))
            if name[: len(bound)] == bound:
                targets = list(self._targets(binding, text.document.path, entry))
                # A submodule is reached through its package, which may give that name to something else.
                for module, attributes in [target for target in targets if target[1]] or targets:
                    yield Use(module, attributes + name[len(bound) :], removes)
        for module, names in self._starred(text, entry).items() if "*" in text.bindings else ():
            if name == _EVERYTHING:
                yield Use(module, (), removes)
            elif name[0] in names or "*" in names:
                yield Use(module, name, removes)

    def _starred(self, text: FileText, entry: Path) -> _Stars:
        if (stars := self._stars.get((entry.parent, text.document.path))) is not None:
            return stars
        stars, pending = {}, [text]
        while pending:
            importer = pending.pop()
            for binding in importer.bindings.get("*", ()):
                for module, _ in self._targets(binding, importer.document.path, entry):
                    if module.file and module not in stars:
                        source = self.text(module.file)
                        submodules = self._project.finder.names_in(module.folder) if module.folder else ()
                        if self._is_unfathomable(source):
                            stars[module] = {"*"}
                        else:
                            stars[module] = source.globals.union(source.imported_losses, submodules)
                            pending.append(source)
        return self._stars.put((entry.parent, text.document.path), stars, len(stars) + 1)

    def _is_unfathomable(self, text: FileText) -> bool:
        return self.escapes(text) or len(text.bindings.get("*", ())) > _MOST_STARS

    def _targets(self, binding: Binding, file: Path, entry: Path) -> Iterator[tuple[ModuleLocation, tuple[str, ...]]]:
        if not binding.level:
            self._sought.add(binding.module.partition(".")[0])
        for script in (file,) if binding.level or file == entry else (entry, file):
            yield from resolve(self._project.finder, binding, file, self._project.search_path(script))

    def text(self, file: Path, document: Document | None = None) -> FileText:
        text = self._texts.get(file)
        if text is None or (document and document is not text.document):
            document = document or self._project.document(file)
            text = self._texts.put(file, FileText(document), document.size)
        return text
