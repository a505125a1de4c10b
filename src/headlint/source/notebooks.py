"""The Jupyter notebook format: its code cells, and where their text stands in the JSON."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from headlint.source.documents import ReadError
from headlint.source.text import Source

MAX_OUTPUT = 20_000  # characters kept of what a cell printed

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:]*")
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\?.", re.DOTALL)
_OPTIONAL_ESCAPES = {"/": r"\/", **{plain: rf"\u{ord(plain):04x}" for plain in "<>&='"}}


class JsonString(NamedTuple):
    """A string that spans `text[start:end]` of the JSON text, quotes included."""

    start: int
    end: int
    value: str


def decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ReadError("the notebook is not valid UTF-8 text; save it again from Jupyter") from None


def code_cells(path: Path, content: bytes | str) -> tuple[Source, ...]:
    """The Python cells of a notebook. An empty file or a notebook in another language has none."""
    text = decode(content) if isinstance(content, bytes) else content.removeprefix("\ufeff")
    if not text or text.isspace():
        return ()
    notebook = _load(text)
    if not _is_python(notebook.get("metadata")):
        return ()
    sources = []
    for number, cell in enumerate(notebook["cells"], 1):
        if not isinstance(cell, dict):
            raise ReadError(f"the notebook is damaged: cell {number} is not a JSON object")
        if cell.get("cell_type") == "code" and _is_python(cell.get("metadata")):
            code = _joined(cell.get("source") or "")
            if code is None:
                raise ReadError(f"the notebook is damaged: the source of cell {number} is not text")
            sources.append(Source(path, code, number, _printed(cell.get("outputs"))))
    return tuple(sources)


def source_strings(text: str) -> dict[int, list[JsonString]]:
    """For each cell's number, the JSON strings that make up its source."""
    cells = dict(_members(text, text.index("{")))["cells"]
    strings = {}
    for number, (_, cell) in enumerate(_members(text, cells), 1):
        source = dict(_members(text, cell)).get("source")
        if source is not None:
            starts = [start for _, start in _members(text, source)] if text[source] == "[" else [source]
            values = ((start, *_DECODER.raw_decode(text, start)) for start in starts)
            strings[number] = [JsonString(start, end, value) for start, value, end in values if isinstance(value, str)]
    return strings


def json_line(text: str, cell: int, line: int) -> int:
    """The line of the JSON text on which a line of a cell starts."""
    strings = source_strings(text)[cell]
    offset = Source(Path(), "".join(string.value for string in strings)).line_start(line)
    ends = accumulate(len(string.value) for string in strings)
    holder = next((string for string, end in zip(strings, ends, strict=True) if offset < end), strings[-1])
    return text.count("\n", 0, holder.start) + 1


def character_offsets(text: str, strings: list[JsonString]) -> list[int]:
    """Where each character of a cell stands in the JSON text, and then where the last one ends."""
    spellings = (found for each in strings for found in _CHARACTER.finditer(text, each.start + 1, each.end - 1))
    return [*(spelling.start() for spelling in spellings), *(string.end - 1 for string in strings[-1:])]


def escape(new: str, text: str, strings: list[JsonString]) -> str:
    """Spells new code as the notebook `text` would inside a cell's strings, with a string for each line."""
    spelled = [json.dumps(character, ensure_ascii=text.isascii())[1:-1] for character in new]
    habits = {plain: escaped for plain, escaped in _OPTIONAL_ESCAPES.items() if _always_escaped(text, plain, escaped)}
    before = text[max(strings[0].start - 200, 0) : strings[0].start]
    if len(strings) > 1:
        habits[r"\n"] = r"\n" + text[strings[0].end - 1 : strings[1].start + 1]
    elif before.rstrip().endswith("["):
        habits[r"\n"] = rf'\n",{before.rpartition("[")[2]}"'
    return "".join(habits.get(spelling, spelling) for spelling in spelled)


def _always_escaped(text: str, plain: str, escaped: str) -> bool:
    return escaped in text and plain not in text.replace(escaped, "")


def _members(text: str, opening: int) -> Iterator[tuple[str | None, int]]:
    """The key and the offset of each value in the object or array whose bracket is at `opening`."""
    offset = _next_token(text, opening + 1)
    while text[offset] not in "]}":
        key = None
        if text[opening] == "{":
            key, offset = _DECODER.raw_decode(text, offset)
            offset = _next_token(text, offset)
        yield key, offset
        offset = _next_token(text, _DECODER.raw_decode(text, offset)[1])


def _next_token(text: str, offset: int) -> int:
    separators = _SEPARATORS.match(text, offset)
    return separators.end() if separators else offset


def _load(text: str) -> dict[str, Any]:
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise ReadError(_why_not_json(text, error), error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise ReadError("the notebook is damaged: its JSON is nested too deeply or holds an endless number") from None
    if isinstance(notebook, dict) and isinstance(notebook.get("cells"), list):
        return notebook
    if isinstance(notebook, dict) and "worksheets" in notebook:
        raise ReadError("the notebook is in an old format (before version 4); open it in Jupyter and save it again")
    raise ReadError("the file is JSON but not a notebook: it has no list of cells")


def _why_not_json(text: str, error: json.JSONDecodeError) -> str:
    if text.startswith("<<<<<<<", error.pos):
        return "the notebook holds merge conflict markers (<<<<<<<); finish the merge first"
    if text.startswith("version https://git-lfs"):
        return "the file is a Git LFS pointer and not the notebook itself; run `git lfs pull`"
    if not text.lstrip().startswith("{"):
        return "the file is not a notebook: it does not hold JSON"
    if error.msg.startswith("Unterminated") or not re.search(r"[,\]}]", text[error.pos :]):
        return "the notebook's JSON is cut off, as after an interrupted save or download"
    return f"the notebook's JSON is damaged ({error.msg.removesuffix(' at')})"


def _is_python(metadata: object) -> bool:
    """Whether the metadata of a notebook or a cell names Python, or no language at all."""
    for section, key in (("kernelspec", "language"), ("language_info", "name"), ("vscode", "languageId")):
        entries = metadata.get(section) if isinstance(metadata, dict) else None
        language = entries.get(key) if isinstance(entries, dict) else None
        if isinstance(language, str) and language:
            return "python" in language.lower() or language.lower() == "pyspark"
    return True


def _joined(value: object) -> str | None:
    """Notebooks store text as one string or as a list of lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "".join(value)
    return value if isinstance(value, str) else None


def _printed(outputs: object) -> str:
    if not isinstance(outputs, list):
        return ""
    streams = (output for output in outputs if isinstance(output, dict) and output.get("output_type") == "stream")
    return "".join(_joined(stream.get("text")) or "" for stream in streams)[:MAX_OUTPUT]
