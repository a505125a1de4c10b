"""`headlint check`, with or without fixing."""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from headlint.cli.request import Request, tell_troubles
from headlint.cli.streams import CLEAN, ERROR, FINDINGS, complain, show, tell
from headlint.findings import Finding
from headlint.report.progress import ProgressBar
from headlint.report.summary import closing_line, fixable_line
from headlint.report.terminal import Terminal
from headlint.report.text import count, place, printable, relative
from headlint.results import Result

if TYPE_CHECKING:
    from headlint.fixing import FixResult


def run(arguments: Namespace) -> int:
    request = Request.of(arguments)
    if arguments.fix or arguments.diff:
        result = _fix(request, arguments)
    else:
        result = request.check()
        show(_render(result.findings, arguments.output_format, Terminal.of(sys.stdout), request.stdin))
        tell_troubles(result)
        if arguments.unsafe_fixes:
            complain("warning", "--unsafe-fixes does nothing without --fix or --diff")
        tell(fixable_line(result.findings))
    tell(closing_line(result))
    if result.crashes:
        return ERROR
    return FINDINGS if result.failed else CLEAN


def _fix(request: Request, arguments: Namespace) -> Result:
    """Fix or show the diff, and return the result for the files as they now are."""
    from headlint.fixing import fix
    from headlint.report import diff

    with ProgressBar() as bar:
        outcome = fix(
            request.paths,
            request.options,
            unsafe=arguments.unsafe_fixes,
            write=not arguments.diff,
            contents=request.stdin,
            importers=request.importers,
            jobs=request.jobs,
            progress=bar,
        )
    remaining = outcome.after.findings
    if arguments.diff:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # a patch keeps the file's own line ends
        show(diff.render([pair for change in outcome.changes for pair in change.sources], Terminal.of(sys.stdout)))
    elif request.stdin:
        [(name, original)] = request.stdin.items()
        content = outcome.changes[0].content if outcome.changes else original
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
        sys.stderr.write(_render(remaining, arguments.output_format, Terminal.of(sys.stderr), {name: content}))
    else:
        show(_render(remaining, arguments.output_format, Terminal.of(sys.stdout), {}))
    tell_troubles(outcome.after)
    _tell_fixes(outcome, written=not arguments.diff)
    return outcome.before if arguments.diff else outcome.after


def _tell_fixes(outcome: FixResult, *, written: bool) -> None:
    for finding, reason in outcome.refused.items():
        complain("warning", f"{place(finding.location)}: {finding.code} was not fixed: {printable(reason)}")
    if outcome.changes:
        verb = "Fixed" if written else "Would fix"
        tell(f"{verb} {count(outcome.fixed, 'finding')} in {count(len(outcome.changes), 'file')}")
    elif outcome.after.findings:
        tell("Nothing was fixed" if written else "Nothing would be fixed")
    if others := [printable(relative(change.path)) for change in outcome.changes if not change.named]:
        tell(f"{'Changed' if written else 'Would change'} beyond the files named: {', '.join(others)}")
    left = [finding for finding in outcome.after.findings if finding not in outcome.refused]
    tell(fixable_line(left, more=bool(outcome.changes), previewing=not written))


def _render(findings: Sequence[Finding], name: str | None, terminal: Terminal, stdin: Mapping[str, bytes]) -> str:
    match name or ("concise" if terminal.width is None else "full"):
        case "json":
            from headlint.report import as_json

            return as_json.render(findings)
        case "sarif":
            from headlint.report import sarif

            return sarif.render(findings)
        case "gitlab":
            from headlint.report import gitlab

            return gitlab.render(findings)
        case _ if not findings:
            return ""
        case "github":
            from headlint.report import github

            return github.render(findings)
        case "full":
            from headlint.report import full

            return full.render(findings, terminal, full.Sources(stdin))
        case _:
            from headlint.report import concise

            return concise.render(findings, terminal)
