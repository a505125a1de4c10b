"""Masks huge tables of literals, such as weights pasted into a script. libcst needs a kilobyte for each item."""

import re

from headlint.syntax.lines import Layout, Line
from headlint.syntax.magics import PLACEHOLDER
from headlint.syntax.tokens import STRING, tokens

MAX_TABLE_TOKENS = 100_000

_LITERAL = re.compile(rf"\.?\d.*|True|False|None|nan|inf|[-+,:{STRING}]")
_BEFORE_DISPLAY = {"", "=", ",", ":", "(", "[", "{", "+"}


def mask_tables(layout: Layout) -> Layout:
    """Each such table reads as one unknown value."""
    text = layout.text
    for line in layout.lines:
        if line.end - line.start > MAX_TABLE_TOKENS:
            for start, end in _huge_tables(layout, line):
                text = text[:start] + PLACEHOLDER * (end - start) + text[end:]
    return layout._replace(text=text)


def _huge_tables(layout: Layout, line: Line) -> list[tuple[int, int]]:
    tables: list[tuple[int, int]] = []
    opened: list[tuple[int, int, bool]] = []  # each open bracket's token number and offset, and if it starts a value
    last_other, previous = -1, ""
    for number, (token, offset) in enumerate(tokens(layout.text, line.start, line.end)):
        if token in "([{":
            opened.append((number, offset, previous in _BEFORE_DISPLAY))
        elif token in ")]}":
            first, start, is_display = opened.pop()
            if is_display and first > last_other and number - first > MAX_TABLE_TOKENS:
                tables = [*(table for table in tables if table[0] < start), (start, offset + 1)]
        elif not _LITERAL.fullmatch(token):
            last_other = number
        previous = token
    return tables
