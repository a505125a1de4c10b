"""HL209: a column of predictions meets a flat row of targets, or the reverse."""

from collections.abc import Iterator

from headlint.repairs import ConvertLabels, Repair
from headlint.rules import evidence, examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import Family, TrainingSite


def check(site: TrainingSite) -> Iterator[Fault]:
    if site.framework != "torch" or not (pair := evidence.pairing(site)):
        return
    head, loss = pair
    if head.layer is None or not (loss.broadcasts or loss.family is Family.BINARY):
        return
    for labels in site.labels:
        if not labels.shape or labels.shape[0] == 1:
            continue
        if (head.rank, head.units, head.axis, len(labels.shape)) == (2, 1, -1, 1):
            shapes, method = "(N, 1) and the targets (N,)", "unsqueeze(1)"
        elif (head.rank, head.axis, labels.shape[1:]) == (1, None, (1,)):
            shapes, method = "(N,) and the targets (N, 1)", "squeeze(1)"
        else:
            continue
        effect = "compares every prediction with every target" if loss.broadcasts else "raises an error"
        yield Fault(
            f"the predictions have shape {shapes}, so {loss.name} {effect}",
            labels.given or site.place,
            Repair(f"call .{method} on the targets", (ConvertLabels(labels, method),), settled=True),
            labels=labels,
        )
        return


RULE = Rule(
    code="HL209",
    severity="error",
    summary="In PyTorch, `(N, 1)` predictions meet `(N,)` targets, or the reverse, under an elementwise loss.",
    harm="A regression loss only warns, and broadcasts the two to `(N, N)`. Every prediction is then compared with "
    "every target, and the model learns little more than their mean. The binary losses raise an error.",
    fix_safety="The targets get the predictions' shape where they meet the loss, which is safe.",
    examples={
        "torch": examples.torch(
            "numbers",
            head="nn.Linear(8, 1)",
            loss="nn.MSELoss()",
            arguments=("model(x), y", "model(x), y.unsqueeze(1)"),
        ),
    },
    check=check,
)
