"""Imports. A module of the project is read only when one of its names is needed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from headlint.infer.calls import literal
from headlint.infer.constants import Const
from headlint.infer.library import External
from headlint.infer.scopes import Deferred, Scope
from headlint.infer.values import FALSE, TRUE, Cells, Unknown, Value
from headlint.keywords import LIBRARIES
from headlint.project import Project
from headlint.project.schedule import STAR_IMPORT
from headlint.syntax.nodes import Expr, ImportFrom, Stmt

if TYPE_CHECKING:
    from headlint.infer.interpreter import Interpreter


class Module(Value):
    """A module or package of the project."""

    def __init__(self, name: str, file: Path | None, folders: Sequence[Path]) -> None:
        self.name = name
        self.file = file
        self.folders = folders  # where its submodules are
        self._scope: Scope | None = None

    @staticmethod
    def around(scope: Scope) -> Module:
        module = Module(scope.file.stem, scope.file, [])
        module._scope = scope
        return module

    def scope(self, run: Interpreter) -> Scope | None:
        if self._scope is None and self.file:
            self._scope = new_scope(self.file, self.name)
            for source in run.modules.project.document(self.file).sources:
                self._scope.schedule = run.modules.project.schedule(source)
                run.run_imported(self._scope.schedule.at_once, self._scope)
        return self._scope

    def may_define(self, run: Interpreter, name: str) -> bool:
        """A look at the text, which spares running a module that cannot have the name."""
        sources = run.modules.project.document(self.file).sources if self.file else ()
        return any(name in source.text or STAR_IMPORT.search(source.text) for source in sources)

    def variable(self, run: Interpreter, name: str) -> Value | None:
        if (self._scope is None and not self.may_define(run, name)) or (scope := self.scope(run)) is None:
            return None
        return scope.read(run, name) or run.modules.from_imports(scope, name)

    def exports(self, run: Interpreter, name: str) -> Value | None:
        """The variable, unless `__all__` keeps it from a star import."""
        if (found := self.variable(run, name)) is None or (listed := self.variable(run, "__all__")) is None:
            return found
        return None if run.compare("in", Const(name), listed) is FALSE else found

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name == "__dict__":
            return self
        found = self.variable(run, name) or run.modules.submodule(self, name)
        if isinstance(found, External) and found.origin is None:
            return External(found.name, node)
        return found or self._missing(run, name)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        """A module also stands for its `__dict__`."""
        name = literal(index, str)
        return self.attribute(run, name, node) if name else index.vague()

    def _missing(self, run: Interpreter, name: str) -> Value:
        cause = f"{self.name} does not define `{name}`"
        if self.file and (problems := run.modules.project.problems(self.file)):
            cause = f"{self.file.name} cannot be read: {problems[0].cause}"
        return run.notes.setdefault(f"{self.file}:{name}", Unknown(cause))

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if scope := self.scope(run):
            for waiting in scope.schedule.by_name if scope.schedule else ():  # they ran before this write
                run.modules.bind_waiting(scope, waiting)
            run.store(scope.variables, name, value)

    def truth(self, run: Interpreter) -> Value:
        return TRUE


class Imported(Deferred):
    """The `name` of `from module import name`."""

    def __init__(self, module: Value, name: str, node: Expr) -> None:
        self.module = module
        self.name = name
        self.node = node
        self._forcing = False

    def force(self, run: Interpreter) -> Value:
        if self._forcing:  # `from . import x` in a package's `__init__`, or an import cycle
            submodule = run.modules.submodule(self.module, self.name) if isinstance(self.module, Module) else None
            return submodule or Unknown(f"`{self.name}` is imported in a cycle")
        self._forcing = True
        try:
            found = run.attribute(self.module, self.name, self.node)
        finally:
            self._forcing = False
        return External(found.name) if isinstance(found, External) and found.origin is self.node else found


class Modules:
    """Finds what an import names, the way Python would for the entry script."""

    def __init__(self, run: Interpreter, project: Project, entry: Path) -> None:
        self.run = run
        self.project = project
        self.entry = entry
        self.added: list[Path] = []  # to `sys.path`
        self.loaded: dict[Path, Module] = {}
        self._stars: dict[ImportFrom, Value] = {}
        self._started: set[tuple[Scope, Stmt]] = set()  # of the statements that waited
        self._searched: dict[str, set[Scope]] = {}  # for each name being sought, where it is no use looking again

    def absolute(self, dotted: str, importer: Path) -> Value:
        top, *rest = dotted.split(".")
        is_library = top in self.run.library.packages
        found = [] if top in LIBRARIES else self._candidates(top, rest, importer)
        # A folder without `__init__.py` hides neither a library nor a module further along.
        if module := next((module for module in found if module.file), None if is_library or not found else found[0]):
            return module
        if is_library:
            return External(dotted)
        unknown = self.run.notes.setdefault(top, Unknown(f"it comes from {top}, which is not in the project"))
        for name in rest:
            unknown = self.run.attribute(unknown, name)
        return unknown

    def _candidates(self, top: str, rest: Sequence[str], importer: Path) -> list[Module]:
        own, *parents = self.project.search_path(self.entry)
        folders = dict.fromkeys([own, *self.added, *parents, *self.project.search_path(importer)])
        packages = filter(None, (self._find(top, [folder], top) for folder in folders))
        return list(filter(None, (self._descend(package, rest) for package in packages)))

    def relative(self, dotted: str, level: int, importer: Path) -> Value:
        folder = importer.parents[min(level, len(importer.parents)) - 1]
        package = self._find(folder.name, [folder.parent], folder.name)
        if package is None or folder not in package.folders:
            package = Module(folder.name, None, [folder])
        found = self._descend(package, dotted.split(".") if dotted else [])
        return found or Unknown(f"it comes from {'.' * level}{dotted}, which is not in the project")

    def submodule(self, package: Module, name: str) -> Module | None:
        return self._find(name, package.folders, f"{package.name}.{name}")

    def _descend(self, module: Module, names: Sequence[str]) -> Module | None:
        if not names:
            return module
        child = self.submodule(module, names[0])
        return child and self._descend(child, names[1:])

    def _find(self, name: str, folders: Sequence[Path], dotted: str) -> Module | None:
        if (location := self.project.find_module(name, folders)) is None:
            return None
        module = Module(dotted, location.file, [location.folder] if location.folder else [])
        return self.loaded.setdefault(location.file or module.folders[0], module)

    def files(self) -> set[Path]:
        """The entry file and all that it imports, whether or not their names were needed."""
        loaded = (module.file for module in self.loaded.values() if module.file)
        return self.project.import_graph(frozenset([self.entry, *loaded])).reached

    def from_imports(self, scope: Scope, name: str) -> Value | None:
        """What a name that is not among a scope's variables may still be, by a statement that waits or by a star."""
        scope = scope.globals
        if self.bind_waiting(scope, name):
            return scope.read(self.run, name)
        return self._from_stars(scope, name)

    def bind_waiting(self, scope: Scope, name: str) -> bool:
        """Run the statement that binds a name in an imported module, if that is still to be done."""
        statement = scope.schedule.by_name.get(name) if scope.schedule else None
        if statement is None or (scope, statement) in self._started:
            return False
        self._started.add((scope, statement))
        self.run.run_imported((statement,), scope)
        return True

    def _from_stars(self, scope: Scope, name: str) -> Value | None:
        stars = scope.stars
        if scope.schedule and (waiting := scope.schedule.stars_for(name)):
            stars = list(map(self._starred, waiting))
        if not stars or scope in self._searched.get(name, ()):
            return None
        is_outermost = name not in self._searched
        searched = self._searched.setdefault(name, set())
        searched.add(scope)
        try:
            if found := next(filter(None, (self._exported(star, name) for star in reversed(stars))), None):
                searched.remove(scope)
            return found
        finally:
            if is_outermost:
                del self._searched[name]

    def _starred(self, star: ImportFrom) -> Value:
        if star not in self._stars:
            self._stars[star] = self.relative(star.module, star.level, star.source.path)
        return self._stars[star]

    def _exported(self, module: Value, name: str) -> Value | None:
        if isinstance(module, External):
            dotted = f"{module.name}.{name}"
            return External(dotted) if self.run.library.exports(dotted) else None
        if isinstance(module, Module) and not name.startswith("_"):
            return module.variable(self.run, name) or (
                self.submodule(module, name) if module.file and module.folders else None
            )
        return None


def new_scope(file: Path, name: str) -> Scope:
    scope = Scope(Cells(0), None, file)
    scope.variables.update(__name__=Const(name), __file__=Const(str(PurePosixPath(file))))
    return scope
