"""Finds where string literals end, including f-strings that reuse their own quotes inside (Python 3.12)."""

import re

from headlint.syntax.errors import SourceError

_MAX_NESTED_FIELDS = 20

_PLAIN = re.compile(
    "|".join(
        rf"{q}{q}{q}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*{q}{q}{q}"
        rf"|{q}(?!{q}{q})[^{q}\\\n]*(?:\\(?:\r\n|[^\r])[^{q}\\\n]*)*{q}"
        for q in "'\""
    ),
    re.DOTALL,
)
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_IN_TEXT = re.compile(r"""\\\r\n|\\[^{}]|\{\{?|['"\n]""")
_IN_FIELD = re.compile(r"""[][(){}'":]|\#[^\n]*""")
_IN_FORMAT_SPEC = re.compile(r"[{}]")


def is_formatted(text: str, quote: int) -> bool:
    """Whether the string whose opening quote is at an offset is an f-string or a t-string."""
    return text[quote - 1] in "fFtTrR" and _FORMAT_PREFIX.search(text, max(quote - 2, 0), quote) is not None


def string_end(text: str, quote: int, nesting: int = 0) -> int:
    """The offset after the string whose opening quote is at `quote`."""
    if is_formatted(text, quote):
        end = _formatted_end(text, quote, nesting)
    else:
        plain = _PLAIN.match(text, quote)
        end = plain.end() if plain else None
    if end is None:
        raise SourceError("the string that starts here is never closed", quote)
    return end


def _formatted_end(text: str, quote: int, nesting: int) -> int | None:
    closing = text[quote] * 3 if text.startswith(text[quote] * 3, quote) else text[quote]
    offset: int | None = quote + len(closing)
    while offset is not None and (found := _IN_TEXT.search(text, offset)):
        if text.startswith(closing, found.start()):
            return found.start() + len(closing)
        if found[0] == "\n" and len(closing) == 1:
            break
        offset = _field_end(text, found.end(), nesting + 1) if found[0] == "{" else found.end()
    return None


def _field_end(text: str, start: int, nesting: int) -> int | None:
    """The offset after the `}` of a replacement field."""
    if nesting > _MAX_NESTED_FIELDS:
        raise SourceError(f"f-strings are nested deeper than the limit of {_MAX_NESTED_FIELDS}", start)
    offset: int | None = start
    pattern, brackets = _IN_FIELD, 0
    while offset is not None and (found := pattern.search(text, offset)):
        token, offset = found[0], found.end()
        if token == "}" and not brackets:
            return offset
        if pattern is _IN_FORMAT_SPEC:
            offset = _field_end(text, offset, nesting + 1)
        elif token in "'\"":
            offset = string_end(text, found.start(), nesting)
        elif token == ":" and not brackets:
            pattern = _IN_FORMAT_SPEC
        else:
            brackets += (token in "([{") - (token in ")]}")
    return None
