"""The means to describe a library's layers as rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.activations import Axis, apply_step, new_step
from headlint.frameworks.observations import TRAINING, setting
from headlint.frameworks.tensors import Tensor, as_tensor
from headlint.frameworks.traces import Projection, Trace
from headlint.infer.calls import Builtin, Handler, Invocation, first_argument
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Class, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import ABSENT, Unknown, Value

Transform = Callable[[Invocation, Tensor], Value]  # what a layer does, given the call that applies it and its input
Builder = Callable[[Invocation], Transform]  # reads the constructor's arguments


def receiver(call: Invocation) -> Instance:
    """The `self` of a library class's method."""
    found = call.run.one(first_argument(call))
    return found if isinstance(found, Instance) else Instance(call.run, Class("object"))


def set_fields(call: Invocation, fields: Mapping[str, Value]) -> None:
    """Write to `self` in a method, which may be run once for each alternative of its arguments."""
    for name, value in fields.items():
        call.run.store(receiver(call).fields, name, value)


def assigned(call: Invocation) -> Value:
    """The `value` of a method such as `__setattr__`, with all its alternatives."""
    return call.given("value") or Unknown("no value is given")


def training_flag(run: Interpreter) -> Value:
    """Whether models are in training mode: undecided, except that a loss is only ever met in training."""
    return TRAINING.test()


class LayerTable:
    def __init__(self, base: Class, apply_method: str, module: str) -> None:
        self.base = base
        self.apply_method = apply_method
        self.module = module

    def define(self, names: str, parameters: str = "") -> Callable[[Builder], Builder]:
        def register(build: Builder) -> Builder:
            def initialise(call: Invocation) -> None:
                transform = build(call)
                set_fields(call, {name: call.keywords[name] for name in ("name",) if name in call.keywords})
                set_fields(call, {"transform()": Builtin(lambda use: transform(use, _input(use)))})

            methods = {
                "__init__": Builtin(initialise, f"self {parameters}"),
                self.apply_method: Builtin(forward_to("transform()")),
            }
            for name in names.split():
                LIBRARY.library_class(name, self.base, within=self.module).methods.update(methods)
            return build

        return register

    def define_step(self, names: str, step_name: str) -> None:
        self.define(names)(lambda call: step_layer(call, step_name))


def forward_to(attribute: str) -> Handler:
    """A method that passes its arguments on to another attribute of its object."""
    return lambda call: call.run.invoke(call.run.attribute(receiver(call), attribute), call.without_receiver())


def _input(call: Invocation) -> Tensor:
    return as_tensor(call.run.one(first_argument(call)))


def class_name(call: Invocation) -> str:
    """The library class that a constructor call builds, or builds on."""
    return next(base.name for base in receiver(call).type.lineage if base.scope is None)


def step_layer(call: Invocation, name: str, axis: Axis = -1, axis_parameter: str = "") -> Transform:
    step = new_step(name, call.spelling)
    step.built = call.node if call.written else None
    step.built_in = receiver(call).type.scope is not None
    step.axis = setting(call, axis_parameter) if axis_parameter else None
    return lambda use, x: apply_step(use.run, x, replace(step, applied=use.node if use.written else None), axis)


def projection(call: Invocation, parameter: str, name: str | None = None) -> Projection:
    units = call.literal(int, parameter)
    return Projection(
        call.node, name or class_name(call), units if units and units > 0 else None, setting(call, parameter)
    )


def project(run: Interpreter, layer: Projection, shape: shapes.Shape, axis: int = -1) -> Tensor:
    return Tensor(shape, Trace(layer, run.assumed, axis))


def unchanged(call: Invocation) -> Transform:
    return lambda use, x: x


def pooled(run: Interpreter, x: Tensor, shape: shapes.Shape, axis: int | None) -> Tensor:
    """Pooled scores are still scores. After an activation, pooling is more than a reshape."""
    if x.trace and x.trace.is_raw and x.trace.layer and axis is not None:
        return Tensor(shape, x.trace._replace(axis=axis))
    return x.computed(run, shape)


def through(run: Interpreter, layers: Items, x: Value) -> Value:
    """Apply layers in turn."""
    for layer in layers.values:
        run.spend()
        if isinstance(layer, Tensor):  # a Keras `Input` at the head of the list
            x = layer
            continue
        x = run.split(layer, lambda one, x=x: x if one is ABSENT else run.call(one, x))  # type: ignore[misc]
    return x
