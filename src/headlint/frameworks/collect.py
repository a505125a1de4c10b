"""Turning the events of a finished analysis into training sites."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping

from headlint import keywords
from headlint.frameworks.observations import TRAINING, Compilation, MisnomerEvent, SiteEvent, head_of
from headlint.frameworks.tensors import UseEvent
from headlint.frameworks.traces import Projection
from headlint.infer.calls import literal
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import Condition, FromCaller
from headlint.sites import Analysis, Assumption, Head, Misnomer, Scale, TrainingSite, Use, UseKind

_REGISTRATION = re.compile(r"get_custom_objects|custom_object_scope|CustomObjectScope|register_keras_serializable")


def collect(run: Interpreter) -> Analysis:
    alike: defaultdict[Hashable, list[SiteEvent]] = defaultdict(list)
    use_events: defaultdict[Projection | None, list[UseEvent]] = defaultdict(list)
    compilations = {event.compilation for event in run.events if isinstance(event, SiteEvent) and event.compilation}
    for event in run.events:
        if isinstance(event, UseEvent) and event.tensor.trace and not event.assumed.get(TRAINING):
            use_events[event.tensor.trace.layer].append(event)
    for event in run.events:
        if isinstance(event, SiteEvent) and not _is_moot(event, compilations, use_events.get(event.layer, ())):
            alike[_identity(event)].append(event)
    layers = {events[0].layer for events in alike.values()}
    uses = {layer: tuple(_uses(use_events[layer])) for layer in layers}
    sites = [_site(events, uses[events[0].layer], compilations) for events in alike.values()]
    made_by = {layer.call for layer in layers if layer}
    twins = [layer for layer in use_events if layer and layer not in layers and layer.call in made_by]
    twin_uses = tuple(use for layer in twins for use in _uses(use_events[layer]))
    return Analysis(sites, _misnomers(run, bool(sites)), run.consumers, list(run.abandoned), twin_uses)


def _is_moot(event: SiteEvent, compilations: set[Compilation], uses: Iterable[UseEvent]) -> bool:
    if event.assumed.get(TRAINING) is False:
        return True  # a loss is taken to be met in training mode
    if (record := event.compilation) is None:
        # A function that only wraps a loss is no site until some model's output is given to it.
        return event.head is None and event.loss is not None and isinstance(event.unknown["head"], FromCaller)
    # A model that is never fitted may train only as a part of another: a GAN's generator, or an encoder.
    ends_hidden = event.head is not None and event.head.scale is Scale.VALUES
    gives_features = ends_hidden and (record.loaded or any(each.fitted for each in compilations))
    # Its loss, read or not, gets the finished output. Whatever else gets it may be a model.
    is_wired = any(use.is_handed_over and use.tensor.trace and not use.tensor.trace.is_output for use in uses)
    may_be_part = _is_part(event, compilations) or (is_wired and _are_several_models(compilations))
    return event.provisional and (record.fitted or record.superseded or gives_features or may_be_part)


def _is_part(event: SiteEvent, compilations: set[Compilation]) -> bool:
    is_layer = event.compilation is not None and event.compilation.called and _are_several_models(compilations)
    return is_layer or (event.layer is not None and event.layer.feeds_a_model)


def _are_several_models(compilations: set[Compilation]) -> bool:
    return sum(not each.superseded for each in compilations) > 1


def _outline(head: Head | None) -> Hashable:
    return head and (head.units, head.rank, tuple((step.spelling, step.name, step.over) for step in head.steps))


def _identity(event: SiteEvent) -> Hashable:
    loss = event.loss and (event.loss.spelling, event.loss.name, event.loss.takes)
    path = frozenset(event.assumed.items())
    return event.place, event.compilation, event.output_index, event.layer, _outline(event.head), loss, path


def _site(events: list[SiteEvent], uses: tuple[Use, ...], compilations: set[Compilation]) -> TrainingSite:
    first = min(events, key=lambda event: event.provisional)
    known = (event.labels for event in events if event.labels)
    distinct = {(x.split, x.kind, x.classes, x.place, x.shape): x for x in known}
    labels = sorted(distinct.values(), key=lambda labels: labels.split != "training")
    unknown = {part: cause for part, cause in first.unknown.items() if not (part == "labels" and labels)}
    return TrainingSite(
        first.framework,
        first.place,
        first.trail,
        first.head,
        first.loss,
        tuple(labels),
        first.metrics,
        uses,
        first.output_index,
        first.provisional,
        _is_part(first, compilations),
        first.swapped,
        _assumptions(first.assumed),
        unknown,
        first.layer,
    )


def _assumptions(assumed: Mapping[Condition, bool]) -> tuple[Assumption, ...]:
    return tuple(Assumption(test, holds, test.default, test.selects) for test, holds in assumed.items())


def _uses(events: Iterable[UseEvent]) -> Iterator[Use]:
    outlines: defaultdict[Hashable, set[Hashable]] = defaultdict(set)  # at each place, on each side of a condition
    heads = {event: head_of(event.tensor) for event in events}
    for event, head in heads.items():
        for side in event.assumed.items() if event.kind is not UseKind.OTHER else ():
            outlines[(event.place, *side)].add(_outline(head))
    seen = set()
    for event, head in heads.items():
        trace, outline = event.tensor.trace, _outline(head)
        assert head and trace
        # A condition guards nothing if its other side brings the same head here, or lies around the whole model.
        own = {
            test: holds
            for test, holds in event.assumed.items()
            if outline not in outlines.get((event.place, test, not holds), [outline] if test in trace.assumed else [])
        }
        if (identity := (event.kind, event.place, outline, frozenset(own.items()), event.is_handed_over)) not in seen:
            seen.add(identity)
            threshold, origin = literal(event.threshold, float), event.threshold.origin if event.threshold else None
            yield Use(
                event.kind, event.place, head, event.trail, threshold, origin, _assumptions(own), event.is_handed_over
            )


def _misnomers(run: Interpreter, has_sites: bool) -> list[Misnomer]:
    found = {event.misnomer.spelling: event.misnomer for event in run.events if isinstance(event, MisnomerEvent)}
    if not found:
        return []
    document = run.modules.project.document
    if not (has_sites or keywords.MISNOMER.occur_in(document(run.modules.entry).text)):
        return []  # the text filter may skip such a file, and must make no difference
    # The names that a program registers may be worked out at run time.
    registers_names = any(_REGISTRATION.search(document(path).text) for path in run.modules.files())
    return [misnomer for misnomer in found.values() if misnomer.kind.endswith("_mode") or not registers_names]
