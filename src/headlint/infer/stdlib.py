"""The parts of the standard library through which settings, paths and callables travel."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path, PurePosixPath

from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.constants import Const, Option, compute
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue, new_dict
from headlint.infer.interpreter import Interpreter
from headlint.infer.library import Library
from headlint.infer.objects import Class, Descriptor, Instance
from headlint.infer.python import BUILTINS
from headlint.infer.statements import EXITED
from headlint.infer.values import FALSE, NONE, Branch, Known, Unknown, Value, leaves
from headlint.syntax import nodes

LIBRARY = Library()  # frameworks add their own entries to it
LIBRARY.update({f"builtins.{name}": value for name, value in BUILTINS.items()})
LIBRARY.packages |= {
    *"abc argparse collections configparser copy csv dataclasses datetime enum functools glob".split(),
    *"importlib itertools json".split(),
    *"logging math os pathlib pickle pprint random re shutil sys time types typing warnings".split(),
    *"easydict pydantic tqdm yaml".split(),
}
define = LIBRARY.define

define("sys.exit")(lambda call: EXITED)
LIBRARY.add("typing.TYPE_CHECKING", FALSE)
define("typing.cast", "type value")(lambda call: call.given("value"))
define("functools.cached_property")(lambda call: Descriptor("property", first_argument(call)))
define("functools.wraps")(lambda call: Builtin(first_argument))
define("collections.OrderedDict easydict.EasyDict")(new_dict)
define("random.shuffle")(lambda call: call.run.call_method(first_argument(call), "sort") and NONE)
define("random.choice", "items")(lambda call: call.run.items(call["items"]).typical())
LIBRARY.library_class("abc.ABC typing.Generic typing.Protocol")
LIBRARY.renames.append((r"^tqdm\.(?:\w+\.)?(?:tqdm_notebook|tqdm)$", "tqdm.tqdm"))
LIBRARY.renames.append((r"^tqdm\.(?:\w+\.)?(?:tnrange|trange)$", "builtins.range"))
LIBRARY.conventional |= {"tqdm": "tqdm.tqdm", "os": "os"}


class Progress(Value):
    """A progress bar: the same items, with methods of its own."""

    def __init__(self, wrapped: Value) -> None:
        self.wrapped = wrapped

    def elements(self, run: Interpreter) -> Value:
        return run.items(self.wrapped)


define("tqdm.tqdm", "iterable")(lambda call: Progress(call.given("iterable") or NONE))


@define("itertools.chain")
def _chain(call: Invocation) -> Value:
    return sum(map(call.run.items, call.positional), Items([])) if not call.open else NONE.vague()


@define("itertools.cycle itertools.islice", "items")
def _cycle(call: Invocation) -> Value:
    return call.run.some(call.run.items(call["items"]).typical())


@define("functools.partial", "function")
def _partial(first: Invocation) -> Value:
    def complete(call: Invocation) -> Value:
        whole = call.with_arguments([*first.positional[1:], *call.positional], first.keywords | call.keywords)
        whole.open |= first.open
        whole.written = False  # its arguments are spread over two calls
        return call.run.invoke(first_argument(first), whole)

    return Builtin(complete)


@define("copy.copy", "value")
def duplicate(call: Invocation) -> Value:
    """A copy whose own fields or items can change without the original's."""
    return _copied(call.run, call.run.one(first_argument(call)), {}, is_deep=False)


define("copy.deepcopy", "value")(lambda call: _copied(call.run, first_argument(call), {}, is_deep=True))


def _copied(run: Interpreter, value: Value, copies: dict[Value, Value], is_deep: bool) -> Value:
    def part(inner: Value) -> Value:
        is_copied = is_deep or (isinstance(value, Instance) and any(type(x) is ListValue for x in leaves(inner)))
        return _copied(run, inner, copies, is_deep) if is_copied else inner

    run.spend()
    if value in copies:
        return copies[value]
    if isinstance(value, Branch):
        return Branch(value.condition, *(_copied(run, side, copies, is_deep) for side in (value.then, value.otherwise)))
    if isinstance(value, Items):
        return Items(map(part, value.values), value.counted, value.origin)
    if isinstance(value, ListValue):
        copies[value] = listed = ListValue(run, Items([]))
        listed.replace(run, Items(map(part, value.items(run).values), value.items(run).counted))
    elif isinstance(value, DictValue):
        copies[value] = mapping = DictValue(run.cells(), value.origin)
        mapping.entries.update((key, part(entry)) for key, entry in value.entries.items())
    elif isinstance(value, Instance):
        copies[value] = instance = Instance(run, value.type, value.origin)
        instance.fields.update((name, part(field)) for name, field in value.fields.items())
    return copies.get(value, value)


@define("importlib.import_module", "name")
def _import_module(call: Invocation) -> Value:
    name = call.literal(str, "name")
    if not name or name.startswith("."):
        return Unknown("it comes from a module that is chosen at run time")
    return call.run.modules.absolute(name, call.node.source.path)


# Paths. A relative one is taken from the entry file's folder.

define("pathlib.Path pathlib.PurePath")(lambda call: compute(call, PurePosixPath))
define("os.path.join")(lambda call: compute(call, posixpath.join))
define("os.path.dirname")(lambda call: compute(call, posixpath.dirname))
define("os.getcwd pathlib.Path.cwd")(lambda call: Const(call.run.modules.entry.parent.as_posix()))
LIBRARY.add("os.pardir os.path.pardir", Const(".."))


def path_in_project(call: Invocation, value: Value | None) -> Path | None:
    if not isinstance(value, Known) or not isinstance(value.value, str | PurePosixPath):
        return None
    return Path(os.path.normpath(call.run.modules.entry.parent / value.value))


@define("os.path.abspath os.path.realpath os.path.normpath", "path")
def _absolute(call: Invocation) -> Value:
    path = path_in_project(call, call.get("path"))
    return Const(path.as_posix()) if path else call["path"].vague()


@define("sys.path.append sys.path.insert sys.path.extend")
def _add_to_search_path(call: Invocation) -> None:
    modules = call.run.modules
    for argument in call.positional[-1:]:
        for value in call.run.items(argument).values if isinstance(argument, Items | ListValue) else [argument]:
            folder = path_in_project(call, call.run.narrow(value))
            if folder and folder.is_relative_to(modules.project.root):
                modules.added.append(folder)


# Records: namespaces, dataclasses and named tuples.

NAMESPACE = LIBRARY.library_class("argparse.Namespace types.SimpleNamespace")


@NAMESPACE.methods.define("__init__", "self")
def _new_namespace(call: Invocation) -> None:
    if isinstance(receiver := call["self"], Instance):
        receiver.adopt_arguments(call)


def _annotated_fields(record: Class) -> list[str]:
    if isinstance(names := record.find("_fields"), Items):
        return [literal(name, str) or "" for name in names.values]
    declarations = [line for base in reversed(record.lineage) if base.node for line in base.node.body]
    targets = [line.targets[0] for line in declarations if isinstance(line, nodes.Assign) and line.annotation]
    return list(dict.fromkeys(target.id for target in targets if isinstance(target, nodes.Name)))


def _new_record(call: Invocation) -> None:
    if not isinstance(record := first_argument(call), Instance):
        return
    record.adopt_arguments(call)
    for name, value in zip(_annotated_fields(record.type), call.positional[1:], strict=False):
        record.fields[name] = value
    if hook := record.method("__post_init__"):
        call.run.call(hook)


def _record_items(call: Invocation) -> Items:
    if not isinstance(record := first_argument(call), Instance):
        return call.run.some(record.vague())
    return Items(call.run.attribute(record, name) for name in _annotated_fields(record.type))


RECORD = LIBRARY.library_class("typing.NamedTuple pydantic.BaseModel")
RECORD.methods.define("__init__")(_new_record)
RECORD.methods.define("__iter__")(_record_items)
RECORD.methods.define("__getitem__", "self index")(lambda call: call.run.item(_record_items(call), call["index"]))


@define("collections.namedtuple", "typename field_names")
def _named_tuple(call: Invocation) -> Value:
    listed = call.literal(str, "field_names")
    items = call.run.items(call["field_names"])
    names = listed.replace(",", " ").split() if listed else [literal(item, str) for item in items.values]
    if None in names or not (listed or items.exact):
        return Unknown("it is a named tuple whose fields are not in sight")
    record = Class(call.literal(str, "typename") or "a named tuple", [RECORD])
    record.methods["_fields"] = Items(map(Const, names))
    return record


@define("dataclasses.dataclass")
def _dataclass(call: Invocation) -> Value:
    if not call.positional:
        return Builtin(_dataclass)
    record = call.positional[0]
    if isinstance(record, Class) and record.scope and "__init__" not in record.scope.variables:
        record.methods.define("__init__")(_new_record)
    return record


@define("dataclasses.field pydantic.Field", "default")
def _field(call: Invocation) -> Value:
    factory = call.get("default_factory")
    return call.run.call(factory) if factory else call.given("default") or Unknown("the field has no default")


define("dataclasses.asdict", "record")(lambda call: call.run.attribute(call["record"], "__dict__").vague())


# Command lines. An option with a default counts as that default.

PARSER = LIBRARY.library_class("ArgumentParser", within="argparse")
PARSER.methods.define("add_argument_group add_mutually_exclusive_group add_subparsers add_parser")(first_argument)
_ACTION_DEFAULTS = {"store_true": False, "store_false": True}


def _options(call: Invocation) -> DictValue:
    options = call.run.one(call.run.attribute(first_argument(call), "options"))
    return options if isinstance(options, DictValue) else DictValue(call.run.cells())


@PARSER.methods.define("__init__", "self")
def _new_parser(call: Invocation) -> None:
    options = DictValue(call.run.cells())
    for parent in call.run.items(call.given("parents") or Items([])).values:
        options.update(call.run, call.run.attribute(parent, "options"))
    call.run.set_attribute(call["self"], "options", options)


@PARSER.methods.define("add_argument")
def _add_argument(call: Invocation) -> None:
    flags = [flag for argument in call.positional[1:] if (flag := literal(argument, str))]
    flag = next((flag for flag in flags if flag.startswith("--")), flags[0] if flags else "")
    name = call.literal(str, "dest") or flag.lstrip("-").replace("-", "_")
    default = call.get("default")
    if default is None and (action := call.literal(str, "action")) in _ACTION_DEFAULTS:
        default = Const(_ACTION_DEFAULTS[action])
    elif isinstance(default, Const) and isinstance(default.value, str) and (convert := call.get("type")):
        default = call.run.call(convert, default)
    _set_option(call, name, default or Unknown(f"the option {flag} has no default"))


@PARSER.methods.define("set_defaults")
def _set_defaults(call: Invocation) -> None:
    if call.open:
        _options(call).escape(call.run)
    for name, default in call.keywords.items():
        _set_option(call, name, default)


def _set_option(call: Invocation, name: str, default: Value) -> None:
    options = _options(call).entries
    value = Option(default.value, default.origin) if isinstance(default, Known) else default
    call.run.store(options, name, value)


@PARSER.methods.define("parse_args parse_intermixed_args", "self args")
def _parse_arguments(call: Invocation) -> Value:
    parsed = Instance(call.run, NAMESPACE, call.node)
    parsed.fields.update(_options(call).entries.items())
    given = call.get("args")
    if isinstance(given, Items | ListValue) and call.run.items(given).values:
        parsed.forget(call.run, "the options are given in the code")
    return parsed


PARSER.methods.define("parse_known_args", "self args")(
    lambda call: Items([_parse_arguments(call), Unknown("it comes from the command line")])
)
