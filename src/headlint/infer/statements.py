"""Executing each kind of statement. The result is an Exit, RAISED, nothing, or a Branch of those."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from headlint.infer import definitions
from headlint.infer.budgets import MAX_ARMS
from headlint.infer.calls import literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.library import External
from headlint.infer.loops import BREAK, CONTINUE, Exit, in_order, repeat, replaced
from headlint.infer.modules import Imported, Module
from headlint.infer.names import assign, bind, forget
from headlint.infer.objects import Instance
from headlint.infer.paths import RAISED, Changes
from headlint.infer.scopes import Scope
from headlint.infer.values import FALSE, NONE, Condition, Known, Unknown, UnknownInteger, Value, leaves
from headlint.syntax import nodes

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


_COUNTER = re.compile(r"\n[ \t]*(\w+) *[-+]= *1\b(?!\.)")


def execute(run: Interpreter, scope: Scope, node: nodes.Stmt) -> Value | None:
    run.spend()
    return _EXECUTORS[type(node)](run, node, scope)


def run_block(run: Interpreter, block: nodes.Block, scope: Scope) -> Value:
    return in_order(run, block, partial(execute, run, scope))


def run_function(run: Interpreter, node: nodes.FunctionDef | nodes.Lambda, scope: Scope) -> Value:
    if isinstance(node, nodes.Lambda):
        return run.evaluate(node.body, scope)
    if node.source.text.find("yield", node.start, node.end) >= 0 and any(_yields(node.body)):
        scope.yielded = ListValue(run, Items([]))
    outcome = run_block(run, node.body, scope)
    if outcome is RAISED:
        return Unknown(f"{node.name} always raises")
    return scope.yielded or replaced(outcome, lambda leaf: (leaf.result if isinstance(leaf, Exit) else None) or leaf)


def _yields(block: nodes.Block) -> Iterator[nodes.Yield]:
    pending: list[nodes.Node] = list(block)
    while pending:
        if isinstance(node := pending.pop(), nodes.Yield):
            yield node
        elif not isinstance(node, nodes.FunctionDef | nodes.Lambda):
            pending += node.children()


def _expression(run: Interpreter, node: nodes.ExprStmt, scope: Scope) -> Value | None:
    return RAISED if run.evaluate(node.value, scope) is EXITED else None


EXITED = Unknown("the program exits first")  # what `sys.exit()` gives


def _assign(run: Interpreter, node: nodes.Assign, scope: Scope) -> None:
    if node.value is not None:
        value = run.evaluate(node.value, scope)
        for target in node.targets:
            assign(run, target, value, scope)


def _augmented_assign(run: Interpreter, node: nodes.AugAssign, scope: Scope) -> None:
    old, operand = run.narrow(run.evaluate(node.target, scope)), run.evaluate(node.value, scope)
    if isinstance(old, ListValue) and node.operator == "+":
        old.extend(run, run.items(operand))
        return
    if isinstance(old, Instance) and node.operator == "+" and (extend := old.method("__iadd__")):
        new = run.call(extend, operand)
    elif run.uncounted_loops and isinstance(old, Known) and isinstance(run.narrow(operand), Known):
        new = UnknownInteger() if isinstance(old.value, int) else Unknown("it changes in a loop")
    else:
        new = run.operate(node.operator, old, operand, node.value)
    assign(run, node.target, new, scope)


def _return(run: Interpreter, node: nodes.Return, scope: Scope) -> Value:
    return Exit(run.evaluate(node.value, scope) if node.value else NONE)


def _keyword(run: Interpreter, node: nodes.Keyword, scope: Scope) -> Value | None:
    return {"break": BREAK, "continue": CONTINUE, "raise": RAISED}.get(node.word)


def _assert(run: Interpreter, node: nodes.Assert, scope: Scope) -> Value | None:
    return RAISED if isinstance(node.test, nodes.Constant) and not node.test.value else None


def _delete(run: Interpreter, node: nodes.Delete, scope: Scope) -> None:
    for target in node.targets:
        if isinstance(target, nodes.Subscript):
            run.call_method(run.evaluate(target.value, scope), "pop", run.evaluate(target.index, scope))
        else:
            assign(run, target, Unknown("it was deleted"), scope)


def _declare(run: Interpreter, node: nodes.Declare, scope: Scope) -> None:
    for name in node.names:
        enclosing = scope.parent.owner(name) if scope.parent and node.scope == "nonlocal" else None
        scope.declared[name] = enclosing or scope.globals


def _if(run: Interpreter, node: nodes.If, scope: Scope, start: int = 0, undecided: int = 0) -> Value:
    for index in range(start, len(node.arms)):
        if undecided >= MAX_ARMS:
            return _blur(run, [*(arm.body for arm in node.arms[index:]), node.orelse], scope)
        arm = node.arms[index]
        if (truth := run.narrow(run.truth(run.evaluate(arm.test, scope)))) is not FALSE:
            return run.decide(
                truth,
                lambda: run_block(run, arm.body, scope),  # noqa: B023
                lambda: _if(run, node, scope, index + 1, undecided + 1),  # noqa: B023
            )
    return run_block(run, node.orelse, scope)


def _blur(run: Interpreter, blocks: list[nodes.Block], scope: Scope) -> Value:
    """One of the blocks runs, and there are too many to keep apart: all that any of them writes becomes unknown."""
    unknown = Unknown("too many branches disagree about it")
    written: Changes = {}
    events, returns = len(run.events), False
    for block in blocks:
        outcome, changes = run.trial(partial(run_block, run, block, scope))
        returns |= any(isinstance(leaf, Exit) and leaf.result for leaf in leaves(outcome))
        written |= changes
    del run.events[events:]
    run.keep({where: (cells, unknown) for where, (cells, _) in written.items()})
    return run.fork(Condition(), lambda: Exit(unknown), lambda: None) if returns else NONE


def _for(run: Interpreter, node: nodes.For, scope: Scope) -> Value:
    def body(item: Value) -> Value:
        assign(run, node.target, item, scope)
        return run_block(run, node.body, scope)

    items = run.items(run.evaluate(node.iterable, scope))
    return _after_loop(run, repeat(run, items, body, partial(_forget_counters, run, node, scope)), node.orelse, scope)


def _while(run: Interpreter, node: nodes.While, scope: Scope) -> Value:
    if run.narrow(run.truth(run.evaluate(node.test, scope))) is FALSE:
        return run_block(run, node.orelse, scope)
    outcome = repeat(
        run, run.some(NONE), lambda _: run_block(run, node.body, scope), partial(_forget_counters, run, node, scope)
    )
    return _after_loop(run, outcome, node.orelse, scope)


def _forget_counters(run: Interpreter, loop: nodes.Stmt, scope: Scope) -> None:
    for name in _COUNTER.findall(loop.text):
        if literal(scope.variables.get(name), int) is not None:
            bind(run, name, UnknownInteger(), scope)


def _after_loop(run: Interpreter, outcome: Value, orelse: nodes.Block, scope: Scope) -> Value:
    if orelse:
        ended = outcome
        outcome = in_order(run, [(), orelse], lambda block: run_block(run, block, scope) if block else ended)
    return replaced(outcome, lambda leaf: NONE if leaf is BREAK else leaf)


def _try(run: Interpreter, node: nodes.Try, scope: Scope) -> Value:
    def attempt() -> Value:
        outcome = run_block(run, node.body + node.orelse, scope)
        return recover() if outcome is RAISED and node.handlers else outcome

    def recover() -> Value:
        handler = node.handlers[0]
        if handler.name:
            bind(run, handler.name, Unknown("it is an exception"), scope)
        return run_block(run, handler.body, scope)

    # Most handlers only report. One that builds something, as after a failed `load_model`, is a real alternative.
    imports = any(isinstance(statement, nodes.Import | nodes.ImportFrom) for statement in node.body)
    if node.handlers and not imports and any(map(_builds, node.handlers[0].body)):
        outcome = run.fork(Condition(default=True), attempt, recover)
    else:
        outcome = attempt()
    final = run_block(run, node.final, scope)
    return final if outcome is NONE else outcome


def _builds(statement: nodes.Stmt) -> bool:
    return isinstance(statement, nodes.Assign) and isinstance(statement.value, nodes.Call)


def _with(run: Interpreter, node: nodes.With, scope: Scope) -> Value:
    for item in node.items:
        value = run.evaluate(item.context, scope)
        if isinstance(value, Instance) and (enter := value.method("__enter__")):
            value = run.call(enter)
        elif isinstance(value, ListValue):  # a generator under `@contextmanager`
            value = value.items(run).typical()
        if item.target:
            assign(run, item.target, value, scope)
    return run_block(run, node.body, scope)


def _import(run: Interpreter, node: nodes.Import, scope: Scope) -> None:
    for alias in node.names:
        dotted = alias.name if alias.asname else alias.name.partition(".")[0]
        bind(run, alias.asname or dotted, run.modules.absolute(dotted, scope.file), scope)


def _import_from(run: Interpreter, node: nodes.ImportFrom, scope: Scope) -> None:
    modules = run.modules
    module = modules.relative(node.module, node.level, scope.file) if node.level else None
    module = module or modules.absolute(node.module, scope.file)
    for alias in node.names:
        if alias.name == "*":
            _import_all(run, module, scope)
        elif isinstance(module, External):
            bind(run, alias.asname or alias.name, External(f"{module.name}.{alias.name}"), scope)
        else:
            place = nodes.Name(alias.source, alias.start, alias.end, alias.name)
            bind(run, alias.asname or alias.name, Imported(module, alias.name, place), scope)


def _import_all(run: Interpreter, module: Value, scope: Scope) -> None:
    scope.globals.stars.append(module)
    if not isinstance(module, Module):
        return
    for name in _plain_variables(scope):
        if module.exports(run, name) not in (None, scope.variables[name]):
            bind(run, name, Unknown(f"`import *` may replace `{name}`"), scope)


def _plain_variables(scope: Scope) -> list[str]:
    """The names that a scope has bound so far, other than by importing, less Python's own."""
    imported = External | Imported | Module
    names = (name for name, value in scope.variables.items() if not isinstance(value, imported))
    return [name for name in names if isinstance(name, str) and not name.startswith("__")]


def _unreadable(run: Interpreter, node: nodes.Unreadable, scope: Scope) -> None:
    forget(
        run,
        _plain_variables(scope) if node.names is None else node.names,
        scope,
        "code that could not be read may change it",
    )


_EXECUTORS: dict[type, Callable[[Interpreter, Any, Scope], Value | None]] = {
    nodes.ExprStmt: _expression,
    nodes.Assign: _assign,
    nodes.AugAssign: _augmented_assign,
    nodes.Return: _return,
    nodes.Keyword: _keyword,
    nodes.Assert: _assert,
    nodes.Delete: _delete,
    nodes.Declare: _declare,
    nodes.If: _if,
    nodes.For: _for,
    nodes.While: _while,
    nodes.Try: _try,
    nodes.With: _with,
    nodes.FunctionDef: definitions.define_function,
    nodes.ClassDef: definitions.define_class,
    nodes.Import: _import,
    nodes.ImportFrom: _import_from,
    nodes.Unreadable: _unreadable,
}
