"""`headlint inspect`."""

from __future__ import annotations

import sys
from argparse import Namespace

from headlint.cli.request import Request, tell_troubles
from headlint.cli.streams import CLEAN, ERROR, complain, show, tell
from headlint.config import UNREADABLE
from headlint.report import as_json, sites
from headlint.report.summary import closing_line
from headlint.report.terminal import Terminal
from headlint.report.text import place, printable


def run(arguments: Namespace) -> int:
    result = Request.of(arguments).check()
    if arguments.output_format == "json":
        show(as_json.render_sites(result.sites))
    else:
        show(sites.render(result.sites, Terminal.of(sys.stdout)))
    # Either may hide a site that the table does not list.
    for location in result.abandoned:
        complain("warning", f"{place(location)}: this statement was too costly to follow, so its results are unknown")
    for finding in result.findings:
        if finding.code == UNREADABLE:
            complain("warning", f"{place(finding.location)}: {printable(finding.problem)}")
    tell_troubles(result)
    tell(closing_line(result, point_to_inspect=False))
    return ERROR if result.crashes else CLEAN
