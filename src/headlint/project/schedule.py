"""Which statements of an imported module must run at once, and which can wait until their names are asked for.

Each script that imports a large module or package needs little of it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Set
from typing import TYPE_CHECKING

from headlint.source.text import Source
from headlint.syntax.diagnosis import touched_names
from headlint.syntax.nodes import Assign, Call, ClassDef, Expr, FunctionDef, ImportFrom, Lambda, Name, Node, Stmt

if TYPE_CHECKING:
    from headlint.project.files import Project

STAR_IMPORT = re.compile(r"import\s*\*")
_DECLARED = re.compile(r"global ([\w, ]+)")
_NESTED_IMPORT = re.compile(r"\bimport\b\s*(\([^)]*|.*)")
_DESCRIPTORS = ("property", "staticmethod", "classmethod")
_WORD = re.compile(r"\w+")


class Schedule:
    def __init__(self, project: Project, source: Source) -> None:
        body = project.parsed(source).body
        stars = [each for each in body if isinstance(each, ImportFrom) and each.names[0].name == "*"]
        if len(stars) < len(STAR_IMPORT.findall(source.text)) or not all(star.level for star in stars):
            stars = []  # what they bring in depends on the running program, and their order matters
        self._stars = [(star, _text_of(project, star)) for star in stars]

        bound = {statement: _bound_names(statement) for statement in body}
        others = "\n".join(statement.text for statement in body if not bound[statement])
        counts = Counter(name for names in bound.values() for name in names)
        counts.update(touched_names(others))
        counts.update(_WORD.findall(" ".join((*_NESTED_IMPORT.findall(others), *_DECLARED.findall(source.text)))))
        changing = {name for name, count in counts.items() if count > 1}
        defined = {each.name for each in body if isinstance(each, FunctionDef | ClassDef)}
        variables = counts.keys() - defined

        waiting = [each for each in body if bound[each] and _can_wait(each, changing, variables)]
        self.by_name = {name: statement for statement in waiting for name in bound[statement]}
        postponed = {*waiting, *stars}
        self.at_once = tuple(statement for statement in body if statement not in postponed)

    def stars_for(self, name: str) -> list[ImportFrom]:
        """The star imports that may bring in a name."""
        return [star for star, text in self._stars if text is None or name in text]


def _bound_names(statement: Stmt) -> list[str]:
    """Of a statement that does little but bind them."""
    match statement:
        case ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases if alias.name != "*"]
        case FunctionDef(name=name) | ClassDef(name=name) | Assign(targets=(Name(id=name),), value=Expr()):
            return [name]
    return []


def _can_wait(statement: Stmt, changing: Set[str], variables: Set[str]) -> bool:
    """Whether it would do the same at any later time, and nothing but its own names would miss it."""
    if not changing.isdisjoint(_WORD.findall(statement.text)) or _calls_something(statement):
        return False
    value = statement.value if isinstance(statement, Assign) else None
    return value is None or variables.isdisjoint(_WORD.findall(value.text))


def _calls_something(statement: Stmt) -> bool:
    """When it is run. A call may finish a model or fill a registry, whatever becomes of its result."""
    pending: list[Node] = [statement]
    while pending:
        node = pending.pop()
        decorators = node.decorators if isinstance(node, FunctionDef | ClassDef) else ()
        if isinstance(node, Call) or any(decorator.text not in _DESCRIPTORS for decorator in decorators):
            return True
        pending += node.parameters if isinstance(node, FunctionDef | Lambda) else node.children()
    return False


def _text_of(project: Project, star: ImportFrom) -> str | None:
    """Of the module that a relative star import reads; None if that may have names that its text does not show."""
    module = project.find_module(star.module, star.source.path.parents[star.level - 1 : star.level])
    if module is None or module.file is None or module.folder:
        return None
    text = project.document(module.file).text
    return None if STAR_IMPORT.search(text) else text
