"""The tokens of one logical line, for the few lines that need a closer look before they are parsed."""

import re
from collections.abc import Iterator

from headlint.syntax.strings import scan_string

STRING = '"'  # stands for any string literal

_TOKEN = re.compile(
    r"""
      \#[^\n]* | [rRbBfFtTuU]{0,2}['"]
    | \.?\d(?:[eE][-+]|[\w.])* | is\s+not\b | not\s+in\b | \w+
    | \*\* | // | << | >> | \.\.\. | [<>=!:]= | [^\s\\]
    """,
    re.VERBOSE,
)


def tokens(text: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    """Each token and its offset, without comments. The fields of an f-string follow it, each in braces."""
    while found := _TOKEN.search(text, start, end):
        token, start = found[0], found.end()
        if token[0] == "#":
            continue
        if token[-1] not in "'\"":
            yield token, found.start()
            continue
        yield STRING, found.start()
        start, fields = scan_string(text, start - 1)
        for field_start, field_end in fields:
            yield "{", field_start - 1
            yield from tokens(text, field_start, field_end)
            yield "}", field_end
