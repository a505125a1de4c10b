"""Evaluating each kind of expression."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from headlint.infer import loops
from headlint.infer.calls import Invocation, literal
from headlint.infer.constants import Const, attempt, constant
from headlint.infer.containers import Items, ListValue, Span
from headlint.infer.dicts import DictValue
from headlint.infer.library import External
from headlint.infer.names import assign, load
from headlint.infer.objects import Function
from headlint.infer.scopes import Scope
from headlint.infer.values import FALSE, NONE, TRUE, Branch, Known, Test, Unknown, Value
from headlint.syntax import nodes

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


def _constant(run: Interpreter, node: nodes.Constant, scope: Scope) -> Value:
    return Const(node.value, node)


def _f_string(run: Interpreter, node: nodes.FString, scope: Scope) -> Value:
    parts = [Const(part) if isinstance(part, str) else run.narrow(run.evaluate(part, scope)) for part in node.parts]
    known = [str(part.value) for part in parts if isinstance(part, Known)]
    if node.formatted or len(known) < len(parts):
        Items(parts).publish(run)
        return Unknown("it is text that is put together at run time")
    return constant("".join(known))


def _name(run: Interpreter, node: nodes.Name, scope: Scope) -> Value:
    value = load(run, node.id, scope)
    return External(value.name, node) if type(value) is External and value.origin is None else value


def _attribute(run: Interpreter, node: nodes.Attribute, scope: Scope) -> Value:
    return run.attribute(run.evaluate(node.value, scope), node.attr, node)


def _subscript(run: Interpreter, node: nodes.Subscript, scope: Scope) -> Value:
    return run.item(run.evaluate(node.value, scope), run.evaluate(node.index, scope), node)


def _slice(run: Interpreter, node: nodes.Slice, scope: Scope) -> Value:
    bounds = [run.narrow(run.evaluate(part, scope)) if part else NONE for part in (node.lower, node.upper, node.step)]
    known = [bound.value for bound in bounds if isinstance(bound, Known) and isinstance(bound.value, int | None)]
    return Const(slice(*known)) if len(known) == len(bounds) else Span()


def _call(run: Interpreter, node: nodes.Call, scope: Scope) -> Value:
    callee = run.evaluate(node.func, scope)
    call = Invocation(run, node, [], {}, written=True)
    unpacked = []
    for argument in node.args:
        value = run.evaluate(argument.value, scope)
        if argument.star:
            unpacked.append((len(call.positional), argument.star, value))
        elif argument.keyword:
            call.keywords[argument.keyword] = value
        else:
            call.positional.append(value)
        if value.origin is not None and type(callee) is External:
            run.consumers[value.origin].add(node)
    run.spend()
    run.scope = scope
    run.trail.append(node)
    result = run.cases(lambda: run.invoke(callee, _unpacked(call, unpacked))) if unpacked else run.invoke(callee, call)
    run.trail.pop()
    return result


def _unpacked(call: Invocation, starred: list[Any]) -> Invocation:
    """The call with its `*` and `**` arguments spread out."""
    run = call.run
    call = call.with_arguments(list(call.positional), dict(call.keywords))
    for index, star, value in reversed(starred):
        if star == "*":
            items = run.items(value)
            run.spend(len(items.values))
            if items.exact:
                call.positional[index:index] = items.values
            else:
                call.rest = Items(call.positional[:index]) + items + Items(call.positional[index:])
                call.open = True
                del call.positional[index:]
        elif isinstance(options := run.one(value), DictValue):
            call.open |= not options.complete
            for name, option in options.entries.items():
                if isinstance(name, str):
                    call.keywords[name] = (
                        Unknown(f"`{name}` is given on some paths only") if option.optional else option
                    )
        else:
            call.open = True
    return call


def _display(run: Interpreter, node: nodes.Display, scope: Scope) -> Value:
    values: list[Value] = []
    counted = True
    for item in node.items:
        if isinstance(item, nodes.Starred):
            spread = run.items(run.evaluate(item.value, scope))
            values += spread.values
            counted &= spread.counted
        else:
            values.append(run.evaluate(item, scope))
    items = Items([], counted, node) + Items(values)
    items.origin = node
    return items if node.kind == "tuple" else ListValue(run, items, node)


def _dict_display(run: Interpreter, node: nodes.DictDisplay, scope: Scope) -> Value:
    result = DictValue(run.cells(), node)
    for key, value_node in zip(node.keys, node.values, strict=True):
        value = run.evaluate(value_node, scope)
        if key is None:
            run.split(value, lambda source: result.update(run, source))
        else:
            run.set_item(result, run.evaluate(key, scope), value)
    return result


def _arithmetic(run: Interpreter, node: nodes.Arithmetic, scope: Scope) -> Value:
    result = run.evaluate(node.operands[0], scope)
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        result = run.operate(operator, result, run.evaluate(operand, scope), node)
    return result


def _compare(run: Interpreter, node: nodes.Compare, scope: Scope) -> Value:
    operands = [run.evaluate(operand, scope) for operand in node.operands]
    tests = [run.compare(operator, operands[i], operands[i + 1], node) for i, operator in enumerate(node.operators)]
    result = tests[0]
    for test in tests[1:]:
        result = run.decide(run.truth(result), lambda test=test: run.truth(test), lambda: FALSE)  # type: ignore[misc]
    return result


def _logical(run: Interpreter, node: nodes.Logical, scope: Scope) -> Value:
    def join(left: Value, operand: nodes.Expr) -> Value:
        def right() -> Value:
            return run.evaluate(operand, scope)

        truth = run.truth(left)
        if node.operator == "and":
            return run.decide(truth, right, lambda: FALSE if isinstance(truth, Branch) else left)
        return run.decide(truth, lambda: TRUE if isinstance(left, Test) else left, right)

    result = run.evaluate(node.operands[0], scope)
    for operand in node.operands[1:]:
        result = join(result, operand)
    return result


def _unary(run: Interpreter, node: nodes.Unary, scope: Scope) -> Value:
    operand = run.evaluate(node.operand, scope)
    if node.operator == "not":
        return run.negation(operand)
    if node.operator == "~":
        return operand.vague()
    if node.operator == "+":
        return operand
    if literal(operand, float) is not None:
        negative = attempt(lambda number: -number, vars(operand)["value"])
        negative.origin = node if isinstance(node.operand, nodes.Constant) else None
        return negative
    return run.operate("*", operand, Const(-1), node)


def _if_expression(run: Interpreter, node: nodes.IfExp, scope: Scope) -> Value:
    truth = run.truth(run.evaluate(node.test, scope))
    return run.decide(truth, lambda: run.evaluate(node.body, scope), lambda: run.evaluate(node.orelse, scope))


def function(run: Interpreter, node: nodes.Lambda | nodes.FunctionDef, scope: Scope) -> Function:
    defaults = {p.name: run.evaluate(p.default, scope) for p in node.parameters if p.default}
    return Function(node, scope, defaults)


def _comprehension(run: Interpreter, node: nodes.Comprehension, scope: Scope) -> Value:
    inner = scope.child(run.cells())
    inner.parent = scope
    collected = ListValue(run, Items([]))

    def collect(clauses: tuple[nodes.Clause, ...], conditions: tuple[nodes.Expr, ...]) -> None:
        if conditions:
            truth = run.truth(run.evaluate(conditions[0], inner))
            run.decide(truth, lambda: collect(clauses, conditions[1:]), lambda: None)
        elif clauses:

            def body(item: Value) -> None:
                assign(run, clauses[0].target, item, inner)
                collect(clauses[1:], clauses[0].conditions)

            loops.repeat(run, run.items(run.evaluate(clauses[0].iterable, inner)), body)
        else:
            element = run.evaluate(node.element, inner)
            collected.extend(run, Items([Items([run.evaluate(node.key, inner), element]) if node.key else element]))

    collect(node.clauses, ())
    if node.kind == "dict":
        entries = DictValue(run.cells())
        entries.update(run, collected)
        return entries
    if node.kind == "set":
        return ListValue(run, run.some(collected.items(run).typical()))
    return collected


def _walrus(run: Interpreter, node: nodes.Walrus, scope: Scope) -> Value:
    value = run.evaluate(node.value, scope)
    assign(run, node.target, value, scope)
    return value


def _yield(run: Interpreter, node: nodes.Yield, scope: Scope) -> Value:
    value = run.evaluate(node.value, scope) if node.value else NONE
    if isinstance(scope.yielded, ListValue):
        scope.yielded.extend(run, run.items(value) if node.delegates else Items([value]))
    return Unknown("it is sent into a generator")


def _opaque(run: Interpreter, node: nodes.Expr, scope: Scope) -> Value:
    return Unknown("it comes from code that is not Python, or that headlint does not follow")


EVALUATORS: dict[type, Callable[[Interpreter, Any, Scope], Value]] = {
    nodes.Constant: _constant,
    nodes.FString: _f_string,
    nodes.Name: _name,
    nodes.Attribute: _attribute,
    nodes.Subscript: _subscript,
    nodes.Slice: _slice,
    nodes.Call: _call,
    nodes.Display: _display,
    nodes.DictDisplay: _dict_display,
    nodes.Arithmetic: _arithmetic,
    nodes.Compare: _compare,
    nodes.Logical: _logical,
    nodes.Unary: _unary,
    nodes.IfExp: _if_expression,
    nodes.Lambda: function,
    nodes.Comprehension: _comprehension,
    nodes.Walrus: _walrus,
    nodes.Yield: _yield,
    nodes.Starred: _opaque,
    nodes.Opaque: _opaque,
}
