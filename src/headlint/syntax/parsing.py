"""A source to a syntax tree. libcst parses the body of a function only when that is first asked for."""

import re
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from headlint.source.documents import Problem
from headlint.source.text import Source
from headlint.syntax.diagnosis import explain, touched_names
from headlint.syntax.errors import SourceError
from headlint.syntax.excerpts import Excerpt
from headlint.syntax.limits import MAX_BLOCK_DEPTH, MAX_NESTING, check_limits
from headlint.syntax.lines import Layout, split_lines
from headlint.syntax.nodes import Block, Stmt, Unreadable
from headlint.syntax.statements import DeferredBody, StatementLowering
from headlint.syntax.tables import mask_tables

_BATCH_SIZE = 30_000  # characters parsed at a time, since libcst's tree is a hundred times their size
_LOWERING_FRAMES = 10 * (MAX_NESTING + MAX_BLOCK_DEPTH)
_FUNCTION = re.compile(r"(?:async\s+)?def\s")
_CONTINUATION = re.compile(r"(?:elif|else|except|finally)\b")


class Parsed(NamedTuple):
    body: Block
    problems: tuple[Problem, ...] = ()


def parse(source: Source) -> Parsed:
    """Never raises for bad code: that gives one `Unreadable` statement and one problem."""
    try:
        layout = mask_tables(split_lines(source))
        layout = layout._replace(deep=check_limits(layout))
        body: list[Stmt] = []
        for first, stop in _batches(layout):
            # Bodies can wait only if they are known to hold no error, which would have to be reported now.
            lazy = Excerpt(layout, layout.lines[first:stop]).python_accepts()
            body += _read(source, layout, first, stop, lazy=lazy)
    except SourceError as error:
        return Parsed(_unreadable(source, 0, len(source.text)), (explain(source, error),))
    return Parsed(tuple(body))


def _batches(layout: Layout) -> Iterator[tuple[int, int]]:
    """Ranges of lines that hold whole top-level statements."""
    text, lines, first = layout.text, layout.lines, 0
    for index, line in enumerate(lines):
        if line.depth or line.start - lines[first].start < _BATCH_SIZE:
            continue
        if text[lines[index - 1].start] != "@" and not _CONTINUATION.match(text, line.start):
            yield first, index
            first = index
    if lines:
        yield first, len(lines)


def _read(source: Source, layout: Layout, first: int, stop: int, *, lazy: bool) -> Block:
    kept, stubbed, deferred = [], set(), {}
    index = first
    while index < stop:
        line = layout.lines[index]
        kept.append(line)
        end = layout.block_end(index) if lazy and _FUNCTION.match(layout.text, line.start) else index + 1
        if end > index + 1:
            stubbed.add(line)
            read_body = partial(_read_body, source, layout, index + 1, end)
            deferred[line.end] = DeferredBody(layout.lines[end - 1].end, read_body)
        index = end
    statements = Excerpt(layout, kept, frozenset(stubbed)).parse()
    # The caller may be deep in recursion already, and the result must not depend on that.
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(recursion_limit + _LOWERING_FRAMES)
    try:
        return StatementLowering(source, layout.text, kept[0].start, deferred).block(statements)
    finally:
        sys.setrecursionlimit(recursion_limit)


def _read_body(source: Source, layout: Layout, first: int, stop: int) -> Block:
    try:
        return _read(source, layout, first, stop, lazy=True)
    except SourceError:  # Python accepts it, so the user has nothing to repair.
        return _unreadable(source, layout.lines[first].start, layout.lines[stop - 1].end)


def _unreadable(source: Source, start: int, end: int) -> Block:
    return (Unreadable(source, start, end, touched_names(source.text[start:end])),)
