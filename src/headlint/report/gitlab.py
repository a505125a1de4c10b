"""GitLab's code quality report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from headlint.findings import Finding
from headlint.report.as_json import dump
from headlint.report.ci import file_lines, with_cell
from headlint.report.text import relative

_SEVERITIES = {"warning": "minor", "error": "major"}


def render(findings: Sequence[Finding]) -> str:
    issues = []
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        path = relative(finding.location.path)
        begin, end = file_lines(finding.location)
        # A fingerprint must outlive moved lines, and GitLab merges issues that share one.
        seen[finding.code, path] += 1
        identity = ascii((finding.code, path, seen[finding.code, path]))
        issues.append(
            {
                "description": f"{finding.code} {with_cell(finding.message, finding.location)}",
                "check_name": finding.code,
                "fingerprint": sha256(identity.encode()).hexdigest(),
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": path, "lines": {"begin": begin, "end": end}},
            }
        )
    return dump(issues)
