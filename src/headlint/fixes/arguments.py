"""Edits of the arguments of library calls: their values, their order, and what is done to them on the way in."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError
from headlint.fixes.surroundings import same
from headlint.sites import Labels, Loss, Setting
from headlint.syntax.nodes import Argument, Call, Display, Expr

_FIRST = ("input", "y_true")
_SECOND = ("target", "y_pred")
_CASTS = ("float", "long", "int", "double")


def set_argument(draft: Draft, setting: Setting, value: object, *, may_add: bool, is_default: bool = False) -> None:
    """Gives a parameter a value. A keyword that would only repeat the default is removed instead."""
    if setting.argument is None and setting.origin is None:
        if not may_add:
            raise UnwritableError
        draft.claim(setting.call)
        draft.add(splices.add_argument(setting.call, f"{setting.name}={splices.literal(value, setting.call)}"))
        return
    target = draft.value_to_edit(setting, setting.origin)
    if is_default and target is setting.argument:
        argument = splices.holding(setting.call, target)
        if argument.keyword or argument is setting.call.args[-1]:
            draft.add(splices.remove_item(setting.call, argument))
            return
    draft.add(splices.replace(target, splices.literal(value, target)))


def swap(draft: Draft, loss: Loss) -> None:
    first, second = operands(draft, loss)
    if not all(map(splices.is_atom, (first.value, second.value))) and (first.keyword or second.keyword):
        raise UnwritableError
    one, other = (each.value if first.keyword or second.keyword else each for each in (first, second))
    draft.add(splices.replace(one, other.text), splices.replace(other, one.text))


def convert_output(draft: Draft, loss: Loss, method: str) -> None:
    if draft.site.swapped:
        raise UnwritableError
    draft.add(*splices.suffix(operands(draft, loss)[0].value, f".{method}"))


def convert_labels(draft: Draft, labels: Labels, method: str) -> None:
    if (given := labels.given) is None:
        raise UnwritableError
    draft.claim(given)
    if "squeeze" in method:
        draft.claim(draft.site.place)  # labels of which nothing is known may have the right shape already
    is_cast = method.removesuffix("()").rpartition(".")[2] in _CASTS
    if is_cast and isinstance(given, Call) and not given.args and splices.last_name(given.func) in _CASTS:
        start = given.func.end - len(splices.last_name(given.func))
        draft.add(splices.Splice(given.source, start, given.end, method))
    else:
        draft.add(*splices.suffix(given, f".{method}"))


def encode_labels(draft: Draft, labels: Labels, classes: int) -> None:
    if labels.given is None:
        raise UnwritableError
    draft.claim(labels.given)
    array = _label_array(draft, labels.given)
    function, imports = draft.names.keras("utils", "to_categorical", array)
    units = draft.site.head and draft.site.head.units_setting
    # A literal would go stale when the number of classes is a parameter.
    draft.doubtful |= not (units and units.argument is units.origin)
    draft.add(*imports, *splices.enclose(array, f"{function}(", f", {classes})"))


def _label_array(draft: Draft, given: Expr) -> Expr:
    """The labels alone. An argument that holds them together with the inputs will not do."""
    if isinstance(given, Display) and len(given.items) > 1:
        return given.items[1]
    match draft.surroundings.parent(given):
        case Display(items=(_, second, *_)) if same(second, given):
            return given
        case Call() as call if (argument := splices.find_argument(call, 1, "y")) and same(argument.value, given):
            return given
    raise UnwritableError


def operands(draft: Draft, loss: Loss) -> tuple[Argument, Argument]:
    if (call := loss.applied) is None or loss.built_in:
        raise UnwritableError
    draft.claim(call)
    first, second = splices.find_argument(call, 0, *_FIRST), splices.find_argument(call, 1, *_SECOND)
    if first is None or second is None:
        raise UnwritableError
    return first, second
