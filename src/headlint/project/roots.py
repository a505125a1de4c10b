"""Where a project begins."""

import os
from itertools import takewhile
from pathlib import Path

_REPOSITORY_MARKERS = (".git", ".hg")
_PACKAGING_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg")
_TOP_FOLDER_MARKERS = ("requirements.txt", "environment.yml", "README.md")
_INNER_FOLDERS = {"src", "scripts", "notebooks", "examples", "experiments", "tests", "tools", "training", "models"}


def find_root(path: Path) -> Path:
    """The top folder of the project that holds a file or a folder.

    That is the repository, or else the nearest folder with packaging metadata. A project with neither
    reaches as far up as its layout suggests, and at least to the working directory if it lies in that.
    """
    path = Path(os.path.abspath(path))
    start = path if os.path.isdir(path) else path.parent
    shared = _shared_folders()
    folders = [start, *takewhile(lambda folder: folder not in shared, start.parents)]
    for markers in (_REPOSITORY_MARKERS, _PACKAGING_MARKERS):
        for folder in folders:
            if _holds(folder, markers):
                return folder
    working = Path.cwd()
    level = folders.index(working) if working in folders else 0
    while level + 1 < len(folders) and _belongs_to_parent(folders[level]):
        level += 1
    return folders[level]


def _shared_folders() -> set[Path]:
    """Folders that hold unrelated projects side by side, whatever else lies in them."""
    names = (os.path.expanduser("~"), os.environ.get("TMPDIR", "/tmp"), "/tmp")
    return {folder for name in names for folder in (Path(name), *Path(name).parents)}


def _belongs_to_parent(folder: Path) -> bool:
    if folder.name in _INNER_FOLDERS or _holds(folder, ("__init__.py",)):
        return True
    return not _holds(folder, _TOP_FOLDER_MARKERS) and _holds(folder.parent, (*_TOP_FOLDER_MARKERS, "__init__.py"))


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)
