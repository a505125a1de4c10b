"""pandas: tables whose columns may be replaced by encoded labels."""

from __future__ import annotations

from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.tensors import METHODS, RowNumbers, Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.containers import DictValue, Items, ListValue, Span
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Function
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import ABSENT, Cells, Known, Unknown, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr

LIBRARY.packages.add("pandas")
LIBRARY.conventional["pd"] = "pandas"

_FROM_FILE = "they come from a data file"
_KEEP_COLUMNS = frozenset({"copy", "dropna", "drop_duplicates", "sample", "reset_index", "sort_values", "drop"})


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
        untouched = Tensor((None,), cause=_FROM_FILE)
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
            self.escape(run)  # it may be about to be changed in place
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
        return Tensor((None, None), cause=_FROM_FILE) if isinstance(index, ListValue) else self.vague()

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        if (name := literal(index, str)) is None:
            self.escape(run)
            return
        labels = to_array(run, run.one(value)).labels
        is_one_column = labels is not None and labels.kind in (LabelKind.IDS, LabelKind.CONTINUOUS)
        run.store(self.columns, name, Tensor((None,), labels=labels if is_one_column else None, cause=_FROM_FILE))

    def escape(self, run: Interpreter) -> None:
        for name in list(self.columns):
            run.store(self.columns, name, ABSENT)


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
        self.frame.escape(run)


LIBRARY.define("json.load yaml.load yaml.safe_load pickle.load numpy.load numpy.loadtxt numpy.genfromtxt torch.load")(
    lambda call: Unknown("it is read from a file at run time")
)
LIBRARY.define("read_csv read_excel read_json read_parquet read_table", within="pandas")(
    lambda call: Frame(call.run.cells())
)


@LIBRARY.define("pandas.get_dummies", "data")
def _get_dummies(call: Invocation) -> Value:
    data = call["data"]
    is_table = isinstance(data, Frame) or (isinstance(data, Unknown) and isinstance(data.index, ListValue))
    if is_table or call.get("columns") or call.flag("drop_first"):
        return Frame(call.run.cells())
    source = to_array(call.run, data)
    if source.shape[1:] not in ((), (1,)):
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
    if shapes.rank(column.shape) != 1:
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
