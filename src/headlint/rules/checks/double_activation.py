"""HL104: probabilities are taken for logits, and squashed a second time."""

from collections.abc import Iterator

from headlint.repairs import DropStep, Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import Family, Head, Loss, Scale, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if (head := site.head) is None:
        return
    pair = evidence.pairing(site)
    if pair and pair[1].takes is Scale.LOGITS and head.scale is Scale.PROBABILITIES:
        if not evidence.is_renormalised(head):
            yield _into_loss(site, *pair)
        return
    for first, second in evidence.in_a_row(head):
        if evidence.squashes_again(first, second):
            if pair and evidence.is_cross_entropy(pair[1]):
                repair = remedies.fit_activation(site)
            else:
                repair = Repair(f"remove the {step_name(second)} that comes second", (DropStep(second),))
            yield Fault(
                f"this {step_name(second)} takes raw scores, but it gets the probabilities from a {first.name}",
                second.spelling,
                repair.settled_if(first.kind is second.kind and len(repair.changes) == 1),
            )
            return


def _into_loss(site: TrainingSite, head: Head, loss: Loss) -> Fault:
    step = head.activations[-1]
    row = remedies.row_of_loss(site)
    remove = remedies.conform(site, row).settled_if(len(head.activations) == 1 and step.over != "other")
    if loss.from_logits:
        problem = f"from_logits=True tells {loss.name} to expect raw scores, but {step.name} gives it probabilities"
        if evidence.after_activation(head) or step.name != row.keras_activation:
            return Fault(problem, step.spelling, remove)
        keep = remedies.conform(site, row, takes=Scale.PROBABILITIES).settled_if(len(head.activations) == 1)
        repair = remove.or_else(keep) if remedies.is_read_as_logits(site) else keep.or_else(remove)
        return Fault(problem, loss.from_logits.argument or loss.spelling, repair)
    if site.framework == "torch":
        remove = remedies.or_bypass(site, remove)
    if site.framework == "torch" and step.name == row.keras_activation == "sigmoid" and head.steps[-1] is step:
        # BCELoss is the last choice, since it raises under mixed precision.
        remove = remove.or_else(remedies.conform(site, row, takes=Scale.PROBABILITIES))
    own = "sigmoid" if loss.family is Family.BINARY else "softmax"
    problem = f"{loss.name} takes raw scores and applies {own} itself, but it gets the probabilities from a {step.name}"
    return Fault(problem, step.spelling, remove)


RULE = Rule(
    code="HL104",
    severity="warning",
    summary="Probabilities reach a loss that takes logits, or the output's activation is applied twice in a row.",
    harm="A loss that takes logits applies the softmax or sigmoid itself. Applied twice, it flattens the scores: "
    "the loss stays high however good the model is, and accuracy suffers when there are many classes.",
    harm_in=(("keras", "Keras on TensorFlow recovers the logits and only warns, but its other backends do not."),),
    fix_safety="In Keras `from_logits=True` is removed, or the activation if other code is written for logits; both "
    "are safe. In PyTorch the activation is removed, so the "
    "model returns logits. That is safe unless other code reads its output as probabilities, or a file that "
    "imports the model might. Where the logits are in a variable of their own, the loss can get that instead.",
    examples={
        "keras": examples.keras(
            "ids",
            head='layers.Dense(4, activation="softmax")',
            loss=(
                "keras.losses.SparseCategoricalCrossentropy(from_logits=True)",
                "keras.losses.SparseCategoricalCrossentropy()",
            ),
        ),
        "torch": examples.torch(
            "ids", head=("nn.Linear(8, 4), nn.Softmax(dim=1)", "nn.Linear(8, 4)"), loss="nn.CrossEntropyLoss()"
        ),
    },
    check=check,
    explains=("HL108", "HL110"),
)
