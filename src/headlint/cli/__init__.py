"""The `headlint` command: how a run starts, and every way in which it can end."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from headlint.cli.arguments import parse_arguments
from headlint.cli.streams import ERROR, complain
from headlint.config import UsageError
from headlint.tuning import collect_rarely

# As shells report these signals.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(argv)
    except KeyboardInterrupt:
        print("\nInterrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return _PIPE_CLOSED
    except Exception:
        import traceback

        from headlint.report.summary import bug_report

        complain("error", bug_report(traceback.format_exc()))
        return ERROR
    finally:
        gc.freeze()  # spares the last collection, of objects that the exit frees anyway


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = parse_arguments(argv)
        status: int = import_module(f"headlint.cli.{arguments.command}").run(arguments)
    except UsageError as error:
        from headlint.report.text import printable

        complain("error", printable(str(error)))
        return ERROR
    return status
