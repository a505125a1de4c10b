"""A pandas table, whose columns may be replaced by encoded labels."""

from __future__ import annotations

from headlint.frameworks.data.batches import subset_of
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.indexing import sliced
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue, is_slice
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import ABSENT, TRUE, Cells, Known, Unknown, Value
from headlint.sites import LabelKind
from headlint.syntax.nodes import Expr

FROM_FILE = "they come from a data file"
_KEEP_ROWS = frozenset({"copy", "dropna", "drop_duplicates", "sample", "reset_index", "sort_values"})
_PICK_ROWS = frozenset({"drop", "query"})
_CHANGE_CELLS = frozenset({"at", "iat", "replace", "rename", "update", "fillna", "clip", "mask", "where"})
_FLAT = "flat()"  # among the columns while the others are known to hold one value a cell, and no lists


class Frame(Value):
    def __init__(self, run: Interpreter, is_flat: bool = False) -> None:
        self.columns: Cells = run.cells()
        if is_flat:
            self.columns[_FLAT] = TRUE

    @property
    def is_flat(self) -> bool:
        """Whether no column at all holds lists."""
        return _FLAT in self.columns and all(column is TRUE or _is_flat(column) for column in self.columns.values())

    def vague(self) -> Unknown:
        return Unknown(FROM_FILE)

    def copy(self, run: Interpreter) -> Frame:
        copied = Frame(run)
        copied.columns.update(self.columns.items())
        return copied

    def keep_some_rows(self, run: Interpreter) -> Frame:
        """They may be picked by their class."""
        for name, column in list(self.columns.items()):
            if name != _FLAT:
                run.store(self.columns, name, subset_of(run, column))
        return self

    def forget_columns(self, run: Interpreter, stays_flat: bool) -> Frame:
        stays_flat = stays_flat and self.is_flat
        for name in [name for name in self.columns if not (name == _FLAT and stays_flat)]:
            run.store(self.columns, name, ABSENT)
        return self

    def column(self, run: Interpreter, name: str) -> Value:
        untouched = _cells(self.columns.get(_FLAT) is TRUE)
        return run.split(self.columns.get(name, ABSENT), lambda value: untouched if value is ABSENT else value)

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name in self.columns:
            return self.column(run, name)
        if name in _KEEP_ROWS:
            return Builtin(lambda call: self.copy(run))
        if name in ("select_dtypes", "filter"):
            return Builtin(lambda call: Frame(run))
        if name in _PICK_ROWS:
            return Builtin(self._pick_rows)
        if name == "pop":
            return Builtin(lambda call: run.item(self, first_argument(call)))
        if name in ("loc", "iloc"):
            return Locator(self)
        if name in ("values", "to_numpy"):
            table = Tensor((None, None), cause=FROM_FILE)
            return table if name == "values" else Builtin(lambda call: table)
        if name in _CHANGE_CELLS or name == "insert":  # it may be about to be changed in place
            self.forget_columns(run, stays_flat=name not in ("insert", "at", "iat"))
        return Builtin(lambda call: self.copy(run)) if name == "fillna" else self.vague()

    def _pick_rows(self, call: Invocation) -> Value:
        result = self if "inplace" in call.keywords else self.copy(call.run)
        drops_columns = "columns" in call.keywords or call.literal(int, "axis") == 1
        return result if drops_columns else result.keep_some_rows(call.run)

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if name == "columns":
            self.forget_columns(run, stays_flat=True)
        else:
            self.set_item(run, Known(name), value)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if (name := literal(index, str)) is not None:
            return self.column(run, name)
        if isinstance(index, ListValue):
            names = run.items(index)
            only = literal(names.values[0], str) if names.exact and len(names.values) == 1 else None
            labels = to_array(run, run.one(self.column(run, only))).labels if only else None
            return Tensor((None, len(names.values) if names.exact else None), labels=labels, cause=FROM_FILE)
        return self.copy(run).keep_some_rows(run) if isinstance(index, Tensor) and index.tested else self.vague()

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        if (name := literal(index, str)) is None:
            self.escape(run)
            return
        given = to_array(run, run.one(value))
        given.publish(run)
        column = _cells(_is_flat(given))
        if given.labels and given.labels.kind in (LabelKind.IDS, LabelKind.CONTINUOUS):
            column.labels = given.labels
        run.store(self.columns, name, column)

    def escape(self, run: Interpreter) -> None:
        self.forget_columns(run, stays_flat=False)


def _cells(is_flat: bool) -> Tensor:
    return Tensor((None,) if is_flat else (None, ...), cause=FROM_FILE)


def _is_flat(column: Value) -> bool:
    return isinstance(column, Tensor) and column.shape[1:] in ((), (1,)) and ... not in column.shape


class Locator(Value):
    """A frame's `loc` or `iloc`."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def vague(self) -> Unknown:
        return self.frame.vague()

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if isinstance(index, RowNumbers):
            return self.frame.copy(run)
        if is_slice(index):
            return self.frame.copy(run).keep_some_rows(run)
        if not isinstance(index, Items):
            return self.vague()
        rows, column = map(run.one, run.unpack(index, 2))
        if literal(rows, slice) is None:
            return self.vague()
        if (name := literal(column, str)) is not None:
            return subset_of(run, self.frame.column(run, name))
        if is_slice(column) and sliced(None, literal(column, slice)) != 1:
            return Frame(run)
        return self.vague() if literal(column, int) is None else _cells(self.frame.is_flat)

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        given = run.one(value)
        self.frame.forget_columns(run, stays_flat=isinstance(given, Known) or _is_flat(given))
