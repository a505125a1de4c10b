"""Checks many files, in several processes where that pays."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from headlint.checker import check_file
from headlint.findings import FileReport
from headlint.tuning import collect_rarely
from headlint.workspace import Workspace

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# A worker must import the parser anew, so it needs at least this much to do.
BYTES_PER_WORKER = 150_000
FILES_PER_WORKER = 4
_BATCHES_PER_WORKER = 24  # enough to even out the load; few enough that neighbours share their parsed imports
_MOST_AUTOMATIC_WORKERS = 16

_workspace: Workspace  # a worker's own


def check_files(files: Sequence[Path], workspace: Workspace, jobs: int | None) -> Iterator[FileReport]:
    """One report per file, in any order. With `jobs` None, every processor may be used."""
    workers = count_workers(files, jobs)
    if workers < 2:
        yield from map(workspace.check, files)
        return
    size = -(-len(files) // (workers * _BATCHES_PER_WORKER))
    lost = yield from _run_pool([files[at : at + size] for at in range(0, len(files), size)], workspace, workers)
    # A dead worker takes the pool with it. One file at a time in one worker shows which file was to blame.
    while lost:
        lost = yield from _run_pool([[file] for file in lost], workspace, 1)
        if lost:
            yield FileReport(str(lost.pop(0)), crash="The process checking this file died, perhaps for lack of memory.")


def count_workers(files: Sequence[Path], jobs: int | None) -> int:
    workers = min(jobs or min(_processors(), _MOST_AUTOMATIC_WORKERS), len(files) // FILES_PER_WORKER)
    if workers < 2:
        return 1
    return max(
        1, min(workers, sum(os.path.getsize(file) for file in files if os.path.isfile(file)) // BYTES_PER_WORKER)
    )


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_pool(
    batches: Sequence[Sequence[Path]], workspace: Workspace, workers: int
) -> Generator[FileReport, None, list[Path]]:
    """Yields the reports, and returns the files that were left unchecked because a worker died."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    tasks = [[(workspace.root(file), file) for file in batch] for batch in batches]
    strangers = set(multiprocessing.active_children())
    context = multiprocessing.get_context(START_METHOD)
    done = 0
    with _outside_the_project():
        pool = ProcessPoolExecutor(workers, context, _start_worker, (workspace.contents,))
    with pool:
        try:
            with _outside_the_project():
                futures = [pool.submit(_check_batch, task) for task in tasks]
            for future in futures:
                yield from future.result()
                done += 1
        except BrokenExecutor:
            pass
        except BaseException:
            for worker in set(multiprocessing.active_children()) - strangers:
                worker.terminate()
            raise
    return [file for batch in batches[done:] for file in batch]


@contextmanager
def _outside_the_project() -> Iterator[None]:
    """A spawned worker, like the pool's resource tracker, starts as `python -c` and imports from here."""
    previous = os.getcwd()
    if START_METHOD == "spawn":
        os.chdir(os.path.dirname(os.__file__))
    try:
        yield
    finally:
        os.chdir(previous)


def _start_worker(contents: Mapping[Path, bytes | str]) -> None:
    import signal
    import threading

    global _workspace
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    collect_rarely()
    _workspace = Workspace(contents)


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check_batch(batch: Sequence[tuple[Path, Path]]) -> list[FileReport]:
    return [check_file(_workspace.project_at(root), file) for root, file in batch]
