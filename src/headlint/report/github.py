"""GitHub Actions workflow commands, which become annotations."""

from __future__ import annotations

from collections.abc import Sequence

from headlint.findings import Finding
from headlint.report.ci import file_lines
from headlint.report.text import place, printable, relative


def render(findings: Sequence[Finding]) -> str:
    return "".join(map(_command, findings))


def _command(finding: Finding) -> str:
    location = finding.location
    line, end_line = file_lines(location)
    properties = {"file": relative(location.path), "line": line, "endLine": end_line}
    if location.cell is None and line == end_line:  # GitHub takes columns only within one line
        properties |= {"col": location.column, "endColumn": location.end_column}
    properties["title"] = f"{finding.code} {finding.name}"
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    # The log shows only the message, and only ten become annotations, so the message names the place too.
    return f"::{finding.severity} {listed}::{_data(f'{place(location)}: {finding.code} {finding.message}')}\n"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
