"""`def` and `class` statements."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from headlint.infer.budgets import STEPS_PER_DECORATOR
from headlint.infer.calls import Bound, Builtin
from headlint.infer.expressions import function
from headlint.infer.library import External
from headlint.infer.names import bind
from headlint.infer.objects import FOREIGN, Class, Descriptor, Function
from headlint.infer.scopes import Scope
from headlint.infer.values import Value, leaves
from headlint.syntax import nodes

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


def define_function(run: Interpreter, node: nodes.FunctionDef, scope: Scope) -> None:
    defined = function(run, node, scope)
    if scope.file == run.modules.entry:
        run.functions[node] = defined
    bind(run, node.name, _decorated(run, defined, node.decorators, scope), scope)


def define_class(run: Interpreter, node: nodes.ClassDef, scope: Scope) -> None:
    body = scope.child(run.cells())
    body.is_class = True
    bases = [_base(run, run.evaluate(base, scope)) for base in node.bases]
    run.run_block(node.body, body)
    if FOREIGN in bases:
        bases += [base for method, base in run.library.bases_by_method.items() if method in body.variables][:1]
    defined = Class(node.name, bases, body)
    defined.node = node
    body.defines = defined
    bind(run, node.name, _decorated(run, defined, node.decorators, scope), scope)


def _base(run: Interpreter, value: Value) -> Class:
    value = leaves(run.narrow(value))[0]
    found = run.library.resolve(value.name) if isinstance(value, External) else value
    return found if isinstance(found, Class) else FOREIGN


def _decorated(run: Interpreter, defined: Value, decorators: tuple[nodes.Expr, ...], scope: Scope) -> Value:
    """Apply the decorators that we can follow. The rest, such as `tf.function`, are taken to keep the behaviour."""
    for expression in reversed(decorators):
        decorator = run.evaluate(expression, scope)
        if isinstance(decorator, External):
            decorator = run.library.resolve(decorator.name) or decorator
        if isinstance(decorator, Builtin | Function | Bound) and _code_of(decorator) not in run.costly_decorators:
            with run.without_callbacks():
                result = run.if_cheap(partial(run.call, decorator, defined), STEPS_PER_DECORATOR)
            if result is None:
                run.costly_decorators.add(_code_of(decorator))
            defined = result if isinstance(result, Function | Class | Descriptor) else defined
    return defined


def _code_of(callee: Value) -> Hashable:
    """The same for each closure that one `def` makes."""
    function = callee.function if isinstance(callee, Bound) else callee
    return function.node if isinstance(function, Function) else function
