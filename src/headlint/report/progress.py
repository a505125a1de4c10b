"""A progress bar for runs that take long enough to need one."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY = 1.0  # seconds


class ProgressBar:
    """Call it with the files done and the files in all. It draws only on a terminal, and leaves no trace."""

    def __init__(self) -> None:
        self._due = time.monotonic() + DELAY if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() < self._due or done == total:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress

            # Redrawn from here and not by a thread, which a forked worker could find holding a lock.
            columns = "Checking", BarColumn(), MofNCompleteColumn(), "files"
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
            self._bar.add_task("", total=total, completed=done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, refresh=True)
        self._due = time.monotonic() + 0.1
