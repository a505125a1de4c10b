"""Suits Python's memory management to an analysis, which recurses deeply and makes objects by the million."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_OBJECTS_BETWEEN_COLLECTIONS = 400_000  # rare enough to save the time, often enough to bound the memory


def collect_rarely() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 4, 4)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For a process that is somebody else's."""
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def on_roomy_stack(action: Callable[[], T]) -> T:
    """Python 3.11 and later map a block for frames whenever a call passes the end of one, and unmap it on return.

    That took a tenth of the time. This frame is given half of a large block, which leaves the rest for its callees.
    """
    return action()


on_roomy_stack.__code__ = on_roomy_stack.__code__.replace(co_stacksize=2**16)
