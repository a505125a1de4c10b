"""The projects that one process has opened, and the text that stands in for files on disk."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from headlint.checker import check_file
from headlint.findings import FileReport
from headlint.project import Project, find_root
from headlint.project.cache import BoundedCache

_MOST_PROJECTS = 4  # kept open. A folder of many projects is checked one after another.


class Workspace:
    def __init__(self, contents: Mapping[Path, bytes | str] | None = None) -> None:
        self.contents = dict(contents or {})
        self._projects: BoundedCache[Path, Project] = BoundedCache(_MOST_PROJECTS)
        self._roots: dict[Path, Path] = {}

    def root(self, file: Path) -> Path:
        """The top folder of the project that a file belongs to."""
        return self._roots.get(folder := file.parent) or self._roots.setdefault(folder, find_root(file))

    def project(self, file: Path) -> Project:
        return self.project_at(self.root(file))

    def project_at(self, root: Path) -> Project:
        if (project := self._projects.get(root)) is None:
            project = self._projects.put(root, Project(root), 1)
            for path, content in self.contents.items():
                project.overlay(path, content)
        return project

    def overlay(self, path: Path, content: bytes | str) -> None:
        """Make every project see this content in place of the file's."""
        self.contents[path] = content
        for project in self._projects.values():
            project.overlay(path, content)

    def check(self, file: Path) -> FileReport:
        return check_file(self.project(file), file)
