"""Rewrites the code that turns scores into a yes or a no: a comparison, a rounding or an argmax."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import contains, same
from headlint.sites import Use, UseKind
from headlint.syntax.nodes import Assign, Attribute, Call, Compare, Constant, Display, Expr, Name, Return, Subscript

_LEAVES_TORCH = ("numpy", "item", "tolist", "array", "asarray")


def threshold(draft: Draft, use: Use, value: float) -> None:
    draft.claim_use(use.place)
    if use.kind is UseKind.THRESHOLD:
        if _overwrites_low_scores(draft, use.place):
            raise UnwritableError("the scores are changed in place, so only the sigmoid will do")
        if use.threshold_origin and contains(use.place, use.threshold_origin):
            draft.add(splices.replace(use.threshold_origin, f"{value:g}"))
        else:  # the same number may serve as a probability elsewhere
            _compare_probabilities(draft, use)
    elif not isinstance(use.place, Call):
        raise UnwritableError
    elif use.kind is UseKind.ROUND:
        _replace_rounding(draft, use.place)
    else:
        _replace_argmax(draft, use, use.place, value)


def _overwrites_low_scores(draft: Draft, test: Expr) -> bool:
    """After `p[p < 0] = 0`, no cut can tell the zeros from scores that are still to be decided."""
    match test, draft.surroundings.ancestors(test):
        case Compare(operands=(scores, _), operators=("<" | "<=",)), [Subscript() as mask, Assign() as statement, *_]:
            return mask.value.text == scores.text and same(statement.targets[0], mask)
    return False


def _compare_probabilities(draft: Draft, use: Use) -> None:
    """Applies the sigmoid in the comparison, which takes a PyTorch tensor."""
    if draft.site.framework != "torch" or any(_may_leave_torch(draft, at) for at in (use.place, *use.trail)):
        raise UnwritableError
    match use.place:
        case Compare(operands=(scores, _), operators=(">" | ">=",)):
            draft.add(*splices.suffix(scores, ".sigmoid()"))
            draft.doubtful = True
        case _:
            raise UnwritableError


def _may_leave_torch(draft: Draft, at: Expr) -> bool:
    scope = draft.surroundings.function(at)
    calls = (call for name in _LEAVES_TORCH for call in draft.surroundings.calls(at.source.path, name))
    return any(scope is None or contains(scope, call) for call in calls)


def _operand(draft: Draft, call: Call) -> tuple[Expr, str | None]:
    """What a function or a method works on, and the text of the function's module: empty for a bare name."""
    func = call.func
    if isinstance(func, Attribute) and not draft.names.meaning(func):
        return func.value, None
    if (argument := splices.find_argument(call, 0, "input", "a", "x")) is None:
        raise UnwritableError
    return argument.value, func.value.text if isinstance(func, Attribute) else ""


def _has_where(draft: Draft, call: Call) -> bool:
    return (draft.names.meaning(call.func) or "").rpartition(".")[0] in ("numpy", "tensorflow", "keras.ops")


def _replace_rounding(draft: Draft, call: Call) -> None:
    scores, module = _operand(draft, call)
    if module and (draft.names.meaning(call.func) or "").startswith("torch."):
        draft.add(*splices.enclose(scores, f"{module}.sigmoid(", ")"))
    elif module and _has_where(draft, call):
        draft.add(*splices.rewrap(call, scores, f"{module}.where(", " > 0, 1.0, 0.0)"))
    elif module is None:  # a tensor or an array, and multiplying gives floats in both
        alone = isinstance(draft.surroundings.parent(call), Assign | Return)
        draft.add(*splices.rewrap(call, scores, *(("(", " > 0) * 1.0") if alone else ("((", " > 0) * 1.0)"))))
    elif isinstance(call.func, Name) and not draft.names.meaning(call.func):
        draft.add(*splices.rewrap(call, scores, "int(", " > 0)"))
    else:
        raise UnwritableError


def _replace_argmax(draft: Draft, use: Use, call: Call, value: float) -> None:
    scores, module = _operand(draft, call)
    keep = splices.find_argument(call, None, "keepdim", "keepdims")
    if (keep and keep.value.text != "True") or not splices.is_atom(scores):
        raise UnwritableError
    parent = draft.surroundings.parent(call)
    is_of_one_sample = draft.names.meaning(call.func) == "numpy.argmax" and len(call.args) == 1
    if module and is_of_one_sample and not isinstance(parent, Attribute):
        # That gives a plain number, which may be the key of a dict.
        draft.add(*splices.rewrap(call, scores, f"int({module}.squeeze(", f") > {value:g})"))
        return
    column = "" if keep else "[..., 0]" if use.head.axis in (-1, None) else "[:, 0]"
    test = f"{column} > {value:g}"
    if module and _has_where(draft, call):
        draft.add(*splices.rewrap(call, scores, f"{module}.where(", f"{test}, 1, 0)"))
        return
    is_array = draft.site.framework == "keras" or ".numpy()" in scores.text
    after = f"{test}).astype(int)" if is_array else f"{test}).long()"
    match last_name(call.func), parent:
        case "argmax", _:
            draft.add(*splices.rewrap(call, scores, "(", after))
        case "max", Assign(targets=(Display(items=(values, indices)) as target,)) if draft.surroundings.is_unread(
            values
        ):
            draft.add(splices.replace(target, indices.text), *splices.rewrap(call, scores, "(", after))
        case "max", (Subscript(index=Constant(value=1)) | Attribute(attr="indices")) as picked:
            draft.add(*splices.rewrap(picked, scores, "(", after))
        case _:
            raise UnwritableError
