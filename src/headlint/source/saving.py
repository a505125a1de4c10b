"""Saves several files, all or none, keeping their owners and permissions.

A file is only ever replaced by a rename, so neither a full disk nor a kill can leave it half written.
"""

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
                steps.append((path, before, _prepare(path, after, cleanup)))
        with ExitStack() as undo:
            for path, before, commit in steps:
                with _naming(path):
                    _check(path, before)  # Two of the paths may be links to one file.
                    undo.callback(_restore, path, before, cleanup)
                    commit()
            undo.pop_all()


def _check(path: Path, before: bytes) -> None:
    if path.read_bytes() != before:
        raise EditError(CHANGED)
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise EditError("the file is read-only")
    if path.stat().st_nlink > 1:
        raise EditError("the file has a second name, a hard link, that would keep the old text")


def _prepare(path: Path, data: bytes, cleanup: ExitStack) -> Callable[[], object]:
    """Writes a stand-in beside the file, and gives the rename that is left."""
    target = path.resolve()
    descriptor, name = tempfile.mkstemp(prefix=".headlint-", dir=target.parent)
    cleanup.callback(Path(name).unlink, missing_ok=True)
    with open(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(descriptor)
    old = target.stat()
    with suppress(PermissionError):  # A mounted drive may refuse all this, and give every file the same.
        if hasattr(os, "chown"):
            os.chown(name, old.st_uid, old.st_gid)
        shutil.copystat(target, name)
        os.utime(name)
    new = os.stat(name)
    if (new.st_uid, new.st_gid, new.st_mode) != (old.st_uid, old.st_gid, old.st_mode):
        raise EditError("the file would lose its owner or its permissions")
    return partial(os.replace, name, target)


def _restore(path: Path, data: bytes, cleanup: ExitStack) -> None:
    with _naming(path, "was changed and cannot be put back"):
        if path.read_bytes() != data:
            _prepare(path, data, cleanup)()


@contextmanager
def _naming(path: Path, failure: str = "cannot be written") -> Iterator[None]:
    """A fix may span files, so each reason says which one it is about."""
    try:
        yield
    except EditError as error:
        raise EditError(error.reason.replace("the file", path.name, 1)) from None
    except OSError as error:
        raise EditError(f"{path.name} {failure} ({error.strerror})") from None
