"""Results go to stdout, all else to stderr."""

from __future__ import annotations

import sys

from headlint.report.terminal import Terminal

CLEAN, FINDINGS, ERROR = 0, 1, 2


def show(results: str) -> None:
    # Flushed, so that the summary comes last when both streams go to one place.
    print(results, end="", flush=True)


def tell(message: str) -> None:
    if message:
        print("\n".join(Terminal.of(sys.stderr).wrap(message, 0)), file=sys.stderr)


def complain(level: str, message: str) -> None:
    print(f"{Terminal.of(sys.stderr).paint(f'{level}:', level)} {message}", file=sys.stderr)
