"""Splices edits into a file's own bytes, so that nothing else in it changes."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from headlint.source import notebooks
from headlint.source.documents import Document, ReadError, is_notebook, read_bytes, read_document, script_encoding
from headlint.source.saving import CHANGED, EditError, save_all

__all__ = ["Change", "EditError", "Rewrite", "TextEdit", "rewrite", "write_all"]

_LINE_END = re.compile(r"\r\n?|\n")


class _InCell(Protocol):
    @property
    def cell(self) -> int | None: ...


class TextEdit(Protocol):
    """Replaces `old`, at offset `start` of the file's or the cell's text, with `new`."""

    @property
    def location(self) -> _InCell: ...
    @property
    def start(self) -> int: ...
    @property
    def old(self) -> str: ...
    @property
    def new(self) -> str: ...


class Change(NamedTuple):
    """The whole text of a script or of one cell, before and after."""

    cell: int | None
    old: str
    new: str


class Rewrite(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    changes: tuple[Change, ...]


class _Splice(NamedTuple):
    start: int
    end: int
    new: str


def rewrite(document: Document, edits: Iterable[TextEdit]) -> Rewrite:
    """Works out a file's new bytes, and writes nothing. New lines take the line end that the text uses."""
    before = _current_bytes(document)
    texts = {source.cell: source.text for source in document.sources}
    splices = _splices_by_cell(texts, edits)
    changes = tuple(Change(cell, texts[cell], _apply(texts[cell], each)) for cell, each in splices.items())
    notebook = is_notebook(document.path)
    encoding = json.detect_encoding(before) if notebook else script_encoding(before)
    text = before.decode(encoding)
    if text.encode(encoding) != before:
        raise EditError(f"saving it as {encoding} would change bytes outside the fix")
    try:
        after = _apply(text, _in_json(text, splices) if notebook else splices.get(None, [])).encode(encoding)
    except UnicodeEncodeError:
        raise EditError(f"the new text cannot be written in the file's encoding, {encoding}") from None
    return Rewrite(document.path, before, after, changes)


def write_all(rewrites: Iterable[Rewrite]) -> None:
    """Writes every file or none."""
    save_all([(each.path, each.before, each.after) for each in rewrites if each.after != each.before])


def _current_bytes(document: Document) -> bytes:
    """Read again rather than kept, since a notebook may be a thousand times larger than its code."""
    try:
        content = read_bytes(document.path) if document.content is None else document.content
    except ReadError as error:
        raise EditError(error.problem.cause) from None
    data = content.encode(errors="replace") if isinstance(content, str) else content
    current = read_document(document.path, data)
    if current.problems:
        raise EditError(current.problems[0].cause)
    if not current.has_code_of(document):
        raise EditError(CHANGED)
    return data


def _splices_by_cell(texts: dict[int | None, str], edits: Iterable[TextEdit]) -> dict[int | None, list[_Splice]]:
    distinct = dict.fromkeys((edit.location.cell, edit.start, edit.old, edit.new) for edit in edits)
    by_cell: dict[int | None, list[_Splice]] = {}
    for cell, start, old, new in sorted(distinct, key=lambda edit: (edit[0] or 0, edit[1], len(edit[2]))):
        if cell not in texts or not texts[cell].startswith(old, start):
            raise EditError(CHANGED)
        splices = by_cell.setdefault(cell, [])
        if splices and start < splices[-1].end:
            raise EditError("two of the edits overlap")
        line_end = _LINE_END.search(texts[cell], start) or _LINE_END.search(texts[cell])
        if line_end and "\r" not in new:
            new = new.replace("\n", line_end[0])
        splices.append(_Splice(start, start + len(old), new))
    return by_cell


def _in_json(text: str, splices: dict[int | None, list[_Splice]]) -> list[_Splice]:
    """Turns splices of the cells' text into splices of the notebook's JSON text."""
    in_json = []
    for cell, strings in notebooks.source_strings(text).items():
        if cell not in splices:
            continue
        offsets = notebooks.character_offsets(text, strings)
        if not offsets:
            raise EditError(f"cell {cell} is empty")
        for start, end, new in splices[cell]:
            in_json.append(_Splice(offsets[start], offsets[end], notebooks.escape(new, text, strings)))
    return in_json


def _apply(text: str, splices: list[_Splice]) -> str:
    pieces: list[str] = []
    offset = 0
    for start, end, new in splices:
        pieces += text[offset:start], new
        offset = end
    return "".join(pieces) + text[offset:]
