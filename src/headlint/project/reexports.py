"""The imports that a module only passes on, as a package's `__init__` does.

Each script that imports such a package needs few of them, so they wait until their names are asked for.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from headlint.source.text import Source
from headlint.syntax.nodes import Assign, Block, Constant, ExprStmt, ImportFrom, Stmt

if TYPE_CHECKING:
    from headlint.project.files import Project

STAR_IMPORT = re.compile(r"import\s*\*")


class Reexports:
    def __init__(self, project: Project, source: Source) -> None:
        body = [statement for statement in project.parsed(source).body if not _only_describes(statement)]
        imports = [statement for statement in body if isinstance(statement, ImportFrom)]
        stars = [statement for statement in imports if statement.names[0].name == "*"]
        if len(stars) < len(STAR_IMPORT.findall(source.text)) or not all(star.level for star in stars):
            stars = []  # what they bring in depends on the running program, and their order matters
        self._stars = [(star, _text_of(project, star)) for star in stars]

        code = "\n".join(statement.text for statement in body if not isinstance(statement, ImportFrom))
        bound = [name for statement in imports for name in _bound_names(statement)]
        eager = {"*", *re.findall(r"\w+", code), *_repeated(bound)}
        waiting = [statement for statement in imports if eager.isdisjoint(_bound_names(statement))]
        self.by_name = {name: statement for statement in waiting for name in _bound_names(statement)}

        postponed = {*waiting, *stars}
        self.rest: Block = tuple(statement for statement in project.parsed(source).body if statement not in postponed)

    def stars_for(self, name: str) -> list[ImportFrom]:
        """The star imports that may bring in a name."""
        return [star for star, text in self._stars if text is None or name in text] if self._stars else []


def _only_describes(statement: Stmt) -> bool:
    match statement:
        case ExprStmt(value=Constant()):
            return True
        case Assign(targets=(target,)):
            return target.text == "__all__"
    return False


def _bound_names(statement: ImportFrom) -> list[str]:
    return [alias.asname or alias.name for alias in statement.names]


def _repeated(names: list[str]) -> Iterator[str]:
    return (name for name, count in Counter(names).items() if count > 1)


def _text_of(project: Project, star: ImportFrom) -> str | None:
    """Of the module that a relative star import reads; None if that may have names that its text does not show."""
    module = project.find_module(star.module, star.source.path.parents[star.level - 1 : star.level])
    if module is None or module.file is None or module.folder:
        return None
    text = "".join(source.text for source in project.document(module.file).sources)
    return None if STAR_IMPORT.search(text) else text
