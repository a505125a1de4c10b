"""Keras layers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from headlint.frameworks import reshaping, shapes
from headlint.frameworks.activations import MODELLED, apply_step, new_step
from headlint.frameworks.data.arrays import shape_from
from headlint.frameworks.keras.names import ACTIVATION_LAYERS, ACTIVATIONS
from headlint.frameworks.layers import (
    LayerTable,
    Transform,
    assigned,
    class_name,
    pooled,
    project,
    projection,
    receiver,
    set_fields,
    step_layer,
    training_flag,
    unchanged,
)
from headlint.frameworks.observations import note_misnomer, setting
from headlint.frameworks.shapes import BATCH, BATCHED, Dim, Shape
from headlint.frameworks.tensors import Tensor, Weights, as_tensor, sum_of_scores
from headlint.frameworks.traces import Trace
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.objects import Function
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import TRUE, Known, Unknown, Value
from headlint.sites import LabelKind, Labels, Setting, StepKind, UseKind

LAYER = LIBRARY.library_class("Layer", within="keras.layers")
LAYERS = LayerTable(LAYER, "call", "keras.layers")
LAYER.methods.define("__init__ build")(lambda call: None)
LAYER.methods.define("add_weight")(lambda call: Weights(call.node, shape_from(call.run, call.get("shape") or Tensor())))


@LAYER.methods.define("__setattr__", "self name value")
def _set_field(call: Invocation) -> None:
    name = call.literal(str, "name") or ""
    if name == "activation" and "transform()" in receiver(call).fields:
        set_fields(call, {"transform()": Unknown("the layer's activation is replaced")})
    set_fields(call, {name: assigned(call)})


@LAYER.methods.define("__call__")
def call_layer(call: Invocation) -> Value:
    run, layer = call.run, receiver(call)
    if isinstance(build := layer.type.find("build"), Function) and "built" not in layer.fields:
        run.store(layer.fields, "built", TRUE)
        if "build" in build.scope.variables and len(build.node.parameters) == 2:
            run.call_blindly(build, layer)
    inner = call.without_receiver()
    if isinstance(body := layer.type.find("call"), Function):
        names = [parameter.name for parameter in body.node.parameters]
        if "training" in names[len(call.positional) :]:
            inner.keywords = {"training": training_flag(run), **call.keywords}
    result = run.invoke(run.attribute(layer, "call"), inner)
    name = literal(layer.fields.get("name"), str)
    return result if name is None else run.split(result, lambda one: _named(one, name))


def _named(output: Value, name: str) -> Value:
    if isinstance(output, Tensor):
        output = Tensor(output.shape, output.trace, output.labels, output.cause)
        output.name = name
    return output


def _batched(shape: Shape) -> Shape:
    return (BATCH, *shape) if shape[:1] == shapes.ANY else shape


@LIBRARY.define("keras.layers.Input", "shape")
def _input(call: Invocation) -> Value:
    shape = call.get("shape", "input_shape")
    return Tensor((BATCH, *shape_from(call.run, shape)) if shape else BATCHED)


LIBRARY["keras.layers.InputLayer"] = LIBRARY["keras.layers.Input"]


def _declared_input(call: Invocation) -> Shape | None:
    """The input shape that a first layer may be given."""
    given = call.keywords.get("input_shape") or call.keywords.get("input_dim")
    return (BATCH, *shape_from(call.run, call.run.narrow(given))) if given else None


def activation_of(call: Invocation, default: str | None = None, parameter: str = "activation") -> Transform:
    """What a layer's activation argument does to its output."""
    run, source = call.run, setting(call, parameter)
    # All alternatives are kept, so that a choice of activation does not make a choice of layers.
    given = call.given(parameter)

    def apply(use: Invocation, x: Tensor) -> Value:
        if given is None:
            return (
                x
                if default is None
                else apply_step(run, x, replace(new_step(default, call.spelling), built_in=True, setting=source))
            )
        return run.split(given, lambda one: activate(one, x))

    def activate(one: Value, x: Tensor) -> Value:
        chosen = source and source._replace(origin=one.origin)
        if isinstance(one, Known) and one.value is None:
            return x
        if (name := literal(one, str)) is None:
            return run.split(run.call(one, x), lambda result: _given_as(result, x, chosen))
        name = ACTIVATION_LAYERS.get(name, name)
        if name == "linear":
            return x
        if name not in MODELLED or (name not in ACTIVATIONS and name != "prelu"):
            return Tensor(x.shape, cause=f"headlint does not know the activation {name!r}")
        spelling = one.origin or call.argument(parameter) or call.spelling
        return apply_step(run, x, replace(new_step(name, spelling), setting=chosen))

    if given is not None:
        run.split(given, lambda one: _check_name(call, one))
    return apply


@LIBRARY.define("keras.activations.get", "identifier")
def _get_activation(call: Invocation) -> Value:
    activate = activation_of(call, parameter="identifier")
    return Builtin(lambda use: activate(use, as_tensor(use.run.one(first_argument(use)))))


def _check_name(call: Invocation, given: Value) -> None:
    name = literal(given, str)
    if name not in ACTIVATIONS and name not in ACTIVATION_LAYERS:
        note_misnomer(call.run, "activation", given, ACTIVATIONS)


def _given_as(result: Value, before: Tensor, source: Setting | None) -> Value:
    """Mark the step that a function or layer just added as having come through a parameter."""
    if isinstance(result, Tensor) and result.trace and result.trace.steps and result is not before:
        *earlier, last = result.trace.steps
        if last.applied is None:
            return Tensor(result.shape, result.trace._replace(steps=(*earlier, replace(last, setting=source))))
    return result


@LIBRARY.define("set_image_data_format set_image_dim_ordering", within="keras.backend keras.config")
def _set_data_format(call: Invocation) -> None:
    call.run.notes["data_format"] = first_argument(call)


def _head_layer(
    call: Invocation, units: str, shape_of: Callable[[Shape, Dim], Shape], default: str | None = None
) -> Transform:
    layer = projection(call, next((old for old in ("output_dim", "nb_filter") if old in call.keywords), units))
    layer.activation_setting = setting(call, "activation")
    activate, declared = activation_of(call, default), _declared_input(call)
    usual = call.run.notes.get("data_format") if "data_format" in call.parameters else None
    data_format = call.get("data_format") or usual
    channels_first = data_format is not None and literal(data_format, str) not in ("channels_last", "tf")

    def transform(use: Invocation, x: Tensor) -> Value:
        shape = shape_of(_batched(declared if declared and x.shape == BATCHED else x.shape), layer.units)
        if channels_first:
            return activate(use, Tensor((BATCH, *[None] * (len(shape) - 1)), Trace(layer, use.run.assumed, None)))
        return activate(use, project(use.run, layer, shape))

    return transform


@LAYERS.define("Dense", "units activation")
def _dense(call: Invocation) -> Transform:
    if len(call.positional) > 2 and (literal(call.positional[2], int) is not None or "activation" in call.keywords):
        return lambda use, x: Tensor(BATCHED, cause="Dense is given its input size first, as before Keras 1")
    return _head_layer(call, "units", shapes.with_last)


def _spatial_axes(call: Invocation) -> tuple[None, ...]:
    return (None,) * next(int(digit) for digit in class_name(call) if digit.isdigit())


_CONVOLUTIONS = "Conv1D Conv2D Conv3D Convolution1D Convolution2D Convolution3D"
_TRANSPOSED = "Conv1DTranspose Conv2DTranspose Conv3DTranspose Convolution2DTranspose"


@LAYERS.define(_CONVOLUTIONS, "filters kernel_size strides padding data_format _ _ activation")
@LAYERS.define(_TRANSPOSED, "filters kernel_size strides padding output_padding data_format _ activation")
@LAYERS.define("SeparableConv1D SeparableConv2D", "filters kernel_size strides padding data_format _ _ activation")
def _convolution(call: Invocation) -> Transform:
    spatial = _spatial_axes(call)
    return _head_layer(call, "filters", lambda _, units: (BATCH, *spatial, units))


@LAYERS.define("LSTM GRU SimpleRNN CuDNNLSTM CuDNNGRU", "units activation")
def _recurrent(call: Invocation) -> Transform:
    if receiver(call).type.scope is not None:
        return lambda use, x: Unknown("a subclass of a recurrent layer may have a step or a cell of its own")
    sequences = call.literal(bool, "return_sequences", default=False)
    steps: Shape = (...,) if sequences is None else (None,) if sequences else ()
    transform = _head_layer(call, "units", lambda _, units: (BATCH, *steps, units), "tanh")
    if call.literal(bool, "return_state", default=False) is False:
        return transform
    return lambda use, x: use.run.some(Tensor(BATCHED, cause="it is a recurrent layer's output or state"))


@LAYERS.define("TimeDistributed", "layer")
def _time_distributed(call: Invocation) -> Transform:
    inner = call.given("layer") or Unknown("no layer is given")

    def over_time(output: Value) -> Value:
        x = as_tensor(output)
        return x.reshaped((BATCH, ..., None, shapes.dim(x.shape, -1)), x.class_axis)

    return lambda use, x: use.run.split(use.run.call(inner, Tensor(BATCHED, x.trace)), over_time)


@LAYERS.define("Bidirectional", "layer")
def _bidirectional(call: Invocation) -> Transform:
    inner = call.given("layer") or Unknown("no layer is given")

    def widened(output: Value) -> Value:
        return Tensor(shapes.with_last(output.shape, None)) if isinstance(output, Tensor) else output

    return lambda use, x: use.run.split(use.run.call(inner, x), widened)


@LAYERS.define("Activation", "activation")
def _activation(call: Invocation) -> Transform:
    activate = activation_of(call)

    def as_own_layer(use: Invocation, x: Tensor, result: Value) -> Value:
        if not (isinstance(result, Tensor) and result.trace and result.trace.steps) or result is x:
            return result
        *earlier, last = result.trace.steps
        if last.applied is None:
            last = replace(last, built=call.node, applied=use.node if use.written else None)
        result = Tensor(result.shape, result.trace._replace(steps=(*earlier, last)))
        if use.written or last.kind is not StepKind.HIDDEN:
            result.note_use(use.run, UseKind.ACTIVATION, use.node if use.written else call.node)
        return result

    return lambda use, x: use.run.split(activate(use, x), lambda result: as_own_layer(use, x, result))


LAYERS.define("Softmax", "axis")(
    lambda call: step_layer(call, "softmax", call.literal(int, "axis", default=-1), "axis")
)
LAYERS.define_step("LeakyReLU", "leaky_relu")
LAYERS.define_step("PReLU", "prelu")
LAYERS.define_step("ELU", "elu")
LAYERS.define_step("BatchNormalization", "batch_norm")
LAYERS.define_step("LayerNormalization GroupNormalization", "layer_norm")
LAYERS.define("Identity ActivityRegularization Masking")(unchanged)


@LAYERS.define("Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout GaussianDropout", "rate")
def _dropout(call: Invocation) -> Transform:
    is_off = literal(call.given("rate"), float) == 0
    return unchanged(call) if is_off else step_layer(call, "dropout")


@LAYERS.define("ReLU")
def _relu(call: Invocation) -> Transform:
    if len(call.positional) > 1 or call.keywords.keys() - {"name"}:
        return lambda use, x: x.computed(use.run, x.shape)  # it has a ceiling or a slope
    return step_layer(call, "relu")


@LAYERS.define("Flatten")
def _flatten(call: Invocation) -> Transform:
    return lambda use, x: reshaping.reshape(x, [BATCH, -1])


@LAYERS.define("Reshape", "target_shape")
def _reshape(call: Invocation) -> Transform:
    dims = shapes.closed(shape_from(call.run, call["target_shape"]))
    return lambda use, x: reshaping.reshape(x, dims and [BATCH, *dims])


@LAYERS.define("Permute", "dims")
def _permute(call: Invocation) -> Transform:
    order = shapes.closed(shape_from(call.run, call["dims"]))
    return lambda use, x: reshaping.permute(x, order and [0, *order])


def _each_rank(*names: str) -> str:
    return " ".join(f"{name}{rank}D" for name in names for rank in (1, 2, 3))


@LAYERS.define(_each_rank("GlobalAveragePooling", "GlobalMaxPooling", "GlobalAvgPool", "GlobalMaxPool"))
def _global_pooling(call: Invocation) -> Transform:
    if call.keywords.keys() & {"keepdims", "data_format"}:
        return lambda use, x: x.computed(use.run, BATCHED)
    return lambda use, x: pooled(use.run, x, (BATCH, shapes.dim(x.shape, -1)), x.class_axis)


@LAYERS.define(_each_rank("MaxPooling", "AveragePooling", "MaxPool", "AvgPool", "ZeroPadding"))
def _pooling(call: Invocation) -> Transform:
    spatial = _spatial_axes(call)
    return lambda use, x: pooled(use.run, x, (BATCH, *spatial, shapes.dim(x.shape, -1)), x.class_axis)


@LAYERS.define(_each_rank("UpSampling", "Cropping"))
def _resampling(call: Invocation) -> Transform:
    spatial = _spatial_axes(call)
    return lambda use, x: x.reshaped((BATCH, *spatial, shapes.dim(x.shape, -1)), x.class_axis)


@LAYERS.define("Embedding RepeatVector")
def _to_sequence(call: Invocation) -> Transform:
    return lambda use, x: Tensor((BATCH, ..., None, None), cause=f"it ends in {class_name(call)}")


@LAYERS.define("Concatenate Add Multiply Average Subtract Maximum")
def _merging(call: Invocation) -> Transform:
    name = class_name(call).lower()
    return lambda use, _: _merge(use, name)


LIBRARY.define("concatenate add multiply average subtract maximum", within="keras.layers")(
    lambda call: _merge(call, call.function_name)
)


def _merge(call: Invocation, name: str) -> Value:
    parts = [as_tensor(call.run.narrow(part)) for part in call.run.items(first_argument(call)).values]
    if name in ("add", "average") and parts and (scores := sum_of_scores(call.run, parts)):
        return scores
    rank = next(filter(None, (shapes.rank(part.shape) for part in parts)), None)
    shape = BATCHED if rank is None else (BATCH, *[None] * (rank - 1))
    return Tensor(shape, cause="it merges several layers' outputs")


@LAYERS.define("Lambda", "function")
def _lambda(call: Invocation) -> Transform:
    function = call.given("function") or Unknown("no function is given")
    return lambda use, _: use.run.call(function, first_argument(use))


@LAYERS.define("CategoryEncoding", "num_tokens output_mode")
def _category_encoding(call: Invocation) -> Transform:
    classes = call.literal(int, "num_tokens")
    is_one_hot = call.literal(str, "output_mode") == "one_hot"
    labels = Labels(LabelKind.ONE_HOT, call.node, "CategoryEncoding", classes) if is_one_hot else None
    return lambda use, x: Tensor((..., classes), labels=labels)
