"""`nn.Module` and its containers."""

from __future__ import annotations

from collections.abc import Iterator

from headlint.frameworks.layers import assigned, receiver, set_fields, through, training_flag
from headlint.frameworks.saving import load, save
from headlint.frameworks.tensors import as_output, called_on
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items, ListValue, is_slice
from headlint.infer.dicts import DictValue, new_dict
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Descriptor, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import ABSENT, FALSE, Known, Unknown, UnknownInteger, Value, leaves
from headlint.syntax.nodes import Expr

MODULE = LIBRARY.library_class("Module", within="torch.nn")
LIBRARY.bases_by_method["forward"] = MODULE
_INSIDE = "it is taken from inside another model"
_RETURN_SELF = "to cuda cpu float double half bfloat16 type requires_grad_ share_memory to_empty"

MODULE.methods.define("__init__ zero_grad load_state_dict")(lambda call: None)
MODULE.methods.define(_RETURN_SELF)(first_argument)
LIBRARY.methods_of_unknowns.define("to cuda cpu")(first_argument)
MODULE.methods.define("parameters named_parameters state_dict")(lambda call: Unknown(_INSIDE))
MODULE.methods["training"] = Descriptor("property", Builtin(lambda call: _mode(call.run, receiver(call))))
MODULE.methods["module"] = Descriptor("property", Builtin(first_argument))  # as if wrapped by DataParallel

LIBRARY.define("DataParallel DistributedDataParallel", within="torch.nn torch_geometric.nn")(first_argument)
LIBRARY.define("torch.compile torch.jit.script torch.jit.trace torch.nn.SyncBatchNorm.convert_sync_batchnorm")(
    first_argument
)
LIBRARY.define("FullyShardedDataParallel fully_shard", within="torch.distributed.fsdp")(first_argument)
LIBRARY.define("weight_norm spectral_norm", within="torch.nn.utils torch.nn.utils.parametrizations")(first_argument)
LIBRARY.define("torch.save", "obj f")(lambda call: save(call, call.get("f")))
LIBRARY.define("torch.load", "f")(lambda call: load(call, call.get("f")))


def _callers_mode(run: Interpreter) -> Value:
    return run.notes.get("mode") or training_flag(run)


def _mode(run: Interpreter, module: Instance) -> Value:
    """As the module's own `eval()` or `train()` left it, or else the mode of the module that calls it."""
    inherited = _callers_mode(run)
    return run.split(module.fields.get("mode()", ABSENT), lambda own: inherited if own is ABSENT else own)


@MODULE.methods.define("train", "self mode")
def _set_mode(call: Invocation) -> Value:
    set_fields(call, {"mode()": FALSE if call.literal(bool, "mode") is False else ABSENT})
    return first_argument(call)


@MODULE.methods.define("eval")
def _set_eval_mode(call: Invocation) -> Value:
    call.run.call_method(receiver(call), "train", FALSE)  # which a subclass may override
    return first_argument(call)


@MODULE.methods.define("register_forward_hook", "self hook")
def _add_hook(call: Invocation) -> Value:
    """What a hook returns replaces the output, until somebody removes the hook."""
    result = call.run.call_often(call["hook"])
    if not all(isinstance(one, Known) and one.value is None for one in leaves(result)):
        set_fields(call, {"forward": Unknown("a forward hook may replace the output")})
    return Unknown("it is the handle of a hook")


class AnyPart(Unknown):
    """One of the modules that a model is made of, and we do not know which."""

    def __init__(self, model: Instance) -> None:
        super().__init__(_INSIDE)
        self.model = model

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        for module in _modules_in(self.model, set()):
            if name in module.fields:
                run.store(module.fields, name, Unknown(f"`{name}` may be set in a walk over the model's modules"))


def _modules_in(value: Value, seen: set[Value]) -> Iterator[Instance]:
    for one in leaves(value):
        if one not in seen:
            seen.add(one)
            parts = one.held()
            if isinstance(one, Instance) and one.is_a(MODULE):
                yield one
                parts = list(one.fields.values())
            yield from (module for part in parts for module in _modules_in(part, seen))


MODULE.methods.define("modules children")(lambda call: call.run.some(AnyPart(receiver(call))))
MODULE.methods.define("named_modules named_children")(
    lambda call: call.run.some(Items([Unknown(_INSIDE), AnyPart(receiver(call))]))
)


@MODULE.methods.define("apply", "self fn")
def _apply(call: Invocation) -> Value:
    call.run.call(call["fn"], AnyPart(receiver(call)))
    return first_argument(call)


class Children(Value):
    """A module's `_modules`."""

    def __init__(self, module: Instance) -> None:
        self.module = module

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if (name := literal(index, str)) is None:
            return self.vague()
        return run.item(self.module, Const(int(name))) if name.isdigit() else run.attribute(self.module, name)

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        run.call_method(self.module, "add_module", index, value)


MODULE.methods["_modules"] = Descriptor("property", Builtin(lambda call: Children(receiver(call))))


@MODULE.methods.define("__call__")
def _call_module(call: Invocation) -> Value:
    run, outer = call.run, _callers_mode(call.run)
    if "mode()" in receiver(call).fields:
        run.notes["mode"] = _mode(run, receiver(call))
    try:
        result = run.invoke(run.attribute(receiver(call), "forward"), call.without_receiver())
    finally:
        run.notes["mode"] = outer
    is_inner = not call.written or any(getattr(frame, "name", "") == "forward" for frame in run.frames)
    path = run.assumed
    return result if is_inner else run.split(result, lambda one: as_output(called_on(path, one)))


@LIBRARY.define("torch.multiprocessing.spawn", "fn args")
def _spawn(call: Invocation) -> None:
    call.run.call_blindly(call["fn"], UnknownInteger(), *call.run.items(call.given("args") or Items([])).values)


@MODULE.methods.define("add_module register_module register_buffer", "self name module")
def _add_module(call: Invocation) -> None:
    if name := call.literal(str, "name"):
        call.run.set_attribute(receiver(call), name, call.given("module") or Unknown("no module is given"))


# A Sequential keeps its layers in a list, and their names beside them.

SEQUENTIAL = LIBRARY.library_class("Sequential", MODULE, within="torch.nn")
MODULE_LIST = LIBRARY.library_class("ModuleList", MODULE, within="torch.nn")


def sequential(run: Interpreter, layers: Items) -> Instance:
    made = Instance(run, SEQUENTIAL)
    made.fields["layers()"] = ListValue(run, layers)
    return made


def _layers(call: Invocation) -> Value:
    return call.run.attribute(receiver(call), "layers()")


@SEQUENTIAL.methods.define("__init__")
def _new_sequential(call: Invocation) -> None:
    run, module = call.run, receiver(call)
    given = run.items(call.rest) if call.rest else Items(call.positional[1:])
    named = run.one(given.values[0]) if len(given.values) == 1 and given.exact else None
    run.store(module.fields, "layers()", ListValue(run, Items([]) if isinstance(named, DictValue) else given))
    if isinstance(named, DictValue):
        for name, layer in named.entries.items():
            _put(run, module, name if isinstance(name, str) else None, layer)


def _put(run: Interpreter, module: Instance, name: str | None, layer: Value) -> None:
    """Replace the layer of that name, or else append it."""
    layers = run.attribute(module, "layers()")
    old, present = module.fields.get(name), run.items(layers).values
    position = int(name) if name and name.isdigit() and old is None else present.index(old) if old in present else None
    if position is not None and position < len(present):
        run.set_item(layers, Const(position), layer)
    else:
        run.call_method(layers, "append", layer)
    run.store(module.fields, name or "unnamed()", layer)


@SEQUENTIAL.methods.define("add_module", "self name module")
def _add_layer(call: Invocation) -> None:
    _put(call.run, receiver(call), call.literal(str, "name"), call.given("module") or Unknown("no module is given"))


@SEQUENTIAL.methods.define("__setattr__", "self name value")
def _set_layer(call: Invocation) -> None:
    module, name, value = receiver(call), call.literal(str, "name"), assigned(call)
    replaced = module.fields.get(name, value)
    if any(leaf.is_a(MODULE) for leaf in (*leaves(value), *leaves(replaced))):
        if name not in module.fields and "unnamed()" in module.fields:
            value = Unknown("it may replace a layer whose name is not known")
        _put(call.run, module, name, value)
    else:
        call.run.store(module.fields, name, value)


@SEQUENTIAL.methods.define("forward")
def _forward(call: Invocation) -> Value:
    return through(call.run, call.run.items(_layers(call)), first_argument(call.without_receiver()))


@MODULE_LIST.methods.define("__init__", "self modules")
def _new_module_list(call: Invocation) -> None:
    given = call.get("modules")
    set_fields(call, {"layers()": ListValue(call.run, call.run.items(given) if given else Items([]))})


def _get_item(call: Invocation) -> Value:
    index = call["index"]
    found = call.run.item(_layers(call), index)
    return sequential(call.run, call.run.items(found)) if is_slice(index) else found


def _set_item(call: Invocation) -> None:
    call.run.set_item(_layers(call), call["index"], assigned(call))


def _list_method(name: str) -> Builtin:
    def handler(call: Invocation) -> Value:
        call.run.call_method(_layers(call), name, *call.positional[1:])
        return receiver(call)

    return Builtin(handler)


for _container in (SEQUENTIAL, MODULE_LIST):
    _container.methods.define("__getitem__", "self index")(_get_item)
    _container.methods.define("__setitem__", "self index value")(_set_item)
    _container.methods.define("__iter__ children")(_layers)
    _container.methods.define("__len__")(lambda call: call.run.length(_layers(call)))
    _container.methods.update({name: _list_method(name) for name in ("append", "extend", "insert", "pop")})
    _container.methods["__iadd__"] = _list_method("extend")

LIBRARY.define("torch.nn.ModuleDict")(new_dict)
