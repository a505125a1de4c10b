"""Runs a program and records what really reaches its loss."""

from contextlib import ExitStack
from functools import wraps
from typing import NamedTuple
from unittest.mock import patch

import keras
import numpy as np
import torch
from keras.src import backend
from running import Run, to_numpy

ACTIVATIONS = ("sigmoid", "softmax", "log_softmax", "relu", "leaky_relu", "tanh", "elu", "gelu", "softplus", "silu")
TORCH_LAYERS = ("linear", "conv1d", "conv2d", "conv_transpose2d")
TORCH_LOSSES = ("cross_entropy", "binary_cross_entropy", "binary_cross_entropy_with_logits", "kl_div")
# A functional model replays `ops.relu(h)` through an object of such a class.
KERAS_OPERATIONS = {name: type(getattr(keras.ops, name)(keras.Input((2,)))._keras_history[0]) for name in ACTIVATIONS}


class Applied(NamedTuple):
    name: str
    width: int | None = None  # of the axis that a softmax normalises
    over_first_axis: bool = False
    over_only_axis: bool = False


class Meeting(NamedTuple):
    """One batch of outputs and labels, as the loss is given them."""

    shape: tuple[int, ...]
    activations: tuple[Applied, ...]  # since the last layer with weights
    labels: np.ndarray
    layer_units: int | None = None  # PyTorch only


def applied(name, shape, axis):
    if "softmax" not in name:
        return Applied(name)
    return Applied(name, shape[axis], axis % len(shape) == 0, len(shape) == 1)


class TorchWatcher(torch.overrides.TorchFunctionMode):
    """Each tensor carries the activations behind it, so branches that miss the loss do not count."""

    def __init__(self):
        super().__init__()
        self.meetings, self._units = [], None

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__.rstrip("_"), kwargs or {}
        subject = args[0] if args else kwargs.get("input")
        history = getattr(subject[0] if isinstance(subject, list | tuple) and subject else subject, "history", ())
        if name in TORCH_LOSSES or name.endswith("_loss"):
            labels = args[1] if len(args) > 1 else kwargs["target"]
            self.meetings.append(Meeting(tuple(subject.shape), history, to_numpy(labels), self._units))
        result = function(*args, **kwargs)
        if name in TORCH_LAYERS:
            history, self._units = (), result.shape[-1 if name == "linear" else 1]
        elif name in (*ACTIVATIONS, "log"):
            history += (applied(name, subject.shape, self._axis(name, subject, args[1:], kwargs)),)
        for tensor in result if isinstance(result, tuple) else [result]:
            if isinstance(tensor, torch.Tensor):
                tensor.history = history
        return result

    @staticmethod
    def _axis(name, subject, args, kwargs):
        axis = args[0] if args else kwargs.get("dim")
        if axis is None and "softmax" in name:  # ask PyTorch which axis it picks
            probe = torch.nn.functional.softmax(torch.zeros(tuple(range(2, subject.ndim + 2))))
            return round(1 / probe.max().item()) - 2
        return axis


class KerasWatcher(ExitStack):
    """Notes the backend's operations in order, so it suits only models that end in a single chain of layers."""

    def __enter__(self):
        self.meetings, self._history = [], ()
        operations = getattr(backend, "ops", backend)
        for name in ACTIVATIONS:
            self._after(operations.nn, name, self._noting(name))
        self._after(operations.numpy, "tanh", self._noting("tanh"))
        self._after(operations.numpy, "matmul", self._restart)
        for name in ("conv", "conv_transpose", "separable_conv"):
            self._after(operations.nn, name, self._restart)
        self._after(keras.layers.RNN, "call", self._after_recurrence)
        for name, kind in KERAS_OPERATIONS.items():
            self._after(kind, "call", self._noting_replay(name))
        # Eager steps show real values, and spare the time it takes to trace a graph.
        self._after(keras.Model, "compile", lambda model, *_, **__: setattr(model, "run_eagerly", True))
        # Other backends than TensorFlow would first rehearse the loss on made-up labels.
        self.enter_context(patch.object(keras.Model, "_symbolic_build", lambda *_, **__: None))
        compute_loss = keras.Model.compute_loss

        def meet(model, x=None, y=None, y_pred=None, sample_weight=None, training=True):
            if not isinstance(y_pred, keras.KerasTensor):
                self.meetings.append(Meeting(tuple(y_pred.shape), self._history, to_numpy(y)))
            return compute_loss(model, x, y, y_pred, sample_weight, training)

        self.enter_context(patch.object(keras.Model, "compute_loss", meet))
        return self

    def _after(self, owner, name, note):
        original = getattr(owner, name)

        @wraps(original)
        def watched(*args, **kwargs):
            history = self._history
            result = original(*args, **kwargs)
            self._history = history  # one operation may be built from others
            note(*args, **kwargs)
            return result

        self.enter_context(patch.object(owner, name, watched))

    def _noting(self, name):
        def note(x, axis=-1, **_):
            self._history += (applied(name, x.shape, axis),)

        return note

    def _noting_replay(self, name):
        return lambda operation, x: self._noting(name)(x, getattr(operation, "axis", -1))

    def _restart(self, *_, **__):
        self._history = ()

    def _after_recurrence(self, layer, *_, **__):
        name = layer.cell.activation.__name__
        self._history = (Applied(name),) if name in ACTIVATIONS else ()


def watch(program, framework):
    """The run, and each time that its loss was computed, even if that raised."""
    with KerasWatcher() if framework == "keras" else TorchWatcher() as watcher:
        run = Run(program)
    return run, watcher.meetings
