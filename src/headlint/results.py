"""One result from the reports of many entry files, whatever their order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from headlint.findings import FileReport, Finding, Location, Role, SiteSummary

_USE_RULES = "HL3"  # these blame a metric or a use of the predictions, and one head and loss can have several


class Crash(NamedTuple):
    """A bug in headlint, met while checking a file."""

    path: str
    traceback: str


class Result(NamedTuple):
    findings: tuple[Finding, ...]  # in order of file and line
    sites: tuple[SiteSummary, ...]
    abandoned: tuple[Location, ...]  # statements given up when a budget ran out
    crashes: tuple[Crash, ...]
    files: tuple[str, ...]  # those that were checked
    failed: bool  # a finding is at least as severe as `fail-on`
    warnings: tuple[str, ...] = ()  # such as a folder that could not be searched


def reading_order(location: Location) -> tuple[str, int, int, int]:
    return location.path, location.cell or 0, location.line, location.column


def mentioned_places(finding: Finding) -> list[Location]:
    """Where it stands, what it rests on, and what its fix edits."""
    edited = (edit.location for edit in finding.fix.edits)
    return [finding.location, *(related.location for related in finding.related), *edited]


def merge_findings(reports: Iterable[FileReport]) -> tuple[Finding, ...]:
    """Where several entry files show the same mistake, the one nearest the head speaks for it."""
    sightings = [(report.path, finding) for report in reports for finding in report.findings]
    kept = {finding for _, finding in _nearest(_nearest(sightings, _mistake), _repair)}
    return tuple(sorted(kept, key=lambda finding: (reading_order(finding.location), finding.code, repr(finding))))


def _nearest(
    sightings: list[tuple[str, Finding]], identity: Callable[[Finding], Hashable]
) -> list[tuple[str, Finding]]:
    alike: defaultdict[Hashable, defaultdict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for entry, finding in sightings:
        alike[identity(finding)][entry].append(finding)
    return [
        (entry, finding)
        for by_entry in alike.values()
        for entry in [min(by_entry, key=lambda entry: (_distance(by_entry[entry][0]), entry))]
        for finding in by_entry[entry]
    ]


def _repair(finding: Finding) -> Hashable:
    """One loss may serve several heads, of which each entry file names another."""
    return finding.code, _places(finding, "loss"), finding.fix.edits or finding.location


def _places(finding: Finding, *roles: Role) -> tuple[Location, ...]:
    """The first place with each role."""
    firsts = (next((related for related in finding.related if related.role == role), None) for role in roles)
    return tuple(related.location for related in firsts if related)


def _mistake(finding: Finding) -> Hashable:
    places = _places(finding, "head", "loss")
    if finding.code.startswith(_USE_RULES):
        places += _places(finding, "metric", "use")[:1] or (finding.location,)
    # A misspelt name has neither head nor loss, and is known by what would be edited.
    return finding.code, places or finding.fix.edits or finding.location


def _distance(finding: Finding) -> list[int]:
    """How far the finding's file is from the head's, then from the loss's, in steps through the folder tree."""
    places = _places(finding, "head", "loss") or [edit.location for edit in finding.fix.edits]
    here = PurePath(finding.location.path)
    lineage = {here, *here.parents}
    return [len(lineage ^ {there, *there.parents}) for there in (PurePath(place.path) for place in places)]


def merge_sites(reports: Iterable[FileReport]) -> tuple[SiteSummary, ...]:
    """Each site once, as seen from the entry file that knows most about it."""
    ordered = sorted(reports, key=lambda report: report.path)
    understood_from: defaultdict[Location, set[str]] = defaultdict(set)
    for report in ordered:
        for site in report.sites:
            if site.understood:
                understood_from[site.location].add(report.path)
    sightings: defaultdict[Hashable, defaultdict[str, list[SiteSummary]]] = defaultdict(lambda: defaultdict(list))
    for report in ordered:
        for site in report.sites:
            # An entry that understands one output of a model and not another is right to list both.
            if site.location not in understood_from or report.path in understood_from[site.location]:
                pair = (site.head.location, site.loss.location) if site.head and site.loss else None
                sightings[site.location, pair][report.path].append(site)
    kept = [site for by_entry in sightings.values() for site in max(by_entry.values(), key=_knowledge)]
    return tuple(sorted(kept, key=lambda site: reading_order(site.location)))


def _knowledge(sites: Sequence[SiteSummary]) -> tuple[int, int, int]:
    def measure(site: SiteSummary) -> tuple[int, int, int]:
        facts = [fact for fact in (site.head, site.loss, site.labels) if fact]
        return len(site.codes), len(facts), sum(value is not None for fact in facts for value in fact.details.values())

    return max(map(measure, sites))
