"""Splits text into logical lines, far faster than a parser can.

The split finds magics, lets limits be checked before libcst sees anything, and shows where function
bodies lie. It also frees libcst from the layout, some valid forms of which it rejects.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from headlint.source.text import Source
from headlint.syntax.errors import SourceError
from headlint.syntax.magics import find_magic
from headlint.syntax.strings import scan_string

MAX_STATEMENTS = 200_000

_BLANK_LINES = re.compile(r"(?:[ \t\f]*(?:\#[^\n]*|\r)?\n){0,999}(?:\\\r?\n){0,99}([ \t\f]*)(?:\\\r?\n[ \t\f]*)*")
_DELIMITER = re.compile(r"""[][(){}'"\n]|\#[^\n]*|\\\r?\n""")
_LONE_CR = re.compile(r"\r(?!\n)")
_OPENING = {")": "(", "]": "[", "}": "{"}


class Line(NamedTuple):
    """A simple statement or the header of a block, without its indentation and its final comment."""

    start: int
    end: int
    depth: int  # how many blocks it is in


class Layout(NamedTuple):
    text: str  # the source's text with magics masked, offset for offset
    lines: list[Line]
    deep: bool = False  # Parsing it takes more stack than a thread is sure to have.

    def code(self, line: Line) -> str:
        return self.text[line.start : line.end]

    def block_end(self, header: int) -> int:
        """The index of the first line after the block that a line opens."""
        lines, end = self.lines, header + 1
        while end < len(lines) and lines[end].depth > lines[header].depth:
            end += 1
        return end


@lru_cache(maxsize=8)  # the text filter has often just asked
def split_lines(source: Source) -> Layout:
    """Raises SourceError for a bracket, a string or an indentation that is out of step."""
    return _Splitter(source).split()


class _Splitter:
    def __init__(self, source: Source) -> None:
        self.text = _LONE_CR.sub("\n", source.text)
        if not self.text.isascii():  # Half an emoji, which JSON allows, cannot be handed to a parser.
            self.text = re.sub("[\ud800-\udfff]", "\ufffd", self.text)
        self.in_cell = source.cell is not None
        self.lines: list[Line] = []
        self.indents: list[int] = []
        self.masked: list[str] = []
        self.masked_to = 0

    def split(self) -> Layout:
        text, offset = self.text, 0
        while (blank := _BLANK_LINES.match(text, offset)) and blank.end() < len(text):
            start, resume = self._mask_magics(blank.end())
            end, offset = self._line_end(resume)
            end = max(start + len(text[start:end].rstrip(" \t\f\r\n\\")), resume)
            if start < end:
                self.lines.append(Line(start, end, self._depth(blank[1], start)))
            if len(self.lines) > MAX_STATEMENTS:
                raise SourceError(f"the code has more statements than the limit of {MAX_STATEMENTS:,}", start)
        return Layout("".join(self.masked) + text[self.masked_to :], self.lines)

    def _mask_magics(self, start: int) -> tuple[int, int]:
        """Where the statement's code starts, and where the part that is still to be scanned does."""
        resume = start
        while magic := find_magic(self.text, resume, in_cell=self.in_cell):
            self.masked += self.text[self.masked_to : magic.start], magic.mask
            resume = self.masked_to = magic.end
            if magic.has_value:
                break
            if magic.start == start:
                start = resume
        return start, resume

    def _line_end(self, offset: int) -> tuple[int, int]:
        """Where the code of a logical line ends, and where the next line starts."""
        text, search = self.text, _DELIMITER.search
        brackets: list[int] = []
        while found := search(text, offset):
            start, offset = found.span()
            character = text[start]
            if character in "([{":
                brackets.append(start)
            elif character in ")]}":
                if not brackets or text[brackets.pop()] != _OPENING[character]:
                    raise SourceError(f"this `{character}` has no matching `{_OPENING[character]}`", start)
            elif character in "'\"":
                offset, _ = scan_string(text, start)
            elif character != "\\" and not brackets:
                return start, offset
        if brackets:
            raise SourceError(f"this `{text[brackets[-1]]}` is never closed", brackets[-1])
        return len(text), len(text)

    def _depth(self, indentation: str, start: int) -> int:
        indents = self.indents
        width = len(indentation.rpartition("\f")[2].expandtabs())
        if not indents:
            indents.append(width if self.in_cell else 0)  # IPython accepts a cell that is indented as a whole.
        if width > indents[-1]:
            if not self.lines or self.text[self.lines[-1].end - 1] != ":":
                raise self._misplaced("this line is indented, but the line before it does not end in `:`", start)
            indents.append(width)
        elif width < indents[-1]:
            indents[0] = min(indents[0], width)
            while width < indents[-1]:
                indents.pop()
            if width != indents[-1]:
                raise self._misplaced("the indentation of this line matches no line above it", start)
        return len(indents) - 1

    def _misplaced(self, cause: str, start: int) -> SourceError:
        """An editor may show a tab and some spaces alike, so that the line looks right."""
        starts = (start, *(line.start for line in self.lines[-1:]))
        margins = "".join(self.text[self.text.rfind("\n", 0, each) + 1 : each] for each in starts)
        if {" ", "\t"} <= set(margins):
            cause = "the indentation mixes tabs and spaces here; indent with spaces only"
        return SourceError(cause, start)
