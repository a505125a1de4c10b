"""Python text, and the way back from an offset in it to a place in a file."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path


class Source:
    """One stretch of Python: a whole `.py` file, or one code cell of a notebook."""

    def __init__(self, path: Path, text: str, cell: int | None = None, output: str = "") -> None:
        self.path = path  # absolute
        self.text = text  # as saved, magics and line ends included, less any byte order mark
        self.cell = cell  # from 1, over all cells
        self.output = output  # what the cell printed when the notebook was saved

    @cached_property
    def _line_starts(self) -> list[int]:
        import re

        return [0, *(line_end.end() for line_end in re.finditer(r"\r\n?|\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        """The text of a line, without its line end."""
        starts = self._line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")

    def line_start(self, number: int) -> int:
        """The offset at which a line starts."""
        return self._line_starts[number - 1]
