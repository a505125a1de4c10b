"""Finds where string literals end, including f-strings that reuse their own quotes inside (Python 3.12)."""

import re
from collections.abc import Callable

from headlint.syntax.errors import SourceError

MAX_NESTED_FIELDS = 20

Spans = list[tuple[int, int]]

_LINE_BREAK = re.compile(r"\n(?<!\\\n)(?<!\\\r\n)")
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[fFtT][rR]?|[rR][fFtT])\Z")
_QUOTE_OR_COMMENT = re.compile(r"""['"]|\#[^\n]*""")
_IN_TEXT = re.compile(r"""\\\r\n|\\[^{}]|\{\{?|['"\n]""")
_IN_FIELD = re.compile(r"""[][(){}'":]|\#[^\n]*""")
_IN_FORMAT_SPEC = re.compile(r"[{}]")


def scan_string(text: str, quote: int, nesting: int = 0) -> tuple[int, Spans]:
    """The end of the string whose opening quote is at `quote`, and the spans of any expressions in it."""
    fields: Spans = []
    closing = text[quote] * 3 if text.startswith(text[quote] * 3, quote) else text[quote]
    if text[quote - 1] in "fFtTrR" and _FORMAT_PREFIX.search(text, max(quote - 2, 0), quote):
        end = _formatted_end(text, quote + len(closing), closing, fields, nesting)
    else:
        end = _plain_end(text, quote + len(closing), closing)
    if end is None:
        raise SourceError("the string that starts here is never closed", quote)
    return end, fields


def blank_strings(code: str, is_kept: Callable[[str], bool] = lambda string: False) -> str:
    """The code without comments, and with only the expressions left of each string."""
    kept, offset = [], 0
    while found := _QUOTE_OR_COMMENT.search(code, offset):
        kept.append(code[offset : found.start()])
        offset = found.end()
        if found[0] in "'\"":
            offset, fields = scan_string(code, found.start())
            string = code[found.start() : offset]
            kept.append(string if is_kept(string) else f"'{' '.join(code[start:end] for start, end in fields)}'")
    return "".join(kept) + code[offset:]


def _plain_end(text: str, start: int, closing: str) -> int | None:
    """One pattern for a whole string would take a hundred bytes of memory for each escape in it."""
    end = start - 1
    while (end := text.find(closing, end + 1)) >= 0:
        backslashes = 0
        while text[end - backslashes - 1] == "\\":
            backslashes += 1
        if backslashes % 2 == 0:
            return None if len(closing) == 1 and _LINE_BREAK.search(text, start, end) else end + len(closing)
    return None


def _formatted_end(text: str, start: int, closing: str, fields: Spans, nesting: int) -> int | None:
    offset: int | None = start
    while offset is not None and (found := _IN_TEXT.search(text, offset)):
        if text.startswith(closing, found.start()):
            return found.start() + len(closing)
        if found[0] == "\n" and len(closing) == 1:
            break
        offset = _field_end(text, found.end(), fields, nesting + 1) if found[0] == "{" else found.end()
    return None


def _field_end(text: str, start: int, fields: Spans, nesting: int) -> int | None:
    """The offset after the `}` of a replacement field."""
    if nesting > MAX_NESTED_FIELDS:
        raise SourceError(f"f-strings are nested deeper than the limit of {MAX_NESTED_FIELDS}", start)
    offset, brackets = start, 0
    while found := _IN_FIELD.search(text, offset):
        token, offset = found[0], found.end()
        if token in ":}" and not brackets:
            fields.append((start, found.start()))
            return offset if token == "}" else _format_spec_end(text, offset, fields, nesting)
        if token in "'\"":
            offset, _ = scan_string(text, found.start(), nesting)
        brackets += (token in "([{") - (token in ")]}")
        if brackets < 0:
            break
    return None


def _format_spec_end(text: str, start: int, fields: Spans, nesting: int) -> int | None:
    offset: int | None = start
    while offset is not None and (found := _IN_FORMAT_SPEC.search(text, offset)):
        if found[0] == "}":
            return found.end()
        offset = _field_end(text, found.end(), fields, nesting + 1)
    return None
