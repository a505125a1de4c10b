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
    """Only the first line is wrapped, since any others are a traceback."""
    terminal, label = Terminal.of(sys.stderr), f"{level}:"
    sentence, *details = message.split("\n")
    wrapped = f"\n{' ' * len(label)} ".join(terminal.wrap(sentence, len(label) + 1))
    print(f"{terminal.paint(label, level)} {wrapped}", *details, sep="\n", file=sys.stderr)
