"""Saves several files, all or none, keeping their links, owners and permissions."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

CHANGED = "the file changed after it was checked"


class EditError(Exception):
    """Says why nothing was written."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def save_all(files: Sequence[tuple[Path, bytes, bytes]]) -> None:
    """Takes each file's path, the bytes that it must still hold, and its new bytes."""
    with ExitStack() as cleanup:
        steps = []
        for path, before, after in files:
            with _naming(path):
                _check(path, before)
                steps.append((path, before, _prepare(path.resolve(), after, cleanup)))
        with ExitStack() as undo:
            for path, before, commit in steps:
                with _naming(path):
                    _check(path, before)  # Two of the paths may be links to one file.
                    undo.callback(_restore, path, before)
                    commit()
            undo.pop_all()


def _check(path: Path, before: bytes) -> None:
    if path.read_bytes() != before:
        raise EditError(CHANGED)
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise EditError("the file is read-only")


def _prepare(target: Path, data: bytes, cleanup: ExitStack) -> Callable[[], object]:
    """Does all that can be done without touching the file, and gives the step that is left.

    That is an atomic rename, unless a new file could not stand in for the old one: it would break
    hard links, or we may not create it or give it the same owner.
    """
    status = target.stat()
    if status.st_nlink == 1:
        with suppress(PermissionError):
            descriptor, name = tempfile.mkstemp(prefix=".headlint-", dir=target.parent)
            cleanup.callback(Path(name).unlink, missing_ok=True)
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if hasattr(os, "chown"):
                os.chown(name, status.st_uid, status.st_gid)
            shutil.copystat(target, name)
            os.utime(name)
            return partial(os.replace, name, target)
    return partial(_overwrite, target, data)


def _overwrite(path: Path, data: bytes) -> None:
    """Cuts the file only afterwards, so a full disk cannot leave it empty."""
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()


def _restore(path: Path, data: bytes) -> None:
    with _naming(path, "was changed and cannot be put back"):
        if path.read_bytes() != data:
            _overwrite(path, data)


@contextmanager
def _naming(path: Path, failure: str = "cannot be written") -> Iterator[None]:
    """A fix may span files, so each reason says which one it is about."""
    try:
        yield
    except EditError as error:
        raise EditError(error.reason.replace("the file", path.name, 1)) from None
    except OSError as error:
        raise EditError(f"{path.name} {failure} ({error.strerror})") from None
