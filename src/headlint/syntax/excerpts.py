"""Hands some of a source's lines to a parser, in a layout that every parser accepts."""

import re
import symtable
import warnings
from collections.abc import Sequence

import libcst as cst

from headlint.syntax.errors import SourceError
from headlint.syntax.lines import Layout, Line
from headlint.syntax.tokens import tokens

_LARGE_STACK = 32 * 2**20  # Code at every limit at once takes about a quarter of this.
_BRACKETED_TARGET = re.compile(r"\(\s*([\w.]+)\s*\)(?=\s*:)")
_SPACED_KEYWORDS = ("else", "return", "yield")
_CRAMPED_KEYWORD = re.compile(rf"(?:{'|'.join(_SPACED_KEYWORDS)})[(*.]")
_DETAIL = re.compile(r"(?:parser|tokenizer) error: (.*?)(?: at byte range.*)?$", re.DOTALL)


class Excerpt:
    """Whole statements, indented one space a level from the first. The `stubbed` lines get `pass` as their body."""

    def __init__(self, layout: Layout, lines: Sequence[Line], stubbed: frozenset[Line] = frozenset()) -> None:
        self._lines = lines
        self._parse_module = _parse_on_large_stack if layout.deep else cst.parse_module
        self._pieces = [
            f"{' ' * (line.depth - lines[0].depth)}{_code(layout, line)}{'pass' if line in stubbed else ''}\n"
            for line in lines
        ]
        self._text = "".join(self._pieces)

    def python_accepts(self) -> bool:
        """Far faster than libcst. A refusal proves nothing: the syntax may be newer than this Python."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                symtable.symtable(self._text, "<excerpt>", "exec")  # parses, and builds no tree for us
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                return False
        return True

    def parse(self) -> Sequence[cst.BaseStatement]:
        try:
            return self._parse_module(self._text).body
        except cst.ParserSyntaxError as error:
            detail = _DETAIL.search(error.message)
            cause = "this is not valid Python" + (f" ({detail[1][:1].lower()}{detail[1][1:100]})" if detail else "")
            raise SourceError(cause, self._source_offset(error.raw_line, error.raw_column), from_parser=True) from None
        except Exception:  # libcst also raises TypeError, SyntaxError and its validation errors.
            raise SourceError("the code from here on is not Python that can be read", self._lines[0].start) from None

    def _source_offset(self, row: int, column: int) -> int:
        offset = sum(len(each) + 1 for each in self._text.split("\n")[: row - 1]) + column
        for line, piece in zip(self._lines, self._pieces, strict=True):
            if offset < len(piece):
                indentation = line.depth - self._lines[0].depth
                return min(line.start + max(offset - indentation, 0), line.end)
            offset -= len(piece)
        return self._lines[-1].end


def _parse_on_large_stack(text: str) -> cst.Module:
    import threading
    from concurrent.futures import ThreadPoolExecutor

    usual = threading.stack_size(_LARGE_STACK)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(cst.parse_module, text).result()
    finally:
        threading.stack_size(usual)


def _code(layout: Layout, line: Line) -> str:
    """Respells valid forms that libcst rejects: `(name): type`, `else(lambda: 0)` and `return*items`."""
    code = layout.code(line)
    if _CRAMPED_KEYWORD.search(code):
        ends = [start + len(token) for token, start in tokens(code, 0, len(code)) if token in _SPACED_KEYWORDS]
        code = " ".join(code[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    if code[0] == "(" and (target := _BRACKETED_TARGET.match(code)):
        code = target[1] + code[target.end() :]
    return code
