"""Rewrites the code that turns scores into a yes or a no: a comparison, a rounding or an argmax."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import contains
from headlint.sites import Use, UseKind
from headlint.syntax.nodes import Assign, Attribute, Call, Display, Expr, Name, Return, Subscript


def threshold(draft: Draft, use: Use, value: float) -> None:
    draft.claim(use.place)
    if use.kind is UseKind.THRESHOLD:
        if use.threshold_origin is None or not contains(use.place, use.threshold_origin):
            raise UnwritableError  # the same number may serve as a probability elsewhere
        draft.add(splices.replace(use.threshold_origin, f"{value:g}"))
    elif not isinstance(use.place, Call):
        raise UnwritableError
    elif use.kind is UseKind.ROUND:
        _replace_rounding(draft, use.place)
    else:
        _replace_argmax(draft, use, use.place, value)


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
    if splices.find_argument(call, None, "keepdim", "keepdims") or not splices.is_atom(scores):
        raise UnwritableError
    test = f"[{'...' if use.head.axis in (-1, None) else ':'}, 0] > {value:g}"
    if module and _has_where(draft, call):
        draft.add(*splices.rewrap(call, scores, f"{module}.where(", f"{test}, 1, 0)"))
        return
    is_array = draft.site.framework == "keras" or ".numpy()" in scores.text
    after = f"{test}).astype(int)" if is_array else f"{test}).long()"
    match last_name(call.func), draft.surroundings.parent(call):
        case "argmax", _:
            draft.add(*splices.rewrap(call, scores, "(", after))
        case "max", Assign(targets=(Display(items=(Name(id="_"), indices)) as target,)):
            draft.add(splices.replace(target, indices.text), *splices.rewrap(call, scores, "(", after))
        case "max", Subscript(index=index) as indices if index.text == "1":
            draft.add(*splices.rewrap(indices, scores, "(", after))
        case _:
            raise UnwritableError
