"""Following one entry file: its top level, then whatever nobody called."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from headlint.infer.budgets import STEPS_PER_CHARACTER, STEPS_PER_STATEMENT, STEPS_PER_VISIT
from headlint.infer.calls import literal
from headlint.infer.interpreter import Interpreter
from headlint.infer.library import Library
from headlint.infer.modules import new_scope
from headlint.infer.names import IDENTIFIER
from headlint.infer.objects import Class, Descriptor, Function, Instance
from headlint.infer.values import Known, Unknown, Value
from headlint.keywords import TRAINING
from headlint.project import Project
from headlint.source.text import Source
from headlint.syntax.nodes import Assign, Expr, Name, Node, running_order

_CALLED_NAME = re.compile(r"\b(\w+)\s*\(")
_FIELD_ASSIGNMENT = re.compile(r"self\.(\w+) *=(?!=)(.*)")


class Program:
    def __init__(self, project: Project, entry: Path, library: Library) -> None:
        self.run = Interpreter(project, entry, library)
        self.scope = new_scope(entry, "__main__")
        self._names_a_loss = False
        self._mentions: Counter[str] = Counter()
        self._assignments: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)  # their cells and offsets

    def follow(self, source: Source) -> None:
        """Run a file, or the next cell of a notebook."""
        self.run.steps_in_reserve += STEPS_PER_CHARACTER * len(source.text)
        body = self.run.modules.project.parsed(source).body
        for statement in body:
            match statement:  # but not `model = model.cuda()`
                case Assign(targets=(Name(id=name), *_), value=Expr(text=text)) if name not in IDENTIFIER.findall(text):
                    self._assignments[name].append(running_order(statement))
        self._names_a_loss |= TRAINING.occur_in(source.text)
        self._mentions.update(_CALLED_NAME.findall(source.text))
        self.run.run_top_level(body, self.scope)

    @contextmanager
    def completed(self) -> Iterator[Interpreter]:
        """The analysis with every uncalled function visited. On leaving, more cells can follow."""
        run = self.run
        saved = list(run.events), list(run.abandoned), set(run.called), dict(run.functions), list(run.instances)
        reserve = run.steps_in_reserve
        may_train = cache(run.modules.project.text_filter.definition_may_train)
        self._visit_uncalled(lambda function: may_train(function.scope.file, _outermost_name(function)))
        if any(event.involves_model for event in run.events):  # any function could use its predictions
            self._visit_uncalled(lambda function: True)
        yield run
        run.events, run.abandoned, run.called, run.functions, run.instances = saved
        run.steps_in_reserve = reserve

    def _visit_uncalled(self, is_wanted: Callable[[Function], bool]) -> None:
        run = self.run
        while pending := [
            function
            for node, function in run.functions.items()
            if node not in run.called and not _is_accessor(function) and is_wanted(function)
        ]:
            # A function that something here calls is better reached through that caller.
            for function in sorted(pending, key=lambda function: self._mentions[function.name] > 1):
                if function.node not in run.called:
                    run.trial(partial(self._visit_within_budget, function))
                    run.called.add(function.node)

    def _visit_within_budget(self, function: Function) -> None:
        # Costly functions tend to come together, since they call the same code.
        steps = STEPS_PER_VISIT // 2 ** min(len(self.run.abandoned) + (0 if self._names_a_loss else 2), 4)
        steps = STEPS_PER_STATEMENT if TRAINING.occur_in(function.node.text) else steps
        self.run.within_budget(function.node, partial(self._visit, function), steps)

    def _visit(self, function: Function) -> None:
        owner, place = function.scope.defines, running_order(function.node)
        for name, places in self._assignments.items():
            if len(places) > 1 and places[-1] > place and name in function.node.text:
                self.run.store(self.scope.variables, name, Unknown(f"`{name}` is set again after {function.name}"))
        if owner is None:
            self.run.call_blindly(function).publish(self.run)
        elif function.name == "__init__":
            self._construct(owner)
        else:
            member = function.scope.variables.get(function.name)
            method: Value = member if isinstance(member, Descriptor) and member.kind != "property" else function
            result = self.run.call_blindly(method.bind(self._instance(owner, function.node)))
            if "predict" in function.name:  # a framework calls the others, and only passes their results on
                result.publish(self.run)

    def _construct(self, owner: Class) -> Value:
        instance = self.run.call_blindly(owner)
        defaults = instance.fields if isinstance(instance, Instance) else self.run.cells()
        placeholders = [name for name in owner.setters if literal(defaults.get(name), int) is not None]
        for name in [*placeholders, *(name for name in _set_by_callers(owner) if _is_default(defaults.get(name)))]:
            self.run.set_attribute(instance, name, Unknown(f"a caller may set `{name}` through a method"))
        return instance

    def _instance(self, owner: Class, method: Node) -> Value:
        """The program's latest object of a class, or else one made with unknown arguments."""
        made = (instance for instance in reversed(self.run.instances) if instance.is_a(owner))
        instance = next(made, None) or self._construct(owner)
        if isinstance(instance, Instance):
            instance.detached = True
        return instance


def _is_accessor(function: Function) -> bool:
    """A method that calls and compares nothing, which is not worth making an object for."""
    body = function.node.text.partition("(")[2].replace("->", "")
    return (
        function.scope.defines is not None
        and not any(symbol in body for symbol in "(<>")
        and "predict" not in function.name
    )


def _set_by_callers(owner: Class) -> Iterator[str]:
    """The fields in which a method other than the initialiser keeps something that it is given."""
    for method in owner.scope.variables.values() if owner.scope else ():
        if isinstance(method, Function) and method.name != "__init__":
            parameters = {parameter.name for parameter in method.node.parameters[1:]}
            for field, value in _FIELD_ASSIGNMENT.findall(method.node.text):
                if parameters.intersection(IDENTIFIER.findall(value)):
                    yield field


def _is_default(value: Value | None) -> bool:
    """A field that is unset or None is left for `Instance.attribute`, which calls its setter."""
    return value is not None and not (isinstance(value, Known) and value.value is None)


def _outermost_name(function: Function) -> str:
    """Of the top-level definition that a function is, or is inside."""
    name, scope = function.name, function.scope
    while scope.parent:
        outer = scope.function or scope.defines
        name, scope = outer.name if outer else name, scope.parent
    return name
