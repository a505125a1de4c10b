"""What `inspect` shows of each training site."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from headlint.findings import Fact, SiteSummary
from headlint.rules import evidence, wording
from headlint.rules.places import known_head, locate
from headlint.sites import Family, Head, Labels, Loss, TrainingSite


def summarise(sites: Iterable[TrainingSite], codes: Mapping[TrainingSite, set[str]]) -> list[SiteSummary]:
    """One summary for each head and loss that meet at a place, whatever the number of paths to it."""
    by_place: dict[object, dict[object, list[TrainingSite]]] = defaultdict(lambda: defaultdict(list))
    for site in sites:
        head, loss = known_head(site), site.loss
        pair = (head and (head.place, wording.describe_head(head)), loss and (loss.spelling, loss.takes))
        by_place[site.place, site.output][pair].append(site)
    summaries = []
    for pairs in by_place.values():
        found = [_summary(paths, codes) for paths in pairs.values()]
        # A function is also visited with unknown arguments, which adds nothing to what its callers showed.
        best = max(map(_known_parts, found))
        summaries += [summary for summary in found if summary.codes or _known_parts(summary) == best]
    return summaries


def _known_parts(summary: SiteSummary) -> int:
    return (summary.head is not None) + (summary.loss is not None)


def _summary(paths: list[TrainingSite], codes: Mapping[TrainingSite, set[str]]) -> SiteSummary:
    site = max(paths, key=lambda path: (bool(codes.get(path)), bool(path.labels)))
    head, row = known_head(site), evidence.intended_row(site)
    facts = {
        "head": _head(head) if head else None,
        "loss": _loss(site.loss) if site.loss else None,
        "labels": _labels(site.labels[0]) if site.labels else None,
    }
    return SiteSummary(
        location=locate(site.place),
        framework=site.framework,
        task=row.task if row and not _may_be_multi_label(site) else None,
        unknown={part: site.unknown.get(part, "not traced") for part, fact in facts.items() if fact is None},
        codes=tuple(sorted({code for path in paths for code in codes.get(path, ())})),
        **facts,
    )


def _may_be_multi_label(site: TrainingSite) -> bool:
    is_binary = site.loss is not None and site.loss.family is Family.BINARY
    return is_binary and not site.labels and (site.head is None or site.head.units is None)


def _head(head: Head) -> Fact:
    activation = head.activation.name if head.activation else None
    details = {"layer": head.layer_name or None, "units": head.units, "activation": activation}
    return Fact(wording.describe_head(head), locate(head.place), details)


def _loss(loss: Loss) -> Fact:
    return Fact(
        wording.describe_loss(loss),
        locate(loss.spelling),
        {"name": loss.name, "family": loss.family.value, "takes": loss.takes.value},
    )


def _labels(labels: Labels) -> Fact:
    details = {"kind": labels.kind.value, "classes": labels.classes, "evidence": labels.evidence}
    return Fact(wording.describe_labels(labels), locate(labels.place), details)
