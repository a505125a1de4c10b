"""The projects that one process has opened, and the text that stands in for files on disk."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from headlint.checker import check_file
from headlint.findings import FileReport
from headlint.project import Project, find_root


class Workspace:
    def __init__(self, contents: Mapping[Path, bytes | str] | None = None) -> None:
        self.contents = dict(contents or {})
        self._by_root: dict[Path, Project] = {}
        self._by_folder: dict[Path, Project] = {}

    def project(self, file: Path) -> Project:
        """The project that a file belongs to."""
        if file.parent not in self._by_folder:
            self._by_folder[file.parent] = self.project_at(find_root(file))
        return self._by_folder[file.parent]

    def project_at(self, root: Path) -> Project:
        if root not in self._by_root:
            project = self._by_root[root] = Project(root)
            for path, content in self.contents.items():
                project.overlay(path, content)
        return self._by_root[root]

    def overlay(self, path: Path, content: bytes | str) -> None:
        """Make every project see this content in place of the file's."""
        self.contents[path] = content
        for project in self._by_root.values():
            project.overlay(path, content)

    def check(self, file: Path) -> FileReport:
        return check_file(self.project(file), file)
