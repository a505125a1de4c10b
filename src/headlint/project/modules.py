"""Finds the file behind a module's name, from folder listings alone."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class ModuleLocation(NamedTuple):
    file: Path | None  # None for a namespace package
    folder: Path | None  # set for a package


class ModuleFinder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._unsaved: dict[Path, set[str]] = {}
        self._listing = lru_cache(maxsize=4096)(self._list)
        self._in_folder = lru_cache(maxsize=16384)(self._locate)
        self.names_in = lru_cache(maxsize=1024)(self._names_in)
        self.search_path = lru_cache(maxsize=1024)(self._search_path)

    def add(self, file: Path) -> None:
        """Makes a file importable whether or not it is on disk."""
        if file.name not in self._listing(file.parent):
            self._unsaved.setdefault(file.parent, set()).add(file.name)
            self._listing.cache_clear()
            self._in_folder.cache_clear()
            self.names_in.cache_clear()

    def find(self, name: str, folders: Sequence[Path]) -> ModuleLocation | None:
        """As in Python, a folder with no `__init__.py` counts only if no later folder has the real thing."""
        namespace = None
        for folder in folders:
            location = self._in_folder(name, folder)
            if location and location.file:
                return location
            namespace = namespace or location
        return namespace

    def _names_in(self, folder: Path) -> frozenset[str]:
        """The names in a folder that may be modules or packages."""
        return frozenset(name.removesuffix(".py") for name in self._listing(folder))

    def _search_path(self, folder: Path) -> tuple[Path, ...]:
        parents = [parent for parent in folder.parents if parent.is_relative_to(self._root)]
        sources = [each / "src" for each in (folder, *parents) if "src" in self._listing(each)]
        return tuple(dict.fromkeys([folder, *parents, *sources]))

    def _locate(self, name: str, folder: Path) -> ModuleLocation | None:
        if not name:
            return ModuleLocation(self._child(folder, "__init__.py"), folder)
        first, _, rest = name.partition(".")
        package = self._child(folder, first)
        if package and not os.path.isdir(package):
            package = None
        if rest:
            return self._in_folder(rest, package) if package else None
        location = self._in_folder("", package) if package else None
        module = self._child(folder, f"{first}.py")
        return ModuleLocation(module, None) if module and not (location and location.file) else location

    def _child(self, folder: Path, name: str) -> Path | None:
        """Links are resolved, so a loop of them cannot give one module endless paths."""
        if name not in self._listing(folder):
            return None
        child = folder / name
        return Path(os.path.realpath(child)) if os.path.islink(child) else child

    def _list(self, folder: Path) -> frozenset[str]:
        try:
            names = [name for name in os.listdir(folder) if name.endswith(".py") or "." not in name]
        except (OSError, ValueError):
            names = []
        return frozenset(names).union(self._unsaved.get(folder, ()))


def folders_by_module_name(files: Collection[Path]) -> dict[str, set[Path]]:
    """The folders from which each name could be imported."""
    folders = defaultdict(set)
    packages = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)}
    for path in (*files, *packages):
        folders[path.stem].add(path.parent)
    return folders
