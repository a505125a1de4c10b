"""Code that depends on the make-up of a model or of a loader's batches, rather than on the model's output."""

from __future__ import annotations

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import same
from headlint.syntax.nodes import Assign, Attribute, Call, Clause, Constant, For, Name, Node, Slice, Subscript, Unary

_LISTS_OF_LAYERS = ("layers", "children", "modules")
_ITERATE = ("iter", "next", "list", "zip", "enumerate", "as_numpy_iterator", "map")


def mind_removed_layer(draft: Draft, built: Call) -> None:
    """Other code may find the layer by its name, or its neighbours by counting from the end."""
    name = splices.find_argument(built, None, "name")
    holders = {*_LISTS_OF_LAYERS, *_holders(draft, built)}
    for node in draft.nodes():
        if name and _are_equal_strings(node, name.value):
            raise UnwritableError(f"{draft.where(node)} refers to that layer by its name, so pass the name on")
        if _counts_from_the_end(node, holders):
            draft.doubt(f"{draft.where(node)} picks layers by their position, so check it")


def mind_relabelled_loader(draft: Draft, loader: Call) -> None:
    """Code that takes batches from the loader gets the labels in their new form too."""
    holders = _holders(draft, loader)
    for node in draft.nodes():
        if isinstance(node, Name | Attribute) and last_name(node) in holders and _is_iterated(draft, node):
            draft.doubt(f"{draft.where(node)} reads these labels too, so check it")


def _holders(draft: Draft, node: Node) -> set[str]:
    """The last names of what the statement around a node assigns to."""
    assignments = (each for each in draft.surroundings.ancestors(node) if isinstance(each, Assign))
    return {last_name(target) for each in assignments for target in each.targets} - {""}


def _are_equal_strings(node: Node, other: Node) -> bool:
    is_constant = isinstance(node, Constant) and isinstance(other, Constant)
    return is_constant and node.text[1:-1] == other.text[1:-1] and not same(node, other)


def _counts_from_the_end(node: Node, holders: set[str]) -> bool:
    match node:
        case Call(func=Attribute(value=layers, attr="pop")):
            pass
        case Subscript(value=layers, index=Unary() | Slice(lower=Unary()) | Slice(upper=Unary())):
            pass
        case _:
            return False
    while isinstance(layers, Call):  # as in `list(model.children())`
        layers = layers.args[0].value if layers.args else layers.func
    return last_name(layers) in holders


def _is_iterated(draft: Draft, node: Node) -> bool:
    """Whether batches are taken from it, directly or after steps such as `.take(1)`."""
    match parent := draft.surroundings.parent(node):
        case For(iterable=source) | Clause(iterable=source) | Subscript(value=source):
            return same(source, node)
        case Call(func=func) if last_name(func) in _ITERATE:
            return True
        case Call(func=func):
            return same(func, node) and _is_iterated(draft, parent)
        case Attribute():
            return isinstance(draft.surroundings.parent(parent), Call) and _is_iterated(draft, parent)
    return False
