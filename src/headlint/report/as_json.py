"""Findings and training sites as JSON arrays."""

from __future__ import annotations

import json
from collections.abc import Sequence

from headlint.findings import Fact, Finding, Location, SiteSummary
from headlint.report.text import relative


def dump(value: object) -> str:
    """ASCII only, so control characters are escaped and any stream's encoding will do."""
    return json.dumps(value, indent=2) + "\n"


def render(findings: Sequence[Finding]) -> str:
    return dump([_finding(finding) for finding in findings])


def render_sites(sites: Sequence[SiteSummary]) -> str:
    return dump([_site(site) for site in sites])


def _location(location: Location) -> dict[str, object]:
    return {**location._asdict(), "path": relative(location.path)}


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "name": finding.name,
        "severity": finding.severity,
        "message": finding.message,
        **_location(finding.location),
        "related": [
            {"role": related.role, **_location(related.location), "message": related.message}
            for related in finding.related
        ],
        "fix": {
            "message": finding.fix.message,
            "safety": finding.fix.safety,
            "edits": [{**_location(edit.location), "old": edit.old, "new": edit.new} for edit in finding.fix.edits],
        },
    }


def _site(site: SiteSummary) -> dict[str, object]:
    return {
        **_location(site.location),
        "framework": site.framework,
        "task": site.task,
        "head": _fact(site.head),
        "loss": _fact(site.loss),
        "labels": _fact(site.labels),
        "unknown": site.unknown,
        "codes": site.codes,
    }


def _fact(fact: Fact | None) -> dict[str, object] | None:
    return None if fact is None else {"summary": fact.summary, **fact.details, **_location(fact.location)}
