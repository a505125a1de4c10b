"""Who else depends on a piece of text, so that repairing one site never breaks another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from headlint.repairs import Change, Repair
from headlint.sites import Analysis, Head, Labels, Loss, Metric, Setting, Step, TrainingSite, Use, UseKind
from headlint.syntax.nodes import Call, Node


class Sharing:
    def __init__(self, analysis: Analysis, proposals: Iterable[tuple[TrainingSite, Repair]]) -> None:
        self._analysis = analysis
        self._wanted: dict[TrainingSite, set[object]] = defaultdict(set)
        self._resting_on: dict[Node | None, list[TrainingSite]] = defaultdict(list)
        for site in analysis.sites:
            for node in set(_foundations(site, set())):
                self._resting_on[node].append(site)
        for site, repair in proposals:
            self._wanted[site].update(_essence(change) for option in repair.options() for change in option.changes)

    def dissenters(self, node: Node, change: Change, site: TrainingSite) -> list[TrainingSite]:
        """The other sites that rest on a node, and for which this change is not proposed too."""
        seen = {_signature(use.head) for use in site.uses}
        return [
            other
            for other in self._resting_on[node]
            if _essence(change) not in self._wanted[other] and node in _foundations(other, seen)
        ]

    def routes_to(self, place: Node) -> set[Call]:
        """The calls by which the output of some site's model comes to be used at a place."""
        return {call for site in self._analysis.sites for use in site.uses if use.place is place for call in use.trail}

    def is_passed_elsewhere(self, value: Node, change: Change) -> bool:
        """Whether a value also goes to a library call that has nothing to do with the change."""
        essence = _essence(change)
        agreeing = (site for site, wanted in self._wanted.items() if essence in wanted)
        calls = {node for site in agreeing for node in _foundations(site, set()) if node}
        calls -= {labels.place for site in self._wanted for labels in site.labels if not labels.mode}
        return not self._analysis.consumers.get(value, set()) <= calls


def may_be_equally_wrong(other: TrainingSite, site: TrainingSite) -> bool:
    """Whether a site is silent for want of facts, rather than known to be healthy."""
    if other.head is None or other.loss is None:
        return True
    kinds = {labels.kind for labels in site.labels}
    says_more = any(labels.classes or labels.kind not in kinds for labels in other.labels)
    if site.head is None or site.loss is None or says_more or other.output != site.output:
        return False
    same_head = _signature(other.head) == _signature(site.head) and other.head.units == site.head.units
    return same_head and (other.loss.family, other.loss.takes) == (site.loss.family, site.loss.takes)


def _signature(head: Head) -> object:
    return head.layer, tuple(step.spelling for step in head.steps)


def _essence(change: Change) -> object:
    """Equal for changes that come to the same edit, though each site has facts of its own."""

    def essence(part: object) -> object:
        match part:
            case Step() | Loss() | Metric():
                return part.spelling
            case Head():
                return part.layer
            case Setting():
                return part.origin or part.call, part.name
            case Labels():
                return part.given
            case Use():
                return part.place
        return part

    return type(change), *map(essence, change)


def _foundations(site: TrainingSite, known_outputs: set[object]) -> Iterator[Node | None]:
    """The nodes that establish a site's facts. Uses of the known outputs are another site's to speak for."""
    steps = list(site.head.steps) if site.head else []
    settings = [site.head.units_setting, site.head.activation_setting] if site.head else []
    for use in site.uses:
        if _signature(use.head) not in known_outputs:
            steps += use.head.steps
            yield use.place if use.kind is not UseKind.OTHER else None
    for step in steps:
        yield from (step.spelling, step.built, step.applied)
        settings += (step.setting, step.axis)
    if loss := site.loss:
        yield from (loss.spelling, loss.built, loss.applied)
        settings += (loss.setting, loss.from_logits)
    for labels in site.labels:
        yield labels.given
        settings.append(labels.mode)
    for metric in site.metrics:
        yield from (metric.spelling, metric.built)
    for setting in filter(None, settings):
        yield from (setting.call, setting.origin)
