"""Paths, places and the user's own text, made safe to print."""

from __future__ import annotations

import os

from headlint.findings import Location


def printable(text: str) -> str:
    """Spell out whatever a terminal would act on or hide: `\\x1b`, line breaks, marks that reverse the text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def relative(path: str | os.PathLike[str]) -> str:
    """The path from the working directory, with forward slashes."""
    try:
        path = os.path.relpath(path)
    except ValueError:  # on another drive
        path = os.fspath(path)
    return path.replace(os.sep, "/")


def file_and_cell(location: Location) -> str:
    cell = "" if location.cell is None else f":cell {location.cell}"
    return printable(relative(location.path)) + cell


def place(location: Location) -> str:
    """`train.py:14:28`, or `nb.ipynb:cell 3:2:5`."""
    return f"{file_and_cell(location)}:{location.line}:{location.column}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
