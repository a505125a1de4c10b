"""Finds the files that a change to some modules may affect."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from headlint.project.imports import Imports, resolve
from headlint.project.modules import ModuleFinder, folders_by_module_name


class ImportGraph:
    """Who imports whom among some files and all that they import. In doubt it has an edge too many."""

    def __init__(self, finder: ModuleFinder, imports_of: Callable[[Path], Imports], files: Iterable[Path]) -> None:
        self._finder = finder
        self._files = sorted(files, key=str)
        self._folders_with = folders_by_module_name(self._files)
        self._importers: dict[Path, dict[Path, None]] = defaultdict(dict)  # each a set that keeps its order
        self.reached = set(self._files)
        pending = deque(self._files)
        while pending:
            file = pending.popleft()
            for imported in sorted(set(self._imported_by(file, imports_of(file)))):
                self._importers[imported][file] = None
                if imported not in self.reached:
                    self.reached.add(imported)
                    pending.append(imported)

    def importers(self, paths: Iterable[Path]) -> Iterator[Path]:
        """The files that import any of the paths, directly or not, nearest first."""
        found: set[Path] = set()
        pending = deque(each for path in paths for each in (path, Path(os.path.realpath(path))))
        while pending:
            for importer in self._importers.get(pending.popleft(), ()):
                if importer not in found:
                    found.add(importer)
                    pending.append(importer)
                    yield importer

    def imports(self, importer: Path, module: Path) -> bool:
        return importer in self._importers.get(module, ()) or importer in self.importers([module])

    def _imported_by(self, file: Path, imports: Imports) -> Iterator[Path]:
        search_path = self._finder.search_path(file.parent)
        for binding in imports.bindings:
            targets = list(resolve(self._finder, binding, file, search_path))
            # The script that is run, or an edit of `sys.path`, may make any other folder importable.
            if binding.may_be_anywhere and (imports.edits_path or not targets):
                for folder in self._folders_with.get(binding.module.partition(".")[0], ()):
                    targets += resolve(self._finder, binding, file, [folder])
            yield from (module.file for module, _ in targets if module.file)
        if words := imports.quoted_words:
            yield from (each for each in self._files if each != file and {each.stem, each.parent.name} & words)
