"""How a tensor came from the last layer that it passed."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from headlint.infer.values import Condition
from headlint.sites import Setting, Step, StepKind
from headlint.syntax.nodes import Call


class Projection:
    """One linear or convolution layer. Outputs belong together when they came through the same one."""

    def __init__(self, call: Call, name: str, units: int | None, setting: Setting | None = None) -> None:
        self.call = call
        self.name = name
        self.units = units
        self.setting = setting
        self.activation_setting: Setting | None = None
        self.feeds_a_model = False  # Keras: its output is the input of a model

    @cached_property
    def summed(self) -> Projection:
        """This layer with another's scores added, so that no parameter of its own decides the output."""
        return Projection(self.call, self.name, self.units)


class Trace(NamedTuple):
    """How a tensor came from the last layer that it passed."""

    layer: Projection | None
    assumed: dict[Condition, bool]  # the path on which it passed
    axis: int | None = -1  # where the layer's units are now, from the end; None once they are mixed with other axes
    steps: tuple[Step, ...] = ()
    squeezed: bool = False  # the layer's one unit is no longer an axis
    is_scaled: bool = False  # by a number, which leaves logits logits
    is_output: bool = False  # it has left the outermost model

    def without_guesses(self) -> Trace:
        steps = (replace(step, over=None, width=None) if step.is_guessed else step for step in self.steps)
        return self._replace(steps=tuple(steps))

    @property
    def is_raw(self) -> bool:
        return not any(step.is_activation for step in self.steps)

    @property
    def is_normalised(self) -> bool:
        return any(step.kind in (StepKind.SOFTMAX, StepKind.LOG_SOFTMAX) for step in self.steps)

    @property
    def is_probability(self) -> bool:
        return bool(self.steps) and self.steps[-1].kind in (StepKind.SOFTMAX, StepKind.SIGMOID)


def signature(trace: Trace) -> object:
    return trace.layer, trace.axis, trace.squeezed, [(step.spelling, step.name, step.over) for step in trace.steps]
