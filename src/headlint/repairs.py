"""What would put a site right, stated as changes to its facts.

`rules` proposes these, and `fixes` turns them into edits of the text.
"""

from __future__ import annotations

from typing import NamedTuple

from headlint.sites import Head, Labels, Loss, Metric, Setting, Step, Use


class DropStep(NamedTuple):
    step: Step


class BypassStep(NamedTuple):
    """Gives the loss the variable that holds the step's input, and leaves the step to its other readers."""

    step: Step
    loss: Loss


class ReplaceStep(NamedTuple):
    step: Step
    activation: str


class AddActivation(NamedTuple):
    head: Head
    activation: str


class ReplaceLoss(NamedTuple):
    """Both names of the new loss are given, so that the fix can keep the form that the user chose."""

    loss: Loss
    function: str
    class_name: str
    from_logits: bool = False


class SetArgument(NamedTuple):
    setting: Setting
    value: str | int
    may_add: bool = False  # where the call does not give the argument


class ConvertLabels(NamedTuple):
    """Calls a tensor method, such as `long()`, on the labels where they meet the loss."""

    labels: Labels
    method: str


class ConvertOutput(NamedTuple):
    """Calls a tensor method, such as `log()`, on the output where it meets the loss."""

    loss: Loss
    method: str


class EncodeLabels(NamedTuple):
    labels: Labels
    classes: int


class SwapArguments(NamedTuple):
    loss: Loss


class ReplaceMetric(NamedTuple):
    metric: Metric
    name: str  # in snake case
    on_logits: bool = False


class Threshold(NamedTuple):
    """Makes a comparison, a rounding or an argmax decide at this value."""

    use: Use
    value: float


class Respell(NamedTuple):
    """Corrects the string at which the fault stands."""

    text: str


Change = (
    DropStep
    | BypassStep
    | ReplaceStep
    | AddActivation
    | ReplaceLoss
    | SetArgument
    | ConvertLabels
    | ConvertOutput
    | EncodeLabels
    | SwapArguments
    | ReplaceMetric
    | Threshold
    | Respell
)


class Repair(NamedTuple):
    advice: str
    changes: tuple[Change, ...] = ()  # none if it can only be described
    settled: bool = False  # the evidence leaves no doubt that this is what was meant
    otherwise: Repair | None = None  # the next best, for when these changes cannot be written

    def options(self) -> list[Repair]:
        """This repair and its fallbacks, best first."""
        return [self, *(self.otherwise.options() if self.otherwise else ())]

    def or_else(self, other: Repair) -> Repair:
        return self._replace(otherwise=self.otherwise.or_else(other) if self.otherwise else other)

    @property
    def changes_loss(self) -> bool:
        return any(isinstance(change, ReplaceLoss) for change in self.changes)

    def settled_if(self, condition: bool) -> Repair:
        return self._replace(settled=condition)
