"""HL304: logits are cut where probabilities would be."""

from collections.abc import Iterator

from headlint.repairs import Repair, Threshold
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import Family, Scale, StepKind, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    head, loss = site.head, site.loss
    if head is None or loss is None:
        return
    # Besides the binary one: a cross-entropy that a library picks from the labels, or a hand-written loss.
    if loss.family is not Family.BINARY and (loss.family is not Family.OTHER or loss.takes is Scale.VALUES):
        return
    # The scores are logits only if a sigmoid, the loss's or the program's, follows them in training.
    sigmoids = [step.kind for step in head.activations] + [StepKind.SIGMOID] * (loss.takes is Scale.LOGITS)
    if set(sigmoids) - {StepKind.LOG} != {StepKind.SIGMOID}:
        return
    if any(use.threshold == -0.5 for use in site.uses):
        return  # a band around 0, by someone who knows them for logits
    is_settled = loss.family is Family.BINARY or loss.takes is Scale.PROBABILITIES
    for use in site.uses:
        if evidence.cuts_at_half(use) and evidence.gives_logits(use.head):
            if use.kind is UseKind.ROUND:
                problem = "raw scores (logits) are rounded as if they were probabilities, which gives more than 0 and 1"
            else:
                problem = "raw scores (logits) are compared with 0.5, but a score of 0.5 means 62% sure, not 50%"
            repair = Repair("compare them with 0, or apply sigmoid first", (Threshold(use, 0),), is_settled)
            yield Fault(problem, use.place, repair, use=use)


RULE = Rule(
    code="HL304",
    severity="warning",
    summary="The logits of a binary or multi-label head are compared with 0.5, or rounded.",
    harm="A probability of 0.5 is a logit of 0. Cutting logits at 0.5 calls a sample negative until the model is "
    "62% sure of it, and rounding them gives any whole number.",
    fix_safety="The scores are compared with 0. That is safe where the 0.5 stands in the comparison itself. Where it "
    "comes from elsewhere, an unsafe fix applies sigmoid to a PyTorch tensor first. It is only described where the "
    "same code also gets probabilities.",
    examples={
        "keras": examples.keras(
            "binary",
            head="layers.Dense(1)",
            loss="keras.losses.BinaryCrossentropy(from_logits=True)",
            metric="keras.metrics.BinaryAccuracy(threshold=0.0)",
            then=("predicted = model.predict(x) > 0.5", "predicted = model.predict(x) > 0"),
        ),
        "torch": examples.torch(
            "binary",
            head="nn.Linear(8, 1)",
            loss="nn.BCEWithLogitsLoss()",
            then=("predicted = model(x) > 0.5", "predicted = model(x) > 0"),
        ),
    },
    check=check,
)
