"""One line per finding."""

from __future__ import annotations

from collections.abc import Sequence

from headlint.findings import Finding
from headlint.report.terminal import Terminal
from headlint.report.text import place, printable


def render(findings: Sequence[Finding], terminal: Terminal) -> str:
    return "".join(
        f"{terminal.paint(place(finding.location), 'bold')}: "
        f"{terminal.paint(finding.code, finding.severity)} {printable(finding.message)}\n"
        for finding in findings
    )
