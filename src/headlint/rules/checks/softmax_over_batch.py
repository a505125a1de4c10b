"""HL108: the output's softmax runs down the batch instead of across the classes."""

from collections.abc import Iterator

from headlint.repairs import Repair, SetArgument
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.rules.wording import step_name
from headlint.sites import StepKind, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    for head, step, use in evidence.applied_steps(site):
        # A softmax of single scores down the first axis is how attention pooling and ranking are written.
        if step.over != "batch" or head.layer is None or head.units == 1:
            continue
        repair = Repair("apply it over the class axis")
        if step.axis and head.axis is not None:  # counted from the end, it suits single samples too
            change = SetArgument(step.axis, head.axis, may_add=True)
            is_last = all(later.kind is StepKind.LOG for later in head.steps[head.steps.index(step) + 1 :])
            repair = Repair(f"use {step.axis.name}={head.axis}", (change,), settled=is_last)
        yield Fault(
            f"{step_name(step)} runs across the samples of a batch instead of across the classes, so each answer "
            "depends on the rest of its batch",
            step.spelling,
            repair,
            use=use,
        )


RULE = Rule(
    code="HL108",
    severity="error",
    summary="The output's softmax runs over the batch axis.",
    harm="Each class's scores are made to sum to 1 over the batch, instead of each sample's over the classes. "
    "Accuracy can look fine in large batches, and falls to chance when one sample is predicted alone.",
    fix_safety="The axis becomes the class axis. That is safe unless another layer follows the softmax.",
    examples={
        "keras": examples.keras(
            "ids",
            head=("layers.Dense(4), layers.Softmax(axis=0)", "layers.Dense(4), layers.Softmax(axis=-1)"),
            loss='"sparse_categorical_crossentropy"',
        ),
        "torch": examples.torch(
            "ids",
            head=("nn.Linear(8, 4), nn.LogSoftmax(dim=0)", "nn.Linear(8, 4), nn.LogSoftmax(dim=-1)"),
            loss="nn.NLLLoss()",
        ),
    },
    check=check,
)
