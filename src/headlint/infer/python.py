"""Python's built-in functions."""

from __future__ import annotations

import builtins

from headlint.infer.budgets import MAX_LENGTH
from headlint.infer.calls import Bound, Builtin, Invocation, Table, first_argument, literal
from headlint.infer.constants import Const, compute
from headlint.infer.containers import Items, ListValue, Range, reordered
from headlint.infer.dicts import DictValue, new_dict
from headlint.infer.library import External
from headlint.infer.modules import Module
from headlint.infer.names import load
from headlint.infer.objects import FOREIGN, Class, Descriptor, Function, Instance, Super
from headlint.infer.statements import EXITED
from headlint.infer.values import ABSENT, FALSE, TRUE, Condition, Known, Unknown, UnknownInteger, Value

BUILTINS = Table()
_PLAIN_TYPES: dict[type[Value], type] = {Items: tuple, Range: range, ListValue: list, DictValue: dict}

BUILTINS.add("object", Class("object"))
BUILTINS.define("exit quit")(lambda call: EXITED)
BUILTINS.define("len", "value")(lambda call: call.run.length(call.given("value") or Items([])))
BUILTINS.define("bool", "value")(lambda call: call.run.truth(call.given("value") or FALSE))
BUILTINS.define("sum", "items")(lambda call: call.run.item(_contents(call), Const(0)).vague())
BUILTINS.define("iter")(first_argument)
BUILTINS.define("dict")(new_dict)
BUILTINS.define("tuple", "items")(lambda call: _contents(call))
BUILTINS.define("list", "items")(lambda call: ListValue(call.run, _contents(call), call.node))
BUILTINS.define("sorted", "items")(lambda call: ListValue(call.run, reordered(call.run, _contents(call))))
BUILTINS.define("set frozenset", "items")(lambda call: ListValue(call.run, call.run.some(_contents(call).typical())))
BUILTINS.define("next", "items")(lambda call: call.run.item(_contents(call), Const(0)))


def _contents(call: Invocation) -> Items:
    given = call.given("items")
    items = call.run.items(given) if given else Items([])
    return Items(items.values, items.counted)


def _define_pure(name: str) -> None:
    def handler(call: Invocation) -> Value:
        subject = call.run.one(first_argument(call))
        digits = literal(call.run.one(call.positional[-1]), int) if name == "round" and call.positional[1:] else 0
        if isinstance(subject, Known):
            if digits and digits < -MAX_LENGTH:  # Python would work out that power of ten
                return subject.vague()
            result = compute(call, getattr(builtins, name))
            # A cast that changes nothing keeps the literal's place, for a fix to edit.
            return subject if isinstance(result, Known) and repr(result.value) == repr(subject.value) else result
        if name in ("int", "float", "round") and not isinstance(subject, Unknown):
            return call.run.call_method(subject, name, *call.positional[1:])
        return subject if name == "int" and isinstance(subject, UnknownInteger) else subject.vague()

    BUILTINS.define(name)(handler)


for _name in ("int", "float", "str", "abs", "min", "max", "round"):
    _define_pure(_name)
for _name in ("staticmethod", "classmethod", "property"):
    BUILTINS.define(_name)(lambda call, kind=_name: Descriptor(kind, first_argument(call)))


@BUILTINS.define("print display repr format id open input any all hash dir")
def _at_run_time(call: Invocation) -> Value:
    Items(call.positional).publish(call.run, 3)
    return Unknown("it is only known at run time")


@BUILTINS.define("range")
def _range(call: Invocation) -> Value:
    bounds = [literal(call.run.narrow(bound), int) for bound in call.positional]
    known = [bound for bound in bounds if bound is not None]
    if not 0 < len(known) == len(bounds) <= 3 or known[2:] == [0]:
        return call.run.some(UnknownInteger())
    return Range.of(range(*known))


@BUILTINS.define("reversed", "items")
def _reversed(call: Invocation) -> Value:
    return call.run.item(_contents(call), Const(slice(None, None, -1)))


@BUILTINS.define("enumerate", "items start")
def _enumerate(call: Invocation) -> Value:
    items, start = _contents(call), call.literal(int, "start", default=0)
    if items.exact and start is not None:
        return Items(Items([Const(index), item]) for index, item in enumerate(items.values, start))
    return items.each(call.run, lambda item: Items([UnknownInteger(), item]))


@BUILTINS.define("zip")
def zipped(call: Invocation) -> Items:
    run = call.run
    if call.rest is not None:  # `zip(*rows)` turns rows into columns
        row = run.items(run.items(call.rest).typical())
        return row.each(run, run.some)
    columns = [run.items(argument) for argument in call.positional]
    if all(column.exact for column in columns):
        return Items(map(Items, zip(*(column.values for column in columns), strict=False)))
    return run.some(Items(column.typical() for column in columns))


@BUILTINS.define("map", "function items")
def _map(call: Invocation) -> Value:
    if len(call.positional) != 2:
        return call.opaque("it is mapped over several sequences")
    return _contents(call).each(call.run, lambda item: call.run.call(call.positional[0], item))


@BUILTINS.define("filter", "function items")
def _filter(call: Invocation) -> Value:
    return call.run.some(_contents(call).typical().vague())


@BUILTINS.define("super", "type receiver")
def _super(call: Invocation) -> Value:
    scope = call.run.scope
    while scope and not (scope.function and scope.function.scope.defines):
        scope = scope.parent
    if scope and scope.function and scope.function.node.parameters:
        receiver = call.get("receiver") or scope.variables.get(scope.function.node.parameters[0].name)
        after = call.get("type")
        after = after if isinstance(after, Class) else scope.function.scope.defines
        if isinstance(receiver, Instance) and after:
            return Super(receiver, after)
    return Unknown("it comes from a base class that is not in sight")


@BUILTINS.define("type", "value")
def _type(call: Invocation) -> Value:
    value = call["value"]
    if isinstance(value, Instance):
        return value.type if value.type.scope or FOREIGN not in value.type.lineage else value.vague()
    plain = _plain_type(value)
    return BUILTINS.get(plain.__name__, value.vague()) if plain else value.vague()


def _plain_type(value: Value) -> type | None:
    return type(value.value) if isinstance(value, Known) else _PLAIN_TYPES.get(type(value))


@BUILTINS.define("isinstance", "value type")
def _isinstance(call: Invocation) -> Value:
    value, wanted = call.run.one(first_argument(call)), call["type"]
    types = wanted.values if isinstance(wanted, Items) else (wanted,)
    answers = {_is_instance(call, value, call.run.one(one)) for one in types}
    if True in answers or None not in answers:
        return TRUE if True in answers else FALSE
    if isinstance(value, Unknown) and (written := call.argument("type")):
        return value.tests.setdefault(("isinstance", written.text), Condition().test())
    return Condition().test()


def _is_instance(call: Invocation, value: Value, wanted: Value) -> bool | None:
    if isinstance(value, Unknown):
        return None
    if isinstance(wanted, External):
        wanted = call.run.library.resolve(wanted.name) or wanted
    for name in ("int", "float", "str", "bool", "list", "tuple", "dict"):
        if wanted is BUILTINS[name]:
            if isinstance(value, Instance) and FOREIGN in value.type.lineage:
                return None
            return issubclass(_plain_type(value) or object, getattr(builtins, name))
    if not isinstance(wanted, Class):
        return None
    return value.is_a(wanted)


@BUILTINS.define("callable", "value")
def _callable(call: Invocation) -> Value:
    value = call.run.one(first_argument(call))
    if isinstance(value, Function | Class | Bound | Builtin | External):
        return TRUE
    if isinstance(value, Instance) and value.method("__call__"):
        return TRUE
    return FALSE if _plain_type(value) else Condition().test()


def _has_attribute(call: Invocation) -> Value:
    owner, name = call["owner"], call.literal(str, "name")
    if isinstance(owner, Unknown):
        return owner.tests.setdefault(("hasattr", name), Condition().test())
    if isinstance(owner, Instance) and name:
        if owner.type.find(name) is not None:
            return TRUE
        if name in owner.fields or owner.is_transparent:
            return call.run.split(owner.fields.get(name, ABSENT), lambda value: FALSE if value is ABSENT else TRUE)
    if name and isinstance(owner, Module | External) and not isinstance(call.run.attribute(owner, name), Unknown):
        return TRUE
    return Condition().test()


BUILTINS.define("hasattr", "owner name")(_has_attribute)


@BUILTINS.define("getattr", "owner name default")
def _getattr(call: Invocation) -> Value:
    owner, name, default = call["owner"], call.literal(str, "name"), call.given("default")
    if name is None:
        return External(f"{owner.name}.?", call.node) if isinstance(owner, External) else call["name"].vague()
    if default is None or isinstance(owner, Unknown):
        return call.run.attribute(owner, name)
    return call.run.decide(_has_attribute(call), lambda: call.run.attribute(owner, name), lambda: default)


@BUILTINS.define("setattr", "owner name value")
def _setattr(call: Invocation) -> None:
    owner, name = call["owner"], call.literal(str, "name")
    cause = "it may be set by a `setattr` with an unknown name"
    if name is not None:
        call.run.set_attribute(owner, name, call.given("value") or owner.vague())
    elif isinstance(owner, Instance):
        owner.forget(call.run, cause)
        owner.escape(call.run)
    elif isinstance(owner, Class) and owner.scope:
        for setting in [key for key, value in owner.scope.variables.items() if isinstance(value, Known)]:
            call.run.store(owner.scope.variables, setting, Unknown(cause))


@BUILTINS.define("vars", "owner")
def _vars(call: Invocation) -> Value:
    return call.run.attribute(call["owner"], "__dict__")


@BUILTINS.define("globals")
def _globals(call: Invocation) -> Value:
    assert call.run.scope
    return Module.around(call.run.scope.globals)


@BUILTINS.define("eval", "text")
def _eval(call: Invocation) -> Value:
    """Only a dotted name is followed, as in `eval(args.model)(...)`."""
    first, *rest = (call.literal(str, "text") or "").split(".")
    if call.run.scope is None or not all(part.isidentifier() for part in (first, *rest)):
        return Unknown("it comes from `eval`")
    value = load(call.run, first, call.run.scope)
    for name in rest:
        value = call.run.attribute(value, name)
    return value
