"""Results as plain data: what the shells print, and what crosses between processes."""

from __future__ import annotations

from typing import Literal, NamedTuple

Severity = Literal["warning", "error"]
Safety = Literal["safe", "unsafe", "manual"]
Role = Literal["head", "loss", "labels", "metric", "use"]


class Location(NamedTuple):
    """Lines and columns count from 1, within the cell in a notebook; the end is exclusive."""

    path: str  # absolute
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int


class Related(NamedTuple):
    role: Role
    location: Location
    message: str  # what was inferred there, such as "10 units, sigmoid"
    source_line: str  # the first line of the location


class Edit(NamedTuple):
    """Replaces `old`, which stands at offset `start` of the file's or the cell's text, with `new`."""

    location: Location
    start: int
    old: str
    new: str


class Fix(NamedTuple):
    message: str
    safety: Safety
    edits: tuple[Edit, ...] = ()  # none when manual


class Finding(NamedTuple):
    code: str
    name: str
    severity: Severity
    problem: str  # what is wrong, and the evidence
    location: Location
    source_line: str  # the first line of the location
    fix: Fix
    related: tuple[Related, ...] = ()
    framework: str | None = None  # of its training site

    @property
    def message(self) -> str:
        return f"{self.problem}; {self.fix.message}"


class Fact(NamedTuple):
    """A head, a loss or labels, as `inspect` shows it."""

    summary: str  # "10 units, softmax"
    location: Location
    details: dict[str, str | int | None]  # {"units": 10, "activation": "softmax"}


class SiteSummary(NamedTuple):
    location: Location  # of the `compile` or the loss call, in whichever file
    framework: str
    task: str | None  # "binary", "multi-class", "multi-label" or "regression"
    head: Fact | None
    loss: Fact | None
    labels: Fact | None
    unknown: dict[str, str]  # "head", "loss" or "labels", and the cause
    codes: tuple[str, ...]  # of the findings at this site

    @property
    def understood(self) -> bool:
        return self.head is not None and self.loss is not None


class FileReport(NamedTuple):
    """The result of checking one file as the entry point of a program."""

    path: str  # absolute
    findings: tuple[Finding, ...] = ()  # of every rule, less those that a comment silences
    sites: tuple[SiteSummary, ...] = ()
    abandoned: tuple[Location, ...] = ()  # statements given up when a budget ran out
    crash: str | None = None  # the traceback of a bug in headlint
