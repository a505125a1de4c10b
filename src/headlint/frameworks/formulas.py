"""Losses that are written out by hand, recognised by what is done to the output on the way to them."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from headlint.sites import Family, Loss, Scale, StepKind
from headlint.syntax.nodes import Expr

if TYPE_CHECKING:
    from headlint.frameworks.tensors import Tensor


class Stage(Enum):
    """How far a computation has come. Where two meet, the later one decides."""

    OTHER = 0  # anything else that is done to a model's output
    COMPLEMENT = 1  # 1 - p
    DIFFERENCE = 2  # output - target
    PRODUCT = 3  # p * target
    DISTANCE = 4  # a difference that is squared or made positive
    OVERLAP = 5  # a ratio with a product in it, as in Dice and Jaccard
    LIKELIHOOD = 6  # it has log(p) or log(1 - p) in it


_LOSSES = {
    Stage.DISTANCE: (Family.REGRESSION, Scale.VALUES, "a hand-written distance"),
    # These two have too many sound variants to hold against the labels.
    Stage.OVERLAP: (Family.OTHER, Scale.PROBABILITIES, "a hand-written overlap"),
    Stage.LIKELIHOOD: (Family.OTHER, Scale.PROBABILITIES, "a hand-written cross-entropy"),
}


class Formula(NamedTuple):
    stage: Stage
    output: Tensor
    place: Expr
    target: Tensor | None = None

    @property
    def loss(self) -> Loss | None:
        if self.stage not in _LOSSES:
            return None
        family, takes, name = _LOSSES[self.stage]
        return Loss(family, takes, name, self.place, built_in=True, symmetric=True)

    def advanced(self, before: Stage, after: Stage) -> Formula:
        return self._replace(stage=after) if self.stage is before else self


def started(tensor: Tensor, place: Expr) -> Formula | None:
    """The formula that a tensor is a part of, as it goes into further arithmetic."""
    steps = tensor.trace.steps if tensor.trace else ()
    if steps and steps[-1].kind in (StepKind.LOG, StepKind.LOG_SOFTMAX):
        return Formula(Stage.LIKELIHOOD, tensor, place)
    return Formula(Stage.OTHER, tensor, place) if tensor.trace and tensor.trace.is_output else tensor.formula


def with_number(tensor: Tensor, operator: str, number: float, reflected: bool, place: Expr) -> Formula | None:
    if (operator, number, reflected) == ("-", 1, True) and tensor.trace and tensor.trace.is_probability:
        return Formula(Stage.COMPLEMENT, tensor, place)
    if (operator, reflected) == ("-", False) and tensor.trace and tensor.trace.is_output:
        return Formula(Stage.DIFFERENCE, tensor, place)
    formula = started(tensor, place)
    if formula and (operator, number, reflected) == ("**", 2, False):
        return formula.advanced(Stage.DIFFERENCE, Stage.DISTANCE)
    return formula


def between(a: Tensor, b: Tensor, operator: str, place: Expr) -> Formula | None:
    formulas = [formula for side in (a, b) if (formula := started(side, place))]
    furthest = max(formulas, key=lambda formula: formula.stage.value, default=None)
    if furthest and furthest.stage is not Stage.OTHER:
        if operator == "*" and a is b:
            return furthest.advanced(Stage.DIFFERENCE, Stage.DISTANCE)
        return furthest.advanced(Stage.PRODUCT, Stage.OVERLAP) if operator == "/" else furthest
    output, target = (a, b) if a.trace and a.trace.layer else (b, a)
    if output.trace is None or output.trace.layer is None or target.trace or target.from_model:
        return furthest
    if operator == "-":
        return Formula(Stage.DIFFERENCE, output, place, target)
    is_weighed = operator == "*" and output.trace.is_probability and output.trace.is_output  # else it is attention
    return Formula(Stage.PRODUCT, output, place, target) if is_weighed else furthest
