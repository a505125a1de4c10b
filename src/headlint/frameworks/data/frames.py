"""pandas: tables whose columns may be replaced by encoded labels."""

from __future__ import annotations

from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.data.batches import subset_of
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.tensors import COMPARISON, METHODS, Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue, Span
from headlint.infer.dicts import DictValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Function
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import ABSENT, TRUE, Cells, Known, Unknown, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr

LIBRARY.packages.add("pandas")
LIBRARY.conventional["pd"] = "pandas"

_FROM_FILE = "they come from a data file"
_KEEP_COLUMNS = frozenset("copy dropna drop_duplicates sample reset_index sort_values drop fillna".split())
_FLAT = "flat()"  # among the columns while the others are known to hold one value a cell, and no lists


class Frame(Value):
    def __init__(self, columns: Cells) -> None:
        self.columns = columns

    def vague(self) -> Unknown:
        return Unknown(_FROM_FILE)

    def copy(self, run: Interpreter) -> Frame:
        columns = run.cells()
        columns.update(self.columns.items())
        return Frame(columns)

    def column(self, run: Interpreter, name: str) -> Value:
        untouched = _cells(self.columns.get(_FLAT) is TRUE)
        return run.split(self.columns.get(name, ABSENT), lambda value: untouched if value is ABSENT else value)

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name in self.columns:
            return self.column(run, name)
        if name in _KEEP_COLUMNS:
            return Builtin(lambda call: self.copy(call.run))
        if name == "pop":
            return Builtin(lambda call: call.run.item(self, first_argument(call)))
        if name in ("loc", "iloc"):
            return Locator(self)
        if name in ("values", "to_numpy"):
            return (
                Tensor((None, None), cause=_FROM_FILE)
                if name == "values"
                else Builtin(lambda call: self.attribute(run, "values", node))
            )
        if name in ("at", "replace", "rename", "update"):
            self.forget(run, but=_FLAT)  # it may be about to be changed in place
        return self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        run.store(self.columns, name, value)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if (name := literal(index, str)) is not None:
            return self.column(run, name)
        if isinstance(index, ListValue) and (names := run.items(index)).exact:
            only = literal(names.values[0], str) if len(names.values) == 1 else None
            labels = to_array(run, run.one(self.column(run, only))).labels if only else None
            return Tensor((None, len(names.values)), labels=labels, cause=_FROM_FILE)
        if isinstance(index, Tensor) and index.labels and index.labels.evidence == COMPARISON:
            return self.some_rows(run)
        return Tensor((None, None), cause=_FROM_FILE) if isinstance(index, ListValue) else self.vague()

    def some_rows(self, run: Interpreter) -> Frame:
        """Rows that may have been picked by their class."""
        rows = self.copy(run)
        for name, column in self.columns.items():
            if column is not TRUE:
                rows.columns[name] = subset_of(run, column)
        return rows

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        if (name := literal(index, str)) is None:
            self.escape(run)
            return
        given = to_array(run, run.one(value))
        column = _cells(given.shape[1:] in ((), (1,)) and ... not in given.shape)
        if given.labels and given.labels.kind in (LabelKind.IDS, LabelKind.CONTINUOUS):
            column.labels = given.labels
        run.store(self.columns, name, column)

    def escape(self, run: Interpreter) -> None:
        self.forget(run)

    def forget(self, run: Interpreter, but: str = "") -> None:
        for name in [name for name, column in self.columns.items() if name != but and not _holds_lists(column)]:
            run.store(self.columns, name, ABSENT)


def _cells(is_flat: bool) -> Tensor:
    return Tensor((None,) if is_flat else (None, ...), cause=_FROM_FILE)


def _holds_lists(column: Value) -> bool:
    return column is not TRUE and not (isinstance(column, Tensor) and column.shape == (None,))


class Locator(Value):
    """A frame's `loc` or `iloc`."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def vague(self) -> Unknown:
        return self.frame.vague()

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if not isinstance(index, Items):
            return (
                self.frame.copy(run)
                if isinstance(index, RowNumbers | Span) or literal(index, slice) is not None
                else self.vague()
            )
        rows, column = map(run.one, run.unpack(index, 2))
        if literal(rows, slice) is None or not isinstance(column, Known) or isinstance(column.value, slice):
            return self.vague()
        return self.frame.column(run, str(column.value))

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        self.frame.forget(run, but=_FLAT)


LIBRARY.define("json.load yaml.load yaml.safe_load pickle.load numpy.load numpy.loadtxt numpy.genfromtxt")(
    lambda call: Unknown("it is read from a file at run time")
)
LIBRARY.define("read_json read_parquet read_pickle", within="pandas")(lambda call: Frame(call.run.cells()))


@LIBRARY.define("read_csv read_excel read_table", within="pandas")
def _read_text(call: Invocation) -> Value:
    frame = Frame(call.run.cells())
    if not call.get("converters"):
        frame.columns[_FLAT] = TRUE
    return frame


@LIBRARY.define("pandas.concat", "objs")
def _concatenate(call: Invocation) -> Value:
    parts = [call.run.narrow(part) for part in call.run.items(call["objs"]).values]
    frames = [part for part in parts if isinstance(part, Frame)]
    if not frames or len(frames) < len(parts):
        return Unknown(_FROM_FILE)
    joined = Frame(call.run.cells())
    if all(frame.columns.get(_FLAT) is TRUE and not any(map(_holds_lists, frame.columns.values())) for frame in frames):
        joined.columns[_FLAT] = TRUE
    return joined


@LIBRARY.define("pandas.get_dummies", "data")
def _get_dummies(call: Invocation) -> Value:
    data = call["data"]
    is_table = isinstance(data, Frame) or (isinstance(data, Unknown) and isinstance(data.index, ListValue))
    if is_table or call.get("columns") or call.flag("drop_first"):
        return Frame(call.run.cells())
    source = to_array(call.run, data)
    if source.shape[1:] not in ((), (1,), shapes.ANY):
        return Frame(call.run.cells())
    classes = source.labels.classes if source.labels and source.labels.kind is LabelKind.IDS else None
    return Tensor((None, classes), labels=Labels(LabelKind.ONE_HOT, call.node, "get_dummies", classes))


@LIBRARY.define("pandas.factorize")
def _factorize(call: Invocation) -> Value:
    return Items([Tensor((None,), labels=Labels(LabelKind.IDS, call.node, "factorize")), Unknown(_FROM_FILE)])


@METHODS.define("map apply replace", "self mapping")
def _map(call: Invocation) -> Value:
    """`column.map({"cat": 0, "dog": 1})` gives whatever the dict holds, or the function returns."""
    run, column, mapping = call.run, to_array(call.run, first_argument(call)), call["mapping"]
    if "inplace" in call.keywords:
        column.forget()
    if column.shape not in ((None,), (None, ...)) and shapes.rank(column.shape) != 1:
        mapping.glimpse(run)
        return column.computed(run)
    results = run.some(mapping.vague())
    if isinstance(mapping, DictValue) and mapping.complete:
        results = mapping.pairs(run, lambda _, value: value)
    elif isinstance(mapping, Function):
        results = run.some(run.call_often(mapping, Unknown(_FROM_FILE)))
    mapped = to_array(run, Items(results.values, counted=False, origin=mapping.origin))
    labels = mapped.labels if mapped.shape == (None,) else None
    if labels and call.node.func.text.endswith("replace"):
        labels = replace(labels, classes=None)  # values that it does not name stay
    return Tensor((None,) if labels else shapes.ANY, labels=labels, cause=_FROM_FILE)
