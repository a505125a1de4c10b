"""The code that refers to a Keras metric by its name: a history, a callback's `monitor`, a caption."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headlint.fixes import splices
from headlint.fixes.draft import Draft
from headlint.fixes.splices import UnwritableError, last_name
from headlint.fixes.surroundings import same
from headlint.syntax.nodes import (
    Argument,
    Arithmetic,
    Attribute,
    Call,
    Constant,
    DictDisplay,
    Expr,
    FString,
    Name,
    Node,
    Subscript,
    running_order,
)

# Older releases report "accuracy" as "acc".
_ACCURACY = re.compile(r"(?<![a-z])acc(uracy)?(?![a-z])", re.IGNORECASE)


def is_mentioned(draft: Draft, key: str) -> bool:
    return any(key in text and not _declares(draft, node) for node, text in _words(draft))


def follow_accuracy(draft: Draft, spelling: Expr, key: str, new_key: str | None) -> None:
    """An accuracy turns into an error, where lower is better. `new_key` is None if it keeps its name."""
    found = [(node, text) for node, text in _words(draft) if _ACCURACY.search(text) and not same(node, spelling)]
    others: list[Node] = [node for node, _ in found if isinstance(node, Constant) and _declares(draft, node)]
    mentions = [(node, text) for node, text in found if not _declares(draft, node)]
    for node, text in mentions:
        if not _is_lookup(draft, node, text, key) or _belongs_elsewhere(draft, node, spelling, others):
            continue
        is_index = splices.is_string(node) and isinstance(draft.surroundings.parent(node), Subscript)
        is_shared = others and not _are_in_running_order(draft, [node, spelling, *others])
        if new_key is None or not is_index or is_shared:
            raise UnwritableError(f'{draft.where(node)} looks up "{key}" by name, so change that too')
        draft.add(splices.replace(node, splices.literal(("val_" if text.startswith("val_") else "") + new_key, node)))
        draft.doubt(f"{draft.where(node)} looks it up by name, and changes with it")
    if mentions:
        draft.doubt(f"{draft.where(min((node for node, _ in mentions), key=running_order))} speaks of accuracy")
    if any(draft.surroundings.calls(file, "evaluate") for file in draft.files()):
        for node in draft.nodes():
            if isinstance(node, Arithmetic) and "*" in node.operators and "100" in (x.text for x in node.operands):
                draft.doubt(f"{draft.where(node)} may show it as a percentage")


def _words(draft: Draft) -> Iterator[tuple[Node, str]]:
    """The names and the strings of the site's files, without their docstrings."""
    for node in draft.nodes():
        if isinstance(node, Name | Attribute):
            yield node, last_name(node)
        elif isinstance(node, FString):
            yield node, node.text
        elif isinstance(node, Constant) and isinstance(node.value, str) and not node.text.endswith(('"""', "'''")):
            yield node, node.value


def _declares(draft: Draft, node: Node) -> bool:
    """Whether the node asks for a metric or a loss, rather than reading one."""
    is_own = any(part and same(node, part.spelling) for part in (draft.site.loss, *draft.site.metrics))
    return is_own or any(
        isinstance(around, Argument) and around.keyword in ("metrics", "weighted_metrics")
        for around in draft.surroundings.ancestors(node)
    )


def _is_lookup(draft: Draft, node: Node, text: str, key: str) -> bool:
    """Whether the program fails, or misses something, unless Keras reports a figure under this name."""
    keys = ("acc", "accuracy") if key in ("acc", "accuracy") else (key,)
    if isinstance(node, Name) or (isinstance(node, Attribute) and node.text.startswith("self.")):
        return False
    if isinstance(node, Constant) and any(f"{{{prefix}{each}" in text for each in keys for prefix in ("", "val_")):
        return True  # the name of a checkpoint
    if text.removeprefix("val_") not in keys:
        return False
    match draft.surroundings.ancestors(node):
        case [Argument(keyword="label"), *_]:
            return False
        case [DictDisplay(keys=defined), *_] if any(same(node, each) for each in defined):
            return False
        case [Argument(), Call(func=func), *_] if re.search("label|title|print", last_name(func)):
            return False
        case [_, Argument(), Call(func=func), *_] if last_name(func) == "legend":
            return False
    return True


def _are_in_running_order(draft: Draft, nodes: list[Node]) -> bool:
    return len({node.source.path for node in nodes}) == 1 and not any(map(draft.surroundings.function, nodes))


def _belongs_elsewhere(draft: Draft, lookup: Node, spelling: Expr, others: list[Node]) -> bool:
    """In a file that trains several models in turn, a lookup is taken to be about the latest."""
    if not others or not _are_in_running_order(draft, [lookup, spelling, *others]):
        return False
    earlier = (each for each in (spelling, *others) if running_order(each) < running_order(lookup))
    return max(earlier, key=running_order, default=spelling) is not spelling
