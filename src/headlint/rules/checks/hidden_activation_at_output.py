"""HL107: an activation meant for hidden layers ends a classifier."""

from collections.abc import Iterator

from headlint.repairs import Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.sites import Family, Head, Loss, Scale, Step, StepKind, TrainingSite

# Keras divides by the sum, which makes a softmax, or something close to it, of these.
_POSITIVE = ("exponential", "softplus")
_MOST_CLASSES = 100  # with more units than this, a tanh layer is more likely to give pixels


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    step = head.activation
    if (
        step is None
        or step.kind is not StepKind.HIDDEN
        or not evidence.is_cross_entropy(loss)
        or _suits(head, step, loss)
        or (site.only_compiled and _may_never_be_fitted(site, head, step))
    ):
        return
    if loss.takes is Scale.LOGITS:
        problem = f"{loss.name} takes the last layer's raw scores, but {step.name} clips or squashes them first"
    else:
        problem = f"the model ends in {step.name}, which does not give the {loss.takes.value} that {loss.name} takes"
    # A layer of some other width may be a hidden one, after which the real head was forgotten.
    is_last_layer = head.units is not None and head.units in (1, evidence.class_count(site))
    repair = remedies.fit_activation(site)
    repair = repair.settled_if(is_last_layer and not repair.changes_loss)
    if step.built_in:
        repair = Repair(f"add a Dense layer after the {head.layer_name} as the output")
    elif site.framework == "torch" and loss.takes is not Scale.LOGITS:
        repair = repair.or_else(remedies.conform(site, remedies.row_of_loss(site), takes=Scale.LOGITS))
    elif step.name == "relu" and loss.takes is Scale.PROBABILITIES and not (site.labels or repair.settled):
        repair = repair._replace(advice=f"{repair.advice}, or use a regression loss if the targets are quantities")
    yield Fault(problem, step.spelling, repair, "warning" if loss.takes is Scale.LOGITS else "error")


def _may_never_be_fitted(site: TrainingSite, head: Head, step: Step) -> bool:
    """Old Keras could predict only after `compile`, so feature extractors and GAN generators get a token loss."""
    makes_samples = head.rank not in (None, 2) or head.units is None or head.units > _MOST_CLASSES
    is_token = site.loss is not None and site.loss.family is Family.BINARY and head.units != 1 and not site.metrics
    return head.layer is None or (step.name == "tanh" and (makes_samples or is_token))


def _suits(head: Head, step: Step, loss: Loss) -> bool:
    low, high = step.reach
    if head.layer is None and head.steps[-1] is not step:
        return True  # an activation and then dropout is how features end, so this may be no head at all
    if loss.takes is Scale.LOGITS:
        return high <= 0 or evidence.is_renormalised(head)
    if loss.takes is Scale.LOG_PROBABILITIES:
        return high <= 0
    already_squashed = any(earlier.kind in evidence.SQUASHING for earlier in head.steps)
    return (low >= 0 and high <= 1) or already_squashed or (loss.family.is_categorical and step.name in _POSITIVE)


RULE = Rule(
    code="HL107",
    severity="error",
    summary="relu, tanh or the like is the last activation under a cross-entropy. It is a warning where that loss "
    "takes logits.",
    harm="Such outputs are not probabilities, so a loss that takes probabilities can raise, become NaN or learn "
    "little. Before a loss that takes logits, relu cuts off every negative score and costs accuracy, and tanh keeps "
    "the loss high.",
    fix_safety="The activation is replaced by the one that the loss takes, or removed. That is safe when the layer "
    "has one unit, or one for each known class. Otherwise the real last layer may be missing, and the fix is unsafe.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head=('layers.Dense(4, activation="relu")', 'layers.Dense(4, activation="softmax")'),
            loss='"categorical_crossentropy"',
        ),
        "torch": examples.torch(
            "binary", head=("nn.Linear(8, 1), nn.ReLU()", "nn.Linear(8, 1)"), loss="nn.BCEWithLogitsLoss()"
        ),
    },
    check=check,
)
