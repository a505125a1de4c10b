"""Finds the files that a change to some modules may affect."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from headlint.project.imports import Imports, resolve
from headlint.project.modules import ModuleFinder


class ImportGraph:
    """Who imports whom among some files and all that they import. In doubt it has an edge too many."""

    def __init__(self, finder: ModuleFinder, imports_of: Callable[[Path], Imports], files: Iterable[Path]) -> None:
        self._finder = finder
        self._importers: dict[Path, list[Path]] = defaultdict(list)
        pending = list(files)
        self._folders_with = _folders_by_module_name(pending)
        self._files = tuple(pending)
        seen = set(pending)
        while pending:
            file = pending.pop()
            for imported in set(self._imported_by(file, imports_of(file))):
                self._importers[imported].append(file)
                if imported not in seen:
                    seen.add(imported)
                    pending.append(imported)

    def importers(self, paths: Iterable[Path]) -> set[Path]:
        """The files that import any of the paths, directly or not."""
        found: set[Path] = set()
        pending = [each for path in paths for each in (path, Path(os.path.realpath(path)))]
        while pending:
            new = set(self._importers.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found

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


def _folders_by_module_name(files: list[Path]) -> dict[str, set[Path]]:
    folders = defaultdict(set)
    packages = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)}
    for path in (*files, *packages):
        folders[path.stem].add(path.parent)
    return folders
