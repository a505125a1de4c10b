"""Keeps Python's garbage collector out of the way. Parsing makes objects by the million, and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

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
