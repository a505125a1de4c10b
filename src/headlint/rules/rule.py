"""What a rule is made of, and what its check gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from headlint.codes import NAMES, OFF_BY_DEFAULT
from headlint.findings import Severity
from headlint.repairs import Repair
from headlint.sites import Framework, Labels, Metric, TrainingSite, Use
from headlint.syntax.nodes import Node


class Fault(NamedTuple):
    """A mistake at one site. Faults that share a head or a place become one finding."""

    problem: str  # what is wrong, and the evidence
    at: Node  # the thing to change
    repair: Repair
    severity: Severity | None = None  # where it is not the rule's own
    labels: Labels | None = None  # the split that is at fault
    metric: Metric | None = None
    use: Use | None = None


class Example(NamedTuple):
    """Two complete programs that differ only in the mistake."""

    bad: str
    good: str


class Rule(NamedTuple):
    code: str
    severity: Severity
    summary: str  # what it finds
    harm: str  # why that hurts
    fix_safety: str  # what the fix does, and when it is safe
    examples: Mapping[Framework, Example]
    check: Callable[[TrainingSite], Iterable[Fault]] | None = None  # None if it does not look at sites
    explains: tuple[str, ...] = ()  # codes that describe the same mistake, and that its repair settles too
    harm_in: tuple[tuple[Framework, str], ...] = ()  # what follows `harm`, and holds in one framework alone

    def harm_for(self, framework: str | None = None) -> str:
        """Why it hurts in this framework, or in each."""
        return " ".join([self.harm, *(text for where, text in self.harm_in if framework in (None, where))])

    @property
    def name(self) -> str:
        return NAMES[self.code]

    @property
    def enabled(self) -> bool:
        return self.code not in OFF_BY_DEFAULT
