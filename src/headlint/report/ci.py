"""What the CI formats and flake8 share: they know files and lines, and nothing of notebook cells."""

from __future__ import annotations

from pathlib import Path

from headlint.findings import Location
from headlint.report.text import printable
from headlint.source.documents import notebook_line


def file_lines(location: Location) -> tuple[int, int]:
    """The first and the last line in the file, which for a notebook is its JSON."""
    if location.cell is None:
        return location.line, location.end_line
    line = notebook_line(Path(location.path), location.cell, location.line)
    return line, line


def with_cell(message: str, location: Location) -> str:
    return printable(message if location.cell is None else f"cell {location.cell}, line {location.line}: {message}")
