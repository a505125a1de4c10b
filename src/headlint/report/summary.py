"""What goes to stderr after the results: bugs of ours, and the closing count."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

from headlint import __version__
from headlint.findings import Finding
from headlint.report.text import count, printable, relative
from headlint.results import Result


def closing_line(result: Result, *, point_to_inspect: bool = True) -> str:
    """`2 findings in 5 training sites; 1 site not understood (see headlint inspect)`."""
    findings = count(len(result.findings), "finding") if result.findings else "No findings"
    if not result.files:
        return "No Python files or notebooks to check"
    if result.sites:
        parts = [f"{findings} in {count(len(result.sites), 'training site')}"]
    else:
        parts = [f"{findings}; no training site found in {count(len(result.files), 'file')}"]
    gaps = []
    if unclear := sum(not site.understood for site in result.sites):
        gaps.append(f"{count(unclear, 'site')} not understood")
    if result.abandoned:
        gaps.append(f"{count(len(result.abandoned), 'statement')} too costly to follow")
    if gaps:
        parts.append(", ".join(gaps) + " (see headlint inspect)" * point_to_inspect)
    if result.crashes:
        parts.append(f"{count(len(result.crashes), 'file')} not checked because of a bug in headlint")
    return "; ".join(parts)


def fixable_line(findings: Iterable[Finding], *, more: bool = False, previewing: bool = False) -> str:
    """`2 can be fixed with --fix, 1 more with --fix --unsafe-fixes`; empty if none can."""
    safeties = [finding.fix.safety for finding in findings if finding.fix.edits]
    safe, unsafe = safeties.count("safe"), safeties.count("unsafe")
    verb, option = ("shown", "--diff") if previewing else ("fixed", "--fix")
    if safe:
        return f"{safe} can be {verb} with {option}" + f", {unsafe} more with {option} --unsafe-fixes" * bool(unsafe)
    return f"{unsafe}{' more' * more} can be {verb} with {option} --unsafe-fixes" if unsafe else ""


def bug_report(traceback: str, paths: Sequence[str] = ()) -> str:
    where = f" while checking {', '.join(printable(relative(path)) for path in paths)}" if paths else ""
    details = [
        f"headlint {__version__}, Python {sys.version.split()[0]}, {sys.platform}",
        *traceback.rstrip().split("\n"),
    ]
    return "\n".join(
        [
            f"internal error{where}. This is a bug in headlint, not in your code.",
            "Please report it with the lines below, the command that you ran and, if you can share it, the code.",
            *(f"    {printable(line)}" for line in details),
        ]
    )
