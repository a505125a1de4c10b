"""Replaces a loss by another in the same form: a string, a function or an object."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.arguments import set_argument
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError
from headlint.repairs import ReplaceLoss
from headlint.sites import Family, Loss, Scale
from headlint.syntax.nodes import Call, Display, Node

_COMMON = frozenset({"input", "target", "y_true", "y_pred", "name", "reduction", "size_average", "reduce"})
_OPTIONS = {
    "BinaryCrossentropy": {"label_smoothing", "axis"},
    "CategoricalCrossentropy": {"label_smoothing", "axis"},
    "SparseCategoricalCrossentropy": {"axis"},
    "BCELoss": {"weight"},
    "BCEWithLogitsLoss": {"weight"},
    "CrossEntropyLoss": {"weight", "ignore_index"},
}
# These pairs take the same arguments in the same order, and give a result of the same shape.
_TWINS = {(Family.BINARY, "BCELoss"), (Family.BINARY, "BCEWithLogitsLoss"), (Family.SPARSE, "CrossEntropyLoss")}
# These pairs take their labels in different forms.
_RELABELLED = {(Family.ONE_HOT, "SparseCategoricalCrossentropy"), (Family.SPARSE, "CategoricalCrossentropy")}


def replace(draft: Draft, change: ReplaceLoss) -> None:
    loss = change.loss
    module = (draft.names.meaning(loss.spelling) or "").rpartition(".")[0]
    if loss.built_in or module.endswith(("backend", "ops")) or module.startswith("tensorflow.nn"):
        raise UnwritableError
    if (loss.family, change.class_name) in _RELABELLED and (metric := _unknown_metric(draft)):
        draft.doubt(f"a metric at {draft.where(metric)} may need changing too")
    if call := loss.built or loss.applied:
        _replace_called(draft, change, call)
        return
    target = draft.value_to_edit(loss.setting, loss.spelling)
    name = change.class_name if _is_class(loss) else change.function
    if change.from_logits:
        spelled, imports = draft.names.keras("losses", change.class_name, target)
        draft.add(*imports, splices.replace(target, f"{spelled}(from_logits=True)"))
    elif target is loss.spelling and not splices.is_string(target):
        draft.add(*draft.names.rename(target, name))
    else:
        draft.add(splices.replace(target, splices.literal(name, target)))


def _unknown_metric(draft: Draft) -> Node | None:
    """A metric that the site does not list: the user's own, or one that a custom loop updates."""
    site = draft.site
    if site.loss and site.loss.applied:
        calls = (node for node in draft.nodes() if isinstance(node, Call))
        sparse = "Sparse" if site.loss.family is Family.SPARSE else ""
        return next((call for call in calls if splices.last_name(call.func) == f"{sparse}CategoricalAccuracy"), None)
    given = splices.find_argument(site.place, None, "metrics")
    items = given.value.items if given and isinstance(given.value, Display) else ()
    return items[0] if len(items) > len(site.metrics) else None


def _is_class(loss: Loss) -> bool:
    return loss.name[0].isupper() and not loss.name.isupper()


def _replace_called(draft: Draft, change: ReplaceLoss, call: Call) -> None:
    loss = change.loss
    if splices.is_string(loss.spelling):
        raise UnwritableError
    draft.claim(loss.spelling)
    _require_same_options(change, call)
    draft.add(*draft.names.rename(loss.spelling, change.class_name if loss.built else change.function))
    if draft.site.framework == "torch":
        return
    if loss.from_logits is None:
        if change.from_logits:
            draft.add(splices.add_argument(call, "from_logits=True"))
    elif change.class_name not in _OPTIONS:  # a regression loss has no such parameter
        if loss.from_logits.argument:
            draft.add(splices.remove_item(call, splices.holding(call, loss.from_logits.argument)))
    elif change.from_logits != (loss.takes is Scale.LOGITS):
        set_argument(draft, loss.from_logits, change.from_logits, may_add=True, is_default=not change.from_logits)


def _require_same_options(change: ReplaceLoss, call: Call) -> None:
    """Refuses an option that the new loss lacks, or to which it gives another meaning."""
    loss = change.loss
    are_twins = (loss.family, change.class_name) in _TWINS
    allowed = _COMMON | _OPTIONS.get(change.class_name, set())
    for argument in call.args[0 if loss.built else 2 :]:
        if loss.from_logits and argument.value is loss.from_logits.argument:
            continue
        if argument.star or not (argument.keyword in allowed if argument.keyword else are_twins):
            raise UnwritableError(f"{change.class_name} does not take {argument.text}" if argument.keyword else "")
        keeps_elements = argument.keyword in ("reduction", "reduce") and argument.value.text[1:-1] not in (
            "mean",
            "sum",
        )
        if keeps_elements and not are_twins and loss.family in (Family.BINARY, Family.REGRESSION, Family.CROSS_ENTROPY):
            raise UnwritableError("the unreduced loss would change shape")
