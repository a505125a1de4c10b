"""`def` and `class` statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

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
        if isinstance(decorator, Builtin | Function | Bound):
            with run.without_callbacks():
                result = run.call(decorator, defined)
            defined = result if isinstance(result, Function | Class | Descriptor) else defined
    return defined
