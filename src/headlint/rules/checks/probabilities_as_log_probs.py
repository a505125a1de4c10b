"""HL106: probabilities reach a loss that takes their logarithms."""

from collections.abc import Iterator

from headlint.repairs import ConvertOutput, Repair
from headlint.rules import evidence, examples, remedies
from headlint.rules.rule import Fault, Rule
from headlint.sites import Scale, StepKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    if loss.takes is not Scale.LOG_PROBABILITIES or head.scale is not Scale.PROBABILITIES:
        return
    step = head.activations[-1]
    repair = Repair("give it the log-softmax of the raw scores")
    if step.kind is StepKind.SOFTMAX:
        take_log = Repair("call .log() on the output that it gets", (ConvertOutput(loss, "log()"),))
        repair = remedies.fit_activation(site).settled_if(len(head.activations) == 1).or_else(take_log)
    yield Fault(f"{loss.name} takes log-probabilities, but {step.name} gives it probabilities", step.spelling, repair)


RULE = Rule(
    code="HL106",
    severity="warning",
    summary="Probabilities reach `NLLLoss`, or the input of `KLDivLoss`.",
    harm="These losses take no logarithm themselves. The loss comes out negative and is no longer a cross-entropy; "
    "the model still trains, but less well when there are many classes.",
    fix_safety="The softmax becomes a log-softmax. That is safe unless other code reads the output as "
    "probabilities. Where the softmax must stay, an unsafe fix takes the logarithm at the loss.",
    examples={
        "torch": examples.torch(
            "ids",
            head=("nn.Linear(8, 4), nn.Softmax(dim=1)", "nn.Linear(8, 4), nn.LogSoftmax(dim=1)"),
            loss="nn.NLLLoss()",
        ),
    },
    check=check,
    explains=("HL104", "HL110"),
)
