"""Arrays made from nothing: random numbers, ranges and identity matrices."""

from __future__ import annotations

from headlint.frameworks import shapes
from headlint.frameworks.blanks import Blank, Counting
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.shapes import ANY, Shape
from headlint.frameworks.sizes import RowNumbers, Size, dim_of
from headlint.frameworks.tensors import Tensor, Weights
from headlint.infer.calls import Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.library import External
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Known, Unknown, UnknownInteger, Value
from headlint.sites import LabelKind, Labels
from headlint.syntax.nodes import Attribute, Call, Expr, Name, Node

define = LIBRARY.define
LIBRARY.packages |= {"numpy", "scipy", "matplotlib", "seaborn", "cv2", "PIL"}
LIBRARY.conventional |= {"np": "numpy", "numpy": "numpy", "plt": "matplotlib.pyplot"}
LIBRARY["numpy.newaxis"] = LIBRARY["tensorflow.newaxis"] = Known(None)
# A plot's axes only read the lists that they are given, such as the names of the classes.
LIBRARY.methods_of_unknowns.define("set_xticklabels set_yticklabels set_ticklabels set_xticks set_yticks legend")(
    External("matplotlib.axes.Axes.set").call
)


def shape_from(run: Interpreter, value: Value | None) -> Shape:
    """A shape given as a number or a sequence of them."""
    if value is None:
        return ()
    if isinstance(value, Size):
        return value.shape
    if isinstance(value, Items | ListValue):
        items = run.items(value)
        return tuple(dim_of(run.narrow(item)) for item in items.values) if items.exact else ANY
    return (dim_of(value),) if isinstance(value, Known | UnknownInteger) else ANY


def _spread_shape(call: Invocation) -> Shape:
    """A shape given as a sequence, or as one argument for each axis."""
    if len(call.positional) > 1 and not call.open:
        return shape_from(call.run, Items(call.positional))
    return shape_from(call.run, call.get("size", "shape"))


def _continuous(call: Invocation, shape: Shape, low: float | None, high: float | None) -> Value:
    if call.literal(bool, "requires_grad"):
        return Weights(call.node, shape)
    if not shape:
        return Unknown("it is a random number")
    reaches = None if low is None or high is None else (low, high)
    return Tensor(shape, labels=Labels(LabelKind.CONTINUOUS, call.node, call.function_name, reaches=reaches))


@define("numpy.zeros numpy.ones numpy.empty numpy.full torch.full tensorflow.zeros tensorflow.ones", "shape")
def _filled(call: Invocation) -> Value:
    return Blank(call, shape_from(call.run, call.get("shape", "size")), _fill_value(call))


def _fill_value(call: Invocation) -> float | None:
    return {"zeros": 0.0, "ones": 1.0}.get(call.function_name.removesuffix("_like"))


@define("zeros ones empty", "size", within="torch")
def _filled_in_torch(call: Invocation) -> Value:
    if call.literal(bool, "requires_grad"):
        return Weights(call.node, _spread_shape(call))
    return Blank(call, _spread_shape(call), _fill_value(call))


define("zeros_like ones_like full_like randn_like rand_like", within="numpy torch tensorflow")(
    lambda call: Blank(call, to_array(call.run, call.run.one(first_argument(call))).shape, _fill_value(call))
)
define("numpy.random.randn torch.randn", "size")(lambda call: _continuous(call, _spread_shape(call), -1, 1))
define("numpy.random.rand numpy.random.random numpy.random.random_sample torch.rand", "size")(
    lambda call: _continuous(call, _spread_shape(call), 0.1, 0.9)
)
define("torch.randperm")(lambda call: RowNumbers())
define("place putmask copyto", within="numpy")(lambda call: to_array(call.run, first_argument(call)).forget())
define("numpy.random.default_rng numpy.random.RandomState")(lambda call: External("numpy.random"))
define("numpy.random.shuffle numpy.random.seed")(lambda call: None)


@define("numpy.random.permutation", "x")
def _permutation(call: Invocation) -> Value:
    subject = call["x"]
    if isinstance(subject, Tensor):
        return call.run.item(subject, RowNumbers())
    is_count = isinstance(subject, Known | UnknownInteger) or _reads_a_size(call.argument("x"))
    return RowNumbers() if is_count else subject.vague()


def _reads_a_size(node: Node | None) -> bool:
    match node:
        case Call(func=Name(id="len")) | Attribute(attr="shape"):
            return True
    return node is not None and any(map(_reads_a_size, node.children()))


@define("torch.nn.Parameter torch.nn.parameter.Parameter tensorflow.Variable", "data")
def _weights(call: Invocation) -> Value:
    data = to_array(call.run, call.get("data", "initial_value") or Tensor())
    is_fixed = False in (call.literal(bool, "requires_grad"), call.literal(bool, "trainable"))
    return data if is_fixed else Weights(call.node, data.shape)


@define("normal uniform truncated_normal", "shape", within="tensorflow.random")
@define("random_normal random_uniform truncated_normal", "shape", within="tensorflow")
def _random_in_tensorflow(call: Invocation) -> Value:
    return Tensor(shape_from(call.run, call["shape"]))


@define("numpy.random.normal", "loc scale size")
def _normal(call: Invocation) -> Value:
    mean, spread = call.literal(float, "loc", default=0.0), call.literal(float, "scale", default=1.0)
    ends = (None, None) if mean is None or spread is None else (mean - spread, mean + spread)
    return _continuous(call, shape_from(call.run, call.get("size")), *ends)


@define("numpy.random.uniform", "low high size")
def _uniform(call: Invocation) -> Value:
    low, high = call.literal(float, "low", default=0.0), call.literal(float, "high", default=1.0)
    ends = (None, None) if low is None or high is None else (low + (high - low) / 10, high - (high - low) / 10)
    return _continuous(call, shape_from(call.run, call.get("size")), *ends)


@define("linspace", "start stop num", within="numpy torch tensorflow")
def _linspace(call: Invocation) -> Value:
    start, stop = call.literal(float, "start"), call.literal(float, "stop", "end")
    count = call.literal(int, "num", "steps", default=50)
    if start is not None and stop is not None and count and count > 1 and ((stop - start) / (count - 1)).is_integer():
        return Tensor((count,))  # whole numbers, which may be ids
    return _continuous(
        call, (count,), *(sorted((start, stop)) if start is not None and stop is not None else (None, None))
    )


define("arange", within="numpy torch")(lambda call: Counting((None,)))
define("random.randint random.randrange")(lambda call: UnknownInteger())


@define("numpy.random.randint numpy.random.integers torch.randint", "low high size")
def _random_integers(call: Invocation) -> Value:
    low, high, size = call.get("low"), call.get("high"), call.get("size")
    if isinstance(high, Items | ListValue):  # `torch.randint(high, size)`
        high, size = None, high
    if high is None:
        low, high = None, low
    start, stop = (0 if low is None else literal(low, int)), literal(high, int)
    if size is None:
        return UnknownInteger()
    is_ids = start is not None and start >= 0
    labels = Labels(LabelKind.IDS, call.node, "randint", stop if start == 0 else None) if is_ids else None
    if labels:
        labels.may_be_multi_hot, labels.written = labels.classes == 2, "samples"
    return Tensor(shape_from(call.run, size), labels=labels)


class Identity(Tensor):
    """`eye(n)`, whose rows are one-hot."""

    def forget(self) -> None:
        self.shape = ANY

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        if isinstance(index, Items) or self.shape == ANY or self.shape[0] != self.shape[1]:
            return Tensor()
        classes = shapes.width(self.shape, -1)
        return Tensor((*to_array(run, index).shape, classes), labels=Labels(LabelKind.ONE_HOT, node, "eye", classes))


@define("numpy.eye numpy.identity torch.eye", "n m")
def _identity(call: Invocation) -> Value:
    return Identity((call.literal(int, "n"), call.literal(int, "m" if call.get("m") else "n")))


@define("numpy.where torch.where tensorflow.where", "condition x y")
def _where(call: Invocation) -> Value:
    if call.get("y") is None:
        return Unknown("it is a set of indices")
    condition = to_array(call.run, call["condition"])
    tested = condition.labels if condition.tested else None
    if {call.literal(float, "x"), call.literal(float, "y")} == {0, 1}:
        return Tensor(condition.shape, labels=tested or Labels(LabelKind.IDS, call.node, "where", 2))
    for name in ("x", "y"):
        call[name].glimpse(call.run)
    return Tensor(cause="it is put together by `where`")
