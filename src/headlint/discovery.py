"""From the paths that the user gave to the files to check."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from headlint.config import Configuration, Patterns, UsageError

_SUFFIXES = (".py", ".ipynb")
_SKIPPED_FOLDERS = frozenset(
    {
        *(".git", ".hg", ".svn", ".bzr"),
        *(".venv", "venv", ".tox", ".nox", ".eggs", ".pixi", ".direnv", "site-packages", "__pypackages__"),
        *(".ipynb_checkpoints", ".virtual_documents", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
        *("node_modules", "__MACOSX"),
    }
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def find_files(paths: Iterable[Path], configuration: Configuration) -> tuple[list[Path], list[str]]:
    """The named files and those under the named folders, sorted; and why any folder could not be searched."""
    files: set[Path] = set()
    warnings: list[str] = []
    for path in paths:
        if os.path.isdir(path):
            files.update(_walk(path, configuration, warnings))
        elif os.path.lexists(path):
            files.add(path)
        else:
            raise UsageError(f"{path} does not exist")
    # A link to a file that is checked anyway would repeat its findings and its fixes.
    links = {file for file in files if os.path.islink(file) and Path(os.path.realpath(file)) in files}
    return sorted(files - links, key=str), sorted(set(warnings))


def _walk(top: Path, configuration: Configuration, warnings: list[str]) -> Iterator[Path]:
    pending = [(top, _inherited_ignores(top))]
    # Naming an excluded folder asks for it to be searched.
    lifted = [patterns for patterns in configuration.for_file(top).exclude if patterns.verdict(top, is_folder=True)]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            warnings.append(f"cannot search {folder}: {error.strerror}")
            continue
        if folder != top and any(mark in entries for mark in _ENVIRONMENT_MARKS):
            continue
        if ".gitignore" in entries:
            ignores = _read_ignores(folder, ".gitignore") + ignores
        excludes = [patterns for patterns in configuration.for_folder(folder).exclude if patterns not in lifted]
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (name not in _SKIPPED_FOLDERS if is_folder else _is_source(entry)):
                continue
            path = folder / name
            if any(_is_ignored(path, is_folder, rules) for rules in (excludes, ignores)):
                continue
            if is_folder:
                pending.append((path, ignores))
            else:
                yield path


def _is_source(entry: os.DirEntry[str]) -> bool:
    # `._train.py` holds macOS metadata for `train.py`.
    return entry.name.endswith(_SUFFIXES) and not entry.name.startswith("._") and os.path.isfile(entry)


def _is_ignored(path: Path, is_folder: bool, ignores: list[Patterns]) -> bool:
    """The first set of patterns that mentions the path decides."""
    verdicts = (patterns.verdict(path, is_folder=is_folder) for patterns in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _inherited_ignores(top: Path) -> list[Patterns]:
    """What the repository around a folder ignores, innermost first; nothing if it ignores the folder itself."""
    ancestry = [top, *top.parents]
    root = next((folder for folder in ancestry if os.path.exists(folder / ".git")), None)
    if root is None:
        return []
    above = ancestry[1 : ancestry.index(root) + 1]
    ignores = [patterns for folder in above for patterns in _read_ignores(folder, ".gitignore")]
    ignores += _read_ignores(root, ".git/info/exclude")
    return [] if top != root and _is_ignored(top, True, ignores) else ignores


def _read_ignores(folder: Path, name: str) -> list[Patterns]:
    try:
        text = (folder / name).read_text("utf-8-sig", errors="replace")
    except OSError:
        return []
    lines = [line for line in text.split("\n") if line and not line.startswith("#")]
    try:
        return [Patterns(folder, lines)] if lines else []
    except ValueError:
        return [Patterns(folder, [line for line in lines if _is_pattern(line)])]


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line such as `data\\\\`, where pathspec raises."""
    with suppress(ValueError):
        Patterns(Path(), [line])
        return True
    return False
