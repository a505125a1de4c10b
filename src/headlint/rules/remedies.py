"""Repairs that several rules share. Each leaves the whole site right, and says what it changes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headlint import cheatsheet
from headlint.cheatsheet import Row
from headlint.repairs import (
    AddActivation,
    BypassStep,
    Change,
    ConvertLabels,
    DropStep,
    EncodeLabels,
    Repair,
    ReplaceLoss,
    ReplaceMetric,
    ReplaceStep,
    SetArgument,
    Threshold,
)
from headlint.rules import evidence
from headlint.rules.wording import count, listed, step_name, unless_miscounted
from headlint.sites import Family, Head, LabelKind, Labels, Loss, Metric, Scale, StepKind, TrainingSite, Use, UseKind
from headlint.syntax.nodes import Node

ACCURACIES: tuple[str, ...] = (
    "accuracy",
    "exact_accuracy",
    "binary_accuracy",
    "categorical_accuracy",
    "sparse_categorical_accuracy",
)
# These compare each output with a threshold, so they take probabilities and one label per unit.
THRESHOLDED = ("precision", "recall", "auc")
_FOR_LOGITS = re.compile(r"from_logits\s*=\s*True|thresholds?\s*=\s*0\.?0*")

# A change, or None where it is needed but cannot be stated; and its words, if it is worth any.
_Part = tuple[Change | None, str]


def conform(site: TrainingSite, row: Row, *, units: int | None = None, takes: Scale | None = None) -> Repair:
    """Brings head, loss and metrics to a row of the cheat sheet, keeping whatever already suits it.

    `units` resizes the head. `takes` asks for the form of the loss that takes this scale.
    """
    assert site.head and site.loss
    head, loss = site.head, site.loss
    suits = _suits(loss, row)
    takes = takes or (loss.takes if suits else _usual_scale(site, loss, row))
    parts = [*_resize(head, units), *_activate(head, _activation_for(row, takes))]
    if not suits or takes is not loss.takes:
        parts += _change_loss(site, loss, row, takes, keep=suits)
    elif site.framework == "torch" and units and row is cheatsheet.CLASS_IDS and has_label_column(site):
        parts += _suit_torch_labels(site, row)
    parts += _suit_metrics(site, row, takes)
    if takes is Scale.LOGITS and row.keras_activation == "sigmoid":
        parts += _cut_at_zero(site, head)
    repair = _assemble(parts)
    counted = next((labels for labels in site.labels if units and labels.classes == units), None)
    return repair._replace(advice=repair.advice + unless_miscounted(counted)) if counted else repair


def fit_activation(site: TrainingSite) -> Repair:
    """Gives the head the one activation that its loss takes, or that one-hot labels call for."""
    row = row_of_loss(site)
    if row is cheatsheet.MULTI_LABEL and evidence.intended_row(site) is cheatsheet.ONE_HOT:
        row = cheatsheet.ONE_HOT  # a sigmoid would be the next mistake
    return conform(site, row)


def or_bypass(site: TrainingSite, repair: Repair) -> Repair:
    """Adds the choice of leaving an activation to its other readers, where the loss takes logits."""
    assert site.head and site.loss
    if len(site.head.steps) > 1 or site.loss.takes is not Scale.LOGITS or repair.changes_loss:
        return repair
    step = site.head.steps[0]
    advice = f"give it the scores from before the {step.name}"
    return repair.or_else(Repair(advice, (BypassStep(step, site.loss),), repair.settled))


def row_of_loss(site: TrainingSite) -> Row:
    """The row that the site's loss belongs to, whatever the labels are."""
    assert site.head and site.loss
    match site.loss.family:
        case Family.BINARY:
            return cheatsheet.BINARY if site.head.units == 1 else cheatsheet.MULTI_LABEL
        case Family.REGRESSION:
            return cheatsheet.REGRESSION
        case Family.ONE_HOT | Family.DIVERGENCE:
            return cheatsheet.ONE_HOT
    return cheatsheet.CLASS_IDS


def reconcile(site: TrainingSite, wrong: list[Labels], *, labelled: Row, expected: Row) -> tuple[Node, Repair]:
    """Where to act, and how, when some Keras labels suit one categorical loss and the site has the other."""
    assert site.loss
    takes = site.loss.takes
    if labelled is cheatsheet.CLASS_IDS and _has_several_ids(site, wrong[0]):
        return site.loss.spelling, Repair("give each sample one class id, and use the sparse loss")
    relabel = _assemble([*_relabel(site, wrong, expected), *_suit_metrics(site, expected, takes)]).settled_if(True)
    if len(wrong) < len(site.labels) or wrong[0].split != "training":
        mode = wrong[0].mode
        return (mode.argument or mode.call) if mode else wrong[0].given or wrong[0].place, relabel
    parts = [*_change_loss(site, site.loss, labelled, takes, keep=False), *_suit_metrics(site, labelled, takes)]
    # Labels of 0 and 1 may be meant for a single unit, on which the sparse loss raises.
    may_have_one_unit = labelled is cheatsheet.CLASS_IDS and wrong[0].classes == 2 and not evidence.class_units(site)
    return site.loss.spelling, _assemble(parts).settled_if(not may_have_one_unit).or_else(relabel.settled_if(False))


def _has_several_ids(site: TrainingSite, labels: Labels) -> bool:
    """Whether the ids fill the axis on which the output has its classes, which suits neither loss."""
    shape, rank = labels.shape, site.head.rank if site.head else None
    if not shape or len(shape) < 2 or shape[-1] in (1, None):
        return False
    return len(shape) == rank if rank else bool(site.head and shape[-1] == site.head.units)


def has_label_column(site: TrainingSite) -> bool:
    """Whether PyTorch labels have an axis of width one where the output has its classes."""
    shape = site.labels[0].shape if site.labels else None
    return shape is not None and shape[1:2] == (1,)


def is_read_as_logits(site: TrainingSite) -> bool:
    """Whether a metric, or code that reads the predictions, is written for raw scores."""
    arguments = (argument for metric in site.metrics if metric.built for argument in metric.built.args)
    return any(_FOR_LOGITS.fullmatch(argument.text) for argument in arguments) or any(
        use.threshold == 0 or (use.kind is UseKind.ACTIVATION and _squashes_predictions(site, use)) for use in site.uses
    )


def _squashes_predictions(site: TrainingSite, use: Use) -> bool:
    step = use.head.steps[-1]
    is_own = site.head is not None and any(step.spelling is own.spelling for own in site.head.steps)
    return not is_own and step.kind in (*evidence.SQUASHING, StepKind.LOG_SOFTMAX)


def units_place(head: Head) -> Node:
    """Where the head's width is written."""
    setting = head.units_setting
    return (setting and (setting.origin or setting.argument)) or head.layer or head.place


def drops_hidden_activation(repair: Repair) -> bool:
    return any(isinstance(change, DropStep) and change.step.kind is StepKind.HIDDEN for change in repair.changes)


def error_metric(site: TrainingSite, metric: Metric) -> ReplaceMetric | None:
    """Puts a regression metric that the site does not have yet in place of an accuracy."""
    present = {other.name for other in site.metrics}
    for names in (("mae", "mean_absolute_error"), ("mse", "mean_squared_error")):
        if present.isdisjoint(names) and not metric.shared:
            return ReplaceMetric(metric, names[0])
    return None


def suitable_metric(metric: Metric, row: Row) -> str:
    """The name of the accuracy that does for a classification row what this metric is meant to."""
    sparse = "sparse_" if row is cheatsheet.CLASS_IDS else ""
    if metric.name.endswith("top_k_categorical_accuracy") and row.task == "multi-class":
        return f"{sparse}top_k_categorical_accuracy"
    if metric.name.removeprefix("sparse_") == "categorical_crossentropy" and row.task == "multi-class":
        return f"{sparse}categorical_crossentropy"
    if metric.name in ACCURACIES[1:]:
        return f"{sparse}categorical_accuracy" if row.task == "multi-class" else "binary_accuracy"
    return metric.name


def _assemble(parts: list[_Part]) -> Repair:
    phrases = list(dict.fromkeys(phrase for _, phrase in parts if phrase))
    changes = tuple(change for change, _ in parts if change)
    return Repair(listed(phrases or ["see the cheat sheet"]), changes if len(changes) == len(parts) else ())


def _suits(loss: Loss, row: Row) -> bool:
    if row is cheatsheet.CLASS_IDS:
        return loss.family in (Family.SPARSE, Family.CROSS_ENTROPY)
    if row is cheatsheet.ONE_HOT:
        return loss.family in (Family.ONE_HOT, Family.CROSS_ENTROPY, Family.DIVERGENCE)
    return loss.family is (Family.REGRESSION if row is cheatsheet.REGRESSION else Family.BINARY)


def _usual_scale(site: TrainingSite, loss: Loss, row: Row) -> Scale:
    if row is cheatsheet.REGRESSION:
        return Scale.VALUES
    keeps_logits = loss.takes is Scale.LOGITS and site.head is not None and site.head.activation is None
    return Scale.LOGITS if site.framework == "torch" or keeps_logits else Scale.PROBABILITIES


def _activation_for(row: Row, takes: Scale) -> str | None:
    return {Scale.PROBABILITIES: row.keras_activation, Scale.LOG_PROBABILITIES: "log_softmax"}.get(takes)


def _resize(head: Head, units: int | None) -> Iterator[_Part]:
    if units is not None and units != head.units:
        change = SetArgument(head.units_setting, units) if head.units_setting else None
        yield change, f"give the last layer {count(units, 'unit')}"


def _activate(head: Head, wanted: str | None) -> Iterator[_Part]:
    """Leaves the head with the wanted activation and no other."""
    steps = head.activations
    kept = next((step for step in steps if step.name == wanted), steps[-1] if wanted and steps else None)
    if dropped := [step for step in steps if step is not kept]:
        names = [f"{'second ' if kept and kept.name == step.name else ''}{step_name(step)}" for step in dropped]
        yield from ((DropStep(step), f"remove the {listed(list(dict.fromkeys(names)))}") for step in dropped)
    if wanted and kept is None:
        yield AddActivation(head, wanted), f"end the model with {wanted}"
    elif wanted and kept and kept.name != wanted:
        yield ReplaceStep(kept, wanted), f"replace the {step_name(kept)} with {wanted.replace('_', '-')}"


def _change_loss(site: TrainingSite, loss: Loss, row: Row, takes: Scale, *, keep: bool) -> Iterator[_Part]:
    logits = takes is Scale.LOGITS
    if site.framework == "keras" and keep and loss.from_logits:
        yield SetArgument(loss.from_logits, logits, may_add=True), f"{'pass' if logits else 'remove'} from_logits=True"
        return
    if site.framework == "keras":
        function, class_name = row.keras_loss, row.keras_loss_class
    elif takes is Scale.PROBABILITIES:
        function, class_name = "binary_cross_entropy", "BCELoss"
    else:
        function, class_name = row.torch_loss_function, row.torch_loss_class
    from_logits = logits and site.framework == "keras"
    name = f"{class_name}(from_logits=True)" if from_logits else class_name if loss.name[0].isupper() else function
    # A focal loss or a divergence has no twin on the cheat sheet that would train the same way.
    has_twin = "focal" not in loss.name.lower() and loss.family is not Family.DIVERGENCE
    yield ReplaceLoss(loss, function, class_name, from_logits) if has_twin else None, f"use {name} as the loss"
    if site.framework == "torch" and not keep:
        yield from _suit_torch_labels(site, row)


def _suit_torch_labels(site: TrainingSite, row: Row) -> Iterator[_Part]:
    """PyTorch's losses are strict about the type and the shape of their targets."""
    assert site.head and site.loss
    if row.task == "multi-class" and not evidence.loss_reads_class_axis(site):
        yield None, "put the class axis second"
    for labels in site.labels[:1]:
        rank = len(labels.shape) if labels.shape is not None else None
        if row is cheatsheet.CLASS_IDS and labels.kind is LabelKind.IDS:
            if has_label_column(site):
                yield ConvertLabels(labels, "squeeze(1).long()"), ""
            elif rank is not None and rank > 1 and rank == site.head.rank:
                yield None, "give it class ids without a class axis"
            else:
                yield ConvertLabels(labels, "long()"), ""
        elif row is not cheatsheet.ONE_HOT and site.loss.family.is_categorical:
            lacks_axis = rank == 1 and site.head.rank != 1
            yield ConvertLabels(labels, "unsqueeze(1).float()" if lacks_axis else "float()"), ""


def _suit_metrics(site: TrainingSite, row: Row, takes: Scale) -> Iterator[_Part]:
    on_logits = takes is Scale.LOGITS and row.keras_activation == "sigmoid"
    for metric in site.metrics:
        if row is cheatsheet.REGRESSION:
            if metric.name in ACCURACIES:
                yield error_metric(site, metric), 'measure "mae" in place of accuracy'
        elif metric.shared:
            continue
        elif row is cheatsheet.CLASS_IDS and metric.name in (*THRESHOLDED, "f1_score"):
            yield None, f"compute {metric.name} after training"
        elif (name := suitable_metric(metric, row)) != metric.name:
            yield ReplaceMetric(metric, name, on_logits), f"measure {name}"
        elif on_logits and not metric.adjusted and metric.name in (*THRESHOLDED, "accuracy", "binary_accuracy"):
            yield ReplaceMetric(metric, "binary_accuracy" if name == "accuracy" else name, on_logits), ""


def _cut_at_zero(site: TrainingSite, head: Head) -> Iterator[_Part]:
    """A head that comes to give logits is cut at 0, where its probability would be 0.5."""
    own = {step.spelling for step in head.steps}
    for use in site.uses:
        if evidence.cuts_at_half(use) and all(step.spelling in own for step in use.head.steps):
            yield Threshold(use, 0), "compare the output with 0 instead of 0.5"


def _relabel(site: TrainingSite, splits: list[Labels], row: Row) -> Iterator[_Part]:
    for labels in splits:
        classes = (site.head and site.head.units) or labels.classes
        if mode := labels.mode:
            value = row.class_mode if mode.name == "class_mode" else row.label_mode
            assert value
            yield SetArgument(mode, value, may_add=True), f'load them with {mode.name}="{value}"'
        elif row is cheatsheet.ONE_HOT:
            yield EncodeLabels(labels, classes) if classes else None, "encode them with to_categorical"
        else:
            yield None, "pass their class ids instead"
