"""What library calls mean for heads, losses, labels and predictions. Importing this fills the tables."""

from __future__ import annotations

from pathlib import Path

from headlint.frameworks import keras, reductions, torch
from headlint.frameworks.collect import collect
from headlint.frameworks.data import arrays, frames, sklearn
from headlint.infer.program import Program
from headlint.infer.stdlib import LIBRARY
from headlint.project import Project
from headlint.sites import Analysis
from headlint.source.documents import Document

__all__ = ["analyse", "analysis_of", "arrays", "frames", "keras", "new_program", "reductions", "sklearn", "torch"]


def new_program(project: Project, entry: Path) -> Program:
    return Program(project, entry, LIBRARY)


def analysis_of(program: Program) -> Analysis:
    """What is known of a program as far as it has been followed."""
    with program.completed() as run:
        return collect(run)


def analyse(project: Project, document: Document) -> Analysis:
    program = new_program(project, document.path)
    for source in document.sources:
        program.follow(source)
    return analysis_of(program)
