"""Activations, dropout and normalisation: the steps between a last layer and its loss."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import Literal

from headlint.frameworks import shapes
from headlint.frameworks.formulas import Stage
from headlint.frameworks.observations import setting
from headlint.frameworks.tensors import METHODS, Cost, Tensor, as_tensor
from headlint.frameworks.traces import Trace
from headlint.infer.calls import Builtin, Handler, Invocation, first_argument
from headlint.infer.interpreter import Interpreter
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Known, Value
from headlint.sites import Step, StepKind, UseKind
from headlint.syntax.nodes import Expr

# Each activation that hidden layers use, and the values that it can give.
HIDDEN = {
    **dict.fromkeys(("relu", "softplus", "exponential", "squareplus", "sparse_plus"), (0.0, inf)),
    **dict.fromkeys(("tanh", "softsign"), (-1.0, 1.0)),
    **dict.fromkeys(("leaky_relu", "prelu", "rrelu"), (-inf, inf)),
    **dict.fromkeys(("elu", "celu"), (-1.0, inf)),
    **dict.fromkeys(("silu", "swish", "gelu", "mish", "hard_swish", "hard_silu", "hardswish"), (-0.4, inf)),
    "selu": (-1.76, inf),
    "relu6": (0.0, 6.0),
    **dict.fromkeys(("hard_sigmoid", "hardsigmoid"), (0.0, 1.0)),
    **dict.fromkeys(("log_sigmoid", "logsigmoid"), (-inf, 0.0)),
}
_KINDS = {
    "sigmoid": (StepKind.SIGMOID, (0.0, 1.0)),
    "softmax": (StepKind.SOFTMAX, (0.0, 1.0)),
    "log_softmax": (StepKind.LOG_SOFTMAX, (-inf, 0.0)),
    "log": (StepKind.LOG, (-inf, 0.0)),
    "dropout": (StepKind.DROPOUT, (-inf, inf)),
    "batch_norm": (StepKind.NORMALISATION, (-inf, inf)),
    "layer_norm": (StepKind.NORMALISATION, (-inf, inf)),
    **{name: (StepKind.HIDDEN, reach) for name, reach in HIDDEN.items()},
}
MODELLED = frozenset(_KINDS)
Axis = int | Literal["implicit"] | None  # "implicit" is PyTorch's choice when no `dim` is given


def new_step(name: str, spelling: Expr) -> Step:
    kind, reach = _KINDS[name]
    return Step(kind, name, spelling, reach=reach)


def apply_step(run: Interpreter, tensor: Tensor, step: Step, axis: Axis = -1) -> Tensor:
    trace = tensor.trace
    if step.kind in (StepKind.SOFTMAX, StepKind.LOG_SOFTMAX):
        step = _over_axis(step, tensor, axis)
    if trace is None:
        if not step.is_activation or tensor.labels:
            return Tensor(tensor.shape, cause=tensor.cause)
        trace = Trace(None, run.assumed, axis if isinstance(axis, int) and axis < 0 else None)
    result = Tensor(tensor.shape, trace._replace(steps=(*trace.steps[-5:], step)), cause=tensor.cause)
    if axis == 0 and step.over is None and step.kind is not StepKind.HIDDEN and tensor.class_axis == -1:
        result.over_first = step
    if (place := step.applied or (step.built if step.kind is not StepKind.HIDDEN else None)) and step.is_activation:
        result.note_use(run, UseKind.ACTIVATION, place)
    return result


def _over_axis(step: Step, tensor: Tensor, axis: Axis) -> Step:
    """The softmax, with the axis that it normalises worked out."""
    shape, rank = tensor.shape, shapes.rank(tensor.shape)
    if axis == "implicit":
        axis = 0 if rank in (0, 1, 3) else 1
    if not isinstance(axis, int):
        return step
    position, classes = shapes.from_end(shape, axis), tensor.class_axis
    is_first = axis == 0 or (rank is not None and position == -rank)
    if is_first and position != classes:
        has_classes = rank is not None and rank > 1 and shapes.dim(shape, classes) != 1 and classes is not None
        is_batch = has_classes or (shapes.leading(shape) == shapes.BATCH and len(shape) > 1 and not tensor.is_squeezed)
        return replace(step, over="batch" if is_batch else None)
    width = shapes.width(shape, position)
    if position == classes is not None or (classes is None and position == -1 and not tensor.is_squeezed):
        is_guessed = axis > 0 and rank is None and width == 1
        if is_guessed and step.axis and step.axis.name == "axis":
            return step  # Keras's default is the last axis, so whoever names the second means another
        return replace(step, over="classes", width=width, is_guessed=is_guessed)
    return replace(step, over="other", width=width) if rank is not None and classes is not None else step


def _function(name: str, default_axis: Axis = -1) -> Builtin:
    def handler(call: Invocation) -> Value:
        subject = call.run.one(first_argument(call))
        if isinstance(subject, Cost):
            return subject
        step = new_step(name, call.spelling)
        step.applied = call.node if call.written else None
        axis = default_axis
        if step.kind in (StepKind.SOFTMAX, StepKind.LOG_SOFTMAX):
            keyword = "axis" if default_axis == -1 or "axis" in call.keywords else "dim"
            step.axis = setting(call, keyword)
            axis = call.literal(int, keyword) if call.get(keyword) else axis
        elif name == "relu" and (set(call.keywords) - {"inplace", "x", "input", "name"} or _has_slope(call)):
            return as_tensor(subject).computed(call.run)  # Keras's takes a slope and a ceiling
        result = apply_step(call.run, as_tensor(subject), step, axis)
        if "inplace" in call.keywords and isinstance(subject, Tensor):
            subject.forget()
        return result

    return Builtin(handler, "input axis" if default_axis == -1 else "input dim")


def _has_slope(call: Invocation) -> bool:
    return len(call.positional) > 1 and "torch" not in call.callee


def _method_of_unknown(method: Value) -> Handler:
    """`x.softmax(dim=1)` is a tensor's method, but `layer.softmax(x)` is somebody's attribute."""

    def handler(call: Invocation) -> Value:
        if call.keywords.keys() <= {"dim"} and all(isinstance(value, Known) for value in call.positional[1:]):
            return method.call(call)
        return call.opaque(first_argument(call).vague().cause)

    return handler


def _log(call: Invocation) -> Value:
    tensor = as_tensor(call.run.one(first_argument(call)))
    if tensor.trace and tensor.trace.is_probability:
        return _function("log").call(call)
    result = tensor.computed(call.run, tensor.shape)
    result.formula = result.formula and result.formula.advanced(Stage.COMPLEMENT, Stage.LIKELIHOOD)
    return result


for _name in MODELLED - {"log"}:
    LIBRARY.add(_name, _function(_name), "tensorflow.nn keras.activations keras.backend keras.ops")
    LIBRARY.add(_name, _function(_name, "implicit"), "torch torch.nn.functional")
for _name in ("sigmoid", "softmax", "log_softmax", "relu", "tanh"):
    METHODS[_name] = LIBRARY[f"torch.{_name}"]
    LIBRARY.methods_of_unknowns.define(_name)(_method_of_unknown(METHODS[_name]))
LIBRARY.define("sigmoid_ relu_ tanh_", within="torch torch.nn.functional")(
    lambda call: call.run.call_method(first_argument(call), call.function_name)
)
LIBRARY.add("sigmoid", _function("sigmoid"), "tensorflow tensorflow.math")
LIBRARY.add("tanh", _function("tanh"), "tensorflow tensorflow.math")
LIBRARY.add("softmax", _function("softmax"), "tensorflow.math")
LIBRARY.add("expit", _function("sigmoid"), "scipy.special torch.special")
LIBRARY.add("dropout1d dropout2d dropout3d", _function("dropout"), "torch.nn.functional")
LIBRARY.define("log log2 log10", within="torch numpy tensorflow.math keras.backend keras.ops")(_log)
METHODS.define("log")(_log)
