"""A file's code divided into its top-level definitions, without parsing it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from headlint.keywords import LOSS_LIBRARIES, MISNOMER, TRAINING
from headlint.project.imports import Binding, read_imports
from headlint.source.documents import Document
from headlint.source.text import Source
from headlint.syntax.errors import SourceError

# The parts of an outline that are not a definition. No name can be spelled like them.
TOP_LEVEL = "<top level>"
IMPORTS = "<imports>"
MAIN = "<main>"
DECORATORS = "<decorators>"  # each with the name of what it decorates, which it may register for other code to call
OWN_CALLS = "<own calls>"  # the top level's calls of the file's own functions, which may set any of its variables

_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_DEFINED_NAME = re.compile(r"^(?:def|class) (?!training_step)\w+", re.MULTILINE)
_PARAMETER = re.compile(r"(?<=[(,])\s*\w+: [\w.|\[\] ]+(?=[,)=])")  # with its annotation
_MAIN_GUARD = re.compile(r"""if[\s(]+__name__\s*==\s*['"]__main__['"][\s)]*:""")
_IMPORT = re.compile(r"(?:import|from)\b[^;]*\Z")
_STRING_START = re.compile(r"[rRuU]?['\"]")
_DOTTED_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
_CALL_STATEMENT = re.compile(r"(\w+)(\.[\w.]+)?\(")
_WORD = re.compile(r"\b(?!as\b)\w+|\*")
_LOOKUP_OF_GLOBAL = re.compile(r"""globals\(\)(?!\[["']__)|eval\((?<![\w.]eval\()""")
_LOOKUP_OF_ATTRIBUTE = re.compile(r"getattr\(|__dict__")


class FileText:
    """What the text of one file shows. Most files need only a little of it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.imports = read_imports(document, only_running=True)
        self._matches: dict[str, bool] = {}
        self._names: dict[str, list[tuple[str, ...]]] = {}

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """The statements of each definition and of the other parts, less docstrings and most comments."""
        return _outline(self.document)

    @cached_property
    def effects(self) -> dict[str, list[str]]:
        """The top level as an importer meets it: its statements, under `name=` for each name that they may set."""
        from headlint.syntax.diagnosis import touched_names

        effects = defaultdict(list)
        for code in (*self.parts.get(TOP_LEVEL, ()), *self.parts.get(DECORATORS, ())):
            if (call := _CALL_STATEMENT.match(code)) is None:
                parts = [f"{name}=" for name in touched_names(code)]
            else:
                parts = [f"{call[1]}="] if call[2] else [OWN_CALLS] if call[1] in self.parts else []
            for part in parts:
                effects[part].append(code)
        return effects

    def parts_behind(self, name: str) -> list[str]:
        """The parts that decide what a global name holds."""
        return [part for part in (name, f"{name}=") if part in self.parts or part in self.effects]

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """By the first word of the name that they bind."""
        bindings: dict[str, list[Binding]] = {}
        for binding in self.imports.bindings:
            bindings.setdefault(binding.name.partition(".")[0], []).append(binding)
        return bindings

    def hides_submodule(self, name: str) -> bool:
        """As `from .plot import plot` does in a package."""
        return any(
            binding.module.rpartition(".")[2] == name == binding.attribute for binding in self.bindings.get(name, ())
        )

    @cached_property
    def globals(self) -> set[str]:
        """The names that the file may define, set or import from the project."""
        names = (part.removesuffix("=") for part in (*self.parts, *self.effects, *self.bindings))
        return {name for name in names if name.isidentifier()}

    @cached_property
    def mentions_training(self) -> bool:
        """Comments and docstrings included."""
        return any(TRAINING.occur_in(source.text) for source in self.document.sources)

    def bases(self, part: str) -> list[str]:
        """The words in the header of a class."""
        header = self.parts.get(part, [""])[0]
        return _WORD.findall(header) if header.startswith("class") else []

    @property
    def may_misname(self) -> bool:
        is_likely = any(MISNOMER.occur_in(source.text) for source in self.document.sources)
        return is_likely and any(MISNOMER.occur_in(self.code(part)) for part in self.parts)

    def code(self, part: str) -> str:
        return "" if part == IMPORTS else "\n".join(self.parts.get(part) or self.effects[part])

    def matches(self, part: str) -> bool:
        """Whether a part names a loss or the like, under whatever alias. An import alone trains nothing."""
        if not self.mentions_training:
            return False
        if part not in self._matches:
            self._matches[part] = self._names_a_loss(code := self.code(part)) and self._names_a_loss(_in_use(code))
        return self._matches[part]

    def _names_a_loss(self, code: str) -> bool:
        aliases = self.imported_losses
        is_aliased = bool(aliases) and ("*" in aliases or not aliases.isdisjoint(_WORD.findall(code)))
        return is_aliased or TRAINING.occur_in(code)

    @cached_property
    def imported_losses(self) -> frozenset[str]:
        """The names that the imports of losses bind."""
        statements = filter(TRAINING.occur_in, self.parts.get(IMPORTS, ()))
        of_libraries = (code for code in statements if code.split()[1].partition(".")[0] in LOSS_LIBRARIES)
        return frozenset(word for code in of_libraries for word in _WORD.findall(code.partition("import")[2]))

    def names(self, part: str) -> list[tuple[str, ...]]:
        """The dotted names in a part that may be defined or imported in this file."""
        if part not in self._names:
            code, known = self.code(part), self.globals
            found = {tuple(name.split(".")) for name in set(_DOTTED_NAME.findall(_blank_strings(code)))}
            if _LOOKUP_OF_GLOBAL.search(code):
                found |= {(name,) for name in (*known, "*")}
            self._names[part] = [name for name in found if name[0] in known or "*" in self.bindings]
        return self._names[part]


def _in_use(code: str) -> str:
    """The code less the names that it defines, its annotations, and the strings in which a loss is only spoken of."""
    may_look_up = _LOOKUP_OF_ATTRIBUTE.search(code) or _LOOKUP_OF_GLOBAL.search(code)
    code = _blank_strings(code, lambda string: " " not in string and bool(may_look_up or not TRAINING.occur_in(string)))
    return _PARAMETER.sub("", _DEFINED_NAME.sub("", code))


def _blank_strings(code: str, is_kept: Callable[[str], bool] = lambda string: False) -> str:
    from headlint.syntax.strings import blank_strings

    try:
        return blank_strings(code, is_kept)
    except SourceError:
        return code


def _outline(document: Document) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = defaultdict(list)
    for source in document.sources:
        part, part_depth, decorators = TOP_LEVEL, 0, []
        for depth, code in _statements(source):
            if part == TOP_LEVEL or depth <= part_depth:
                part, part_depth = _part_opened_by(code), depth
                if code.startswith("@"):
                    decorators.append(code)
                    continue
                if decorators:
                    parts[part] += code, *decorators
                    parts[DECORATORS] += (f"{decorator[1:]}({part})" for decorator in decorators)
                    decorators = []
                    continue
            parts[IMPORTS if _IMPORT.match(code) else part].append(code)
    return dict(parts)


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
