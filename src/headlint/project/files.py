"""The one way in which an analysis reads files, so that each is read and parsed once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from headlint.project.cache import BoundedCache
from headlint.project.imports import Imports, read_imports
from headlint.project.modules import ModuleFinder, ModuleLocation, folders_by_module_name
from headlint.project.relevance import TextFilter
from headlint.source.documents import MEGABYTE, Document, Problem, read_document
from headlint.source.text import Source

if TYPE_CHECKING:
    from headlint.project.importers import ImportGraph
    from headlint.project.schedule import Schedule
    from headlint.syntax.parsing import Parsed


_MOST_FILES = 5000


class Project:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.abspath(root))
        self.finder = ModuleFinder(self.root)
        self.text_filter = TextFilter(self)
        self._imports: BoundedCache[Path, Imports] = BoundedCache(5_000)
        self._graphs: BoundedCache[frozenset[Path], ImportGraph] = BoundedCache(6_000)
        self._schedules: BoundedCache[Source, Schedule] = BoundedCache(4 * MEGABYTE)
        self._overlays: dict[Path, Document] = {}
        self._in_use: WeakValueDictionary[Path, Document] = WeakValueDictionary()
        self._recent: BoundedCache[Path, Document] = BoundedCache(2 * MEGABYTE)
        # A tree keeps its document in use, so that reading many other files does not cost a second parse.
        self._trees: BoundedCache[Source, tuple[Parsed, Document | None]] = BoundedCache(4 * MEGABYTE)

    def document(self, path: Path) -> Document:
        document = self._in_use.get(path) or self._in_use.get(path := Path(os.path.abspath(path)))
        if document is None:
            document = self._in_use[path] = read_document(path)
            self._recent.put(path, document, document.size)
        return document

    def parsed(self, source: Source) -> Parsed:
        entry = self._trees.get(source)
        if entry is None:
            from headlint.syntax.parsing import parse

            entry = parse(source), self._in_use.get(source.path)
            self._trees.put(source, entry, len(source.text) + len(source.output) + 100)
        return entry[0]

    def schedule(self, source: Source) -> Schedule:
        from headlint.project.schedule import Schedule

        return self._schedules.get(source) or self._schedules.put(source, Schedule(self, source), len(source.text))

    def problems(self, path: Path) -> list[Problem]:
        """Why a file, or some of its cells, cannot be read or parsed."""
        document = self.document(path)
        return [*document.problems, *(each for source in document.sources for each in self.parsed(source).problems)]

    def overlay(self, path: Path, content: bytes | str) -> None:
        """From now on the project sees `content` in place of the file's own."""
        document = read_document(path, content)
        if isinstance(content, str) and document.has_code_of(self.document(path)):
            return  # flake8 hands over the text of every file, which must not cost the caches or fill the memory.
        self._overlays[document.path] = self._in_use[document.path] = document
        self.finder.add(document.path)
        self._imports.discard(document.path)
        self._graphs.clear()
        self._schedules.clear()
        self.text_filter.forget(document.path)

    def search_path(self, file: Path) -> tuple[Path, ...]:
        """Where a script's imports are looked for: its folder, each parent up to the root, then their `src`."""
        return self.finder.search_path(file.parent)

    def find_module(self, name: str, folders: Sequence[Path]) -> ModuleLocation | None:
        """The first module with a dotted name in some folders. The empty name gives a folder itself, as a package."""
        return self.finder.find(name, folders)

    @cached_property
    def source_files(self) -> frozenset[Path] | None:
        """All that a script could import or be; None if there are so many that listing them would not pay."""
        files = frozenset(islice(_source_files(self.root), _MOST_FILES + 1))
        return files if len(files) <= _MOST_FILES else None

    def may_hold_elsewhere(self, module: str, folders: Sequence[Path]) -> bool:
        """Whether a module or package of this name may lie in any other folder than these."""
        return self.source_files is None or not self._folders_with.get(module, set()).issubset(folders)

    @cached_property
    def _folders_with(self) -> dict[str, set[Path]]:
        return folders_by_module_name(self.source_files or ())

    def importers(self, paths: Iterable[Path], candidates: Iterable[Path]) -> list[Path]:
        """Those of the candidates that import any of the paths, directly or not."""
        paths, candidates = list(paths), list(candidates)
        found = set(self.import_graph(frozenset([*paths, *candidates])).importers(paths))
        return [candidate for candidate in candidates if candidate in found]

    def import_graph(self, files: frozenset[Path]) -> ImportGraph:
        from headlint.project.importers import ImportGraph

        if graph := self._graphs.get(files):
            return graph
        return self._graphs.put(files, ImportGraph(self.finder, self._imports_of, files), len(files) + 100)

    def _imports_of(self, file: Path) -> Imports:
        return self._imports.get(file) or self._imports.put(file, read_imports(self.document(file)), 1)


def _source_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in subfolders
        subfolders[:] = sorted(name for name in subfolders if not is_environment and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith((".py", ".ipynb")))
