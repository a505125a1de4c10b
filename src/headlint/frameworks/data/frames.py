"""pandas: tables whose columns may be replaced by encoded labels."""

from __future__ import annotations

from headlint.frameworks.data.literals import to_array
from headlint.frameworks.tensors import METHODS, Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.containers import DictValue, Items, ListValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import ABSENT, Cells, Unknown, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr

LIBRARY.packages.add("pandas")
LIBRARY.conventional["pd"] = "pandas"

_FROM_FILE = "they come from a data file"
_KEEP_COLUMNS = frozenset({"copy", "dropna", "drop_duplicates", "sample", "reset_index", "sort_values", "drop"})
_ONLY_READ = frozenset({"head", "tail", "info", "describe", "isnull", "isna", "corr", "shape", "columns", "dtypes"})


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
        if name not in _ONLY_READ and name in ("loc", "iloc", "at", "replace", "rename", "update"):
            self.escape(run)  # it may be about to be written through
        return self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        run.store(self.columns, name, value)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if (name := literal(index, str)) is not None:
            return self.column(run, name)
        if isinstance(index, ListValue) and (names := run.items(index)).exact:
            return Tensor((None, len(names.values)), cause=_FROM_FILE)
        return self.vague()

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


LIBRARY.define("read_csv read_excel read_json read_parquet read_table", within="pandas")(
    lambda call: Frame(call.run.cells())
)


@LIBRARY.define("pandas.get_dummies", "data")
def _get_dummies(call: Invocation) -> Value:
    data = call["data"]
    if isinstance(data, Frame) or call.get("columns") or call.flag("drop_first"):
        return Frame(call.run.cells())
    source = to_array(call.run, data)
    if source.shape[1:] not in ((), (1,)):
        return Frame(call.run.cells())
    classes = source.labels.classes if source.labels and source.labels.kind is LabelKind.IDS else None
    return Tensor((None, classes), labels=Labels(LabelKind.ONE_HOT, call.node, "get_dummies", classes))


@LIBRARY.define("pandas.factorize")
def _factorize(call: Invocation) -> Value:
    return Items([Tensor((None,), labels=Labels(LabelKind.IDS, call.node, "factorize")), Unknown(_FROM_FILE)])


@METHODS.define("map", "self mapping")
def _map(call: Invocation) -> Value:
    """`column.map({"cat": 0, "dog": 1})` gives whatever the dict holds."""
    mapping = call["mapping"]
    if not isinstance(mapping, DictValue):
        return Tensor((None,), cause=_FROM_FILE)
    values = mapping.pairs(call.run, lambda _, value: value)
    mapped = to_array(call.run, Items(values.values, counted=False, origin=mapping.origin))
    is_known = mapping.complete and mapped.shape == (None,)
    return Tensor((None,), labels=mapped.labels if is_known else None, cause=_FROM_FILE)


@METHODS.define("replace")
def _replace(call: Invocation) -> Value:
    column = to_array(call.run, first_argument(call))
    if "inplace" in call.keywords:
        column.forget()
    return Tensor(column.shape, cause=_FROM_FILE)
