"""What `check` and `inspect` share: the files and options asked for, and the troubles met."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import NamedTuple

from headlint import api
from headlint.cli.streams import complain
from headlint.config import Options, UsageError
from headlint.report.progress import ProgressBar
from headlint.report.summary import bug_report
from headlint.report.text import printable
from headlint.results import Result


class Request(NamedTuple):
    paths: list[str]
    options: Options
    stdin: dict[str, bytes]  # its content under its file name, if it was read
    importers: bool
    jobs: int | None

    @classmethod
    def of(cls, arguments: Namespace) -> Request:
        options = Options(
            select=arguments.select,
            extend_select=arguments.extend_select or (),
            ignore=arguments.ignore or (),
            exclude=arguments.exclude or (),
            fail_on=arguments.fail_on,
            config=arguments.config,
            isolated=arguments.isolated,
        )
        paths, stdin = arguments.paths or ["."], {}
        if "-" in paths or arguments.stdin_filename:
            if arguments.paths not in ([], ["-"]):
                raise UsageError("stdin cannot be checked together with other paths")
            paths = [arguments.stdin_filename or "stdin"]
            stdin = {paths[0]: sys.stdin.buffer.read()}
        return cls(paths, options, stdin, arguments.importers, arguments.jobs)

    def check(self) -> Result:
        with ProgressBar() as bar:
            return api.check(
                self.paths, self.options, contents=self.stdin, importers=self.importers, jobs=self.jobs, progress=bar
            )


def tell_troubles(result: Result) -> None:
    for warning in result.warnings:
        complain("warning", printable(warning))
    for traceback in dict.fromkeys(crash.traceback for crash in result.crashes):
        complain(
            "error", bug_report(traceback, [crash.path for crash in result.crashes if crash.traceback == traceback])
        )
