"""The imports of a file, read from its text alone. An import quoted in a docstring may count too."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from headlint.keywords import LIBRARIES
from headlint.project.modules import ModuleFinder, ModuleLocation
from headlint.source.documents import Document

_DYNAMIC_IMPORT = "import_module("
_LOOK_BACK = 300  # characters before `import` in which its `from` must stand
_IMPORT = re.compile(r"import\b[ \t]*(?:\(((?:\#[^\r\n]*|[^)#]+)*)|((?:\\\r?\n|[\w.,* \t]+)+))")
_FROM = re.compile(r"\bfrom\b([\s\w.\\]+)\Z")
_STATEMENT_START = re.compile(r"(?:\A|[:;]|\blazy|%time)\s*\Z")
_NOISE = re.compile(r"\#[^\r\n]*|\\")
_RUN_MAGIC = re.compile(r"%run[ \t]+(?:-\w[ \t]+)*[./]*([\w/]+)\.py")
_FOR_TYPE_CHECKERS = re.compile(r"if TYPE_CHECKING:(?<!.if TYPE_CHECKING:)[^\n]*(?:\n(?:[ \t\r][^\n]*|(?=\n))){0,5000}")
_PATH_EDIT = re.compile(r"path(?:(?<=sys\.path)\s*(?:\.(?:insert|append|extend)\b|\+?=(?!=)|\[[^]\n]*\]\s*=(?!=)))")


class Binding(NamedTuple):
    """One name that an import binds."""

    name: str  # "*" for a star import, and dotted for `import a.b`
    level: int  # the number of leading dots
    module: str
    attribute: str | None  # `b` in `from a import b`

    @property
    def may_be_local(self) -> bool:
        return self.level > 0 or self.module.partition(".")[0] not in LIBRARIES

    @property
    def may_be_anywhere(self) -> bool:
        """Whether an addition to `sys.path` is likely to be what makes it importable."""
        return self.level == 0 and self.module.partition(".")[0] not in sys.stdlib_module_names


class Imports(NamedTuple):
    bindings: tuple[Binding, ...]  # without those of the libraries that never resolve to project files
    edits_path: bool
    is_dynamic: bool  # it calls `import_module`
    quoted_words: frozenset[str]  # in such a file, where any of them may name a module


def read_imports(document: Document, *, only_running: bool = False) -> Imports:
    """With `only_running`, less those that are there for type checkers."""
    texts = (_FOR_TYPE_CHECKERS.sub("", source.text) if only_running else source.text for source in document.sources)
    found = dict.fromkeys(binding for text in texts for binding in _bindings(text))
    bindings = tuple(binding for binding in found if binding.may_be_local)
    edits_path = ("path", "sys") in ((each.attribute, each.module) for each in found) or any(
        _PATH_EDIT.search(source.text) for source in document.sources
    )
    dynamic = [source.text for source in document.sources if _DYNAMIC_IMPORT in source.text]
    strings = (string for text in dynamic for string in re.findall(r"""['"]([\w.]+)""", text))
    words = frozenset(word for string in strings for word in string.split("."))
    return Imports(bindings, edits_path, bool(dynamic), words)


def resolve(
    finder: ModuleFinder, binding: Binding, file: Path, folders: Sequence[Path]
) -> Iterator[tuple[ModuleLocation, tuple[str, ...]]]:
    """What a binding in a file may stand for: a module and the attribute taken from it, if any."""
    if binding.level:
        folders = file.parents[binding.level - 1 : binding.level]
    if module := finder.find(binding.module, folders):
        yield module, (binding.attribute,) if binding.attribute else ()
    if binding.attribute and (submodule := finder.find(f"{binding.module}.{binding.attribute}".lstrip("."), folders)):
        yield submodule, ()


def _bindings(text: str) -> Iterator[Binding]:
    for script in _RUN_MAGIC.findall(text):
        yield Binding("*", 0, script.replace("/", "."), None)
    for match in _IMPORT.finditer(text):
        before = text[max(match.start() - _LOOK_BACK, 0) : match.start()].replace("\\\r\n", "").replace("\\\n", "")
        before = before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
        origin = _FROM.search(before)
        if before.lstrip().startswith("#") or not (origin or _STATEMENT_START.search(before)):
            continue
        for item in _NOISE.sub(" ", match[1] or match[2] or "").split(","):
            words = item.split()
            if len(words) == 1 or (len(words) == 3 and words[1] == "as"):
                yield from _bind("".join(origin[1].split()) if origin else None, words[0], words[-1])


def _bind(origin: str | None, imported: str, name: str) -> Iterator[Binding]:
    if origin is not None:
        module = origin.lstrip(".")
        yield Binding(name, len(origin) - len(module), module, None if imported == "*" else imported)
        return
    yield Binding(name, 0, imported, None)
    if "." in name:
        package = name.partition(".")[0]
        yield Binding(package, 0, package, None)
