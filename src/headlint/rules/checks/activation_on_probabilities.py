"""HL305: predictions that are probabilities already are squashed again."""

from collections.abc import Iterator

from headlint.repairs import DropStep, Repair
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import StepKind, TrainingSite, UseKind


def check(site: TrainingSite) -> Iterator[Fault]:
    for use in evidence.uses_of(site, UseKind.ACTIVATION):
        for first, second in list(evidence.in_a_row(use.head))[-1:]:
            if second.kind not in evidence.SQUASHING or not evidence.squashes_again(first, second) or second.width == 1:
                continue
            effect = "flattens them" if second.kind is StepKind.SOFTMAX else "puts them all above 0.5"
            # Without `tf.nn.softmax` a Keras prediction is an array and no longer a tensor.
            settled = site.framework == "torch" and first.kind is second.kind
            yield Fault(
                f"an earlier {first.name} already gives probabilities, and this {second.name} {effect}",
                use.place,
                Repair("remove it", (DropStep(second),), settled),
                use=use,
            )


RULE = Rule(
    code="HL305",
    severity="warning",
    summary="Softmax or sigmoid is applied to predictions that are probabilities already.",
    harm="A second softmax keeps the winning class but flattens the confidence: with 10 classes it is never above "
    "0.23. A second sigmoid puts every value above 0.5, so every sample comes out positive.",
    fix_safety="The second activation is removed. That is safe in PyTorch when both are of one kind. It is unsafe in "
    "Keras, where the result may turn from a tensor into an array.",
    examples={
        "keras": examples.keras(
            "ids",
            head='layers.Dense(4, activation="softmax")',
            loss='"sparse_categorical_crossentropy"',
            then=("probabilities = keras.ops.softmax(model.predict(x))", "probabilities = model.predict(x)"),
        ),
        "torch": examples.torch(
            "binary",
            head="nn.Linear(8, 1), nn.Sigmoid()",
            loss="nn.BCELoss()",
            then=("probabilities = torch.sigmoid(model(x))", "probabilities = model(x)"),
        ),
    },
    check=check,
)
