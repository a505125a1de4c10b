"""Where a finding stands, and the places that explain it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from headlint.findings import Location, Related, Role
from headlint.rules import wording
from headlint.rules.rule import Fault
from headlint.sites import Head, TrainingSite, Use
from headlint.source.text import Source
from headlint.syntax.nodes import Call, Node


def locate_span(source: Source, start: int, end: int) -> Location:
    return Location(str(source.path), source.cell, *source.position(start), *source.position(end))


def locate(node: Node) -> Location:
    """A call that runs over several lines is marked by what it calls, which keeps spans short."""
    if isinstance(node, Call) and "\n" in node.text:
        node = node.func
    return locate_span(node.source, node.start, node.end)


def first_line(node: Node) -> str:
    return node.source.line(locate(node).line)


def known_head(site: TrainingSite) -> Head | None:
    """Dropout or normalisation alone says nothing of a head."""
    return site.head if site.head and (site.head.layer or site.head.activation) else None


def first_in(entry: Path, nodes: Iterable[Node]) -> Node | None:
    return next((node for node in nodes if node.source.path == entry), None)


def standpoints(site: TrainingSite, fault: Fault) -> Iterator[Node]:
    """The places where a finding may stand, best first."""
    yield fault.at
    if fault.use:
        yield from reversed(fault.use.trail)
    if site.loss:
        yield site.loss.spelling
    yield site.place
    yield from reversed(site.trail)
    if head := known_head(site):
        yield head.place


def related(site: TrainingSite, fault: Fault, readers: Iterable[Use]) -> tuple[Related, ...]:
    places: list[tuple[Role, Node, str]] = []
    if head := known_head(site):
        places.append(("head", head.place, wording.describe_head(head)))
    if site.loss:
        places.append(("loss", site.loss.spelling, wording.describe_loss(site.loss)))
        if site.loss.applied and site.loss.applied.source.path != site.loss.spelling.source.path:
            places.append(("loss", site.loss.applied, "computed here"))
    if labels := fault.labels or next(iter(site.labels), None):
        places.append(("labels", labels.place, wording.describe_labels(labels)))
    if fault.metric:
        places.append(("metric", fault.metric.spelling, wording.metric_name(fault.metric)))
    places += [("use", use.place, wording.describe_use(use)) for use in (fault.use, *readers) if use]
    return tuple(dict.fromkeys(Related(role, locate(node), text, first_line(node)) for role, node, text in places))
