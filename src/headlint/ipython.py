"""`%load_ext headlint`: checks each cell before it runs, together with the cells run so far."""

from __future__ import annotations

import re
import sys
import traceback
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from headlint.checker import Session
from headlint.config import UNREADABLE, Configuration, Options, UsageError
from headlint.findings import FileReport, Finding, Location
from headlint.project import Project, find_root
from headlint.report import full
from headlint.report.summary import bug_report
from headlint.report.terminal import Terminal
from headlint.report.text import printable
from headlint.results import merge_findings
from headlint.source.text import Source

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_NOTEBOOK_WIDTH = 100
_LIKENESS = 0.8  # the share of words in common from which one cell counts as an edit of another
_watchers: WeakKeyDictionary[InteractiveShell, _Watcher] = WeakKeyDictionary()


def load(shell: InteractiveShell) -> None:
    unload(shell)
    watcher = _watchers[shell] = _Watcher(shell.history_manager)
    shell.events.register("pre_run_cell", watcher.before_cell)
    watcher.check()


def unload(shell: InteractiveShell) -> None:
    if watcher := _watchers.pop(shell, None):
        shell.events.unregister("pre_run_cell", watcher.before_cell)


class _Cells(full.Sources):
    """The cells of the session, numbered as its `In [n]` prompts are."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.texts: list[str] = []

    def source(self, location: Location) -> Source | None:
        if location.path == str(self.path) and location.cell:
            return Source(self.path, self.texts[location.cell - 1], location.cell)
        return super().source(location)

    def name(self, location: Location) -> str:
        if location.path == str(self.path):
            return f"In [{location.cell}], line {location.line}"
        return super().name(location)

    def was_corrected(self, finding: Finding) -> bool:
        """Whether a cell was edited and run again without something that the finding rests on."""
        marked = [(finding.location, finding.source_line)]
        marked += [(related.location, related.source_line) for related in finding.related]
        return any(
            self._was_edited_out(line[place.column - 1 : place.end_column - 1], place.cell)
            for place, line in marked
            if place.path == str(self.path) and place.cell
        )

    def _was_edited_out(self, code: str, cell: int) -> bool:
        old = self.texts[cell - 1]
        matcher = SequenceMatcher(b=re.findall(r"\w+", old), autojunk=False)
        for new in reversed(self.texts[cell:]):
            matcher.set_seq1(re.findall(r"\w+", new))
            if matcher.quick_ratio() >= _LIKENESS:
                return new.count(code) < old.count(code)
        return False


class _Watcher:
    def __init__(self, history: Any) -> None:
        self._history = history
        self._cells = _Cells(Path.cwd() / "session.ipynb")
        path = self._cells.path
        self._session = Session(Project(find_root(path)), path)
        self._shown: set[tuple[str, Location]] = set()
        self._crashed = False
        try:
            settings = Configuration(Options()).for_file(path)
        except UsageError as error:
            _say(f"headlint: {printable(str(error))}\nheadlint: using the default settings\n")
            settings = Configuration(Options(isolated=True)).for_file(path)
        # Python itself is about to report a cell that does not parse.
        self._codes = settings.codes - {UNREADABLE}

    def before_cell(self, info: Any) -> None:
        if info.store_history and info.raw_cell.strip():
            self.check(info.raw_cell)

    def check(self, *coming: str) -> None:
        """Catch up with the history, add the cell that is about to run, and show what is new."""
        try:
            report = None
            for text in (*self._history.input_hist_raw[len(self._cells.texts) + 1 :], *coming):
                self._cells.texts.append(text)
                report = self._session.add_cell(text)
            if report:
                self._show(report, looking_back=not coming)
        except Exception:  # the user's cell must run, whatever happens here
            self._show_crash(traceback.format_exc())

    def _show(self, report: FileReport, *, looking_back: bool) -> None:
        if report.crash:
            self._show_crash(report.crash)
        findings = [finding for finding in merge_findings([report]) if finding.code in self._codes]
        new = [finding for finding in findings if (finding.code, finding.location) not in self._shown]
        self._shown.update((finding.code, finding.location) for finding in new)
        if looking_back:
            # The history holds each version of a cell, and each time that it was run.
            live = (finding for finding in new if not self._cells.was_corrected(finding))
            new = list({(finding.problem, finding.source_line): finding for finding in live}.values())
        if new:
            # A notebook is no terminal, yet it draws colours.
            terminal = Terminal.of(sys.stderr) if sys.stderr.isatty() else Terminal.sized(_NOTEBOOK_WIDTH)
            _say(full.render(new, terminal, self._cells, mention_options=False))

    def _show_crash(self, trace: str) -> None:
        if not self._crashed:
            self._crashed = True
            _say(f"headlint: {bug_report(trace)}\n")


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
