"""Following both sides of a condition, then joining what they did."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

from headlint.infer.budgets import MAX_ASSUMPTIONS, BudgetSpent
from headlint.infer.values import ABSENT, FALSE, NONE, TRUE, Branch, Cells, Condition, Known, Overridden, Value, choose

Action = Callable[[], Value | None]
Changes = dict[tuple[int, Hashable], tuple[Cells, Value]]


class Undecided(Exception):
    """Raised by `Paths.one` and caught by `Paths.cases`."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition


class _Raised(Value):
    alternatives = 0


RAISED: Value = _Raised()  # the outcome of a path that ends in an exception


class Paths:
    """The conditions assumed on the current path, and a journal of writes so that it can be retraced."""

    def __init__(self) -> None:
        self.assumed: dict[Condition, bool] = {}
        self.steps_left = 0
        self._bound: dict[Value, Value] = {}  # unknowns that an assumed equality pins down
        self._compound: dict[Hashable, Condition] = {}
        self._journal: list[tuple[Cells, Hashable, Value]] = []
        self._trials = 0
        self._trial = 0  # cells born in the current trial vanish with it, and need no journal

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise BudgetSpent

    def cells(self) -> Cells:
        return Cells(self._trial)

    def store(self, cells: Cells, key: Hashable, value: Value) -> None:
        if cells.born < self._trial:
            self._journal.append((cells, key, cells.get(key, ABSENT)))
        _put(cells, key, value)

    def trial(self, action: Action) -> tuple[Value, Changes]:
        """Do an action and undo every write that it made. Gives its result and those writes."""
        journal, outer = self._journal, self._trial
        mark = len(journal)
        self._trial = self._trials = self._trials + 1
        changes: Changes = {}
        try:
            return self.narrow(result) if (result := action()) else NONE, changes
        finally:
            self._trial = outer
            if len(journal) > mark:
                written = journal[mark:]
                for cells, key, _ in written:
                    changes[id(cells), key] = cells, self.narrow(cells.get(key, ABSENT))
                for cells, key, old in reversed(written):
                    _put(cells, key, old)
                del journal[mark:]

    @contextmanager
    def unconditionally(self) -> Iterator[None]:
        """Step outside every fork, for work that is done once and kept, such as an import."""
        saved = self.assumed, self._bound, self._trial
        self.assumed, self._bound, self._trial = {}, {}, 0
        try:
            yield
        finally:
            self.assumed, self._bound, self._trial = saved

    def _suppose(self, condition: Condition, holds: bool, action: Action) -> tuple[Value, Changes]:
        """A trial on one side of a condition."""
        saved = self.assumed, self._bound
        implied = condition.implies[holds] if condition.implies else {condition: holds}
        self.assumed = self.assumed | implied
        for part, side in implied.items():
            if side and part.binds:
                self._bound = self._bound | dict([part.binds])
            elif part.binds and part.default and part.binds[0] not in self._bound:
                self._bound = self._bound | {part.binds[0]: Overridden(part.binds[0])}
        try:
            return self.trial(action)
        finally:
            self.assumed, self._bound = saved

    def holds(self, condition: Condition) -> bool | None:
        if (side := self.assumed.get(condition)) is not None:
            return side
        if condition.binds and isinstance(self._bound.get(condition.binds[0]), Known):
            return False  # it equals something else
        if condition.formula is not None and self.steps_left >= 0:
            self.steps_left -= 1  # formulas nest; `spend` would raise in the midst of undoing a trial
            if isinstance(truth := self.narrow(condition.formula), Known):
                return truth is TRUE
        return None

    def narrow(self, value: Value) -> Value:
        """The value, less the alternatives that the current path rules out."""
        while type(value) is Branch:
            if (side := self.holds(value.condition)) is None:
                return value
            value = value.then if side else value.otherwise
        return self._bound.get(value, value)

    def fork(self, condition: Condition, then: Action, otherwise: Action) -> Value:
        """Do each action on its side of the condition. The result, and all they wrote, depend on it."""
        if (side := self.holds(condition)) is not None:
            return (then if side else otherwise)() or NONE
        if len(self.assumed) >= MAX_ASSUMPTIONS:
            raise BudgetSpent
        self.spend(4)
        then_result, then_changes = self._suppose(condition, True, then)
        otherwise_result, otherwise_changes = self._suppose(condition, False, otherwise)
        if then_result is RAISED:
            self.keep(otherwise_changes)
            return otherwise_result
        if otherwise_result is RAISED:
            self.keep(then_changes)
            return then_result
        for where, (cells, _) in (then_changes | otherwise_changes).items():
            old = cells.get(where[1], ABSENT)
            if_so = then_changes[where][1] if where in then_changes else _side(old, condition, True)
            if_not = otherwise_changes[where][1] if where in otherwise_changes else _side(old, condition, False)
            self.store(cells, where[1], choose(condition, if_so, if_not))
        return choose(condition, then_result, otherwise_result)

    def keep(self, changes: Changes) -> None:
        for (_, key), (cells, value) in changes.items():
            self.store(cells, key, value)

    def split(self, value: Value, action: Callable[[Value], Value | None]) -> Value:
        """Do the action once for each alternative of the value."""
        value = self.narrow(value)
        if type(value) is not Branch:
            return action(value) or NONE
        return self.fork(
            value.condition, partial(self.split, value.then, action), partial(self.split, value.otherwise, action)
        )

    def decide(self, truth: Value, then: Action, otherwise: Action) -> Value:
        """Like `fork`, given TRUE, FALSE or a Branch of them. Neither action is done twice."""
        truth = self.narrow(truth)
        if isinstance(truth, Known):
            return (then if truth is TRUE else otherwise)() or NONE
        if not isinstance(truth, Branch):
            return self.fork(Condition(), then, otherwise)
        if truth.then is TRUE and truth.otherwise is FALSE:
            return self.fork(truth.condition, then, otherwise)
        if truth.then is FALSE and truth.otherwise is TRUE:
            return self.fork(truth.condition, otherwise, then)
        return self.fork(self._compound_condition(truth), then, otherwise)

    def one(self, value: Value) -> Value:
        """The value as a single alternative. If it has several, the enclosing `cases` starts again for each."""
        if type(value) is not Branch:
            return self._bound.get(value, value)
        if type(value := self.narrow(value)) is Branch:
            raise Undecided(value.condition)
        return value

    def cases(self, action: Callable[..., Value | None], *arguments: object) -> Value:
        """Do an action that calls `one`. It may be started again, so it must read before it writes."""
        try:
            return action(*arguments) or NONE
        except Undecided as undecided:
            condition = undecided.condition
        again = partial(self.cases, action, *arguments)
        return self.fork(condition, again, again)

    def _compound_condition(self, truth: Branch) -> Condition:
        ways = tuple(map(tuple, _ways(truth, True)))
        if (condition := self._compound.get(ways)) is None:
            by_default: Value = truth
            while isinstance(by_default, Branch) and by_default.condition.default is not None:
                by_default = by_default.then if by_default.condition.default else by_default.otherwise
            default = by_default is TRUE if isinstance(by_default, Known) else None
            selects = all(part.selects for way in ways for part, _ in way)
            condition = self._compound[ways] = Condition(default, selects)
            condition.formula = truth
            condition.implies = {side: {condition: side} | _only_way(truth, side) for side in (True, False)}
        return condition


def _put(cells: Cells, key: Hashable, value: Value) -> None:
    if value is ABSENT:
        cells.pop(key, None)
    else:
        cells[key] = value


def _side(value: Value, condition: Condition, holds: bool) -> Value:
    if isinstance(value, Branch) and value.condition is condition:
        return value.then if holds else value.otherwise
    return value


def _only_way(truth: Value, outcome: bool) -> dict[Condition, bool]:
    """What must hold for a compound test to have this outcome, if there is just one way for it to."""
    ways = list(islice(_ways(truth, outcome), 2))
    return dict(ways[0]) if len(ways) == 1 else {}


def _ways(truth: Value, outcome: bool) -> Iterator[list[tuple[Condition, bool]]]:
    """Each set of assumptions under which a compound test may have this outcome."""
    if isinstance(truth, Branch):
        for side, rest in ((True, truth.then), (False, truth.otherwise)):
            yield from ([(truth.condition, side), *way] for way in _ways(rest, outcome))
    elif truth is not (FALSE if outcome else TRUE):
        yield []
