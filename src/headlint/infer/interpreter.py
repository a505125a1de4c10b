"""The state of one analysis, and the operations that values and library models build on."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from headlint.infer import comparisons, expressions, statements
from headlint.infer.budgets import (
    STEPS_PER_CHARACTER,
    STEPS_PER_FILE,
    STEPS_PER_IMPORTED_STATEMENT,
    STEPS_PER_STATEMENT,
    STEPS_PER_VISIT,
    STEPS_TO_BLAME,
    BudgetSpent,
)
from headlint.infer.calls import Bound, Invocation
from headlint.infer.constants import Const
from headlint.infer.containers import Items, ListValue
from headlint.infer.library import External, Library
from headlint.infer.loops import repeat
from headlint.infer.modules import Modules
from headlint.infer.names import IDENTIFIER, forget
from headlint.infer.objects import Function, Instance
from headlint.infer.paths import Paths
from headlint.infer.scopes import Scope
from headlint.infer.values import ABSENT, FALSE, NONE, TRUE, Branch, Condition, Known, Unknown, Value, leaves, without
from headlint.project import Project
from headlint.syntax.nodes import Block, Call, Expr, FunctionDef, Lambda, Name, Node

_PLAIN_OWNERS = (External, Unknown)  # the commonest, and none of their attributes depends on a condition
_DECLARATION = re.compile(r"\n\s*(?:global|nonlocal) ")


class Event:
    """Something that a library's model observed, and the path on which it did."""

    involves_model = False  # one that is trained

    def __init__(self, run: Interpreter) -> None:
        self.assumed = run.assumed
        self.trail = tuple(call for call in run.trail if call.end > call.start)


class Interpreter(Paths):
    """Each operation here accepts a Branch, and applies to every alternative."""

    def __init__(self, project: Project, entry: Path, library: Library) -> None:
        super().__init__()
        self.library = library
        self.modules = Modules(self, project, entry)
        self.events: list[Event] = []
        self.steps_in_reserve = STEPS_PER_FILE
        self.consumers: defaultdict[Node, set[Call]] = defaultdict(set)
        self.abandoned: list[Node] = []
        self.too_costly: set[Node] = set()  # functions that are no longer followed
        self.costly_decorators: set[Hashable] = set()  # likewise
        self.trail: list[Call] = []  # the calls in progress
        self._evaluated: Expr | None = None  # the latest expression
        self.frames: list[Node] = []  # the functions in progress
        self.scope: Scope | None = None  # of the latest call that the project's code made
        self.functions: dict[Node, Function] = {}  # the entry file's, as last defined
        self.instances: list[Instance] = []
        self.called: set[Node] = set()
        self._calls_back = True
        self._spent_in_vain: Counter[Node | None] = Counter()  # steps, on calling each function back to no effect
        self.uncounted_loops = 0  # loops in progress whose one pass stands for all
        self.notes: dict[Hashable, Value] = {}  # what library models keep for the length of an analysis

    def evaluate(self, node: Expr, scope: Scope) -> Value:
        self.steps_left -= 1
        value = expressions.EVALUATORS[type(node)](self, node, scope)
        self._evaluated = node
        return value

    def run_block(self, block: Block, scope: Scope) -> Value:
        return statements.run_block(self, block, scope)

    def run_imported(self, block: Block, scope: Scope) -> None:
        """Run top-level code of an imported module. What that trains by itself is judged where it is the entry file."""
        events, abandoned = len(self.events), len(self.abandoned)
        with self.unconditionally(), self.without_callbacks():
            self.run_top_level(block, scope)
        del self.events[events:], self.abandoned[abandoned:]

    def run_top_level(self, block: Block, scope: Scope) -> None:
        steps = STEPS_PER_STATEMENT if scope.schedule is None else STEPS_PER_IMPORTED_STATEMENT
        for statement in block:
            if not self.within_budget(statement, partial(statements.execute, self, scope, statement), steps):
                forget(self, IDENTIFIER.findall(statement.text), scope, "following the code that sets it took too long")

    def within_budget(self, node: Node, action: Callable[[], object], steps: int = STEPS_PER_STATEMENT) -> bool:
        """Do an action on a budget of its own, and say whether it was finished."""
        outer = self.steps_left, self.trail, self.frames, self.uncounted_loops
        allowance = STEPS_PER_CHARACTER * (node.end - node.start)  # its own, whatever others have spent
        self.steps_left = granted = min(steps, max(self.steps_in_reserve, allowance))
        self.trail, self.frames, self.uncounted_loops = [unwritten_call(node)], [], 0
        events = len(self.events)
        try:
            action()
        except (BudgetSpent, RecursionError):
            self.abandoned.append(node)
            # What was seen on one side of a condition cannot be weighed without the other.
            self.events[events:] = [event for event in self.events[events:] if not event.assumed]
            return False
        finally:
            self.steps_in_reserve -= granted - self.steps_left
            self.steps_left, self.trail, self.frames, self.uncounted_loops = outer
        return True

    def if_cheap(self, action: Callable[[], Value], steps: int) -> Value | None:
        """Do an action, or leave no trace of it if that takes more than these steps."""
        spare, events = max(self.steps_left - steps, 0), len(self.events)
        outer = self.trail, self.frames, self.uncounted_loops
        self.steps_left -= spare
        self.trail, self.frames = list(self.trail), list(self.frames)
        try:
            result, changes = self.trial(action)
        except BudgetSpent:
            del self.events[events:]
            return None
        finally:
            self.steps_left += spare
            self.trail, self.frames, self.uncounted_loops = outer
        self.keep(changes)
        return result

    def unless_too_costly(self, function: Node, call: Callable[[], Value]) -> Value | None:
        """Make a call. If it is to blame for a budget that runs out, give up that function and let its caller go on."""
        steps, events, calls, loops = self.steps_left, len(self.events), len(self.trail), self.uncounted_loops
        try:
            return call()
        except BudgetSpent:
            if _DECLARATION.search(function.text):  # what it wrote to other scopes would stay half done
                raise
            if self.steps_left < 0:  # else its conditions lay too deep
                if (refund := min(steps, self.steps_in_reserve - STEPS_PER_STATEMENT)) < STEPS_TO_BLAME:
                    raise
                self.steps_in_reserve -= refund
                self.steps_left = refund
        self.uncounted_loops = loops
        del self.trail[calls:]
        self.events[events:] = [event for event in self.events[events:] if event.assumed is self.assumed]
        self.too_costly.add(function)
        self.abandoned.append(function)
        return None

    def run_function(self, node: FunctionDef | Lambda, scope: Scope) -> Value:
        return statements.run_function(self, node, scope)

    def invoke(self, callee: Value, call: Invocation) -> Value:
        if type(callee) is not Branch:
            return callee.call(call)
        return self.split(_usable(callee), lambda one: one.call(call.with_arguments(call.positional, call.keywords)))

    def call(self, callee: Value, *arguments: Value, **keywords: Value) -> Value:
        """A call that the project's code does not spell out, such as a library's call back."""
        return self.invoke(callee, Invocation(self, self.place, list(arguments), keywords))

    def call_blindly(self, callee: Value, *arguments: Value) -> Value:
        """Call with these arguments and unknown further ones."""
        call = Invocation(self, self.place, list(arguments), {})
        call.open = True
        return self.invoke(callee, call)

    def call_back(self, callee: Value) -> None:
        """Let code that we cannot read call something of the project's: any number of times, or not at all."""
        function = callee.function if isinstance(callee, Bound) else callee
        node = function.node if isinstance(function, Function) else None
        if self._calls_back and self._spent_in_vain[node] < STEPS_PER_VISIT:
            steps, events = self.steps_left, len(self.events)
            with self.without_callbacks():
                self.fork(Condition(), lambda: self.call_often(callee).publish(self), lambda: None)
            if len(self.events) == events:
                self._spent_in_vain[node] += steps - self.steps_left

    @contextmanager
    def without_callbacks(self) -> Iterator[None]:
        """For code that hands functions around in order to register them, such as a decorator."""
        outer, self._calls_back = self._calls_back, False
        try:
            yield
        finally:
            self._calls_back = outer

    def call_often(self, callee: Value, *arguments: Value) -> Value:
        """The result of one of an unknown number of calls."""
        results: list[Value] = []
        repeat(self, self.some(NONE), lambda _: results.append(self.call_blindly(callee, *arguments)))
        return results[0]

    def call_method(self, receiver: Value, name: str, *arguments: Value) -> Value:
        return self.call(self.attribute(receiver, name), *arguments)

    @property
    def place(self) -> Call:
        """The innermost call in progress."""
        return self.trail[-1]

    @property
    def exact_place(self) -> Expr:
        """The library call in progress, or else an operand of the operation in progress."""
        call, operand = self.place, self._evaluated or self.place
        return call if operand.source is call.source and call.start <= operand.start < call.end else operand

    def attribute(self, owner: Value, name: str, node: Expr | None = None) -> Value:
        place = node or self.place
        if type(owner) in _PLAIN_OWNERS:
            return owner.attribute(self, name, place)
        if type(owner) is not Branch:
            return self.cases(owner.attribute, self, name, place)
        return self.split(_usable(owner), lambda one: self.attribute(one, name, place))

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        self.split(owner, lambda one: self.cases(one.set_attribute, self, name, value))

    def item(self, owner: Value, index: Value, node: Expr | None = None) -> Value:
        return self.cases(lambda: self.one(owner).item(self, self.one(index), node or self.place))

    def set_item(self, owner: Value, index: Value, value: Value) -> None:
        self.cases(lambda: self.one(owner).set_item(self, self.one(index), value))

    def items(self, value: Value) -> Items:
        """What iterating over the value yields."""
        found = self.cases(lambda: self.one(value).elements(self))
        return found if isinstance(found, Items) else self.some(found.vague())

    def unpack(self, value: Value, count: int) -> tuple[Value, ...]:
        """The value as exactly `count` items."""

        def parts() -> Value:
            one = self.one(value)
            if isinstance(one, Unknown):
                return Items(self.item(one, Const(index)) for index in range(count))
            items = self.items(one)
            if items.counted and (optional := [item for item in items.values if item.optional]):
                self.one(optional[0])
            if items.exact and len(items.values) == count:
                return items
            if not items.counted and items.fixed:
                return Items(
                    self.item(items, Const(index)) if index < items.fixed else one.vague() for index in range(count)
                )
            typical = items.typical() if not items.counted else one.vague()
            return Items(typical.vague() if isinstance(typical, Unknown) else typical for _ in range(count))

        found = self.cases(parts)
        return found.values if isinstance(found, Items) else (found.vague(),) * count

    def length(self, value: Value) -> Value:
        return self.cases(lambda: self.one(value).length(self))

    def truth(self, value: Value) -> Value:
        if value is TRUE or value is FALSE:
            return value
        return self.cases(lambda: self.one(value).truth(self))

    def negation(self, value: Value) -> Value:
        return self.decide(self.truth(value), lambda: FALSE, lambda: TRUE)

    def operate(self, operator: str, left: Value, right: Value, node: Expr) -> Value:
        def apply() -> Value:
            a, b = self.one(left), self.one(right)
            result = a.operate(self, operator, b, node, False) or b.operate(self, operator, a, node, True)
            if result is None:
                result = unknown = (b if isinstance(a, Known) else a).vague()
                unknown.handed, unknown.may_be_none = (a, b), False
            return result

        return self.cases(apply)

    def compare(self, operator: str, left: Value, right: Value, node: Expr | None = None) -> Value:
        place = node or self.place
        return self.cases(lambda: comparisons.compare(self, operator, self.one(left), self.one(right), place))

    def tuple_of(self, values: Iterable[Value]) -> Items:
        return Items(values)

    def list_of(self, values: Iterable[Value]) -> ListValue:
        return ListValue(self, Items(values))

    def some(self, typical: Value) -> Items:
        """An unknown number of items like this one."""
        return Items([typical], counted=False)


def unwritten_call(node: Node) -> Call:
    """A call that stands on a node, to head the trail where no call in the text does."""
    return Call(node.source, node.start, node.start, Name(node.source, node.start, node.start, ""), ())


def _usable(value: Value) -> Value:
    """The alternatives other than None, on which a call or an attribute would raise."""
    nones = [leaf for leaf in leaves(value) if isinstance(leaf, Known) and leaf.value is None]
    found = without(value, nones) if nones else value
    return NONE if found is ABSENT else found
