"""SARIF 2.1.0, as GitHub code scanning reads it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from headlint import __version__
from headlint.findings import Edit, Finding, Location
from headlint.report.as_json import dump
from headlint.report.ci import file_lines, with_cell
from headlint.report.text import printable, relative
from headlint.rules import RULES
from headlint.rules.pages import page

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024
_RULE_INDEX = {rule.code: index for index, rule in enumerate(RULES)}

Json = dict[str, object]


def render(findings: Sequence[Finding]) -> str:
    rules = [
        {
            "id": rule.code,
            "name": rule.name,
            "shortDescription": {"text": rule.summary[:_LONGEST_DESCRIPTION]},
            "fullDescription": {"text": f"{rule.summary} {rule.harm_for()}"[:_LONGEST_DESCRIPTION]},
            "help": {"text": page(rule), "markdown": page(rule)},
            "defaultConfiguration": {"level": rule.severity, "enabled": rule.enabled},
        }
        for rule in RULES
    ]
    run = {
        "tool": {"driver": {"name": "headlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings],
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(finding: Finding) -> Json:
    text = _plain(with_cell(finding.message, finding.location))
    # GitHub shows a related location only if the message links to it.
    links = ", ".join(f"[{related.role}]({number})" for number, related in enumerate(finding.related, 1))
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": _RULE_INDEX[finding.code],
        "level": finding.severity,
        "message": {"text": f"{text} (see {links})" if links else text},
        "locations": [_location(finding.location)],
        "relatedLocations": [
            {
                "id": number,
                **_location(related.location),
                "message": {"text": _plain(with_cell(f"{related.role}: {related.message}", related.location))},
            }
            for number, related in enumerate(finding.related, 1)
        ],
    }
    # An edit within a cell is not an edit of the notebook's JSON.
    if finding.fix.edits and all(edit.location.cell is None for edit in finding.fix.edits):
        result["fixes"] = [
            {
                "description": {"text": _plain(printable(finding.fix.message))},
                "artifactChanges": _artifact_changes(finding.fix.edits),
                "properties": {"safety": finding.fix.safety},
            }
        ]
    return result


def _artifact_changes(edits: Sequence[Edit]) -> list[Json]:
    ordered = sorted(edits, key=lambda edit: (edit.location.path, edit.start))
    return [
        {
            "artifactLocation": _artifact(path),
            "replacements": [
                {"deletedRegion": _region(edit.location), "insertedContent": {"text": edit.new}} for edit in group
            ],
        }
        for path, group in groupby(ordered, key=lambda edit: edit.location.path)
    ]


def _plain(text: str) -> str:
    """In a SARIF message, square brackets make a link."""
    return text.replace("[", r"\[").replace("]", r"\]")


def _location(location: Location) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(location.path), "region": _region(location)}}


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(relative(os.path.realpath(path))))}


def _region(location: Location) -> Json:
    start, end = file_lines(location)
    if location.cell is not None:
        return {"startLine": start, "endLine": end}
    return {"startLine": start, "startColumn": location.column, "endLine": end, "endColumn": location.end_column}
