"""pandas' functions: readers, encoders and maps."""

from __future__ import annotations

from dataclasses import replace

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.data.tables import FROM_FILE, Frame
from headlint.frameworks.labelling import class_count
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.tensors import METHODS, Tensor
from headlint.infer.calls import Bound, Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue, is_slice
from headlint.infer.dicts import DictValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Function
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Expr

LIBRARY.packages.add("pandas")
LIBRARY.conventional["pd"] = "pandas"

LIBRARY.define("json.load yaml.load yaml.safe_load pickle.load numpy.load numpy.loadtxt numpy.genfromtxt")(
    lambda call: Unknown("it is read from a file at run time")
)
LIBRARY.define("read_json read_parquet read_pickle", within="pandas")(lambda call: Frame(call.run))


@LIBRARY.define("read_csv read_excel read_table", within="pandas")
def _read_text(call: Invocation) -> Value:
    return Frame(call.run, is_flat=not call.get("converters") and not isinstance(call.get("header"), ListValue))


@LIBRARY.define("pandas.DataFrame", "data")
def _new_frame(call: Invocation) -> Value:
    data = call["data"]
    data.glimpse(call.run)
    data.publish(call.run)
    return Frame(call.run, is_flat=isinstance(data, Tensor) and shapes.rank(data.shape) == 2)


@LIBRARY.define("pandas.concat", "objs")
def _concatenate(call: Invocation) -> Value:
    parts = [call.run.narrow(part) for part in call.run.items(call["objs"]).values]
    frames = [part for part in parts if isinstance(part, Frame)]
    if not frames or len(frames) < len(parts):
        return Unknown(FROM_FILE)
    return Frame(call.run, is_flat=all(frame.is_flat for frame in frames) and not call.get("axis"))


class Dummies(Tensor):
    """A table of one-hot columns, where most subscripts pick columns."""

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        picks_rows = isinstance(index, RowNumbers | Items | Tensor) or is_slice(index)
        return super().item(run, index, node) if picks_rows else self.vague()

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        if name in ("values", "iloc", "loc"):
            return self.reshaped(self.shape, -1)
        return super().attribute(run, name, node)


@LIBRARY.define("pandas.get_dummies", "data")
def _get_dummies(call: Invocation) -> Value:
    data = call["data"]
    is_table = isinstance(data, Frame) or (isinstance(data, Unknown) and isinstance(data.index, ListValue))
    if is_table or call.get("columns") or call.flag("drop_first"):
        return Frame(call.run)
    source = to_array(call.run, data)
    if source.shape[1:] not in ((), (1,), shapes.ANY):
        return Frame(call.run)
    labels = Labels(LabelKind.ONE_HOT, call.node, "get_dummies", class_count(source.labels))
    # What is neither a column nor picked from something by name may be a whole table.
    is_named = isinstance(data, Unknown) and (data.method is not None or literal(data.index, str) is not None)
    labels.may_be_multi_hot = source.shape == shapes.ANY and not (is_named or source.labels)
    return Dummies((None, labels.classes), labels=labels)


@LIBRARY.define("pandas.factorize")
def _factorize(call: Invocation) -> Value:
    return Items([Tensor((None,), labels=Labels(LabelKind.IDS, call.node, "factorize")), Unknown(FROM_FILE)])


@METHODS.define("map apply", "self mapping")
def _map(call: Invocation) -> Tensor:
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
    elif isinstance(mapping, Function | Bound):
        results = run.some(run.call_often(mapping, Unknown(FROM_FILE)))
    mapped = to_array(run, Items(results.values, counted=False, origin=mapping.origin))
    if mapped.labels and mapped.shape == (None,):
        return Tensor((None,), labels=mapped.labels, cause=FROM_FILE)
    return Tensor((None, 1, ...) if shapes.width(mapped.shape, 1) == 1 else shapes.ANY, cause=FROM_FILE)


@METHODS.define("replace", "self mapping")
def _replace(call: Invocation) -> Value:
    column = _map(call)
    column.labels = column.labels and replace(column.labels, classes=None)  # values that it does not name stay
    return column
