"""A file as the stretches of Python that it holds."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from headlint.source.text import Source

MEGABYTE = 1_000_000
MAX_CODE_SIZE = 10 * MEGABYTE
MAX_NOTEBOOK_SIZE = 500 * MEGABYTE


class Problem(NamedTuple):
    """Why a file or a cell cannot be read. Lines and columns count from 1."""

    cell: int | None
    line: int
    column: int
    cause: str  # with the remedy after a semicolon, if one is known


class ReadError(Exception):
    """A whole file cannot be read."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(cause)
        self.problem = Problem(None, line, column, cause)


class Document:
    """A `.py` file (one source) or a notebook (one for each code cell)."""

    def __init__(
        self,
        path: Path,
        sources: tuple[Source, ...] = (),
        problems: tuple[Problem, ...] = (),
        content: bytes | str | None = None,
    ) -> None:
        self.path = path  # absolute
        self.sources = sources
        self.problems = problems
        self.content = content  # what stands in for the file on disk, if anything does

    def has_code_of(self, other: "Document") -> bool:
        ours, theirs = ([(source.cell, source.text) for source in each.sources] for each in (self, other))
        return ours == theirs and self.problems == other.problems

    @property
    def text(self) -> str:
        """All its code, to be searched."""
        return "".join(source.text for source in self.sources)

    @property
    def size(self) -> int:
        """Roughly the memory that it takes, in characters."""
        return sum((len(source.text) + len(source.output) for source in self.sources), 1000)


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_document(path: Path, content: bytes | str | None = None) -> Document:
    """Reads a file, or `content` in its place. A bad file gives a document with a problem and no source."""
    path = Path(os.path.abspath(path))
    try:
        sources = _sources(path, read_bytes(path) if content is None else content)
    except ReadError as error:
        return Document(path, problems=(error.problem,), content=content)
    return Document(path, sources, content=content)


def notebook_line(path: Path, cell: int, line: int) -> int:
    """The line of a notebook's JSON file that holds a line of a cell, or 1 if there is none."""
    from headlint.source import notebooks

    try:
        return notebooks.json_line(notebooks.decode(read_bytes(path)), cell, line)
    except (ReadError, ValueError, LookupError):
        return 1


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
            raise ReadError("it is not a regular file")
        _check_size("the file", status.st_size, MAX_NOTEBOOK_SIZE if is_notebook(path) else MAX_CODE_SIZE)
        return path.read_bytes()
    except PermissionError:
        raise ReadError("you do not have permission to read the file") from None
    except OSError as error:
        raise ReadError(f"the file cannot be opened ({error.strerror})") from None


def script_encoding(data: bytes) -> str:
    """The encoding that Python would use, from the byte order mark or the `coding` comment."""
    from tokenize import detect_encoding

    return detect_encoding(iter(data[:4096].splitlines(keepends=True)[:2]).__next__)[0]


def _sources(path: Path, content: bytes | str) -> tuple[Source, ...]:
    if is_notebook(path):
        from headlint.source import notebooks

        sources = notebooks.code_cells(path, content)
    else:
        sources = (_script(path, content),)
    _check_size("its code", sum(len(source.text) for source in sources), MAX_CODE_SIZE)
    return sources


def _script(path: Path, content: bytes | str) -> Source:
    source = Source(path, content.removeprefix("\ufeff") if isinstance(content, str) else _decode(content))
    if (offset := source.text.find("\0")) >= 0:
        cause = "the file holds NUL bytes, so it is damaged or is not text; save it again as UTF-8"
        raise ReadError(cause, *source.position(offset))
    return source


def _decode(data: bytes) -> str:
    try:
        return data.decode(script_encoding(data))
    except UnicodeDecodeError as error:
        cause = f"the file is not valid {error.encoding.upper()} text; save it again as UTF-8"
        raise ReadError(cause, error.object.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, LookupError, UnicodeError):
        cause = "the file's encoding is not UTF-8, nor one named by a valid `coding` comment; save it again as UTF-8"
        raise ReadError(cause) from None


def _check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise ReadError(f"{what} is larger than the limit of {limit // MEGABYTE} MB")
