"""The flake8 plugin `HL`. flake8's own options choose the codes; `[tool.headlint]` is not read."""

from __future__ import annotations

import gc
import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from headlint.codes import OFF_BY_DEFAULT
from headlint.findings import FileReport
from headlint.report.ci import file_lines, with_cell
from headlint.report.text import printable
from headlint.tuning import collecting_rarely
from headlint.workspace import Workspace

INTERNAL_ERROR = "HL900"
_MANY_OBJECTS = 2_000
_MOST_FROZEN = 1_000_000  # after which one collection frees what is garbage by now
_MOST_TEXT_HELD = 8_000_000  # characters that flake8 has handed over, after which the workspace starts afresh


class Plugin:
    _switched_off: ClassVar[frozenset[str]] = OFF_BY_DEFAULT
    # One per process, so that a module that many files import is parsed once.
    _workspace: ClassVar[Workspace] = Workspace()
    _text_held: ClassVar[int] = 0
    _frozen: ClassVar[int] = 0  # objects; `gc.get_freeze_count` would walk them all

    # flake8 passes arguments by name. Asking for `tree` is what makes it call us once per file.
    def __init__(self, tree: object, lines: list[str], filename: str) -> None:
        self._text = "".join(lines)
        self._path = Path(os.path.abspath(filename))

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        # Not left to flake8's default-ignore list, which any `ignore =` line in a project would replace.
        cls._switched_off = OFF_BY_DEFAULT.difference(options.select or (), options.extend_select or ())

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        report = self._check()
        for finding in report.findings:
            if finding.code not in self._switched_off:
                place = finding.location
                message = f"{finding.code} {with_cell(finding.message, place)}"
                yield file_lines(place)[0], place.column - 1, message, Plugin
        if report.crash:
            cause = printable(report.crash.strip().rpartition("\n")[2])
            advice = "run `headlint check` on it to see what to put in a bug report"
            yield 1, 0, f"{INTERNAL_ERROR} a bug in headlint left this file unchecked ({cause}); {advice}", Plugin

    @collecting_rarely()
    def _check(self) -> FileReport:
        if Plugin._text_held > _MOST_TEXT_HELD:
            Plugin._workspace, Plugin._text_held = Workspace(), 0
        Plugin._text_held += len(self._text)
        try:
            Plugin._workspace.overlay(self._path, self._text)
            return Plugin._workspace.check(self._path)
        except Exception as error:  # which would end flake8's whole run
            return FileReport(str(self._path), crash=repr(error))
        finally:
            _freeze_new_objects()


def _freeze_new_objects() -> None:
    """flake8 collects garbage often, and would go through all that parsing has made each time."""
    if (new := gc.get_count()[0]) > _MANY_OBJECTS:
        gc.freeze()
        Plugin._frozen += new
    if Plugin._frozen > _MOST_FROZEN:
        gc.unfreeze()
        gc.collect()
        Plugin._frozen = 0
