"""Fixes as a unified diff. A notebook is shown cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import unified_diff

from headlint.report.terminal import Terminal
from headlint.report.text import printable, stretch_name
from headlint.source.text import Source

_STYLES = {"-": "removed", "+": "added", "@": "frame"}


def render(pairs: Iterable[tuple[Source, Source]], terminal: Terminal) -> str:
    return "".join(line for before, after in pairs for line in _diff(before, after, terminal))


def _diff(before: Source, after: Source, terminal: Terminal) -> Iterator[str]:
    name = stretch_name(before.path, before.cell)
    for index, line in enumerate(unified_diff(_lines(before), _lines(after), name, name)):
        body = line.removesuffix("\r\n") if line.endswith("\r\n") else line.removesuffix("\n")
        ending = line[len(body) :] or ("\n" if before.cell else "\n\\ No newline at end of file\n")
        style = "bold" if index < 2 else _STYLES.get(line[0])
        body = printable(body, keep="\t")
        yield (terminal.paint(body, style) if style else body) + ending


def _lines(source: Source) -> list[str]:
    """Split as `patch` does: only at line feeds."""
    return re.findall(r"[^\n]*\n|[^\n]+", source.text)
