"""Paths, places and the user's own text, made safe to print."""

from __future__ import annotations

import os
import re

from headlint.findings import Location

# Control characters, line separators, marks that reorder text, and bytes of a file name that were not text.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str, keep: str = "") -> str:
    """Spell out, as `\\x1b`, whatever a terminal would act on, apart from the characters to keep."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def relative(path: str | os.PathLike[str]) -> str:
    """The path from the working directory, with forward slashes."""
    try:
        path = os.path.relpath(path)
    except ValueError:  # on another drive
        path = os.fspath(path)
    return path.replace(os.sep, "/")


def stretch_name(path: str | os.PathLike[str], cell: int | None) -> str:
    """`train.py`, or `nb.ipynb:cell 3`."""
    return printable(relative(path)) + ("" if cell is None else f":cell {cell}")


def place(location: Location) -> str:
    """`train.py:14:28`, or `nb.ipynb:cell 3:2:5`."""
    return f"{stretch_name(location.path, location.cell)}:{location.line}:{location.column}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
