"""A file's code divided into its top-level definitions, without parsing it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from headlint.keywords import MISNOMER, TRAINING
from headlint.project.imports import Binding, read_imports
from headlint.source.documents import Document
from headlint.source.text import Source
from headlint.syntax.errors import SourceError

# The parts of an outline that are not a definition. No name can be spelled like them.
TOP_LEVEL = "<top level>"
IMPORTS = "<imports>"
DECORATORS = "<decorators>"  # with the names of what they decorate, which they may register for other code to call
MAIN = "<main>"

_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_DEFINED_NAME = re.compile(r"^(?:def|class) (?!training_step)\w+", re.MULTILINE)
_MAIN_GUARD = re.compile(r"""if[\s(]+__name__\s*==\s*['"]__main__['"][\s)]*:""")
_IMPORT = re.compile(r"(?:import|from)\b[^;]*\Z")
_STRING_START = re.compile(r"[rRuU]?['\"]")
_DOTTED_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
_BEFORE_IMPORT = re.compile(r"\n(?=(?:import|from)\b)")
_WORD = re.compile(r"\b(?!as\b)\w+|\*")
_LOOKUP_BY_STRING = re.compile(r"(?:globals|locals|vars)\(\)|eval\((?<![\w.]eval\()|sys\.modules|__subclasses__")


class FileText:
    """What the text of one file shows. Most files need only a little of it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.imports = read_imports(document)
        self._matches: dict[str, bool] = {}
        self._names: dict[str, list[tuple[str, ...]]] = {}

    @cached_property
    def parts(self) -> dict[str, str]:
        """The code of each definition and of the other parts, less docstrings and most comments."""
        return _outline(self.document)

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By the first word of the name that they bind."""
        bindings: dict[str, list[Binding]] = {}
        for binding in self.imports.bindings:
            bindings.setdefault(binding.name.partition(".")[0], []).append(binding)
        return bindings

    @cached_property
    def mentions_training(self) -> bool:
        """Comments and docstrings included."""
        return any(TRAINING.occur_in(source.text) for source in self.document.sources)

    @property
    def may_misname(self) -> bool:
        is_likely = any(MISNOMER.occur_in(source.text) for source in self.document.sources)
        return is_likely and any(map(MISNOMER.occur_in, self.parts.values()))

    @property
    def escapes(self) -> bool:
        """Whether it may import from a folder that only the interpreter can work out."""
        return self.imports.edits_path and any(binding.may_be_anywhere for binding in self.imports.bindings)

    def matches(self, part: str) -> bool:
        """Whether a part names a loss or the like, under whatever alias. An import alone trains nothing."""
        if not self.mentions_training or part == IMPORTS:
            return False
        if part not in self._matches:
            code, aliases = self.parts[part], self.imported_losses
            is_aliased = bool(aliases) and ("*" in aliases or not aliases.isdisjoint(_WORD.findall(code)))
            self._matches[part] = is_aliased or (TRAINING.occur_in(code) and TRAINING.occur_in(_in_use(code)))
        return self._matches[part]

    @cached_property
    def imported_losses(self) -> frozenset[str]:
        """The names that the imports of losses bind."""
        statements = filter(TRAINING.occur_in, _BEFORE_IMPORT.split(self.parts.get(IMPORTS, "")))
        return frozenset(word for statement in statements for word in _WORD.findall(statement.partition("import")[2]))

    def names(self, part: str) -> list[tuple[str, ...]]:
        """The dotted names in a part that may be defined or imported in this file."""
        if part not in self._names:
            code = "" if part == IMPORTS else self.parts[part]
            known = {*self.parts, *self.bindings} - {MAIN}
            found = {tuple(name.split(".")) for name in set(_DOTTED_NAME.findall(code))}
            if _LOOKUP_BY_STRING.search(code):
                found |= {(name,) for name in known}
            self._names[part] = [name for name in found if name[0] in known or "*" in known]
        return self._names[part]


def _in_use(code: str) -> str:
    """The code less the names that it defines and the text of its messages, in which a loss is only spoken of."""
    from headlint.syntax.strings import blank_prose

    try:
        return _DEFINED_NAME.sub("", blank_prose(code))
    except SourceError:
        return code


def _outline(document: Document) -> dict[str, str]:
    parts: dict[str, list[str]] = defaultdict(list)
    for source in document.sources:
        part, part_depth, decorated = TOP_LEVEL, 0, False
        for depth, code in _statements(source):
            if part == TOP_LEVEL or depth <= part_depth:
                part, part_depth = _part_opened_by(code), depth
                if decorated and part != TOP_LEVEL:
                    parts[DECORATORS].append(part)
                decorated = code.startswith("@")
            parts[IMPORTS if _IMPORT.match(code) else DECORATORS if decorated else part].append(code)
    return {part: "\n".join(statements) for part, statements in parts.items()}


def _part_opened_by(code: str) -> str:
    if definition := _DEFINITION.match(code):
        return definition[1]
    return MAIN if _MAIN_GUARD.match(code) else TOP_LEVEL


def _statements(source: Source) -> Iterator[tuple[int, str]]:
    from headlint.syntax.lines import split_lines
    from headlint.syntax.strings import scan_string

    try:
        layout = split_lines(source)
    except SourceError:
        yield 0, f"\n{source.text}"  # The line end keeps it from being taken for one import or definition.
        return
    for line in layout.lines:
        string = _STRING_START.match(layout.text, line.start)
        if not string or scan_string(layout.text, string.end() - 1)[0] < line.end:
            yield line.depth, layout.code(line)
