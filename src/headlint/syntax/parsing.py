"""A source to a syntax tree."""

from typing import NamedTuple

import libcst as cst

from headlint.source.documents import Problem
from headlint.source.text import Source
from headlint.syntax.errors import SourceError
from headlint.syntax.lines import split_lines
from headlint.syntax.nodes import Block, Unreadable
from headlint.syntax.statements import StatementLowering


class Parsed(NamedTuple):
    body: Block
    problems: tuple[Problem, ...] = ()


def parse(source: Source) -> Parsed:
    """Never raises for bad code: that gives one `Unreadable` statement and one problem."""
    try:
        layout = split_lines(source)
        try:
            module = cst.parse_module("".join(f"{' ' * line.depth}{layout.code(line)}\n" for line in layout.lines))
        except Exception:
            raise SourceError("this is not valid Python", 0) from None
        start = layout.lines[0].start if layout.lines else 0
        return Parsed(StatementLowering(source, layout.text, start, {}).block(module.body))
    except SourceError as error:
        problem = Problem(source.cell, *source.position(error.offset), error.cause)
        return Parsed((Unreadable(source, 0, len(source.text), frozenset()),), (problem,))
