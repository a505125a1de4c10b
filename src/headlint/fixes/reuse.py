"""Whether the text that makes a model's last layer also makes its hidden ones, or another kind of last layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from headlint.fixes.draft import Draft
from headlint.fixes.names import is_framework
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import contains, same
from headlint.repairs import AddActivation, Change, ReplaceStep
from headlint.sites import Use
from headlint.syntax.nodes import (
    Assign,
    Attribute,
    Call,
    ClassDef,
    Comprehension,
    Display,
    For,
    FunctionDef,
    Name,
    Node,
    While,
    ends_before,
    running_order,
)


def require_single_purpose(draft: Draft, node: Node) -> None:
    """Refuses to edit a layer that a loop or a building block repeats within one model."""
    blocks = list(_blocks_around(draft, node))
    if _is_in_layer_loop(draft, node) or any(_are_parts_of_one_model(draft, calls) for calls in blocks):
        raise UnwritableError(f"{draft.where(node)} makes hidden layers too, so write the last layer separately")
    if looped := next((call for calls in blocks for call in calls if _is_in_layer_loop(draft, call)), None):
        copies = f"{draft.where(looped)} builds {last_name(looped.func)} in a loop"
        raise UnwritableError(f"{copies}, so if the copies feed one another, change only the last")


def require_like_twins(draft: Draft, changes: Sequence[Change], twin_uses: Sequence[Use]) -> None:
    """No activation suits both one unit and several, so a builder that makes both cannot be given one."""
    if draft.site.head is None or not any(isinstance(change, AddActivation | ReplaceStep) for change in changes):
        return
    for use in twin_uses:
        if use.head.units and (use.head.units == 1) != (draft.site.head.units == 1):
            place = draft.where(use.place)
            raise UnwritableError(f"the model used at {place} is built by the same code, so give this one its own copy")


def _is_in_layer_loop(draft: Draft, node: Node) -> bool:
    """A loop that trains or compiles is no such loop, and neither is one that does not build the model."""
    for around in draft.surroundings.ancestors(node):
        if isinstance(around, FunctionDef):
            break
        if isinstance(around, For | While | Comprehension):
            return not any(contains(around, call) for call in (draft.site.place, *draft.site.trail))
    return False


def _blocks_around(draft: Draft, node: Node) -> Iterator[list[Call]]:
    """The calls of each class or function that the node is in, if it may be a building block."""
    definitions = [each for each in draft.surroundings.ancestors(node) if isinstance(each, FunctionDef | ClassDef)]
    for definition in definitions[:2]:
        if definition.name not in ("forward", "call", "__init__") and not contains(definition, draft.site.place):
            yield list(_calls_of(draft, definition, node))


def _calls_of(draft: Draft, definition: FunctionDef | ClassDef, node: Node) -> Iterator[Call]:
    is_method = isinstance(draft.surroundings.parent(definition), ClassDef)
    for file in dict.fromkeys([node.source.path, *draft.files()]):
        for each in draft.surroundings.calls(file, definition.name):
            is_library = is_framework(draft.names.meaning(each.func) or "")
            if each.func.text.startswith("self.") == is_method and not is_library:
                yield each


def _are_parts_of_one_model(draft: Draft, calls: list[Call]) -> bool:
    """Whole models get names of their own. Parts are listed, kept on one object, or fed one into the next."""
    results: set[str] = set()
    parts = 0
    for call in calls:
        match draft.surroundings.parent(call):
            case Assign(targets=(Name(id=name), *_)):
                results.add(name)
            case Assign(targets=(Attribute(), *_)) | Display():
                parts += 1
            case Call(func=func) if contains(func, call) or last_name(func) in ("Sequential", "add", "append"):
                parts += 1
    fed = {argument.value.text for call in calls for argument in call.args}
    if parts > 1 or len(calls) < 2:
        return parts > 1
    return not results.isdisjoint(fed) or any(
        same(source, other)
        for call in calls
        for argument in call.args
        for source in _upstream(draft, argument.value)
        for other in calls
    )


def _upstream(draft: Draft, node: Node | None) -> Iterator[Call]:
    """The calls that a tensor has passed, the latest first, if each takes it as its first argument."""
    while node:
        match node:
            case Call(args=(first, *_)):
                yield node
                node = first.value
            case Display(items=(item, *_)):
                node = item
            case Name():
                node = _latest_value(draft, node)
            case _:
                return


def _latest_value(draft: Draft, name: Name) -> Node | None:
    scope = draft.surroundings.function(name)
    earlier = (
        node
        for node in draft.surroundings.nodes(name.source.path)
        if isinstance(node, Assign)
        and node.targets[0].text == name.id
        and ends_before(node, name)
        and draft.surroundings.function(node) is scope
    )
    latest = max(earlier, key=running_order, default=None)
    return latest and latest.value
