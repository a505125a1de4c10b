"""The syntax tree that the rest of headlint reads.

Nodes compare by identity, so a node also serves as "the place that established a fact".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from headlint.source.text import Source


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """Spans `source.text[start:end]`. Brackets that only group are left out; a tuple's own are kept."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text[:40]!r}>"

    def children(self) -> Iterator[Node]:
        """The nodes directly inside this one."""
        fields: tuple[str, ...] = self.__match_args__
        for field in fields[3:]:
            value = getattr(self, field)
            if isinstance(value, Node):
                yield value
            elif isinstance(value, tuple):
                yield from (item for item in value if isinstance(item, Node))


def running_order(node: Node) -> tuple[int, int]:
    """Where a node starts, in an order that holds across the cells of a notebook."""
    return node.source.cell or 0, node.start


def ends_before(node: Node, later: Node) -> bool:
    return (node.source.cell or 0, node.end) <= running_order(later)


class Expr(Node):
    __slots__ = ()


class Stmt(Node):
    __slots__ = ()


Block = tuple[Stmt, ...]


@dataclass(slots=True, eq=False, repr=False)
class Name(Expr):
    id: str


@dataclass(slots=True, eq=False, repr=False)
class Constant(Expr):
    """A string (adjacent ones joined), bytes, a number, a truth value, None or `...`."""

    value: object


@dataclass(slots=True, eq=False, repr=False)
class FString(Expr):
    parts: tuple[str | Expr, ...]
    formatted: bool  # some part has a conversion or a format spec


@dataclass(slots=True, eq=False, repr=False)
class Attribute(Expr):
    value: Expr
    attr: str


@dataclass(slots=True, eq=False, repr=False)
class Subscript(Expr):
    value: Expr
    index: Expr  # a tuple Display for `a[i, j]`


@dataclass(slots=True, eq=False, repr=False)
class Slice(Expr):
    lower: Expr | None
    upper: Expr | None
    step: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class Starred(Expr):
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Argument(Node):
    keyword: str | None
    star: Literal["", "*", "**"]
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Call(Expr):
    func: Expr
    args: tuple[Argument, ...]


@dataclass(slots=True, eq=False, repr=False)
class Display(Expr):
    kind: Literal["list", "tuple", "set"]
    items: tuple[Expr, ...]


@dataclass(slots=True, eq=False, repr=False)
class DictDisplay(Expr):
    keys: tuple[Expr | None, ...]  # None for `**value`
    values: tuple[Expr, ...]


@dataclass(slots=True, eq=False, repr=False)
class Arithmetic(Expr):
    """Binary operators applied left to right: `a * b + c` is one node, so a long sum stays flat."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]  # as written: "+", "//", "@", "|"


@dataclass(slots=True, eq=False, repr=False)
class Compare(Expr):
    operands: tuple[Expr, ...]
    operators: tuple[str, ...]  # "==", "<", "is", "is not", "in", "not in"


@dataclass(slots=True, eq=False, repr=False)
class Logical(Expr):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@dataclass(slots=True, eq=False, repr=False)
class Unary(Expr):
    operator: Literal["not", "-", "+", "~"]
    operand: Expr


@dataclass(slots=True, eq=False, repr=False)
class IfExp(Expr):
    test: Expr
    body: Expr
    orelse: Expr


@dataclass(slots=True, eq=False, repr=False)
class Parameter(Node):
    name: str
    kind: Literal["positional", "keyword", "*", "**"]  # "keyword" is keyword-only
    default: Expr | None
    annotation: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class Lambda(Expr):
    parameters: tuple[Parameter, ...]
    body: Expr


@dataclass(slots=True, eq=False, repr=False)
class Clause(Node):
    """One `for target in iterable if condition` of a comprehension."""

    target: Expr
    iterable: Expr
    conditions: tuple[Expr, ...]


@dataclass(slots=True, eq=False, repr=False)
class Comprehension(Expr):
    kind: Literal["list", "set", "dict", "generator"]
    key: Expr | None  # only for a dict
    element: Expr
    clauses: tuple[Clause, ...]


@dataclass(slots=True, eq=False, repr=False)
class Walrus(Expr):
    target: Name
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Yield(Expr):
    value: Expr | None
    delegates: bool  # `yield from`


class Opaque(Expr):
    """An expression with no bearing on training, such as a template string. `await x` is just `x`."""

    __slots__ = ()


@dataclass(slots=True, eq=False, repr=False)
class ExprStmt(Stmt):
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Assign(Stmt):
    targets: tuple[Expr, ...]
    value: Expr | None  # None for a bare `name: type`
    annotation: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class AugAssign(Stmt):
    target: Expr
    operator: str  # "+" for `+=`
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Return(Stmt):
    value: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class Keyword(Stmt):
    """A statement of which only the keyword matters."""

    word: Literal["pass", "break", "continue", "raise", "type"]


@dataclass(slots=True, eq=False, repr=False)
class Assert(Stmt):
    test: Expr


@dataclass(slots=True, eq=False, repr=False)
class Delete(Stmt):
    targets: tuple[Expr, ...]


@dataclass(slots=True, eq=False, repr=False)
class Declare(Stmt):
    scope: Literal["global", "nonlocal"]
    names: tuple[str, ...]


@dataclass(slots=True, eq=False, repr=False)
class Arm(Node):
    test: Expr
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class If(Stmt):
    """An `if` with its `elif`s, flat.

    A `match` is lowered to this too: literal, dotted-name and `|` patterns become comparisons
    with the subject, `case _` becomes `orelse`, and any other pattern an Opaque test.
    """

    arms: tuple[Arm, ...]
    orelse: Block


@dataclass(slots=True, eq=False, repr=False)
class For(Stmt):
    target: Expr
    iterable: Expr
    body: Block
    orelse: Block


@dataclass(slots=True, eq=False, repr=False)
class While(Stmt):
    test: Expr
    body: Block
    orelse: Block


@dataclass(slots=True, eq=False, repr=False)
class Handler(Node):
    exception: Expr | None
    name: str | None
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class Try(Stmt):
    body: Block
    handlers: tuple[Handler, ...]
    orelse: Block
    final: Block


@dataclass(slots=True, eq=False, repr=False)
class WithItem(Node):
    context: Expr
    target: Expr | None


@dataclass(slots=True, eq=False, repr=False)
class With(Stmt):
    items: tuple[WithItem, ...]
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class FunctionDef(Stmt):
    """Spans its decorators and its body. The body is read on first use."""

    name: str
    decorators: tuple[Expr, ...]
    parameters: tuple[Parameter, ...]
    _body: Block | Callable[[], Block]

    @property
    def body(self) -> Block:
        if callable(self._body):
            self._body = self._body()
        return self._body

    def children(self) -> Iterator[Node]:
        yield from (*self.decorators, *self.parameters, *self.body)


@dataclass(slots=True, eq=False, repr=False)
class ClassDef(Stmt):
    name: str
    decorators: tuple[Expr, ...]
    bases: tuple[Expr, ...]  # without keywords such as `metaclass=`
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class Alias(Node):
    name: str  # dotted, or "*"
    asname: str | None


@dataclass(slots=True, eq=False, repr=False)
class Import(Stmt):
    names: tuple[Alias, ...]


@dataclass(slots=True, eq=False, repr=False)
class ImportFrom(Stmt):
    module: str  # empty in `from . import x`
    level: int  # the number of leading dots
    names: tuple[Alias, ...]


@dataclass(slots=True, eq=False, repr=False)
class Unreadable(Stmt):
    """Stands for code that could not be read, such as a broken cell. It may have changed `names`."""

    names: frozenset[str] | None  # None for any
