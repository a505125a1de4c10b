"""Lowers the patterns of a `match` to the tests of an `if`."""

import libcst as cst

from headlint.syntax import nodes
from headlint.syntax.expressions import ExpressionLowering
from headlint.syntax.nodes import Block, Expr


class PatternLowering(ExpressionLowering):
    def case(self, subject: Expr, node: cst.MatchCase) -> tuple[Expr | None, Block]:
        """The test of a case (None if it always matches), and assignments that make what it captures unknown."""
        start = self.offset
        captures: list[Expr] = []
        values = self._pattern(node.pattern, captures)
        span = self.span(start)
        tests: list[Expr] = []
        if values:
            options = tuple([nodes.Compare(*span, (subject, value), ("==",)) for value in values])
            tests.append(options[0] if len(options) == 1 else nodes.Logical(*span, "or", options))
        elif not isinstance(node.pattern, cst.MatchAs) or node.pattern.pattern:
            tests.append(nodes.Opaque(*span))
        if node.guard:
            guard = self.after("if", node.guard)
            tests.append(nodes.Opaque(*self.span(guard.start)) if captures else guard)
        bindings = (nodes.Assign(*span, tuple(captures), nodes.Opaque(*span), None),) if captures else ()
        if len(tests) > 1:
            return nodes.Logical(*self.span(start), "and", tuple(tests)), bindings
        return (tests[0] if tests else None), bindings

    def _pattern(self, node: cst.CSTNode, captures: list[Expr]) -> list[Expr]:
        """Passes a pattern. Gives the values that it matches, if it is no more than a choice of values."""
        values: list[Expr] = []
        inner: list[cst.CSTNode] = []
        name = None
        match node:
            case cst.MatchValue() | cst.MatchSingleton():
                return [self.expression(node.value)]
            case cst.MatchOr():
                options = [self._pattern(each.pattern, captures) for each in node.patterns]
                return [value for option in options for value in option] if all(options) else []
            case cst.MatchAs():
                name = node.name
                if node.pattern:
                    values = self._pattern(node.pattern, captures)
                    self.seek("as")
                if name is None:
                    self.seek("_")
            case cst.MatchStar():
                name = node.name
                self.seek("*" if name else "_")
            case cst.MatchList() | cst.MatchTuple():
                inner = list(node.patterns)
            case cst.MatchSequenceElement():
                inner = [node.value]
            case cst.MatchMapping():
                inner, name = list(node.elements), node.rest
            case cst.MatchMappingElement() | cst.MatchKeywordElement():
                self.expression(node.key)
                inner = [node.pattern]
            case cst.MatchClass():
                self.expression(node.cls)
                inner = [*node.patterns, *node.kwds]
        for each in inner:
            self._pattern(each, captures)
        if name:
            captures.append(self.expression(name))
        return values
