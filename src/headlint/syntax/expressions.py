"""Lowers libcst's expressions to our nodes. Chains are walked in loops, so their length costs no stack."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, cast

import libcst as cst

from headlint.syntax import nodes
from headlint.syntax.cursor import Cursor
from headlint.syntax.literals import number_value, string_value
from headlint.syntax.nodes import Expr

OPERATORS = {
    "Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%", "Power": "**",
    "MatrixMultiply": "@", "LeftShift": "<<", "RightShift": ">>", "BitOr": "|", "BitAnd": "&", "BitXor": "^",
    "Equal": "==", "NotEqual": "!=", "LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">",
    "GreaterThanEqual": ">=", "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not",
}  # fmt: skip
_UNARY: dict[type, Literal["not", "-", "+", "~"]] = {cst.Not: "not", cst.Minus: "-", cst.Plus: "+", cst.BitInvert: "~"}
_NAMED_CONSTANTS = {"True": True, "False": False, "None": None}
_BRACKETED_WHOLE = (cst.Tuple, cst.GeneratorExp)
_Postfix = cst.Attribute | cst.Call | cst.Subscript


class ExpressionLowering(Cursor):
    outer_start = 0  # of the expression lowered last, with the brackets that group it

    def expression(self, node: cst.BaseExpression) -> Expr:
        lower = _LOWERINGS[type(node).__name__]
        if not node.lpar:
            lowered = lower(self, node)
            self.outer_start = lowered.start if type(node) is not cst.Await else self.outer_start
            return lowered
        openings = [self.seek("(") for _ in node.lpar]
        lowered = lower(self, node)
        closings = [self.seek(")") for _ in node.rpar]
        if isinstance(node, _BRACKETED_WHOLE):
            lowered.start, lowered.end = openings[-1], closings[0] + 1
        self.outer_start = openings[0]
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> Expr | None:
        return None if node is None else self.expression(node)

    def after(self, token: str, node: cst.BaseExpression) -> Expr:
        self.seek(token)
        return self.expression(node)

    def arguments(self, arguments: Sequence[cst.Arg]) -> tuple[nodes.Argument, ...]:
        return tuple([self._argument(argument) for argument in arguments])

    def parameters(self, node: cst.Parameters) -> tuple[nodes.Parameter, ...]:
        lowered = [self._parameter(each, "positional") for each in (*node.posonly_params, *node.params)]
        if isinstance(node.star_arg, cst.Param):
            lowered.append(self._parameter(node.star_arg, "*"))
        elif isinstance(node.star_arg, cst.ParamStar):
            self.seek("*")
        lowered += [self._parameter(each, "keyword") for each in node.kwonly_params]
        if node.star_kwarg:
            lowered.append(self._parameter(node.star_kwarg, "**"))
        return tuple(lowered)

    def _parameter(self, node: cst.Param, kind: Literal["positional", "keyword", "*", "**"]) -> nodes.Parameter:
        name = node.name.value
        start = self.seek_all(kind, name) if "*" in kind else self.seek(name)
        annotation = self.expression(node.annotation.annotation) if node.annotation else None
        default = self.optional(node.default)
        return nodes.Parameter(*self.span(start), name, kind, default, annotation)

    def _argument(self, node: cst.Arg) -> nodes.Argument:
        keyword = node.keyword.value if node.keyword else None
        prefix = keyword or node.star
        start = self.seek(prefix) if prefix else None
        value = self.expression(node.value)
        return nodes.Argument(*self.span(self.outer_start if start is None else start), keyword, node.star, value)

    def _name(self, node: cst.Name) -> Expr:
        name = node.value
        start = self.seek(name)
        if name in _NAMED_CONSTANTS:
            return nodes.Constant(self.source, start, self.offset, _NAMED_CONSTANTS[name])
        if not self.source.text.startswith(name, start):  # The name is the mask of a magic.
            return nodes.Opaque(self.source, start, self.offset)
        return nodes.Name(self.source, start, self.offset, name)

    def _number(self, node: cst.Integer | cst.Float | cst.Imaginary) -> Expr:
        span = self.span(self.seek(node.value))
        value = number_value(node.value)
        return nodes.Opaque(*span) if value is None else nodes.Constant(*span, value)

    def _ellipsis(self, node: cst.Ellipsis) -> Expr:
        return nodes.Constant(*self.span(self.seek("...")), ...)

    def _string(self, node: cst.SimpleString) -> Expr:
        return nodes.Constant(*self.span(self.seek(node.value)), string_value(node.prefix, node.quote, node.raw_value))

    def _formatted_string(self, node: cst.FormattedString | cst.TemplatedString) -> Expr:
        start = self.seek(node.start)
        parts = tuple(self._string_parts(node.parts, "r" if "r" in node.prefix else "", node.quote))
        self.seek(node.end)
        if not isinstance(node, cst.FormattedString):
            return nodes.Opaque(*self.span(start))
        fields = (part for part in node.parts if isinstance(part, cst.FormattedStringExpression))
        formatted = any(field.conversion or field.format_spec is not None or field.equal for field in fields)
        return nodes.FString(*self.span(start), parts, formatted)

    def _string_parts(self, parts: Sequence[Any], prefix: str, quote: str) -> Iterator[str | Expr]:
        for part in parts:
            if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                self.offset = self.text.index(part.value, self.offset) + len(part.value)  # `#` is no comment here.
                yield str(string_value(prefix, quote, part.value.replace("{{", "{").replace("}}", "}")))
                continue
            yield self.after("{", part.expression)
            if part.format_spec is not None:
                self.seek(":")
                list(self._string_parts(part.format_spec, prefix, quote))
            self.seek("}")

    def _adjacent_strings(self, node: cst.BaseExpression) -> Expr:
        pieces = []
        while isinstance(node, cst.ConcatenatedString):
            pieces.append(self.expression(node.left))
            node = node.right
        pieces.append(self.expression(node))
        span = self.span(pieces[0].start)
        parts: list[Any] = []
        for piece in pieces:
            if not isinstance(piece, nodes.Constant | nodes.FString):
                return nodes.Opaque(*span)
            parts += piece.parts if isinstance(piece, nodes.FString) else [piece.value]
        if formats := [piece.formatted for piece in pieces if isinstance(piece, nodes.FString)]:
            return nodes.FString(*span, tuple(parts), any(formats))
        return nodes.Constant(*span, (b"" if isinstance(parts[0], bytes) else "").join(parts))

    def _postfix_chain(self, node: _Postfix) -> Expr:
        links = [node]
        while True:
            inner = node.func if isinstance(node, cst.Call) else node.value
            if type(inner) not in (cst.Attribute, cst.Call, cst.Subscript) or inner.lpar:
                break
            node = cast(_Postfix, inner)  # `isinstance` is slow on libcst's abstract classes.
            links.append(node)
        value = self.expression(inner)
        start = self.outer_start
        for link in reversed(links):
            if type(link) is cst.Attribute:
                self.seek(link.attr.value)
                value = nodes.Attribute(self.source, start, self.offset, value, link.attr.value)
            elif type(link) is cst.Call:
                self.seek("(")
                arguments = self.arguments(link.args)
                self.seek(")")
                value = nodes.Call(self.source, start, self.offset, value, arguments)
            elif type(link) is cst.Subscript:
                self.seek("[")
                index = self._index(link.slice)
                self.seek("]")
                value = nodes.Subscript(self.source, start, self.offset, value, index)
        return value

    def _index(self, elements: Sequence[cst.SubscriptElement]) -> Expr:
        first = self._index_item(elements[0].slice)
        if len(elements) == 1 and not isinstance(elements[0].comma, cst.Comma) and type(first) is not nodes.Starred:
            return first
        start = self.outer_start
        rest = [self._index_item(element.slice) for element in elements[1:]]
        return self._bare_tuple(start, (first, *rest), elements[-1].comma)

    def _index_item(self, node: cst.BaseSlice) -> Expr:
        if isinstance(node, cst.Index):
            return self._starred(node) if node.star else self.expression(node.value)
        assert isinstance(node, cst.Slice)
        lower = self.optional(node.lower)
        colon = self.seek(":")
        start = self.outer_start if lower else colon
        upper = self.optional(node.upper)
        if isinstance(node.second_colon, cst.Colon):
            self.seek(":")
        step = self.optional(node.step)
        self.outer_start = start
        return nodes.Slice(*self.span(start), lower, upper, step)

    def _starred(self, node: cst.StarredElement | cst.Index) -> Expr:
        start = self.seek("*")
        value = self.expression(node.value)
        self.outer_start = start
        return nodes.Starred(*self.span(start), value)

    def _items(self, elements: Sequence[cst.BaseElement]) -> tuple[Expr, ...]:
        return tuple([self.expression(each if type(each) is cst.StarredElement else each.value) for each in elements])

    def _tuple(self, node: cst.Tuple) -> Expr:
        first = self._items(node.elements[:1])
        start = self.outer_start
        items = first + self._items(node.elements[1:])
        return self._bare_tuple(start, items, node.elements[-1].comma if items else None)

    def _bare_tuple(self, start: int, items: tuple[Expr, ...], final_comma: object) -> Expr:
        if isinstance(final_comma, cst.Comma):
            self.seek(",")
        return nodes.Display(*self.span(start), "tuple", items)

    def _list_or_set(self, node: cst.List | cst.Set) -> Expr:
        is_list = isinstance(node, cst.List)
        start = self.seek("[" if is_list else "{")
        items = self._items(node.elements)
        self.seek("]" if is_list else "}")
        return nodes.Display(*self.span(start), "list" if is_list else "set", items)

    def _dict(self, node: cst.Dict) -> Expr:
        start = self.seek("{")
        keys, values = [], []
        for element in node.elements:
            keys.append(self.expression(element.key) if isinstance(element, cst.DictElement) else None)
            values.append(self.after(":" if keys[-1] else "**", element.value))
        self.seek("}")
        return nodes.DictDisplay(*self.span(start), tuple(keys), tuple(values))

    def _generator(self, node: cst.GeneratorExp) -> Expr:
        element = self.expression(node.elt)
        start = self.outer_start
        clauses = self._clauses(node.for_in)
        return nodes.Comprehension(*self.span(start), "generator", None, element, clauses)

    def _list_or_set_comprehension(self, node: cst.ListComp | cst.SetComp) -> Expr:
        is_list = isinstance(node, cst.ListComp)
        start = self.seek("[" if is_list else "{")
        element, clauses = self.expression(node.elt), self._clauses(node.for_in)
        self.seek("]" if is_list else "}")
        return nodes.Comprehension(*self.span(start), "list" if is_list else "set", None, element, clauses)

    def _dict_comprehension(self, node: cst.DictComp) -> Expr:
        start = self.seek("{")
        key = self.expression(node.key) if isinstance(node, cst.DictComp) else None
        value, clauses = self.after(":" if key else "**", node.value), self._clauses(node.for_in)
        self.seek("}")
        if key is None:  # `{**each for each in dicts}`
            return nodes.Opaque(*self.span(start))
        return nodes.Comprehension(*self.span(start), "dict", key, value, clauses)

    def _clauses(self, node: cst.CompFor | None) -> tuple[nodes.Clause, ...]:
        clauses = []
        while node:
            start = self.seek_all("async", "for") if node.asynchronous else self.seek("for")
            target, iterable = self.expression(node.target), self.after("in", node.iter)
            conditions = tuple([self.after("if", condition.test) for condition in node.ifs])
            clauses.append(nodes.Clause(*self.span(start), target, iterable, conditions))
            node = node.inner_for_in
        return tuple(clauses)

    def _arithmetic(self, node: cst.BinaryOperation) -> Expr:
        links = [node]
        while type(left := links[-1].left) is cst.BinaryOperation and not left.lpar:
            links.append(left)
        steps = [(OPERATORS[type(link.operator).__name__], link.right) for link in reversed(links)]
        start, operands = self._operands(left, steps)
        return nodes.Arithmetic(*self.span(start), operands, tuple([operator for operator, _ in steps]))

    def _comparison(self, node: cst.Comparison) -> Expr:
        steps = [(OPERATORS[type(each.operator).__name__], each.comparator) for each in node.comparisons]
        start, operands = self._operands(node.left, steps)
        return nodes.Compare(*self.span(start), operands, tuple([operator for operator, _ in steps]))

    def _logical(self, node: cst.BooleanOperation) -> Expr:
        links, kind = [node], type(node.operator)
        while type(left := links[-1].left) is cst.BooleanOperation and type(left.operator) is kind and not left.lpar:
            links.append(left)
        operator: Literal["and", "or"] = "and" if kind is cst.And else "or"
        start, operands = self._operands(left, [(operator, link.right) for link in reversed(links)])
        return nodes.Logical(*self.span(start), operator, operands)

    def _operands(
        self, first: cst.BaseExpression, steps: Sequence[tuple[str, cst.BaseExpression]]
    ) -> tuple[int, tuple[Expr, ...]]:
        operands = [self.expression(first)]
        start = self.outer_start
        for operator, operand in steps:
            self.seek_all(*operator.split())
            operands.append(self.expression(operand))
        return start, tuple(operands)

    def _unary(self, node: cst.UnaryOperation) -> Expr:
        operator = _UNARY[type(node.operator)]
        start = self.seek(operator)
        operand = self.expression(node.expression)
        return nodes.Unary(*self.span(start), operator, operand)

    def _conditional(self, node: cst.IfExp) -> Expr:
        start, (body, test, orelse) = self._operands(node.body, [("if", node.test), ("else", node.orelse)])
        return nodes.IfExp(*self.span(start), test, body, orelse)

    def _lambda(self, node: cst.Lambda) -> Expr:
        start = self.seek("lambda")
        parameters, body = self.parameters(node.params), self.after(":", node.body)
        return nodes.Lambda(*self.span(start), parameters, body)

    def _walrus(self, node: cst.NamedExpr) -> Expr:
        start, (target, value) = self._operands(node.target, [(":=", node.value)])
        assert isinstance(target, nodes.Name)
        return nodes.Walrus(*self.span(start), target, value)

    def _yield(self, node: cst.Yield) -> Expr:
        start = self.seek("yield")
        value = self.after("from", node.value.item) if isinstance(node.value, cst.From) else self.optional(node.value)
        return nodes.Yield(*self.span(start), value, isinstance(node.value, cst.From))

    def _await(self, node: cst.Await) -> Expr:
        start = self.seek("await")
        value = self.expression(node.expression)
        self.outer_start = start
        return value


_LOWERINGS: dict[str, Callable[[ExpressionLowering, Any], Expr]] = {
    "Name": ExpressionLowering._name,
    "Integer": ExpressionLowering._number,
    "Float": ExpressionLowering._number,
    "Imaginary": ExpressionLowering._number,
    "Ellipsis": ExpressionLowering._ellipsis,
    "SimpleString": ExpressionLowering._string,
    "FormattedString": ExpressionLowering._formatted_string,
    "TemplatedString": ExpressionLowering._formatted_string,
    "ConcatenatedString": ExpressionLowering._adjacent_strings,
    "Attribute": ExpressionLowering._postfix_chain,
    "Call": ExpressionLowering._postfix_chain,
    "Subscript": ExpressionLowering._postfix_chain,
    "StarredElement": ExpressionLowering._starred,
    "Tuple": ExpressionLowering._tuple,
    "List": ExpressionLowering._list_or_set,
    "Set": ExpressionLowering._list_or_set,
    "Dict": ExpressionLowering._dict,
    "GeneratorExp": ExpressionLowering._generator,
    "ListComp": ExpressionLowering._list_or_set_comprehension,
    "SetComp": ExpressionLowering._list_or_set_comprehension,
    "DictComp": ExpressionLowering._dict_comprehension,
    "StarredDictComp": ExpressionLowering._dict_comprehension,
    "BinaryOperation": ExpressionLowering._arithmetic,
    "Comparison": ExpressionLowering._comparison,
    "BooleanOperation": ExpressionLowering._logical,
    "UnaryOperation": ExpressionLowering._unary,
    "IfExp": ExpressionLowering._conditional,
    "Lambda": ExpressionLowering._lambda,
    "NamedExpr": ExpressionLowering._walrus,
    "Yield": ExpressionLowering._yield,
    "Await": ExpressionLowering._await,
}
