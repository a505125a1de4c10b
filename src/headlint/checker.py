"""Checking one file as the entry point of a program. Every shell comes down to this."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from headlint.findings import FileReport, Finding
from headlint.project import Project
from headlint.project.relevance import may_train
from headlint.rules import unreadable
from headlint.source.text import Source
from headlint.tuning import collecting_rarely, on_roomy_stack

if TYPE_CHECKING:
    from headlint.sites import Analysis

# The interpreter recurses with the program that it follows. Its budgets keep it well inside this.
_RECURSION_LIMIT = 6_000


def check_file(project: Project, path: Path, *, filtered: bool = True) -> FileReport:
    """Never raises: a bug of ours is reported in the result. `filtered=False` skips the text filter."""
    return _guarded(path, lambda: _check(project, path, filtered))


class Session:
    """A notebook that is checked as its cells are run, without going over the earlier ones again."""

    def __init__(self, project: Project, path: Path) -> None:
        from headlint.frameworks import new_program

        self._project = project
        self._path = path
        self._program = new_program(project, path)
        self._cells = 0

    def add_cell(self, text: str) -> FileReport:
        """The findings for all the cells so far."""
        self._cells += 1
        return _guarded(self._path, lambda: self._follow(Source(self._path, text, self._cells)))

    def _follow(self, cell: Source) -> FileReport:
        from headlint.frameworks import analysis_of

        self._program.follow(cell)
        return _report(self._project, self._path, analysis_of(self._program), [])


@collecting_rarely()
def _guarded(path: Path, check: Callable[[], FileReport]) -> FileReport:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        return on_roomy_stack(check)
    except Exception:
        import traceback

        return FileReport(str(path), crash=traceback.format_exc(limit=-30))
    finally:
        sys.setrecursionlimit(limit)


def _check(project: Project, path: Path, filtered: bool) -> FileReport:
    document = project.document(path)
    problems = [unreadable.finding(document.path, problem, "") for problem in document.problems]
    is_relevant = bool(document.sources) and may_train(project, document)
    if filtered and not is_relevant:
        return FileReport(str(document.path), tuple(problems))

    from headlint.frameworks import analyse

    for source in document.sources if is_relevant else ():
        for problem in project.parsed(source).problems:
            problems.append(unreadable.finding(document.path, problem, source.line(problem.line)))
    return _report(project, document.path, analyse(project, document), problems)


def _report(project: Project, path: Path, analysis: Analysis, problems: Iterable[Finding]) -> FileReport:
    from headlint.noqa import is_suppressed
    from headlint.rules import judge
    from headlint.rules.places import locate

    findings, sites = judge(analysis, project, path)
    kept = tuple(finding for finding in (*problems, *findings) if not is_suppressed(finding))
    return FileReport(str(path), kept, tuple(sites), tuple(map(locate, analysis.abandoned)))
