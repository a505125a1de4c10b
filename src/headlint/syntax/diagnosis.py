"""What can be said of code that does not parse: why not, in a beginner's words, and which names it touches."""

import re
import unicodedata
from keyword import kwlist

from headlint.source.documents import Problem
from headlint.source.text import Source
from headlint.syntax.errors import SourceError

_MERGE_MARKER = re.compile(r"^(?:<{7}|>{7})(?= |\r?$)", re.MULTILINE)
_PYTHON_2 = "this looks like Python 2 code, and only Python 3 can be checked: "

# Tried on the line where the parser stopped.
_KNOWN_MISTAKES = (
    (r"(?:^|[:;])\s*print\b\s*(?:[\w'\"]|>>)", _PYTHON_2 + "`print` needs brackets"),
    (r"^\s*exec\s+[\w'\"]", _PYTHON_2 + "`exec` needs brackets"),
    (r"^\s*raise\s+[\w.]+\s*,", _PYTHON_2 + "write `raise Error(message)`"),
    (r"\blambda\s*\(|^\s*def\s+\w+\s*\((?:[\w\s]+,\s*)*\(", _PYTHON_2 + "a parameter cannot be a tuple"),
    (r"^[^'\"#]*(?:<>|`[\w.]+`|\b\d+L\b|\bur['\"])", _PYTHON_2 + "`<>`, backticks, `10L` and `ur` strings are gone"),
    (r"\basync\s*=", "`async` cannot name an argument since Python 3.7; write `non_blocking` for PyTorch"),
    (r"['\"][A-Za-z]:.*\\[UuxN]", "a backslash in this path starts an escape code; put `r` before the string"),
    (r"^\s*(?:>>>|In ?\[\d*\]:)", "this line starts with a prompt copied from a console"),
)

_MUTATORS = "add|add_module|pop|append|extend|insert|remove|clear|update|compile"
_TARGETS = (
    r"(?:^|[;:])(?=((?:[\w\s.,*()\[\]'\"]+[-+/%@&|^]?=(?!=))+))",
    r"(\w+)\s*:=",
    r"^\s*for\b(.+?)\bin\b",
    r"^\s*(?:def|class|del)\s+([\w\s,]+)",
    r"^(?!\s*(?:import|from)\b).*\bas\s+(\w+)",
    rf"^\s*(\w+)[\w.\[\]'\"]*\.(?:{_MUTATORS})\(",
)
_ANNOTATION = re.compile(r"^(?!\s*(?:else|try|except|finally)\b)(\s*[\w.]+)\s*:[^=]+")
_NOT_TARGETS = re.compile(r"[\w.]+\s*\(.*|(?<=\w)\[[^]]*\]")  # a call and its keywords, or an index
_ROOT_NAME = re.compile(r"(?<![\w.'\"])[^\W\d]\w*")
_LINE_LOOKED_AT = 300  # characters


def explain(source: Source, error: SourceError) -> Problem:
    if marker := _MERGE_MARKER.search(source.text):
        cause = f"the code holds merge conflict markers ({marker[0]}); finish the merge first"
        return Problem(source.cell, *source.position(marker.start()), cause)
    line, column = source.position(error.offset)
    known = _known_mistake(source.line(line), column) if error.from_parser else None
    return Problem(source.cell, line, column, known or error.cause)


def _known_mistake(line: str, column: int) -> str | None:
    character = line[column - 1 : column]
    if not character.isidentifier() and not (character.isascii() and character.isprintable()):
        name = unicodedata.name(character, "a control character").lower()
        return f"the character U+{ord(character):04X} ({name}) is not allowed in code, and may have been pasted in"
    return next((cause for pattern, cause in _KNOWN_MISTAKES if re.search(pattern, line[:_LINE_LOOKED_AT])), None)


def touched_names(text: str) -> frozenset[str]:
    """The names that some code appears to assign or mutate. Imports are left out: they mean the same anywhere."""
    lines = {_ANNOTATION.sub(r"\1", line[:_LINE_LOOKED_AT].partition("#")[0]) for line in re.split(r"[\r\n]+", text)}
    patterns = [re.compile(pattern) for pattern in _TARGETS]
    targets = (found for line in lines for pattern in patterns for found in pattern.findall(line))
    names = (name for each in targets for name in _ROOT_NAME.findall(_NOT_TARGETS.sub("", each)))
    return frozenset(names).difference(kwlist)
