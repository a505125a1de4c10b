"""Refuses code that would overflow libcst's stack, which kills the process, or would keep it busy for long."""

import re
from keyword import kwlist

from headlint.syntax.errors import SourceError
from headlint.syntax.lines import Layout, Line
from headlint.syntax.tokens import STRING, tokens

MAX_BLOCK_DEPTH = 100
MAX_NESTING = 200
MAX_CHAIN = 2_500
MAX_STATEMENT_TOKENS = 400_000
MAX_TOKENS = 1_000_000

_USUAL_SHARE = 0.15  # Code within this share of each limit fits in a stack of one or two megabytes.
_VALUES = {"True", "False", "None", "...", STRING}
_WORD_OR_NUMBER = re.compile(r"\w+|\.?\d.*")
_JOINING_WORDS = {"and", "or", "in", "is"}
_NESTING_WORDS = {*kwlist, ":", ":="} - _VALUES - _JOINING_WORDS


def check_limits(layout: Layout) -> bool:
    """Raises SourceError where a limit is passed. Tells whether the code is deep enough to need a large stack."""
    if len(layout.text) > MAX_STATEMENT_TOKENS:
        _check_size(layout)
    elifs = [0] * (MAX_BLOCK_DEPTH + 1)  # in the chain that is open at each depth
    share = 0.0  # of a limit, at the deepest place
    for line in layout.lines:
        if line.depth > MAX_BLOCK_DEPTH:
            raise SourceError(f"blocks are nested deeper than the limit of {MAX_BLOCK_DEPTH}", line.start)
        if layout.text.startswith("elif", line.start):
            elifs[line.depth] += 1
            share = max(share, sum(elifs[: line.depth + 1]) / MAX_CHAIN)
            if share > 1:
                raise SourceError(f"this `if` has more `elif` branches than the limit of {MAX_CHAIN:,}", line.start)
        elif not layout.text.startswith("else", line.start):
            elifs[line.depth] = 0
        if line.end - line.start > MAX_NESTING:  # Each level takes at least a character.
            share = max(share, _check_expression(layout, line))
    return share > _USUAL_SHARE or any(line.depth > _USUAL_SHARE * MAX_BLOCK_DEPTH for line in layout.lines)


def _check_size(layout: Layout) -> None:
    total = in_statement = 0
    for line in layout.lines:
        in_statement = in_statement if line.depth else 0
        for _ in tokens(layout.text, line.start, line.end):
            total += 1
            in_statement += 1
            if total > MAX_TOKENS:
                raise SourceError(f"the code is longer than the limit of {MAX_TOKENS:,} words and symbols", line.start)
            if in_statement > MAX_STATEMENT_TOKENS:
                cause = f"this statement is longer than the limit of {MAX_STATEMENT_TOKENS:,} words and symbols"
                raise SourceError(cause, line.start)


def _check_expression(layout: Layout, line: Line) -> float:
    """Gives the largest share of a limit that the line takes."""
    levels, nesting = [_Level(0)], 0
    for token, offset in tokens(layout.text, line.start, line.end):
        level = levels[-1]
        if token in "([{":
            levels.append(_Level(level.nesting + 1))
        elif token in ")]}" and len(levels) > 1:
            levels.pop()
            levels[-1].add_brackets(level.longest_chain)
        elif token == ";" or (token == "," and len(levels) > 1 and not level.spans_commas):
            level.next_item()
        else:
            level.add(token)
        if (nesting := max(nesting, levels[-1].nesting)) > MAX_NESTING:
            raise SourceError(f"this expression is nested deeper than the limit of {MAX_NESTING}", offset)
        if levels[-1].longest_chain > MAX_CHAIN:
            cause = f"this expression chains more operators, calls or strings than the limit of {MAX_CHAIN:,}"
            raise SourceError(cause, offset)
    return max(nesting / MAX_NESTING, levels[0].longest_chain / MAX_CHAIN)


class _Level:
    """An upper bound on the depth of the tree for what stands in one pair of brackets.

    Nesting is what grows to the right (`not not x`, `a if b else c if ...`), and is read by recursion.
    A chain is what grows to the left (`a + b + c`, `a.b().c()`), and takes far less stack.
    """

    def __init__(self, outer_nesting: int) -> None:
        self._outer_nesting = outer_nesting
        self.longest_chain = 0
        self.next_item()

    def next_item(self) -> None:
        self._words = self._negations = self._signs = 0
        self._operators = self._links = self._longest_operand = 0
        self._open_lambdas = 0
        self._yields = self._after_value = False

    @property
    def nesting(self) -> int:
        return self._outer_nesting + self._words + self._negations + self._signs

    @property
    def spans_commas(self) -> bool:
        return self._open_lambdas > 0 or self._yields

    def add_brackets(self, chain_inside: int) -> None:
        self._lengthen(max(self._links, chain_inside) + 1)
        self._after_value = True

    def add(self, token: str) -> None:
        is_value = token in _VALUES or (_WORD_OR_NUMBER.fullmatch(token) is not None and token not in kwlist)
        if token in (".", STRING):
            self._lengthen(self._links + 1)
        elif token == "not":
            self._negations += 1
        elif token in _NESTING_WORDS:
            self._words += 1
            self._open_lambdas = max(self._open_lambdas + (token == "lambda") - (token == ":"), 0)
            self._yields |= token == "yield"
        elif token in (",", "="):
            self._signs = self._operators = self._links = self._longest_operand = 0
        elif not is_value:
            self._add_operator(token)
        self._after_value = is_value

    def _add_operator(self, token: str) -> None:
        if token == "**" or not self._after_value:
            self._signs += 1
            return
        if token in ("and", "or"):
            self._negations = 0
        self._signs = 0
        self._operators += 1
        self._lengthen(0)

    def _lengthen(self, links: int) -> None:
        self._links = links
        self._longest_operand = max(self._longest_operand, links)
        self.longest_chain = max(self.longest_chain, self._operators + self._longest_operand)
