"""Lowers libcst's statements to our nodes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import libcst as cst

from headlint.source.text import Source
from headlint.syntax import nodes
from headlint.syntax.expressions import OPERATORS
from headlint.syntax.magics import sets_any_name
from headlint.syntax.nodes import Block, Stmt
from headlint.syntax.patterns import PatternLowering

_KEYWORDS: dict[type, Literal["pass", "break", "continue"]] = {
    cst.Pass: "pass",
    cst.Break: "break",
    cst.Continue: "continue",
}


class DeferredBody(NamedTuple):
    """The body of a function, left out of the text that libcst was given."""

    end: int
    read: Callable[[], Block]


class StatementLowering(PatternLowering):
    def __init__(self, source: Source, text: str, offset: int, deferred: Mapping[int, DeferredBody]) -> None:
        super().__init__(source, text, offset)
        self.deferred = deferred  # by the offset after the colon of the `def`

    def block(self, statements: Sequence[cst.CSTNode]) -> Block:
        lowered: list[Stmt] = []
        for statement in statements:
            if type(statement) is cst.SimpleStatementLine:
                lowered += self.block(statement.body)
            elif type(statement) is cst.Match:
                lowered += self._match(statement)
            else:
                lowered.append(_LOWERINGS[type(statement).__name__](self, statement))
        return tuple(lowered)

    def _suite(self, node: cst.BaseSuite) -> Block:
        self.seek(":")
        return self.block(node.body)

    def _clause(self, keyword: str, node: cst.Else | cst.Finally | None) -> Block:
        if node is None:
            return ()
        self.seek(keyword)
        return self._suite(node.body)

    def _opening(self, keyword: str, node: cst.For | cst.With | cst.FunctionDef) -> int:
        return self.seek_all("async", keyword) if node.asynchronous else self.seek(keyword)

    def _expression_statement(self, node: cst.Expr) -> Stmt:
        value = self.expression(node.value)
        if type(value) is nodes.Opaque and sets_any_name(value.text):
            return nodes.Unreadable(*self.span(self.outer_start), None)
        return nodes.ExprStmt(*self.span(self.outer_start), value)

    def _assign(self, node: cst.Assign) -> Stmt:
        first = self.expression(node.targets[0].target)
        start = self.outer_start
        others = [self.expression(each.target) for each in node.targets[1:]]
        value = self.expression(node.value)
        return nodes.Assign(*self.span(start), (first, *others), value, None)

    def _annotated_assign(self, node: cst.AnnAssign) -> Stmt:
        target = self.expression(node.target)
        start = self.outer_start
        annotation, value = self.after(":", node.annotation.annotation), self.optional(node.value)
        return nodes.Assign(*self.span(start), (target,), value, annotation)

    def _augmented_assign(self, node: cst.AugAssign) -> Stmt:
        operator = OPERATORS[type(node.operator).__name__.removesuffix("Assign")]
        start, (target, value) = self._operands(node.target, [(f"{operator}=", node.value)])
        return nodes.AugAssign(*self.span(start), target, operator, value)

    def _return(self, node: cst.Return) -> Stmt:
        start = self.seek("return")
        value = self.optional(node.value)
        return nodes.Return(*self.span(start), value)

    def _keyword(self, node: cst.Pass | cst.Break | cst.Continue) -> Stmt:
        word = _KEYWORDS[type(node)]
        return nodes.Keyword(*self.span(self.seek(word)), word)

    def _raise(self, node: cst.Raise) -> Stmt:
        start = self.seek("raise")
        self.optional(node.exc)
        if node.cause:
            self.after("from", node.cause.item)
        return nodes.Keyword(*self.span(start), "raise")

    def _type_alias(self, node: cst.TypeAlias) -> Stmt:
        start = self.seek_all("type", node.name.value)
        self._pass_type_parameters(node.type_parameters)
        self.expression(node.value)
        return nodes.Keyword(*self.span(start), "type")

    def _pass_type_parameters(self, node: cst.TypeParameters | None) -> None:
        if node is None:
            return
        self.seek("[")
        for each in node.params:
            self.seek(each.param.name.value)
            self.optional(each.param.bound if isinstance(each.param, cst.TypeVar) else None)
            self.optional(each.default)
        self.seek("]")

    def _assert(self, node: cst.Assert) -> Stmt:
        start = self.seek("assert")
        test = self.expression(node.test)
        self.optional(node.msg)
        return nodes.Assert(*self.span(start), test)

    def _delete(self, node: cst.Del) -> Stmt:
        start = self.seek("del")
        target = self.expression(node.target)
        return nodes.Delete(*self.span(start), target.items if isinstance(target, nodes.Display) else (target,))

    def _declare(self, node: cst.Global | cst.Nonlocal) -> Stmt:
        scope: Literal["global", "nonlocal"] = "global" if isinstance(node, cst.Global) else "nonlocal"
        names = tuple([each.name.value for each in node.names])
        return nodes.Declare(*self.span(self.seek_all(scope, *names)), scope, names)

    def _import(self, node: cst.Import) -> Stmt:
        start = self._import_opening("import", node)
        names = tuple([self._alias(each) for each in node.names])
        return nodes.Import(*self.span(start), names)

    def _import_from(self, node: cst.ImportFrom) -> Stmt:
        start = self._import_opening("from", node)
        module = _dotted_parts(node.module) if node.module else []
        self.seek_all(*module, "import")
        if isinstance(node.names, cst.ImportStar):
            names: tuple[nodes.Alias, ...] = (nodes.Alias(*self.span(self.seek("*")), "*", None),)
        else:
            names = tuple([self._alias(each) for each in node.names])
        if node.rpar:
            self.seek(")")
        return nodes.ImportFrom(*self.span(start), ".".join(module), len(node.relative), names)

    def _import_opening(self, keyword: str, node: cst.CSTNode) -> int:
        return self.seek_all("lazy", keyword) if type(node).__name__.startswith("Lazy") else self.seek(keyword)

    def _alias(self, node: cst.ImportAlias) -> nodes.Alias:
        parts = _dotted_parts(node.name)
        start = self.seek_all(*parts)
        asname = self._as_name(node.asname)
        return nodes.Alias(*self.span(start), ".".join(parts), asname)

    def _as_name(self, node: cst.AsName | None) -> str | None:
        return self.after("as", node.name).text if node else None

    def _if(self, node: cst.If) -> Stmt:
        arms: list[nodes.Arm] = []
        branch: cst.If | cst.Else | None = node
        while isinstance(branch, cst.If):
            start = self.seek("elif" if arms else "if")
            test, body = self.expression(branch.test), self._suite(branch.body)
            arms.append(nodes.Arm(*self.span(start), test, body))
            branch = branch.orelse
        orelse = self._clause("else", branch)
        return nodes.If(*self.span(arms[0].start), tuple(arms), orelse)

    def _match(self, node: cst.Match) -> Block:
        start = self.seek("match")
        subject = self.expression(node.subject)
        arms: list[nodes.Arm] = []
        orelse: Block = ()
        for case in node.cases:
            case_start = self.seek("case")
            test, bindings = self.case(subject, case)
            body = bindings + self._suite(case.body)
            if test is None:
                orelse = body
            else:
                arms.append(nodes.Arm(*self.span(case_start), test, body))
        if not arms:
            return (nodes.ExprStmt(self.source, subject.start, subject.end, subject), *orelse)
        return (nodes.If(*self.span(start), tuple(arms), orelse),)

    def _for(self, node: cst.For) -> Stmt:
        start = self._opening("for", node)
        target, iterable = self.expression(node.target), self.after("in", node.iter)
        body, orelse = self._suite(node.body), self._clause("else", node.orelse)
        return nodes.For(*self.span(start), target, iterable, body, orelse)

    def _while(self, node: cst.While) -> Stmt:
        start = self.seek("while")
        test, body, orelse = self.expression(node.test), self._suite(node.body), self._clause("else", node.orelse)
        return nodes.While(*self.span(start), test, body, orelse)

    def _try(self, node: cst.Try | cst.TryStar) -> Stmt:
        start = self.seek("try")
        body, handlers = self._suite(node.body), tuple([self._handler(each) for each in node.handlers])
        orelse, final = self._clause("else", node.orelse), self._clause("finally", node.finalbody)
        return nodes.Try(*self.span(start), body, handlers, orelse, final)

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> nodes.Handler:
        start = self.seek("except")
        exception, name, body = self.optional(node.type), self._as_name(node.name), self._suite(node.body)
        return nodes.Handler(*self.span(start), exception, name, body)

    def _with(self, node: cst.With) -> Stmt:
        start = self._opening("with", node)
        if isinstance(node.lpar, cst.LeftParen):
            self.seek("(")
        items, body = tuple([self._with_item(each) for each in node.items]), self._suite(node.body)
        return nodes.With(*self.span(start), items, body)

    def _with_item(self, node: cst.WithItem) -> nodes.WithItem:
        context = self.expression(node.item)
        start = self.outer_start
        target = self.after("as", node.asname.name) if node.asname else None
        return nodes.WithItem(*self.span(start), context, target)

    def _decorators(self, decorators: Sequence[cst.Decorator]) -> tuple[list[int], tuple[nodes.Expr, ...]]:
        lowered = [(self.seek("@"), self.expression(each.decorator)) for each in decorators]
        return [start for start, _ in lowered], tuple([decorator for _, decorator in lowered])

    def _function(self, node: cst.FunctionDef) -> Stmt:
        starts, decorators = self._decorators(node.decorators)
        starts.append(self._opening("def", node))
        self.seek(node.name.value)
        self._pass_type_parameters(node.type_parameters)
        self.seek("(")
        parameters = self.parameters(node.params)
        self.seek(")")
        if node.returns:
            self.after("->", node.returns.annotation)
        body: Block | Callable[[], Block]
        if deferred := self.deferred.get(self.seek(":") + 1):
            self.offset, body = deferred
        else:
            body = self.block(node.body.body)
        return nodes.FunctionDef(*self.span(starts[0]), node.name.value, decorators, parameters, body)

    def _class(self, node: cst.ClassDef) -> Stmt:
        starts, decorators = self._decorators(node.decorators)
        starts.append(self.seek_all("class", node.name.value))
        self._pass_type_parameters(node.type_parameters)
        if isinstance(node.lpar, cst.LeftParen):
            self.seek("(")
        arguments = self.arguments([*node.bases, *node.keywords])
        bases = tuple([_base(each) for each in arguments if each.keyword is None and each.star != "**"])
        body = self._suite(node.body)
        return nodes.ClassDef(*self.span(starts[0]), node.name.value, decorators, bases, body)


def _base(node: nodes.Argument) -> nodes.Expr:
    return nodes.Starred(node.source, node.start, node.end, node.value) if node.star else node.value


def _dotted_parts(node: cst.BaseExpression) -> list[str]:
    parts = []
    while isinstance(node, cst.Attribute):
        parts.append(node.attr.value)
        node = node.value
    assert isinstance(node, cst.Name)
    return [node.value, *reversed(parts)]


_LOWERINGS: dict[str, Callable[[StatementLowering, Any], Stmt]] = {
    "Expr": StatementLowering._expression_statement,
    "Assign": StatementLowering._assign,
    "AnnAssign": StatementLowering._annotated_assign,
    "AugAssign": StatementLowering._augmented_assign,
    "Return": StatementLowering._return,
    "Pass": StatementLowering._keyword,
    "Break": StatementLowering._keyword,
    "Continue": StatementLowering._keyword,
    "Raise": StatementLowering._raise,
    "TypeAlias": StatementLowering._type_alias,
    "Assert": StatementLowering._assert,
    "Del": StatementLowering._delete,
    "Global": StatementLowering._declare,
    "Nonlocal": StatementLowering._declare,
    "Import": StatementLowering._import,
    "LazyImport": StatementLowering._import,
    "ImportFrom": StatementLowering._import_from,
    "LazyImportFrom": StatementLowering._import_from,
    "If": StatementLowering._if,
    "For": StatementLowering._for,
    "While": StatementLowering._while,
    "Try": StatementLowering._try,
    "TryStar": StatementLowering._try,
    "With": StatementLowering._with,
    "FunctionDef": StatementLowering._function,
    "ClassDef": StatementLowering._class,
}
