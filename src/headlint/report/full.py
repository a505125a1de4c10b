"""Each finding with its source lines, what was inferred at each, the harm, and the fix as a small diff."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from headlint.findings import Edit, Finding, Location
from headlint.report.snippets import Gutter, Mark
from headlint.report.terminal import Terminal
from headlint.report.text import place, printable, stretch_name
from headlint.results import mentioned_places, reading_order
from headlint.rules.catalogue import RULES
from headlint.source.documents import Document, read_document
from headlint.source.text import Source

_RULES = {rule.code: rule for rule in RULES}
_HOW_TO_APPLY = {
    "safe": "this fix is safe, and --fix writes it",
    "unsafe": "review this fix first; --fix --unsafe-fixes writes it",
}


class Sources:
    """The text that a location lies in, and what to call it."""

    def __init__(self, contents: Mapping[str, bytes] | None = None) -> None:
        self._contents = {os.path.abspath(path): content for path, content in (contents or {}).items()}
        self._latest = Document(Path())  # findings come file by file

    def source(self, location: Location) -> Source | None:
        if self._latest.path != Path(location.path):
            self._latest = read_document(Path(location.path), self._contents.get(location.path))
        return next((source for source in self._latest.sources if source.cell == location.cell), None)

    def name(self, location: Location) -> str:
        """As editors write a place; in a notebook, where nothing can jump to it, in words."""
        if location.cell is None:
            return place(location)
        return f"{stretch_name(location.path, None)}, cell {location.cell}, line {location.line}"


def render(findings: Sequence[Finding], terminal: Terminal, sources: Sources, *, mention_options: bool = True) -> str:
    blocks = (_Block(finding, terminal, sources).lines(mention_options) for finding in findings)
    return "".join("\n".join(block) + "\n\n" for block in blocks)


class _Block:
    def __init__(self, finding: Finding, terminal: Terminal, sources: Sources) -> None:
        self._finding = finding
        self._terminal = terminal
        self._sources = sources
        added = sum(edit.new.count("\n") for edit in finding.fix.edits)
        self._gutter = Gutter(terminal, max(spot.end_line for spot in mentioned_places(finding)) + added)

    def lines(self, mention_options: bool) -> Iterator[str]:
        finding = self._finding
        yield from self._heading()
        yield from self._snippets()
        yield self._gutter.row()
        yield from self._note("why", _RULES[finding.code].harm_for(finding.framework))
        yield from self._note("fix", finding.fix.message)
        if diff := list(self._diff()):
            yield from (self._gutter.row(), *diff, self._gutter.row())
        if mention_options and finding.fix.edits:
            yield from self._note("note", _HOW_TO_APPLY.get(finding.fix.safety, ""))
        yield from self._note("more", f"{'' if mention_options else '!'}headlint rule {finding.code}")

    def _heading(self) -> Iterator[str]:
        finding, paint = self._finding, self._terminal.paint
        label = f"{finding.severity}[{finding.code}]"
        first, *rest = self._terminal.wrap(f"{label}: {printable(finding.problem)}", 2)
        yield paint(label, finding.severity) + paint(first.removeprefix(label), "bold")
        yield from (f"  {paint(line, 'bold')}" for line in rest)

    def _marks(self) -> list[Mark]:
        """Those in the finding's own file or cell first, then the head's file, and each file's in reading order."""
        finding = self._finding
        labels: dict[Location, list[str]] = {finding.location: []}
        texts = {finding.location: finding.source_line}
        for related in finding.related:
            label = related.message if related.role == "use" else f"{related.role}: {related.message}"
            labels.setdefault(related.location, []).append(label)
            texts[related.location] = related.source_line
        if _only_leads_there(finding):
            labels[finding.location].append("this runs the code below")
        own, paths = _stretch(finding.location), [spot.path for spot in labels]
        order = sorted(labels, key=lambda spot: (_stretch(spot) != own, paths.index(spot.path), reading_order(spot)))
        looks = {True: ("^", finding.severity), False: ("-", "frame")}
        return [Mark(spot, texts[spot], "; ".join(labels[spot]), *looks[spot == finding.location]) for spot in order]

    def _snippets(self) -> Iterator[str]:
        own = self._finding.location
        for stretch, group in groupby(self._marks(), key=lambda mark: _stretch(mark.location)):
            marks = list(group)
            if stretch == _stretch(own):
                yield self._pointer("-->", own)
            else:
                yield from (self._gutter.row(), self._pointer(":::", marks[0].location))
            marks = [mark for mark in marks if mark.source_line.strip()]
            if marks:
                yield self._gutter.row()
            previous = None
            for line, on_line in groupby(marks, key=lambda mark: mark.location.line):
                if previous is not None and line > previous + 1:
                    yield self._terminal.paint("...", "frame")
                yield from self._gutter.marked(list(on_line))
                previous = line

    def _pointer(self, arrow: str, location: Location) -> str:
        return f"{' ' * self._gutter.width}{self._terminal.paint(arrow, 'frame')} {self._sources.name(location)}"

    def _note(self, label: str, text: str) -> Iterator[str]:
        if text:
            indent = self._gutter.width + len(f" = {label}: ")
            first, *rest = self._terminal.wrap(printable(" ".join(text.split("\n"))), indent)
            yield self._gutter.row(f"{self._terminal.paint(f'{label}:', 'note')} {first}", sign="=")
            yield from (" " * indent + line for line in rest)

    def _diff(self) -> Iterator[str]:
        edits = sorted(self._finding.fix.edits, key=lambda edit: reading_order(edit.location))
        shown = _stretch(self._marks()[-1].location)
        for stretch, group in groupby(edits, key=lambda edit: _stretch(edit.location)):
            together = list(group)
            if source := self._sources.source(together[0].location):
                if stretch != shown:
                    shown = stretch
                    yield self._pointer(":::", together[0].location)
                yield from self._changed_lines(source, together)

    def _changed_lines(self, source: Source, edits: Sequence[Edit]) -> Iterator[str]:
        first, last = edits[0].location.line, max(edit.location.end_line for edit in edits)
        start, end = source.line_start(first), source.line_start(last) + len(source.line(last))
        before = after = source.text[start:end]
        for edit in reversed(edits):
            after = after[: edit.start - start] + edit.new + after[edit.start - start + len(edit.old) :]
        old, new = _lines(before), _lines(after)
        for action, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
            if action != "equal":
                yield from self._gutter.changed(
                    _numbered(old[old_from:old_to], first + old_from), _numbered(new[new_from:new_to], first + new_from)
                )


def _only_leads_there(finding: Finding) -> bool:
    """Whether it stands on a call, with the head, the loss and the mistake itself all in other files."""
    here = finding.location
    parts = [related.location for related in finding.related if related.role in ("head", "loss")]
    others = [*parts, *(edit.location for edit in finding.fix.edits)]
    is_labelled = any(related.location == here for related in finding.related)
    is_call = "(" in finding.source_line[here.column - 1 : here.end_column]
    return is_call and bool(parts) and not is_labelled and all(other.path != here.path for other in others)


def _stretch(location: Location) -> tuple[str, int | None]:
    return location.path, location.cell


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def _numbered(lines: Iterable[str], first: int) -> list[tuple[int, str]]:
    return list(enumerate(lines, first))
