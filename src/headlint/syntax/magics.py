"""IPython's additions to Python, and the plain Python of the same length that stands in for them."""

import re
from typing import NamedTuple

PLACEHOLDER = "_"  # A run of these is a name, so it fits wherever a statement or a value does.

_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "debug", "python", "python3", "pypy", "ipytest", "memit"}
_BARE_COMMANDS = (
    "pip3?|conda|mamba|uv|cd|ls|ll|pwd|cat|cp|mv|rm|rmdir|mkdir|more|less|man|env|set_env|run|load|history|who|whos"
    "|matplotlib|pylab|load_ext|reload_ext|autoreload|tensorboard|tensorflow_version|timeit|reset|config|store"
)
_REST = r"[^\r\n]*(?:(?<=\\)\r?\n[^\r\n]*)*"
_STILL_PYTHON = r"[\s=(\[,:;\#]|[-+*/%@&|^<>!]+=|\.[ \t]*\w+[ \t]*[(=\[]|(?:if|and|or|in|is|not)\b"
_MAGIC_AHEAD = r"(?=[^=\n]*=[ \t]*[%!])"  # spares most lines a slow search for their targets
_TARGETS = _MAGIC_AHEAD + r"""(?:[\w.,*()\[\] \t]|'\w*'|"\w*"){1,200}=[ \t]*"""

# Only ever tried at the start of a statement, where `%` cannot be a modulo nor `!` part of `!=`.
_MAGIC = re.compile(
    rf"""
      (?P<cell>%%(?P<name>\w+)[^\r\n]*)
    | (?:{_TARGETS})?(?P<timed>%time[ \t]+(?=[^\s\#-]))
    | (?:{_TARGETS})?(?P<escape>(?:!|%[%\w]){_REST})
    | (?P<bare>(?:\?|(?:{_BARE_COMMANDS})[ \t]+(?!{_STILL_PYTHON})(?=\S)){_REST})
    | (?P<help>[\w.*%]+(?:\(\))?[ \t]*\?\??(?=[ \t]*(?:[\r\n\#]|\Z)))
    """,
    re.VERBOSE,
)
_REBINDING = re.compile(r"%?(?:run[ \t]|store[ \t]+-r\b)")
_CELL_MARKER = re.compile(r"^# ?(?:%%(?!\w)|In ?\[)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class Magic(NamedTuple):
    start: int
    end: int
    has_value: bool  # If not, it is merely a prefix or a header, and what follows it is read as usual.

    @property
    def mask(self) -> str:
        return (PLACEHOLDER if self.has_value else " ") * (self.end - self.start)


def find_magic(text: str, start: int, *, in_cell: bool) -> Magic | None:
    """The magic in the statement that starts at an offset, if it has one."""
    match = _MAGIC.match(text, start)
    if match is None or match.lastgroup is None:
        return None
    kind = match.lastgroup
    if kind == "cell" and match["name"] not in _PYTHON_CELL_MAGICS:
        return Magic(start, len(text) if in_cell else _end_of_exported_cell(text, match), has_value=False)
    return Magic(*match.span(kind), has_value=kind not in ("cell", "timed"))


def sets_any_name(magic: str) -> bool:
    """`%run` and `%store -r` write to the notebook's variables."""
    return _REBINDING.match(magic) is not None


def _end_of_exported_cell(text: str, header: re.Match[str]) -> int:
    """Jupytext and nbconvert mark where cells start. Colab only leaves a blank line."""
    if header["name"] in ("writefile", "file") and header[0].rstrip().endswith(".py"):
        return header.end()
    boundary = _CELL_MARKER.search(text, header.end()) or _BLANK_LINE.search(text, header.end())
    return boundary.start() if boundary else len(text)
