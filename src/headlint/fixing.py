"""Applies fixes in memory, proves each by checking again, and only then writes."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from headlint.api import Contents, Progress, Run, StrPath
from headlint.config import DEFAULT_CODES, Options
from headlint.findings import Edit, FileReport, Finding
from headlint.report.text import relative
from headlint.results import Result
from headlint.source.editing import EditError, Rewrite, rewrite, write_all
from headlint.source.text import Source


class Change(NamedTuple):
    """All that fixing did to one file."""

    path: str  # absolute
    content: bytes  # the whole file, fixed
    sources: tuple[tuple[Source, Source], ...]  # the file or each changed cell, before and after
    named: bool  # the file is one of those given, or lies in a folder that was


class FixResult(NamedTuple):
    before: Result
    after: Result
    changes: tuple[Change, ...]
    refused: Mapping[Finding, str]  # findings of `after` whose fix was tried and not written, and why

    @property
    def fixed(self) -> int:
        return max(0, len(self.before.findings) - len(self.after.findings))


def fix(
    paths: StrPath | Iterable[StrPath] = ".",
    options: Options | None = None,
    *,
    unsafe: bool = False,
    write: bool = True,
    contents: Contents | None = None,
    importers: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> FixResult:
    """Check as `headlint.check` does, then apply the safe fixes, and the unsafe ones too if asked.

    With `write=False` the changes are only returned. So they are with `contents`, and then no other file is fixed.
    """
    run = Run(paths, options, contents, importers)
    run.check_entries(jobs, progress)
    before = run.result()
    fixer = _Fixer(run, unsafe)
    fixer.settle()
    if write and not contents:
        fixer.write()
    after = run.result()
    refused = {finding: reason for finding in after.findings if (reason := fixer.refusal(finding))}
    return FixResult(before, after, fixer.changes(), refused)


class _Fixer:
    def __init__(self, run: Run, unsafe: bool) -> None:
        self._run = run
        self._workspace = run.workspace
        self._safeties = ("safe", "unsafe") if unsafe else ("safe",)
        self._buffers = set(run.workspace.contents)
        self._refused: dict[Finding, str] = {}
        self._unwritten: dict[Path, str] = {}
        self._rewrites: dict[Path, Rewrite] = {}  # from a file's first bytes to its latest
        self._first_sources: dict[Path, tuple[Source, ...]] = {}
        self._groups: list[set[Path]] = []  # files that share a fix, and so are written together or not at all

    def settle(self) -> None:
        """This ends, since each round either lowers the number of findings or rules out a fix."""
        while batch := _compatible(filter(self._is_due, self._run.result().findings)):
            while reason := self._attempt(batch):
                if len(batch) == 1:
                    self._refused[batch[0]] = reason
                    break
                batch = batch[: len(batch) // 2]

    def write(self) -> None:
        for group in self._groups:
            try:
                write_all([self._rewrites[path] for path in sorted(group)])
            except EditError as error:
                for path in group:
                    self._workspace.overlay(path, self._rewrites.pop(path).before)
                    self._unwritten[path] = str(error)
                affected = group | self._run.importers_of(group, group)
                self._run.reports.update({path: self._workspace.check(path) for path in affected})

    def changes(self) -> tuple[Change, ...]:
        changes = []
        for path, last in sorted(self._rewrites.items()):
            pairs = zip(self._first_sources[path], self._sources(path), strict=True)
            changed = tuple((old, new) for old, new in pairs if old.text != new.text)
            changes.append(Change(str(path), last.after, changed, path in self._run.named))
        return tuple(changes)

    def refusal(self, finding: Finding) -> str | None:
        """Why a fix that was asked for is not made."""
        if finding.fix.safety not in self._safeties:
            return None
        entry = Path(finding.location.path)
        reasons = (self._unwritten.get(path) or self._protection(path, entry) for path in sorted(_edited(finding)))
        return self._refused.get(finding) or next(filter(None, reasons), None)

    def _is_due(self, finding: Finding) -> bool:
        return bool(finding.fix.edits) and finding.fix.safety in self._safeties and not self.refusal(finding)

    def _protection(self, path: Path, entry: Path) -> str | None:
        """Why a file may not be edited."""
        if self._buffers:
            return None if path in self._buffers else f"it edits {relative(path)}, and only the given text is fixed"
        project = self._workspace.project(entry)
        root, target = (Path(os.path.realpath(link)) for link in (project.root, path))
        if not target.is_relative_to(root):
            return f"it edits {relative(target)}, which is outside the project"
        # A hook names every staged file, so naming a file does not lift its exclusion.
        excluded = any(self._run.configuration.for_file(file).excludes(file) for file in (path, target))
        if excluded or (path not in self._run.named and path not in self._run.project_files(project)):
            return f"it edits {relative(path)}, which is excluded"
        return None

    def _attempt(self, batch: Sequence[Finding]) -> str | None:
        """Keep these fixes if they leave the project better; else undo them and say why."""
        edits: defaultdict[Path, list[Edit]] = defaultdict(list)
        for edit in (edit for finding in batch for edit in finding.fix.edits):
            edits[Path(edit.location.path)].append(edit)
        try:
            rewrites = {path: rewrite(self._workspace.project(path).document(path), edits[path]) for path in edits}
        except EditError as error:
            return str(error)

        # Importers count even if nobody named them: the next run must not find that a fix broke one.
        affected = {*edits, *(Path(finding.location.path) for finding in batch)}
        affected |= self._run.importers_of(edits, affected)
        before = {path: self._run.reports.get(path) or self._workspace.check(path) for path in sorted(affected)}
        sources = {path: self._sources(path) for path in edits}
        problems = self._count_problems(edits)

        for path, change in rewrites.items():
            self._workspace.overlay(path, change.after)
        after = {path: self._workspace.check(path) for path in before}
        if self._count_problems(edits) > problems:
            reason: str | None = "the fixed code would not parse"
        else:
            reason = self._objection(batch, before.values(), after.values())
        if reason:
            for path, change in rewrites.items():
                self._workspace.overlay(path, change.before)
            self._run.reports.update(before)
            return reason

        self._run.reports.update(after)
        for path, change in rewrites.items():
            self._first_sources.setdefault(path, sources[path])
            self._rewrites[path] = change._replace(before=self._rewrites.get(path, change).before)
        for finding in batch:
            self._join(_edited(finding))
        return None

    def _objection(
        self, batch: Sequence[Finding], before: Collection[FileReport], after: Collection[FileReport]
    ) -> str | None:
        if any(new.crash and not old.crash for old, new in zip(before, after, strict=True)):
            return "the fixed code could not be checked"
        old, new = self._tally(before), self._tally(after)
        if brought := sorted(new - old):
            path, code = brought[0]
            return f"the fix would bring {code} in {relative(path)}"
        if Counter((finding.location.path, finding.code) for finding in batch) - (old - new):
            return "the fix would not remove the finding"
        return None

    def _tally(self, reports: Iterable[FileReport]) -> Counter[tuple[str, str]]:
        """Findings by file and code. A default rule counts even when it is not selected: its harm is as real."""
        return Counter(
            (report.path, finding.code)
            for report in reports
            for finding in report.findings
            if finding.code in DEFAULT_CODES | self._run.configuration.for_file(Path(report.path)).codes
        )

    def _sources(self, path: Path) -> tuple[Source, ...]:
        return self._workspace.project(path).document(path).sources

    def _count_problems(self, paths: Iterable[Path]) -> int:
        return sum(len(self._workspace.project(path).problems(path)) for path in paths)

    def _join(self, files: set[Path]) -> None:
        joined = files.union(*(group for group in self._groups if group & files))
        self._groups = [*(group for group in self._groups if not group & files), joined]


def _edited(finding: Finding) -> set[Path]:
    return {Path(edit.location.path) for edit in finding.fix.edits}


def _compatible(findings: Iterable[Finding]) -> list[Finding]:
    """The findings whose edits touch no earlier one's. The rest are looked at afresh in the next round."""
    batch = []
    taken: defaultdict[tuple[str, int | None], list[Edit]] = defaultdict(list)
    for finding in findings:
        neighbours = [(edit, taken[edit.location.path, edit.location.cell]) for edit in finding.fix.edits]
        if not any(_touch(edit, other) for edit, others in neighbours for other in others):
            batch.append(finding)
            for edit, others in neighbours:
                others.append(edit)
    return batch


def _touch(one: Edit, other: Edit) -> bool:
    return one.start <= other.start + len(other.old) and other.start <= one.start + len(one.old)
