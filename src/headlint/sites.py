"""What was learnt about a program, in words that Keras and PyTorch share.

`frameworks` writes these facts and `rules` reads them. Each fact keeps the syntax
node that established it, which gives both the explanation and the edit.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from headlint.syntax.nodes import Call, Expr, Node

Framework = Literal["keras", "torch"]
NameKind = Literal["label_mode", "class_mode", "loss", "activation"]
Split = Literal["training", "validation", "test"]


class Scale(Enum):
    """What a model's output holds, or what a loss takes."""

    LOGITS = "logits"
    PROBABILITIES = "probabilities"
    LOG_PROBABILITIES = "log-probabilities"
    VALUES = "values"


class Setting(NamedTuple):
    """One parameter of a library call, such as `activation` of a `Dense(...)`."""

    call: Call
    name: str
    argument: Expr | None  # as written in the call; None if left out, or passed through `**options`
    origin: Expr | None  # the literal, name or constructor call it came from; None if left out or computed


class StepKind(Enum):
    SIGMOID = "sigmoid"
    SOFTMAX = "softmax"
    LOG_SOFTMAX = "log-softmax"
    LOG = "log"  # only ever directly after a softmax or sigmoid
    HIDDEN = "hidden"  # relu, tanh and the like
    DROPOUT = "dropout"
    NORMALISATION = "normalisation"


@dataclass(eq=False, slots=True)
class Step:
    """An activation, dropout or normalisation between the last layer and the loss."""

    kind: StepKind
    name: str  # in snake case: "softmax", "leaky_relu", "dropout", "batch_norm"
    spelling: Expr  # what names it: `"relu"`, `F.relu`, `nn.ReLU`, `x.relu`; or the layer, if it is its default
    setting: Setting | None = None  # the `activation` parameter that it was given as
    built: Call | None = None  # the call that makes its own layer: `nn.ReLU()`, `Activation("relu")`
    applied: Call | None = None  # the call that applies just this step: `F.relu(x)`, `self.act(x)`
    built_in: bool = False  # part of a library's model or a layer's default, so not spelled in the project
    reach: tuple[float, float] = (float("-inf"), float("inf"))  # the values it can give
    # Only for a softmax or log-softmax:
    axis: Setting | None = None
    over: Literal["classes", "batch", "other"] | None = None  # None if unknown
    width: int | None = None  # of the axis that it normalises
    is_guessed: bool = False  # those two hold only if the tensor, whose rank is not known, has no third axis

    @property
    def is_activation(self) -> bool:
        return self.kind not in (StepKind.DROPOUT, StepKind.NORMALISATION)


@dataclass(eq=False, slots=True)
class Head:
    """A model output: the last linear or convolution layer, and all that follows it."""

    layer: Call | None  # the call that makes the layer; None if only the steps after it were seen
    layer_name: str  # "Dense", "Conv2d", "resnet18"; empty without a layer
    units: int | None  # the width of the class axis where the output is used
    units_setting: Setting | None  # None if the layer's own parameter is not what decides `units`
    steps: tuple[Step, ...]  # in the order applied
    activation_setting: Setting | None = None  # Keras: the layer's `activation` parameter, given or not
    rank: int | None = None  # counting the batch axis
    axis: int | None = None  # the class axis, counted from the end (-1 is the last); None if squeezed away or unknown
    is_squeezed: bool = False  # the layer's one unit is no longer an axis

    @property
    def activations(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.is_activation)

    @property
    def activation(self) -> Step | None:
        """The last activation."""
        return next(reversed(self.activations), None)

    @property
    def scale(self) -> Scale:
        if (last := self.activation) is None:
            return Scale.LOGITS
        if last.kind in (StepKind.SIGMOID, StepKind.SOFTMAX):
            return Scale.PROBABILITIES
        return Scale.VALUES if last.kind is StepKind.HIDDEN else Scale.LOG_PROBABILITIES

    @property
    def place(self) -> Node:
        """The place that best stands for this head."""
        return self.activation.spelling if self.activation else self.layer or self.steps[0].spelling


class Family(Enum):
    BINARY = "binary cross-entropy"
    ONE_HOT = "categorical cross-entropy"  # Keras
    SPARSE = "sparse categorical cross-entropy"  # Keras, and PyTorch's NLLLoss
    CROSS_ENTROPY = "cross-entropy"  # PyTorch's, which takes class ids or distributions
    DIVERGENCE = "KL divergence"
    REGRESSION = "regression"
    OTHER = "other"  # known, and nothing is claimed about it: hinge, Dice, cosine, CTC

    @property
    def is_categorical(self) -> bool:
        return self in (Family.ONE_HOT, Family.SPARSE, Family.CROSS_ENTROPY)


@dataclass(eq=False, slots=True)
class Loss:
    family: Family
    takes: Scale
    name: str  # the library's name in the form used: "mse", "CategoricalCrossentropy", "nll_loss"
    spelling: Expr  # what names it: `"mse"`, `nn.NLLLoss`, `F.nll_loss`
    built: Call | None = None  # the call that makes the loss object
    applied: Call | None = None  # the call that computes it; None if Keras does
    setting: Setting | None = None  # the `loss` parameter of `compile`
    from_logits: Setting | None = None  # where the form used has that parameter, given or not
    built_in: bool = False  # computed inside a library's model, so not spelled in the project
    symmetric: bool = False  # swapping its two arguments changes nothing
    broadcasts: bool = False  # compares element by element, and broadcasts unequal shapes without an error


class LabelKind(Enum):
    IDS = "class ids"  # binary labels are ids with two classes
    ONE_HOT = "one-hot"
    MULTI_HOT = "multi-hot"
    CONTINUOUS = "continuous"


class ClassCount(NamedTuple):
    """A loader's number of classes, which has evidence of its own."""

    number: int
    evidence: str  # a phrase to follow "from": "the cell's saved output"
    doubt: str = ""  # how it may be wrong, as a clause to follow "unless"


@dataclass(eq=False, slots=True)
class Labels:
    kind: LabelKind
    place: Node  # what made them so
    evidence: str  # a phrase to follow "from": 'to_categorical', 'the default label_mode="int"', "MNIST"
    classes: int | None = None  # for one-hot and multi-hot labels, the number of columns
    reaches: tuple[float, float] | None = None  # values this low and this high are known to occur
    mode: Setting | None = None  # a loader's `label_mode` or `class_mode`, if the labels are still as it made them
    may_be_multi_hot: bool = False  # by their source, a row may hold several ones
    # Numbers that the code writes or draws at random: a few samples show only some classes,
    # and a branch may never be taken.
    written: Literal["samples", "cases"] | None = None
    is_sorted: bool = False  # by class, so that a slice of the rows may lack some
    may_be_mask: bool = False  # ones put into zeros: the last axis may be a width, and not the classes
    counted: ClassCount | None = None  # where a loader's `classes` came from
    # Filled in where they meet a loss:
    shape: tuple[int | None, ...] | None = None  # with the batch axis; None if even the rank is unknown
    split: Split = "training"
    given: Expr | None = None  # the argument that brings them to `fit` or to the loss


@dataclass(eq=False, slots=True)
class Metric:
    """A Keras metric."""

    name: str  # in snake case; "accuracy" for the string that Keras resolves, "exact_accuracy" for `metrics.Accuracy`
    spelling: Expr  # `"acc"`, `metrics.AUC`
    built: Call | None = None  # the call that makes the metric object
    adjusted: bool = False  # given a threshold, `from_logits`, `class_id` or `top_k`, or arguments we cannot read
    shared: bool = False  # one list of metrics serves several outputs


class UseKind(Enum):
    ARGMAX = "argmax"  # over the class axis
    THRESHOLD = "threshold"  # compared with a number by <, <=, > or >=
    ROUND = "round"
    ACTIVATION = "activation"  # the last of `head.steps` is applied
    OTHER = "other"  # arithmetic, or handed to code that we cannot read


@dataclass(eq=False, slots=True)
class Use:
    """Something done with the output of a site's last layer, anywhere in the program."""

    kind: UseKind
    place: Expr  # the call or the comparison
    head: Head  # the output as it is at this place
    trail: tuple[Call, ...]
    threshold: float | None = None
    threshold_origin: Expr | None = None  # its literal, which may be a default argument elsewhere
    assumptions: tuple[Assumption, ...] = ()
    is_handed_over: bool = False  # to code that we cannot read, which may be a loss


class Assumption(NamedTuple):
    """One side of a condition that could not be decided."""

    condition: object  # equal for the same test on the same value
    holds: bool
    default: bool | None  # how the condition falls when no command-line option is given
    selects: bool  # it picks by name or by option, so a user can choose either side


@dataclass(eq=False, slots=True)
class TrainingSite:
    """One model output and the loss that it meets, on one path through the program."""

    framework: Framework
    place: Call  # the `compile`, or the call of the loss
    trail: tuple[Call, ...]  # the calls that lead there, outermost first, ending with `place` or a `fit`
    head: Head | None
    loss: Loss | None
    labels: tuple[Labels, ...] = ()  # every known split, training first
    metrics: tuple[Metric, ...] = ()
    uses: tuple[Use, ...] = ()
    output: int = 0  # which of a Keras model's outputs
    only_compiled: bool = False  # no `fit` or `evaluate` of the Keras model is in sight
    is_part: bool = False  # the Keras model also serves inside another, as a GAN's two halves do
    swapped: bool = False  # the output was passed as the loss's target and the labels as its prediction
    assumptions: tuple[Assumption, ...] = ()
    unknown: Mapping[str, str] = field(default_factory=dict)  # "head", "loss" or "labels", and the cause
    model: object = None  # equal where the last layer is one object, and not just made by the same code


class Misnomer(NamedTuple):
    """A string that the library does not accept, and that the project does not register."""

    kind: NameKind
    given: str
    accepted: tuple[str, ...]
    spelling: Expr
    trail: tuple[Call, ...]


@dataclass(eq=False, slots=True)
class Analysis:
    """All that was learnt by following one entry file."""

    sites: list[TrainingSite]
    misnomers: list[Misnomer]
    # For each literal or constructor call, the library calls that it was passed to.
    consumers: Mapping[Node, set[Call]]
    # Statements that were given up when a budget ran out.
    abandoned: list[Node]
    # Uses of models that meet no loss, but whose last layer is made by the same code as a site's.
    twin_uses: tuple[Use, ...] = ()
