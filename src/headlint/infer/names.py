"""Reading and binding names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from headlint.infer.constants import Const
from headlint.infer.containers import ListValue
from headlint.infer.library import External
from headlint.infer.modules import Imported, Module
from headlint.infer.objects import Class, Function, erase
from headlint.infer.scopes import Scope
from headlint.infer.values import Unknown, Value
from headlint.syntax import nodes

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter

IDENTIFIER = re.compile(r"[^\W\d]\w*")


def load(run: Interpreter, name: str, scope: Scope) -> Value:
    if (owner := scope.owner(name)) and (found := owner.read(run, name)):
        return found
    if found := run.modules.from_imports(scope, name) or run.library.get(f"builtins.{name}"):
        return found
    if name in run.library.conventional:
        return External(run.library.conventional[name])
    return scope.globals.variables.setdefault(("unbound", name), Unknown(f"nothing in sight defines `{name}`"))


def bind(run: Interpreter, name: str, value: Value, scope: Scope) -> None:
    run.store(scope.declared.get(name, scope).variables, name, value)


def assign(run: Interpreter, target: nodes.Expr, value: Value, scope: Scope) -> None:
    match target:
        case nodes.Name():
            bind(run, target.id, value, scope)
        case nodes.Attribute():
            run.set_attribute(run.evaluate(target.value, scope), target.attr, value)
        case nodes.Subscript():
            run.set_item(run.evaluate(target.value, scope), run.evaluate(target.index, scope), value)
        case nodes.Display():
            for part, item in zip(target.items, _parts(run, target, value), strict=True):
                assign(run, part.value if isinstance(part, nodes.Starred) else part, item, scope)


def _parts(run: Interpreter, target: nodes.Display, value: Value) -> Iterable[Value]:
    count = len(target.items)
    star = next((index for index, part in enumerate(target.items) if isinstance(part, nodes.Starred)), None)
    if star is None:
        return run.unpack(value, count)
    after = star + 1 - count
    return [
        *(run.item(value, Const(index), target) for index in range(star)),
        ListValue(run, run.items(run.item(value, Const(slice(star, after or None)), target))),
        *(run.item(value, Const(index), target) for index in range(after, 0)),
    ]


def forget(run: Interpreter, names: Iterable[str], scope: Scope, cause: str) -> None:
    """Make unknown whatever code that was not followed could have changed through these names."""
    pending, seen = list(names), set(names)
    while pending:
        value = scope.variables.get(name := pending.pop())
        if isinstance(value, Function | Class) and value.node:
            mentioned = set(IDENTIFIER.findall(value.node.text)) - seen
            pending += mentioned
            seen |= mentioned
        elif value is None:
            run.store(scope.variables, ("unbound", name), Unknown(cause))
        elif not isinstance(value, External | Imported | Module):
            erase(run, value, cause)
            bind(run, name, Unknown(cause), scope)
