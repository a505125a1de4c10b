"""`headlint.check`: from paths and options to one result."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from pathlib import Path

from headlint.config import FAILING_SEVERITIES, Configuration, Options
from headlint.discovery import find_files
from headlint.findings import FileReport, Finding, SiteSummary
from headlint.project import Project
from headlint.results import Crash, Result, mentioned_places, merge_findings, merge_sites, reading_order
from headlint.workers import check_files
from headlint.workspace import Workspace

StrPath = str | os.PathLike[str]
Contents = Mapping[str, bytes | str]
Progress = Callable[[int, int], None]


def check(
    paths: StrPath | Iterable[StrPath] = ".",
    options: Options | None = None,
    *,
    contents: Contents | None = None,
    importers: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Result:
    """Check files and folders, without running or importing any of them.

    `contents` gives text to use in place of a file's, such as an editor's unsaved buffer; the file need not exist.
    `importers` also checks the project files that import the named ones, and keeps the findings that involve them.
    `jobs` is the most processes to use, or None for one per processor.
    `progress` is called with the number of files done and the number in all.

    Raises `UsageError` for a path that does not exist, or for a bad option or setting.
    """
    run = Run(paths, options, contents, importers)
    run.check_entries(jobs, progress)
    return run.result()


class Run:
    """The entry files of one call, and the latest report on each."""

    def __init__(
        self, paths: StrPath | Iterable[StrPath], options: Options | None, contents: Contents | None, importers: bool
    ) -> None:
        self.configuration = Configuration(options or Options())
        self.workspace = Workspace({_absolute(path): content for path, content in (contents or {}).items()})
        self.reports: dict[Path, FileReport] = {}
        self._project_files: dict[Path, list[Path]] = {}

        given = set(map(_absolute, [paths] if isinstance(paths, str | os.PathLike) else paths))
        unsaved = given & self.workspace.contents.keys()
        found, self._warnings = find_files(sorted(given - unsaved), self.configuration)
        self.named = {*found, *unsaved}
        self.entries = sorted(self.named | self.importers_of(self.named, self.named) if importers else self.named)
        for entry in self.entries:
            self.configuration.for_file(entry)  # a bad setting is reported before the work, not after it

    def check_entries(self, jobs: int | None, progress: Progress | None) -> None:
        for report in check_files(self.entries, self.workspace, jobs):
            self.reports[Path(report.path)] = report
            if progress:
                progress(len(self.reports), len(self.entries))

    def project_files(self, project: Project) -> list[Path]:
        """The files that checking the whole project would find."""
        if project.root not in self._project_files:
            self._project_files[project.root] = find_files([project.root], self.configuration)[0]
        return self._project_files[project.root]

    def importers_of(self, files: Iterable[Path], besides: Set[Path]) -> set[Path]:
        """The project files and named files that import any of these, directly or not."""
        by_root = defaultdict(list)
        for file in sorted(files):
            by_root[self.workspace.root(file)].append(file)
        importers: set[Path] = set()
        for root, own in by_root.items():
            project = self.workspace.project_at(root)
            candidates = {*self.project_files(project), *self.named} - besides
            importers.update(project.importers(own, sorted(candidates)))
        return importers

    def result(self) -> Result:
        reports = [self._select(entry) for entry in self.entries]
        findings = merge_findings(reports)
        return Result(
            findings=findings,
            sites=merge_sites(reports),
            abandoned=tuple(sorted({place for report in reports for place in report.abandoned}, key=reading_order)),
            crashes=tuple(Crash(report.path, report.crash) for report in reports if report.crash),
            files=tuple(report.path for report in reports),
            failed=any(map(self._fails, findings)),
            warnings=tuple(self._warnings),
        )

    def _select(self, entry: Path) -> FileReport:
        """The part of an entry's report that the user asked for."""
        report = self.reports[entry]
        if not (report.findings or report.sites):
            return report
        codes = self.configuration.for_file(entry).codes_for(entry)
        findings = [finding for finding in report.findings if finding.code in codes]
        sites = [site._replace(codes=tuple(code for code in site.codes if code in codes)) for site in report.sites]
        if entry not in self.named:
            findings = [finding for finding in findings if self.named & _files_of_finding(finding)]
            kept = {finding.code for finding in findings}
            sites = [site for site in sites if self.named & _files_of_site(site) or kept.intersection(site.codes)]
        return report._replace(findings=tuple(findings), sites=tuple(sites))

    def _fails(self, finding: Finding) -> bool:
        return finding.severity in FAILING_SEVERITIES[self.configuration.for_file(Path(finding.location.path)).fail_on]


def _absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(path))


def _files_of_finding(finding: Finding) -> set[Path]:
    return {Path(location.path) for location in mentioned_places(finding)}


def _files_of_site(site: SiteSummary) -> set[Path]:
    return {Path(part.location.path) for part in (site, site.head, site.loss, site.labels) if part}
