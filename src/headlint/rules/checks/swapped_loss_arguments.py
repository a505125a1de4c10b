"""HL111: the loss gets the labels where the predictions belong."""

from collections.abc import Iterator

from headlint.repairs import Repair, SwapArguments
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if not site.swapped or not (pair := evidence.pairing(site)) or pair[1].symmetric:
        return
    loss = pair[1]
    first, second = ("labels", "predictions") if site.framework == "keras" else ("predictions", "labels")
    yield Fault(
        f"{loss.name} takes the {first} first and the {second} second, but gets them the other way round",
        site.place,
        Repair("swap the two arguments", (SwapArguments(loss),), settled=bool(site.labels)),
    )


RULE = Rule(
    code="HL111",
    severity="error",
    summary="A loss that is not symmetric gets its arguments in the wrong order. Keras takes `(y_true, y_pred)`, and "
    "PyTorch `(input, target)`.",
    harm="The loss raises an error or, worse, gives a wrong value without one, and accuracy can stay near chance.",
    fix_safety="The arguments are swapped. That is safe when the other argument is known to hold labels.",
    examples={
        "keras": examples.keras(
            "one-hot",
            head='layers.Dense(4, activation="softmax")',
            loss='"categorical_crossentropy"',
            then=(
                "print(keras.losses.CategoricalCrossentropy()(model(x), y))",
                "print(keras.losses.CategoricalCrossentropy()(y, model(x)))",
            ),
        ),
        "torch": examples.torch(
            "binary", head="nn.Linear(8, 1)", loss="nn.BCEWithLogitsLoss()", arguments=("y, model(x)", "model(x), y")
        ),
    },
    check=check,
)
