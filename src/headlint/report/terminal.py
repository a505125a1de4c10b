"""What a stream can show: its width, and colour."""

from __future__ import annotations

import os
from typing import NamedTuple, TextIO

_STYLES = {
    "bold": "1",
    "error": "1;31",
    "warning": "1;33",
    "frame": "1;34",
    "note": "1;36",
    "removed": "31",
    "added": "32",
}


class Terminal(NamedTuple):
    width: int | None = None  # None for a file or a pipe, where nothing is wrapped or cut
    colour: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> Terminal:
        width = None
        if stream.isatty():
            columns = os.environ.get("COLUMNS", "")
            width = (int(columns) if columns.isdecimal() else os.get_terminal_size(stream.fileno()).columns) or 80
        capable = bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")
        return cls.sized(width, capable)

    @classmethod
    def sized(cls, width: int | None, capable_of_colour: bool = True) -> Terminal:
        return cls(width, capable_of_colour and not os.environ.get("NO_COLOR"))

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and text else text

    def wrap(self, text: str, taken: int) -> list[str]:
        """The text in lines that fit beside `taken` columns."""
        if self.width is None:
            return [text]
        import textwrap

        room = max(20, min(self.width, 120) - taken)
        return textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False) or [""]


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
