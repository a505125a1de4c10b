"""Small edits of Python text that leave the bytes around them alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from headlint.source.text import Source
from headlint.syntax.nodes import Argument, Attribute, Call, Constant, Display, Expr, Name, Node, Subscript


class Splice(NamedTuple):
    source: Source
    start: int
    end: int
    text: str


class UnwritableError(Exception):
    """A change cannot be written as an edit. The argument, if any, tells the user why."""


_AFTER_ITEM = re.compile(r"[ \t]*,?[ \t]*(?P<comment>#[^\r\n]*)?(?P<line_end>\r\n?|\n|\Z)")
_SEPARATOR = re.compile(r"\s*,\s*")


def replace(node: Node, text: str) -> Splice:
    return Splice(node.source, node.start, node.end, text)


def append(node: Node, text: str) -> Splice:
    return Splice(node.source, node.end, node.end, text)


def enclose(node: Node, before: str, after: str) -> list[Splice]:
    return [Splice(node.source, node.start, node.start, before), append(node, after)]


def suffix(node: Expr, text: str) -> list[Splice]:
    """Adds a method call or a subscript to an expression."""
    return [append(node, text)] if is_atom(node) else enclose(node, "(", f"){text}")


def rewrap(outer: Node, inner: Node, before: str, after: str) -> list[Splice]:
    """Replaces what stands around `inner`, so that edits within it can still be made."""
    source = outer.source
    splices = [Splice(source, outer.start, inner.start, before), Splice(source, inner.end, outer.end, after)]
    if any("#" in source.text[splice.start : splice.end] for splice in splices):
        raise UnwritableError
    return splices


def is_atom(node: Expr) -> bool:
    """Whether the expression can stand anywhere without brackets."""
    return isinstance(node, Name | Attribute | Call | Subscript) and not re.search(r"[\r\n]\s*\.", node.text)


def is_string(node: Node | None) -> bool:
    return isinstance(node, Constant) and isinstance(node.value, str)


def literal(value: object, near: Node) -> str:
    """A value as Python. A string takes the quotes of the node, or else those that its file mostly uses."""
    if not isinstance(value, str):
        return repr(value)
    sample = near.text if is_string(near) else near.source.text
    quote = "'" if sample.count("'") > sample.count('"') else '"'
    return f"{quote}{value}{quote}"


def last_name(node: Node) -> str:
    """`c` for both `a.b.c` and `c`."""
    return node.attr if isinstance(node, Attribute) else node.id if isinstance(node, Name) else ""


def find_argument(call: Call, position: int | None, *keywords: str) -> Argument | None:
    for index, argument in enumerate(call.args):
        if argument.star == "*":
            position = None
        elif argument.keyword in keywords or (index == position and not argument.keyword and not argument.star):
            return argument
    return None


def holding(call: Call, value: Node) -> Argument:
    """The argument whose value this is."""
    for argument in call.args:
        if argument.value is value:
            return argument
    raise UnwritableError


def add_argument(call: Call, text: str) -> Splice:
    if any(argument.star for argument in call.args):
        raise UnwritableError  # the unpacked options may hold it already
    if not call.args:
        return Splice(call.source, call.end - 1, call.end - 1, text)
    last = call.args[-1]
    indent = indentation(last)
    return append(last, f", {text}" if indent is None else f",\n{indent}{text}")


def set_arguments(call: Call, text: str) -> Splice:
    return Splice(call.source, call.func.end, call.end, f"({text})")


def indentation(node: Node) -> str | None:
    """The blanks before a node that starts its line, and None for any other."""
    line, column = node.source.position(node.start)
    before = node.source.line(line)[: column - 1]
    return None if before.strip() else before


def remove_lines(node: Node) -> Splice | None:
    """Removes a statement or an item that has its lines to itself. A comment beside it stays."""
    indent, rest = indentation(node), _AFTER_ITEM.match(node.source.text, node.end)
    if indent is None or rest is None:
        return None
    if rest["comment"]:
        return Splice(node.source, node.start, rest.start("comment"), "")
    return Splice(node.source, node.start - len(indent), rest.end(), "")


def remove_item(container: Call | Display, item: Node) -> Splice:
    """Removes an argument of a call, or an item of a list, with its comma."""
    items: Sequence[Node] = container.args if isinstance(container, Call) else container.items
    if whole_lines := remove_lines(item):
        return whole_lines
    index = [each.start for each in items].index(item.start)
    text = item.source.text
    if index and _SEPARATOR.fullmatch(text, items[index - 1].end, item.start) and indentation(item) is None:
        return Splice(item.source, items[index - 1].end, item.end, "")
    if text[: item.start].rstrip().endswith("(") and isinstance(container, Display):
        raise UnwritableError  # brackets that only group are not part of the item
    comma = _SEPARATOR.match(text, item.end)
    return Splice(item.source, item.start, comma.end() if comma else item.end, "")
