"""Lines of source beside a gutter: marked and labelled, or as a diff, and cut to fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from headlint.findings import Location
from headlint.report.terminal import Terminal, display_width
from headlint.report.text import printable

_WIDEST = 160  # generated code can have lines of any length
_CUT = "..."
_TAB = "    "


class Mark(NamedTuple):
    location: Location
    source_line: str
    label: str
    symbol: str
    style: str

    @property
    def span(self) -> tuple[int, int]:
        """Offsets in the first line."""
        start = self.location.column - 1
        one_line = self.location.end_line == self.location.line
        return start, max(start, self.location.end_column - 1 if one_line else len(self.source_line.rstrip()))


class Gutter:
    """Draws rows whose left margin has room for the highest line number."""

    def __init__(self, terminal: Terminal, highest_line: int) -> None:
        self._terminal = terminal
        self.width = len(str(highest_line))
        self._room = max(20, min(terminal.width or _WIDEST, _WIDEST) - self.width - len(" | "))

    def row(self, text: str = "", number: int | None = None, sign: str = "|", style: str = "frame") -> str:
        margin = self._terminal.paint(f"{number or '':>{self.width}} {sign}", style)
        return f"{margin} {text}" if text else margin

    def marked(self, marks: Sequence[Mark]) -> Iterator[str]:
        """One source line and the marks on it. If it must be cut, each mark gets the part around it."""
        shown = None
        skip = self._spare_indent([marks[0].source_line])
        for mark in marks:
            text, start, end = self._window(mark.source_line[skip:], *(max(0, at - skip) for at in mark.span))
            if text != shown:
                yield self.row(shown := text, mark.location.line)
            yield from self._underline(mark, start, max(1, end - start))

    def changed(self, old: Sequence[tuple[int, str]], new: Sequence[tuple[int, str]]) -> Iterator[str]:
        """Numbered lines, and those that replace them."""
        skip = self._spare_indent([line for _, line in (*old, *new)])
        pairs = zip(old[0][1][skip:], new[0][1][skip:], strict=False) if old and new else ()
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        for lines, sign, style in ((old, "-", "removed"), (new, "+", "added")):
            for index, (number, line) in enumerate(lines):
                focus = same if index == 0 else 0
                text = self._window(line[skip:], focus, focus + self._room // 2)[0]
                yield self.row(self._terminal.paint(text, style), number, sign, style)

    def _spare_indent(self, lines: Sequence[str]) -> int:
        """Indentation is the first thing to go from lines that do not fit."""
        if all(display_width(line.rstrip().replace("\t", _TAB)) <= self._room for line in lines):
            return 0
        return min(len(line) - len(line.lstrip()) for line in lines if line.strip())

    def _underline(self, mark: Mark, indent: int, length: int) -> Iterator[str]:
        """The label goes after the underline, else before it, else below."""
        line, label = mark.symbol * length, printable(mark.label)
        size = display_width(label)
        if indent + length + 1 + size <= self._room or not label:
            rows = [(indent, f"{line} {label}".rstrip())]
        elif size < indent:
            rows = [(indent - size - 1, f"{label} {line}")]
        else:
            margin = max(0, min(indent, self._room - size))
            rows = [(indent, line), *((margin, part) for part in self._terminal.wrap(label, self.width + len(" | ")))]
        for margin, text in rows:
            yield self.row(" " * margin + self._terminal.paint(text, mark.style))

    def _window(self, line: str, start: int, end: int) -> tuple[str, int, int]:
        """The part of a line around a span that fits, and the columns at which the span starts and ends in it."""
        far = max(0, start - 2 * _WIDEST)
        glyphs = [printable(char) if char != "\t" else _TAB for char in line.rstrip()[far : start + 2 * _WIDEST]]
        start, end = min(start - far, len(glyphs)), min(end - far, len(glyphs))
        edges = [0, *accumulate(map(display_width, glyphs))]
        first, last = 0, len(glyphs)
        if edges[last] > self._room:
            room = self._room - 2 * len(_CUT)
            spare = max(0, room - (edges[end] - edges[start]))
            after = min(spare // 2, edges[last] - edges[end])
            first = next(index for index, edge in enumerate(edges) if edges[start] - edge <= spare - after)
            last = max(index for index, edge in enumerate(edges) if edge - edges[first] <= room)
            # Text no longer than the dots that would stand for it stays.
            first = 0 if edges[first] <= len(_CUT) else first
            last = len(glyphs) if edges[-1] - edges[last] <= len(_CUT) else last
        opening, closing = _CUT * (first > 0), _CUT * (last < len(glyphs))
        shift = len(opening) - edges[first]
        return opening + "".join(glyphs[first:last]) + closing, edges[start] + shift, edges[min(end, last)] + shift
