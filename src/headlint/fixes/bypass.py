"""Gives a loss the logits that are already at hand, in place of the probabilities made from them."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.activations import input_of
from headlint.fixes.arguments import operands
from headlint.fixes.draft import Draft
from headlint.fixes.names import bindings
from headlint.fixes.splices import UnwritableError
from headlint.fixes.surroundings import same
from headlint.sites import Loss, Step
from headlint.syntax.nodes import Assign, Call, Display, Expr, Name, Node


def write(draft: Draft, step: Step, loss: Loss) -> None:
    given = operands(draft, loss)[0].value
    if step.applied is None or draft.site.swapped:
        raise UnwritableError
    logits = _logits_beside(draft, _only_binding(draft, given, given), given, step, step.applied)
    _only_binding(draft, logits, given)
    draft.add(splices.replace(given, logits.text))


def _logits_beside(draft: Draft, binding: Node, given: Expr, step: Step, applied: Call) -> Expr:
    """What names the step's input, in `p = softmax(z)` or in `z, p = model(x)` where the model returns both."""
    inner, _ = input_of(draft, step, applied)
    match binding, draft.surroundings.parent(applied):
        case Assign(targets=(Name(),), value=value), _ if same(value, applied):
            return inner
        case Assign(targets=(Display(items=names),), value=Call()), Display(items=results) if len(names) == len(
            results
        ):
            by_result = {result.text: name for result, name in zip(results, names, strict=True)}
            if inner.text in by_result and by_result[applied.text].text == given.text:
                return by_result[inner.text]
    raise UnwritableError


def _only_binding(draft: Draft, name: Expr, at: Node) -> Node:
    """The one statement that gives a variable its value in the scope of a place."""
    if not isinstance(name, Name) or name.id == "_":
        raise UnwritableError
    found = bindings(draft.surroundings, name.id, at)
    if len(found) != 1:
        raise UnwritableError
    return found[0]
