"""Keras models: how they are put together, and what they output."""

from __future__ import annotations

from copy import copy
from functools import partial

from headlint.frameworks.keras.layers import LAYER, call_layer
from headlint.frameworks.keras.training import Compiled, define_training, predict
from headlint.frameworks.layers import receiver, set_fields, through
from headlint.frameworks.saving import load, save
from headlint.frameworks.shapes import BATCHED
from headlint.frameworks.tensors import Tensor, called_on
from headlint.frameworks.traces import Trace
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.containers import Items, ListValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Descriptor, Instance
from headlint.infer.stdlib import LIBRARY, duplicate
from headlint.infer.values import NONE, TRUE, Unknown, Value, leaves
from headlint.sites import StepKind
from headlint.syntax.nodes import Expr

MODEL = LIBRARY.library_class("Model", LAYER, within="keras")
SEQUENTIAL = LIBRARY.library_class("Sequential", MODEL, within="keras")
LIBRARY.bases_by_method["call"] = MODEL
define_training(MODEL.methods)
MODEL.methods.define("predict predict_on_batch predict_generator predict_proba")(predict)
MODEL.methods.define("summary save_weights set_weights")(lambda call: None)
MODEL.methods.define("load_weights")(lambda call: set_fields(call, {"loaded()": TRUE}))


def functional_model(call: Invocation, outputs: Value) -> Instance:
    model = Instance(call.run, MODEL, call.node)
    model.fields["output"] = outputs
    return model


@MODEL.methods.define("__init__", "self inputs outputs")
def _initialise(call: Invocation) -> None:
    if (outputs := call.given("outputs", "output")) and not (call.open and receiver(call).type.scope):
        call.run.set_attribute(receiver(call), "output", call.run.split(outputs, lambda one: _unlisted(call, one)))


def _unlisted(call: Invocation, outputs: Value) -> Value:
    if isinstance(outputs, Items | ListValue) and (items := call.run.items(outputs)).exact:
        return items.values[0] if len(items.values) == 1 else items
    return outputs


@MODEL.methods.define("__call__")
def _call_model(call: Invocation) -> Value:
    if call.written:
        set_fields(call, {"called()": TRUE})
    given = call.run.narrow(first_argument(call.without_receiver()))
    for x in leaves(given):
        if isinstance(x, Tensor) and x.trace and x.trace.layer:
            x.trace.layer.feeds_a_model = True
    _note_as_part(call, None if call.written else given)
    return call.run.split(call_layer(call), partial(called_on, call.run.assumed))


@MODEL.methods.define("__escape__")
def _note_as_part(call: Invocation, given: Value | None = None) -> None:
    """The model is used as a layer, or unread code may use it so."""
    for compiled in leaves(receiver(call).fields.get("compiled()", Value())):
        if isinstance(compiled, Compiled) and given is not compiled.probe:
            compiled.record.called = True


@MODEL.methods.define("__setattr__", "self name value")
def _set_field(call: Invocation) -> None:
    if call.literal(str, "name") == "outputs" and receiver(call).type.scope is None:
        set_fields(call, {"call": Unknown("the model's `outputs` are replaced")})
    LAYER.methods["__setattr__"].call(call)


@MODEL.methods.define("call")
def _call_functional(call: Invocation) -> Value:
    """A copy, since the program may write to it."""
    output = call.run.attribute(receiver(call), "output")
    return call.run.split(output, lambda one: copy(one) if isinstance(one, Tensor) else one)


@SEQUENTIAL.methods.define("__init__", "self layers")
def _new_sequential(call: Invocation) -> None:
    given = call.get("layers")
    call.run.set_attribute(receiver(call), "layers", ListValue(call.run, call.run.items(given) if given else Items([])))


def _layers(call: Invocation) -> Value:
    return call.run.attribute(receiver(call), "layers")


@SEQUENTIAL.methods.define("add", "self layer")
def _add(call: Invocation) -> Value:
    layer = call.given("layer") or Unknown("no layer is given")
    if call.keywords.keys() - {"layer", "rebuild"}:
        layer = Unknown("`add` is given an argument that belongs to the layer, and raises an error")
    return call.run.call_method(_layers(call), "append", layer)


SEQUENTIAL.methods.define("pop")(lambda call: call.run.call_method(_layers(call), "pop"))


@SEQUENTIAL.methods.define("call", "self inputs")
def _call_sequential(call: Invocation) -> Value:
    x = call.given("inputs") or Tensor(BATCHED)
    return through(call.run, call.run.items(_layers(call)), x)


SEQUENTIAL.methods["output"] = Descriptor("property", SEQUENTIAL.methods["call"])


def _outputs(call: Invocation) -> Value:
    output = call.run.one(call.run.attribute(receiver(call), "output"))
    return output if isinstance(output, Items | Unknown) else call.run.list_of([output])


class SomeLayers(Value):
    """One or more of a model's layers, and we do not know which."""

    def __init__(self, model: Instance) -> None:
        self.model = model

    def vague(self) -> Unknown:
        return Unknown("it is taken from inside another model")

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self

    def elements(self, run: Interpreter) -> Value:
        return run.some(self)

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name == "pop":
            self.set_attribute(run, "activation", NONE)
        return self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if name == "activation":
            changed = Unknown("one of the model's layers is changed")
            run.store(self.model.fields, "layers" if self.model.is_a(SEQUENTIAL) else "output", changed)


MODEL.methods.define("get_layer")(lambda call: SomeLayers(receiver(call)))
MODEL.methods["layers"] = Descriptor("property", MODEL.methods["get_layer"])
MODEL.methods["_layers"] = Descriptor("property", Builtin(_layers))
MODEL.methods["outputs"] = Descriptor("property", Builtin(_outputs))


@SEQUENTIAL.methods.define("__escape__")
def _handed_over(call: Invocation) -> None:
    """Unread code may add layers. A model that already ends in a head is taken to be finished."""
    _note_as_part(call)
    layers = call.run.items(_layers(call))
    output = through(call.run, layers, Tensor(BATCHED)) if "compiled()" not in receiver(call).fields else None
    if output and not any(isinstance(x, Tensor) and x.trace and _may_be_final(x.trace) for x in leaves(output)):
        call.run.call_method(_layers(call), "append", Unknown("code that headlint cannot read may add layers"))


def _may_be_final(trace: Trace) -> bool:
    return trace.is_raw or any(step.kind in (StepKind.SIGMOID, StepKind.SOFTMAX) for step in trace.steps)


@LIBRARY.define("keras.clone_model", "model")
def _clone(call: Invocation) -> Value:
    if call.get("clone_function"):
        return call.opaque("its layers are replaced while it is cloned")
    clone = duplicate(call)
    if isinstance(clone, Instance):
        clone.fields.pop("compiled()", None)
    return clone


LIBRARY.define("keras.utils.multi_gpu_model")(first_argument)
LIBRARY.define("tensorflow.function")(lambda call: call.positional[0] if call.positional else Builtin(first_argument))


MODEL.methods.define("save", "self filepath")(lambda call: save(call, call.get("filepath")))
LIBRARY.define("save_model", "model filepath", "keras.models keras.saving")(
    lambda call: save(call, call.get("filepath"))
)
LIBRARY.define("keras.load_model", "filepath")(lambda call: load(call, call.get("filepath")))
