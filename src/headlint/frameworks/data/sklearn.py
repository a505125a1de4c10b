"""scikit-learn: data sets, encoders, scalers and splits."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.data.tables import Frame
from headlint.frameworks.labelling import class_count
from headlint.frameworks.layers import receiver, set_fields
from headlint.frameworks.sizes import RowNumbers
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue
from headlint.infer.objects import Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value
from headlint.sites import LabelKind, Labels

define = LIBRARY.define
LIBRARY.packages.add("sklearn")
LIBRARY.renames += [
    (r"^sklearn\.(?:cross_validation|grid_search)\b", "sklearn.model_selection"),
    (r"^sklearn\.datasets\.samples_generator\b", "sklearn.datasets"),
]
LIBRARY.conventional["train_test_split"] = "sklearn.model_selection.train_test_split"


class KnownLabels(NamedTuple):
    """The labels of a published data set: a number of classes, or the range of continuous targets."""

    title: str
    classes: int | None = None
    reaches: tuple[float, float] | None = None
    is_sorted: bool = False

    def at(self, call: Invocation) -> Labels:
        kind = LabelKind.CONTINUOUS if self.reaches else LabelKind.IDS
        return Labels(kind, call.node, self.title, self.classes, self.reaches, is_sorted=self.is_sorted)


DATA_SETS = {
    "load_iris": KnownLabels("the iris data set", 3, is_sorted=True),
    "load_wine": KnownLabels("the wine data set", 3, is_sorted=True),
    "load_digits": KnownLabels("the digits data set", 10),
    "load_breast_cancer": KnownLabels("the breast cancer data set", 2),
    "fetch_olivetti_faces": KnownLabels("the Olivetti faces", 40, is_sorted=True),
    "load_diabetes": KnownLabels("the diabetes data set", reaches=(25, 346)),
    "load_boston": KnownLabels("the Boston housing data set", reaches=(5, 50)),
    "fetch_california_housing": KnownLabels("the California housing data set", reaches=(0.15, 5)),
}


def _load(call: Invocation) -> Value:
    labels = DATA_SETS[call.function_name].at(call)
    labels.classes = call.literal(int, "n_class", default=labels.classes)
    features, target = Tensor((None, None)), Tensor((None,), labels=labels)
    if call.flag("return_X_y"):
        return Items([features, target])
    bunch = DictValue(call.run.cells())
    bunch.entries.update(data=features, target=target)
    return bunch


define(" ".join(DATA_SETS), within="sklearn.datasets")(_load)


def _generated(call: Invocation, kind: LabelKind, classes: int | None, columns: shapes.Shape = ()) -> Value:
    reaches = (-10.0, 10.0) if kind is LabelKind.CONTINUOUS and not call.get("bias") else None
    labels = Labels(kind, call.node, call.function_name, classes, reaches)
    return Items([Tensor((None, None)), Tensor((None, *columns), labels=labels)])


define("make_moons make_circles", within="sklearn.datasets")(lambda call: _generated(call, LabelKind.IDS, 2))
define("sklearn.datasets.make_classification", "n_samples n_features")(
    lambda call: _generated(call, LabelKind.IDS, call.literal(int, "n_classes", default=2))
)


@define("sklearn.datasets.make_blobs", "n_samples n_features centers")
def _make_blobs(call: Invocation) -> Value:
    by_default = None if isinstance(call.get("n_samples"), Items | ListValue) else 3
    return _generated(call, LabelKind.IDS, call.literal(int, "centers", default=by_default))


@define("sklearn.datasets.make_multilabel_classification", "n_samples n_features n_classes")
def _make_multilabel(call: Invocation) -> Value:
    classes = call.literal(int, "n_classes", default=5)
    return _generated(call, LabelKind.MULTI_HOT, classes, (classes,))


@define("sklearn.datasets.make_regression", "n_samples n_features")
def _make_regression(call: Invocation) -> Value:
    targets = call.literal(int, "n_targets", default=1)
    return _generated(call, LabelKind.CONTINUOUS, None, () if targets == 1 else (targets,) if targets else (...,))


# Splits.


def _some_rows(call: Invocation, data: Value) -> Value:
    def rows(one: Value) -> Value:
        if isinstance(one, Frame):
            return one.copy(call.run)
        if isinstance(one, ListValue):
            return ListValue(call.run, Items(call.run.items(one).values, counted=False), one.origin)
        return call.run.item(one, RowNumbers()) if isinstance(one, Tensor) else one.vague()

    return call.run.split(data, rows)


@define("sklearn.model_selection.train_test_split")
def _train_test_split(call: Invocation) -> Value:
    if call.rest is not None:
        return Unknown("an unknown number of arrays is split")
    return call.run.list_of(_some_rows(call, data) for data in call.positional for _ in range(2))


@define("sklearn.utils.shuffle")
def _shuffle(call: Invocation) -> Value:
    shuffled = [_some_rows(call, data) for data in call.positional]
    return shuffled[0] if len(shuffled) == 1 else Items(shuffled)


_FOLDS = "KFold StratifiedKFold GroupKFold RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedShuffleSplit"
LIBRARY.library_class(_FOLDS, within="sklearn.model_selection").methods.define("split")(
    lambda call: call.run.some(Items([RowNumbers(), RowNumbers()]))
)


# Encoders and scalers. Their result is taken for labels only if it is later given as labels.

Encoding = Callable[[Invocation, Instance, Tensor], Tensor]


def _fit(call: Invocation) -> Value:
    set_fields(call, {"fitted()": to_array(call.run, call["data"])})
    return receiver(call)


def _as_table(call: Invocation) -> Tensor:
    data = call.run.one(first_argument(call.without_receiver()))
    return Tensor((None, None)) if isinstance(data, Frame) else to_array(call.run, data)


def _encoder(names: str, parameters: str = "") -> Callable[[Encoding], Encoding]:
    def register(encode: Encoding) -> Encoding:
        def remember(call: Invocation) -> None:
            given = dict(zip(parameters.split(), call.positional[1:], strict=False))
            set_fields(call, given | call.keywords)

        def transform(call: Invocation) -> Value:
            return encode(call, receiver(call), _as_table(call))

        def fit_transform(call: Invocation) -> Value:
            set_fields(call, {"fitted()": (table := _as_table(call))})
            return encode(call, receiver(call), table)

        for name in names.split():
            methods = LIBRARY.library_class(name, within="sklearn.preprocessing").methods
            methods.define("__init__")(remember)
            methods.define("fit", "self data")(_fit)
            methods.define("transform")(transform)
            methods.define("fit_transform")(fit_transform)
        return encode

    return register


def _class_count(encoder: Instance) -> int | None:
    """Of what the encoder was fitted on."""
    fitted = encoder.fields.get("fitted()")
    return class_count(fitted.labels) if isinstance(fitted, Tensor) else None


@_encoder("LabelEncoder")
def _label_encoder(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    return Tensor((None,), labels=Labels(LabelKind.IDS, call.node, "LabelEncoder", _class_count(encoder)))


@_encoder("OneHotEncoder")
def _one_hot_encoder(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    if encoder.fields.keys() & {"drop", "categorical_features"} or (shapes.width(data.shape, 1) or 1) > 1:
        return Tensor((None, None))
    classes = None if "categories" in encoder.fields else _class_count(encoder)
    labels = Labels(LabelKind.ONE_HOT, call.node, "OneHotEncoder", classes)
    labels.may_be_multi_hot = data.shape[1:] == (None,) or (
        data.shape == shapes.ANY and not data.labels
    )  # it may encode several columns
    return Tensor((None, classes), labels=labels)


@_encoder("LabelBinarizer")
def _label_binarizer(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    classes = _class_count(encoder)
    if classes is None:  # two classes give one column, and more give one each
        return Tensor((None, None), cause="LabelBinarizer's result depends on the number of classes")
    kind, columns = (LabelKind.IDS, 1) if classes == 2 else (LabelKind.ONE_HOT, classes)
    return Tensor((None, columns), labels=Labels(kind, call.node, "LabelBinarizer", classes))


@_encoder("MultiLabelBinarizer")
def _multi_label_binarizer(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    if 1 in (shapes.width(data.shape, 1), shapes.width(data.shape, -1)):  # one label a row is one-hot after all
        return Tensor((None, None))
    return Tensor((None, None), labels=Labels(LabelKind.MULTI_HOT, call.node, "MultiLabelBinarizer"))


def _scaled(call: Invocation, encoder: Instance, data: Tensor, reaches: tuple[float, float] | None) -> Tensor:
    shape = data.shape if shapes.rank(data.shape) == 2 else (None, None)
    if data.labels and data.labels.kind is not LabelKind.CONTINUOUS:
        return Tensor(shape)
    return Tensor(shape, labels=Labels(LabelKind.CONTINUOUS, call.node, encoder.type.name, reaches=reaches))


@_encoder("StandardScaler RobustScaler")
def _standard_scaler(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    return _scaled(call, encoder, data, None if encoder.fields.keys() - {"copy", "fitted()"} else (-1.0, 1.0))


@_encoder("MinMaxScaler", "feature_range")
def _min_max_scaler(call: Invocation, encoder: Instance, data: Tensor) -> Tensor:
    if (given := encoder.fields.get("feature_range")) is None:
        return _scaled(call, encoder, data, (0.0, 1.0))
    low, high = (literal(end, float) for end in call.run.unpack(given, 2))
    return _scaled(call, encoder, data, None if low is None or high is None else (low, high))


@LIBRARY.methods_of_unknowns.define("fit_resample", "self X y")
def _resample(call: Invocation) -> Value:
    """imbalanced-learn's samplers, which give two one-hot columns back as one."""
    y = to_array(call.run, call["y"])
    may_shrink = y.labels is not None and y.labels.kind is LabelKind.ONE_HOT and (y.labels.classes or 2) == 2
    return Items([_some_rows(call, call["X"]), Tensor() if may_shrink else _some_rows(call, call["y"])])
