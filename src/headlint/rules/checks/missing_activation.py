"""HL105: raw scores reach a loss that takes probabilities, or their logarithms."""

from collections.abc import Iterator

from headlint.repairs import AddActivation, ConvertOutput, Repair, ReplaceStep
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.sites import Family, Head, LabelKind, Loss, Scale, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    if loss.takes not in (Scale.PROBABILITIES, Scale.LOG_PROBABILITIES):
        return
    if evidence.gives_logits(head):
        given = "the last layer has no activation and gives raw scores"
    elif head.scale is Scale.LOG_PROBABILITIES and loss.takes is Scale.PROBABILITIES:
        given = "the model gives log-probabilities"
    else:
        return
    repair = _repair_keras(site, head, loss) if site.framework == "keras" else _repair_torch(site, head, loss)
    changes_head = any(isinstance(change, AddActivation | ReplaceStep) for change in repair.changes)
    yield Fault(
        f"{loss.name} takes {loss.takes.value}, but {given}", head.place if changes_head else loss.spelling, repair
    )


def _repair_keras(site: TrainingSite, head: Head, loss: Loss) -> Repair:
    activate = remedies.fit_activation(site)
    if head.activation or loss.family is Family.DIVERGENCE or activate.changes_loss:
        return activate
    # Several units under a binary loss may be exclusive classes, and then the loss is wrong too.
    settled = loss.family.is_categorical or head.units == 1 or bool(evidence.labels_of(site, LabelKind.MULTI_HOT))
    activate = activate.settled_if(settled)
    from_logits = remedies.conform(site, remedies.row_of_loss(site), takes=Scale.LOGITS).settled_if(settled)
    # Keep the output as whatever the code that reads it expects.
    read_as_probabilities = (
        loss.family is Family.BINARY
        or evidence.uses_of(site, UseKind.THRESHOLD, UseKind.ROUND)
        or any(metric.name in remedies.THRESHOLDED for metric in site.metrics)
    )
    if remedies.is_read_as_logits(site) or (loss.from_logits and not read_as_probabilities):
        return from_logits.or_else(activate)
    return activate.or_else(from_logits)


def _repair_torch(site: TrainingSite, head: Head, loss: Loss) -> Repair:
    if loss.family is Family.DIVERGENCE:
        changes = (ConvertOutput(loss, f"log_softmax(dim={head.axis})"),) if head.axis else ()
        return Repair("apply log-softmax to the output first", changes)
    repair = remedies.conform(site, remedies.row_of_loss(site), takes=Scale.LOGITS)
    if head.activation:
        return repair
    method = "sigmoid()" if loss.family is Family.BINARY else "log_softmax(dim=1)"
    convert = Repair(f"call .{method} on the output that it gets", (ConvertOutput(loss, method),))
    return repair.settled_if(True).or_else(convert)


RULE = Rule(
    code="HL105",
    severity="error",
    summary="Logits reach a loss that takes probabilities or log-probabilities, or log-probabilities reach one that "
    "takes probabilities.",
    harm="The loss computes nonsense.",
    harm_in=(
        ("keras", "Keras clips the scores without an error, and accuracy can stay near chance."),
        ("torch", "PyTorch's `BCELoss` raises, while `NLLLoss` and `KLDivLoss` fall without bound and learn poorly."),
    ),
    fix_safety="In Keras the loss gets `from_logits=True` or the layer gets its activation, whichever suits the "
    "code that reads the output. In PyTorch the loss becomes `BCEWithLogitsLoss` or `CrossEntropyLoss`. These are "
    "safe, except for a KL divergence, and for several Keras units under a binary loss with no multi-hot labels.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head=("layers.Dense(4)", 'layers.Dense(4, activation="softmax")'),
            loss='"categorical_crossentropy"',
        ),
        "torch": examples.torch("binary", head="nn.Linear(8, 1)", loss=("nn.BCELoss()", "nn.BCEWithLogitsLoss()")),
    },
    check=check,
)
