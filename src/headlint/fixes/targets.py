"""Whether a loss's target still suits it once the head or the loss is repaired."""

from __future__ import annotations

from collections.abc import Sequence

from headlint.fixes import splices
from headlint.fixes.arguments import operands
from headlint.fixes.draft import Draft
from headlint.fixes.names import bindings
from headlint.fixes.splices import UnwritableError, last_name
from headlint.repairs import Change, ConvertLabels, EncodeLabels, ReplaceLoss, SetArgument
from headlint.sites import Family, LabelKind, Loss, TrainingSite
from headlint.syntax.nodes import Assign, Attribute, Call, Constant, Expr, Name, ends_before, running_order

_LOGARITHMS = ("log", "log_softmax", "LogSoftmax")
_KEEP_VALUES = ("detach", "clone", "contiguous", "float", "to", "cuda", "cpu", "view", "reshape")


def suit(draft: Draft, changes: Sequence[Change]) -> None:
    site = draft.site
    if site.loss is None:
        return
    if site.loss.family is not Family.BINARY and _lacks_axes_for_a_binary_loss(site, changes):
        raise UnwritableError("and give the labels the output's shape")
    if site.framework == "keras":
        if _may_have_one_unit(site) and any(_needs_two_units(site, change) for change in changes):
            raise UnwritableError("but if the last layer has a single unit, use binary_crossentropy")
    elif site.loss.family is Family.DIVERGENCE:
        _suit_divergence(draft, site.loss)
    elif _may_have_the_outputs_shape(site) and _needs_bare_ids(site, changes):
        raise UnwritableError("and give the loss integer class ids without a class axis")


def _lacks_axes_for_a_binary_loss(site: TrainingSite, changes: Sequence[Change]) -> bool:
    """The loss that it replaces may have broadcast the labels, or have taken them without a class axis."""
    is_binary = any(isinstance(change, ReplaceLoss) and "binary" in change.function for change in changes)
    if not (is_binary and site.head and site.head.rank and site.labels and (shape := site.labels[0].shape)):
        return False
    if site.framework == "keras":
        return site.head.rank > max(len(shape), 2)
    added = sum(isinstance(change, ConvertLabels) and "unsqueeze" in change.method for change in changes)
    return site.head.rank > len(shape) + added


def _may_have_one_unit(site: TrainingSite) -> bool:
    """Keras's one-hot loss runs on a single unit with labels of 0 and 1, where the sparse loss raises."""
    is_binary = bool(site.labels) and all((each.kind, each.classes) == (LabelKind.IDS, 2) for each in site.labels)
    return is_binary and not (site.head and (site.head.units or site.head.units_setting))


def _needs_two_units(site: TrainingSite, change: Change) -> bool:
    if isinstance(change, ReplaceLoss):
        return change.class_name == "SparseCategoricalCrossentropy"
    if isinstance(change, SetArgument):
        return any(change.setting == labels.mode for labels in site.labels)
    return isinstance(change, EncodeLabels)


def _may_have_the_outputs_shape(site: TrainingSite) -> bool:
    """Both cross-entropies run on such labels. Class ids have one axis less."""
    if not (site.head and site.labels and site.labels[0].kind is LabelKind.IDS):
        return False
    labels, units = site.labels[0], site.head.units
    if labels.shape is not None:
        return labels.classes == 2 and labels.shape[1:2] == (units,)
    if site.loss and site.loss.family is Family.BINARY:
        return labels.classes == 2 or units == 1
    return labels.classes == 2 and units == 1


def _needs_bare_ids(site: TrainingSite, changes: Sequence[Change]) -> bool:
    """Whether the labels must lack a class axis afterwards, though no change takes it away."""
    if conversions := [change.method for change in changes if isinstance(change, ConvertLabels)]:
        return conversions == ["long()"]
    units = site.head and site.head.units_setting
    resizes = any(isinstance(change, SetArgument) and change.setting == units for change in changes)
    return resizes and site.loss is not None and site.loss.family is Family.CROSS_ENTROPY


def _suit_divergence(draft: Draft, loss: Loss) -> None:
    """A target of log-probabilities needs `log_target=True`, without which the loss is NaN. Any other must lack it."""
    if draft.site.swapped or loss.built_in or (call := loss.built or loss.applied) is None:
        return
    maker = _maker(draft, operands(draft, loss)[1].value)
    given = splices.find_argument(call, 3 if loss.built else 5, "log_target")
    if given and not isinstance(given.value, Constant):
        return
    takes_logarithms = given is not None and given.value.text == "True"
    if maker in _LOGARITHMS and not takes_logarithms:
        edit = splices.replace(given.value, "True") if given else splices.add_argument(call, "log_target=True")
        note = "the target is a logarithm too, so the loss also needs log_target=True"
    elif maker.lower() == "softmax" and given and takes_logarithms:
        edit = splices.replace(given.value, "False")
        note = "the target is no logarithm, so the loss also needs log_target=False"
    else:
        return
    draft.claim(call)
    draft.add(edit)
    draft.doubt(note)


def _maker(draft: Draft, value: Expr) -> str:
    """The name of the function that gave a tensor its values, as far as its own scope shows."""
    match value:
        case Call(func=Attribute(value=tensor, attr=method)) if method in _KEEP_VALUES:
            return _maker(draft, tensor)
        case Call(func=Call() as layer):
            return last_name(layer.func)
        case Call():
            return last_name(value.func)
        case Attribute(value=tensor, attr="data"):
            return _maker(draft, tensor)
        case Name(id=name):
            earlier = (each for each in bindings(draft.surroundings, name, value) if ends_before(each, value))
            match max(earlier, key=running_order, default=None):
                case Assign(targets=(Name(),), value=Expr() as assigned):
                    return _maker(draft, assigned)
    return ""
