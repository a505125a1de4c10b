"""HL303: the largest of one score is always the first."""

from collections.abc import Iterator

from headlint import cheatsheet
from headlint.repairs import Repair, Threshold
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import Scale, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    row = evidence.intended_row(site)
    if row and row.task == "multi-class":
        return  # the head is too narrow, and the argmax will be right once that is fixed
    for use in evidence.uses_of(site, UseKind.ARGMAX):
        if use.head.layer is None or use.head.units != 1:
            continue
        if row is cheatsheet.BINARY:
            cut = 0 if use.head.scale is Scale.LOGITS else 0.5
            repair = Repair(f"compare the output with {cut} instead", (Threshold(use, cut),))
        else:
            repair = Repair("use the output itself, or compare it with a threshold")
        yield Fault("the last layer has a single unit, so its argmax is 0 for every sample", use.place, repair, use=use)


RULE = Rule(
    code="HL303",
    severity="error",
    summary="An argmax, or `max` with a `dim`, over the class axis of an output that has one unit.",
    harm="There is only one position to choose, so every sample is predicted to be class 0.",
    fix_safety="For a binary classifier the argmax becomes a comparison with 0.5, or with 0 for logits. That is "
    "unsafe, since the type of the result can differ.",
    examples={
        "keras": examples.keras(
            "binary",
            head='layers.Dense(1, activation="sigmoid")',
            loss='"binary_crossentropy"',
            then=(
                "predicted = np.argmax(model.predict(x), axis=1)",
                "predicted = np.where(model.predict(x)[..., 0] > 0.5, 1, 0)",
            ),
        ),
        "torch": examples.torch(
            "binary",
            head="nn.Linear(8, 1)",
            loss="nn.BCEWithLogitsLoss()",
            then=("predicted = model(x).argmax(dim=1)", "predicted = (model(x)[..., 0] > 0).long()"),
        ),
    },
    check=check,
)
