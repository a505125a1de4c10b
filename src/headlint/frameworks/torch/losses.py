"""PyTorch losses, as objects and as functions."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from headlint.frameworks.data.literals import to_array
from headlint.frameworks.formulas import Formula, Stage
from headlint.frameworks.layers import forward_to, receiver, set_fields
from headlint.frameworks.observations import LossKind, SiteEvent, compute_loss, ingredients, note_hand_written_loss
from headlint.frameworks.tensors import METHODS, Cost, Tensor
from headlint.frameworks.torch.modules import MODULE
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.objects import Class, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value
from headlint.sites import Family, Loss, Scale

_DISTRIBUTION = Class("a distribution")
_BINARY_LOGITS = LossKind(Family.BINARY, Scale.LOGITS)
_DISTANCE = LossKind(Family.REGRESSION, Scale.VALUES, symmetric=True, broadcasts=True)
_OTHER = LossKind(Family.OTHER, Scale.VALUES, symmetric=True)
CROSS_ENTROPY = LossKind(Family.CROSS_ENTROPY, Scale.LOGITS)

# The class in `torch.nn`, the function in `torch.nn.functional`, and what they compute.
ROWS = (
    ("CrossEntropyLoss", "cross_entropy", CROSS_ENTROPY),
    ("NLLLoss", "nll_loss", LossKind(Family.SPARSE, Scale.LOG_PROBABILITIES)),
    ("BCELoss", "binary_cross_entropy", LossKind(Family.BINARY, Scale.PROBABILITIES)),
    ("BCEWithLogitsLoss", "binary_cross_entropy_with_logits", _BINARY_LOGITS),
    ("MultiLabelSoftMarginLoss", "multilabel_soft_margin_loss", _BINARY_LOGITS),
    ("KLDivLoss", "kl_div", LossKind(Family.DIVERGENCE, Scale.LOG_PROBABILITIES)),
    ("MSELoss", "mse_loss", _DISTANCE),
    ("L1Loss", "l1_loss", _DISTANCE),
    ("SmoothL1Loss", "smooth_l1_loss", _DISTANCE),
    ("HuberLoss", "huber_loss", _DISTANCE),
    ("SoftMarginLoss", "soft_margin_loss", _OTHER),
    ("MultiMarginLoss", "multi_margin_loss", _OTHER),
    ("MultiLabelMarginLoss", "multilabel_margin_loss", _OTHER),
    ("HingeEmbeddingLoss", "hinge_embedding_loss", _OTHER),
    ("CosineEmbeddingLoss", "cosine_embedding_loss", _OTHER),
    ("MarginRankingLoss", "margin_ranking_loss", _OTHER),
    ("TripletMarginLoss", "triplet_margin_loss", _OTHER),
    ("PoissonNLLLoss", "poisson_nll_loss", _OTHER),
    ("GaussianNLLLoss", "gaussian_nll_loss", _OTHER),
    ("CTCLoss", "ctc_loss", _OTHER),
)


def compute(call: Invocation, loss: Loss) -> Value:
    return compute_loss(call, "torch", loss, "input", "target")


def define_loss_class(
    name: str, kind: LossKind | Callable[[Invocation], LossKind], within: str, built_in: bool = False
) -> None:
    def initialise(call: Invocation) -> None:
        loss = (kind(call) if callable(kind) else kind).loss(name, call.spelling)
        loss.built = call.node if call.written else None
        loss.built_in = built_in or receiver(call).type.scope is not None
        set_fields(call, {"loss()": Builtin(lambda use: compute(use, loss), "input target")})

    methods = LIBRARY.library_class(name, MODULE, within=within).methods
    methods.define("__init__")(initialise)
    methods.define("forward")(forward_to("loss()"))


def _define_function(name: str, kind: LossKind, within: str, built_in: bool = False) -> None:
    def function(call: Invocation) -> Value:
        # Unreduced, it picks each sample's score, as a step in another loss.
        only_picks = name == "nll_loss" and call.literal(str, "reduction", default="mean") in ("none", None)
        loss = (_OTHER if only_picks else kind).loss(name, call.spelling)
        loss.built_in = built_in
        return compute(call, loss)

    LIBRARY.define(name, "input target", within)(function)


for _class, _function, _kind in ROWS:
    define_loss_class(_class, _kind, "torch.nn")
    _define_function(_function, _kind, "torch.nn.functional")
LIBRARY["torch.nn.NLLLoss2d"] = LIBRARY["torch.nn.NLLLoss"]
_define_function("sigmoid_focal_loss", _BINARY_LOGITS, "torchvision.ops", built_in=True)
for _class in ("LabelSmoothingCrossEntropy", "SoftTargetCrossEntropy"):
    define_loss_class(_class, CROSS_ENTROPY, "timm.loss", built_in=True)


def _segmentation_loss(call: Invocation) -> LossKind:
    """Each applies the sigmoid or softmax that its mode calls for, unless it is told that this is done."""
    mode = literal(call.run.one(first_argument(call.without_receiver())), str)
    if len(call.positional) > 2 or call.literal(bool, "from_logits", default=True) is not True:
        return _OTHER
    return {"binary": _BINARY_LOGITS, "multilabel": _BINARY_LOGITS, "multiclass": CROSS_ENTROPY}.get(mode or "", _OTHER)


_SEGMENTATION = "segmentation_models_pytorch.losses"
for _class in ("DiceLoss", "JaccardLoss", "FocalLoss", "TverskyLoss"):
    define_loss_class(_class, _segmentation_loss, _SEGMENTATION, built_in=True)
define_loss_class("LovaszLoss", _OTHER, _SEGMENTATION)
define_loss_class("SoftBCEWithLogitsLoss", _BINARY_LOGITS, _SEGMENTATION, built_in=True)
define_loss_class("SoftCrossEntropyLoss", CROSS_ENTROPY, _SEGMENTATION, built_in=True)
for _mode in ("binary", "multiclass", "multilabel"):
    LIBRARY.add(f"{_mode.upper()}_MODE", Const(_mode), _SEGMENTATION)

LIBRARY.packages.add("torchcrf")
define_loss_class("CRF", _OTHER, "torchcrf")


@LIBRARY.define("torch.distributions.Categorical", "probs logits")
def _distribution(call: Invocation) -> Value:
    """Its `log_prob` is what a policy gradient is made of."""
    scores = to_array(call.run, call.get("logits") or call["probs"])
    weighed = scores.computed(call.run)
    if scores.trace and scores.trace.layer:
        weighed.formula = Formula(Stage.LIKELIHOOD, scores, call.node)
    distribution = Instance(call.run, _DISTRIBUTION, call.node)
    distribution.fields["log_prob"] = Builtin(lambda use: copy(weighed))
    return distribution


LIBRARY.library_class("torch.cuda.amp.GradScaler torch.amp.GradScaler").methods.define("scale")(
    lambda call: first_argument(call.without_receiver())
)


def _may_be_criterion(result: Unknown | None) -> bool:
    """Whether it is what an unknown callable gave for two arguments, as a criterion does."""
    return result is not None and len(result.handed) > 1


def _backward(call: Invocation) -> None:
    """Note a loss that we could not read, so that `inspect` can say so."""
    run = call.run
    parts = list(ingredients(run, Items(call.positional)))
    if any(isinstance(one, Cost) for one in parts) or note_hand_written_loss(run, "torch", call.node, call["self"]):
        return
    result = next((one for one in parts if isinstance(one, Unknown) and one.made_by), None)
    tensors = [one for one in parts if isinstance(one, Tensor)]
    outputs = (one.formula.output if one.formula else one for one in tensors)
    output = next((one for one in outputs if one.trace and (one.trace.is_output or one in tensors)), None)
    if len(call.positional) > 1 or not (output or any(one.from_model for one in tensors) or _may_be_criterion(result)):
        return  # a gradient is taken, but not of any model's loss
    loss = Unknown(result.cause if result else "the loss is the project's own, and wraps no known one")
    place = result and result.made_by
    unseen = Tensor(cause="the loss is not known, nor what it is given")
    run.events.append(SiteEvent(run, "torch", place or call.node, output or unseen, loss, unseen))


METHODS.define("backward", "self")(_backward)
LIBRARY.methods_of_unknowns.define("backward", "self")(_backward)
