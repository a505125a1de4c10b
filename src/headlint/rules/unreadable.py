"""The finding for a file or a notebook cell that could not be read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from headlint.codes import NAMES
from headlint.findings import Finding, Fix, Location

if TYPE_CHECKING:
    from pathlib import Path

    from headlint.source.documents import Problem

CODE = "HL901"


def finding(path: Path | str, problem: Problem, source_line: str) -> Finding:
    what, way_out = ("file", "exclude the file") if problem.cell is None else ("cell", "make it a Markdown or raw cell")
    cause, _, remedy = problem.cause.partition("; ")
    return Finding(
        code=CODE,
        name=NAMES[CODE],
        severity="error",
        problem=f"this {what} was not checked: {cause}",
        location=Location(str(path), problem.cell, problem.line, problem.column, problem.line, problem.column + 1),
        source_line=source_line,
        fix=Fix(f"{remedy or 'correct that'}, or {way_out}", "manual"),
    )
