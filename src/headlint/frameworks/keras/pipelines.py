"""`tf.data` pipelines, and what each stage does to their elements."""

from __future__ import annotations

from headlint.frameworks.data.arrays import shape_from
from headlint.frameworks.data.batches import batch_of, sample_of, subset_of
from headlint.frameworks.shapes import ANY, BATCHED
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Invocation, Table, first_argument
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Function
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import NONE, Condition, Unknown, Value, choose
from headlint.syntax.nodes import Expr

STAGES = Table()
_KEEP_ELEMENTS = (
    "cache prefetch shuffle repeat take skip shard with_options as_numpy_iterator ignore_errors make_one_shot_iterator"
)


class Pipeline(Value):
    """A `tf.data.Dataset` or a Keras data iterator: any number of elements like one."""

    def __init__(self, element: Value, **attributes: Value) -> None:
        self.element = element
        self.attributes = attributes

    def vague(self) -> Unknown:
        return Unknown("the data passes through a stage that headlint does not follow")

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return STAGES[name].bind(self) if name in STAGES else self.attributes.get(name) or self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if name in ("classes", "labels", "class_mode"):
            self.element = Unknown("the loader's labels are replaced")

    def elements(self, run: Interpreter) -> Value:
        return run.some(self.element)

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self.element


def _element(call: Invocation) -> Value:
    return call.run.items(first_argument(call)).typical()


STAGES.define(_KEEP_ELEMENTS)(lambda call: Pipeline(_element(call)))
STAGES.define("next __next__ get_next")(_element)
STAGES.define("batch padded_batch")(lambda call: Pipeline(batch_of(call.run, _element(call))))
STAGES.define("unbatch")(lambda call: Pipeline(sample_of(call.run, _element(call))))


@STAGES.define("map", "self map_func")
def _map(call: Invocation) -> Pipeline:
    run, element = call.run, call.run.one(_element(call))
    function = call.given("map_func") or Unknown("no function is given")
    if isinstance(element, Unknown):
        return Pipeline(run.call_blindly(function))
    return Pipeline(run.call(function, *(element.values if isinstance(element, Items) else [element])))


STAGES.define("filter")(lambda call: Pipeline(subset_of(call.run, _element(call))))
STAGES.define("concatenate", "self dataset")(
    lambda call: Pipeline(choose(Condition(), _element(call), _element(call.without_receiver())))
)
STAGES.define("window")(lambda call: Pipeline(Pipeline(_element(call))) if _is_plain(call) else NONE.vague())
STAGES.define("flat_map", "self map_func")(lambda call: Pipeline(call.run.items(_map(call).element).typical()))


def _is_plain(call: Invocation) -> bool:
    return isinstance(call.run.one(_element(call)), Tensor)


@LIBRARY.define("timeseries_dataset_from_array TimeseriesGenerator", "data targets", within="keras.utils")
def _windows(call: Invocation) -> Value:
    if call.get("targets") is None:
        return Pipeline(Tensor(BATCHED))
    return Pipeline(Items([Tensor(BATCHED), batch_of(call.run, sample_of(call.run, call["targets"]))]))


@LIBRARY.define("tensorflow.data.Dataset.from_tensor_slices")
def _from_tensor_slices(call: Invocation) -> Value:
    return Pipeline(sample_of(call.run, first_argument(call)))


@LIBRARY.define("tensorflow.data.Dataset.zip")
def _zip(call: Invocation) -> Value:
    def elements(datasets: Value) -> Value:
        if isinstance(datasets, Items) and datasets.exact:
            return Items(call.run.split(member, elements) for member in datasets.values)
        return call.run.items(datasets).typical()

    return Pipeline(
        call.run.split(Items(call.positional) if len(call.positional) > 1 else first_argument(call), elements)
    )


@LIBRARY.define("tensorflow.data.Dataset.from_generator", "generator")
def _from_generator(call: Invocation) -> Value:
    return Pipeline(call.run.items(call.run.call_blindly(call["generator"])).typical())


@LIBRARY.define("tensorflow.data.Dataset.list_files tensorflow.data.TFRecordDataset tensorflow.data.TextLineDataset")
def _from_files(call: Invocation) -> Value:
    return Pipeline(Unknown("they come from data files"))


def _map_over_unknown(call: Invocation) -> Value:
    """A `.map` given a function of (features, label) is taken for a data set's: what it returns is what counts."""
    function = call.run.one(call.positional[1]) if len(call.positional) > 1 else None
    if isinstance(function, Function) and len(function.node.parameters) == 2:
        return Pipeline(call.run.call_blindly(function))
    return call.opaque(first_argument(call).vague().cause)


LIBRARY.methods_of_unknowns.define("map")(_map_over_unknown)


@LIBRARY.define("FixedLenFeature", "shape dtype", within="tensorflow tensorflow.io")
def _record_feature(call: Invocation) -> Value:
    """It stands for the tensor that parsing a record gives for it."""
    shape, dtype = shape_from(call.run, call["shape"]), call.argument("dtype")
    is_number = dtype is not None and "string" not in dtype.text
    return Tensor(shape if is_number else ANY, cause="they come from data files")


LIBRARY.define("parse_single_example", "serialized features", within="tensorflow tensorflow.io")(
    lambda call: call.run.call_method(call["features"], "copy")
)
