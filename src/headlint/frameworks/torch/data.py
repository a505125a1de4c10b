"""PyTorch data sets and loaders."""

from __future__ import annotations

from headlint.frameworks.data.batches import batch_of, classes_in_folder, sample_of, subset_of
from headlint.frameworks.data.sklearn import KnownLabels
from headlint.frameworks.layers import assigned, receiver, set_fields
from headlint.frameworks.sizes import EveryRow
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.containers import Items, ListValue, is_slice
from headlint.infer.objects import Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Known, Unknown, Value
from headlint.sites import LabelKind, Labels

DATASET = LIBRARY.library_class("Dataset IterableDataset", within="torch.utils.data")
DATASET.methods.define("__init__")(lambda call: None)
DATASET.methods.define("__iter__")(lambda call: call.run.some(call.run.item(receiver(call), EveryRow())))

# A library's data set, whose samples are all like the one in its field.
_ALIKE = LIBRARY.library_class("TensorDataset", DATASET, within="torch.utils.data")
_LABEL_FIELDS = ("targets", "labels", "samples", "imgs", "data")


@_ALIKE.methods.define("__getitem__", "self index")
def _get_sample(call: Invocation) -> Value:
    sample, index = call.run.attribute(receiver(call), "sample()"), call["index"]
    if is_slice(index):
        return batch_of(call.run, sample)
    is_any_index = isinstance(index, EveryRow | Known)
    return sample if is_any_index or isinstance(sample, Unknown) else subset_of(call.run, sample)


_ALIKE.methods.define("__init__")(
    lambda call: call.run.set_attribute(
        receiver(call), "sample()", sample_of(call.run, call.rest or Items(call.positional[1:]))
    )
)

DATA_SETS = {
    "MNIST": KnownLabels("MNIST", 10),
    "FashionMNIST": KnownLabels("Fashion-MNIST", 10),
    "KMNIST": KnownLabels("KMNIST", 10),
    "USPS": KnownLabels("USPS", 10),
    "SVHN": KnownLabels("SVHN", 10),
    "STL10": KnownLabels("STL-10", 10),
    "EuroSAT": KnownLabels("EuroSAT", 10),
    "CIFAR10": KnownLabels("CIFAR-10", 10),
    "CIFAR100": KnownLabels("CIFAR-100", 100),
    "Food101": KnownLabels("Food-101", 101),
    "Flowers102": KnownLabels("Flowers-102", 102),
    "GTSRB": KnownLabels("GTSRB", 43),
    "EMNIST": KnownLabels("EMNIST"),
    "ImageNet": KnownLabels("ImageNet", 1000),
}


def _sample(call: Invocation, dataset: Value) -> Value:
    return call.run.split(dataset, lambda one: call.run.items(one).typical())


def _alike(call: Invocation, sample: Value) -> Value:
    dataset = Instance(call.run, _ALIKE, call.node)
    dataset.fields["sample()"] = sample
    return dataset


def _labelled_images(call: Invocation, labels: Labels) -> None:
    run, label = call.run, Tensor((), labels=labels)
    transform = call.get("target_transform")
    run.set_attribute(receiver(call), "sample()", Items([Tensor(), run.call(transform, label) if transform else label]))
    name = Unknown("it is the name of a class")
    names = Items([name] * labels.classes) if labels.classes else run.some(name)
    for field in ("targets", "labels", "samples", "imgs"):  # writing to these changes the labels
        run.store(receiver(call).fields, field, all_labels := Tensor((None, ...)))
        all_labels.base = label
    run.store(receiver(call).fields, "classes", ListValue(run, names))


def _set_field(call: Invocation) -> None:
    """Writing to a data set's labels or samples may change what it yields."""
    dataset, name = receiver(call), call.literal(str, "name")
    changes_labels = name in _LABEL_FIELDS if dataset.type.scope else name not in ("sample()", "transform")
    if changes_labels and "sample()" in dataset.fields:
        call.run.store(dataset.fields, "sample()", Unknown(f"the data set's `{name}` is replaced"))
    call.run.store(dataset.fields, name, assigned(call))


def _define_vision_set(name: str, initialise: Builtin) -> None:
    methods = LIBRARY.library_class(name, _ALIKE, within="torchvision.datasets").methods
    methods["__init__"] = initialise
    methods.define("__setattr__", "self name value")(_set_field)


for _name, _known in DATA_SETS.items():
    _define_vision_set(_name, Builtin(lambda call, known=_known: _labelled_images(call, known.at(call))))  # type: ignore[misc]


def _new_image_folder(call: Invocation) -> None:
    is_subclass = receiver(call).type.scope is not None  # which may find its classes in another way
    counted = None if is_subclass else classes_in_folder(call, call.get("root"))
    classes = counted.number if counted else None
    _labelled_images(call, Labels(LabelKind.IDS, call.node, "ImageFolder", classes, counted=counted))


_define_vision_set("ImageFolder", Builtin(_new_image_folder, "self root transform target_transform"))


@LIBRARY.define("torch.utils.data.random_split", "dataset")
def _random_split(call: Invocation) -> Value:
    return call.run.some(call.given("dataset") or Unknown("no data set is given"))


LIBRARY.define("torch.utils.data.Subset", "dataset")(
    lambda call: _alike(call, subset_of(call.run, _sample(call, first_argument(call))))
)
LIBRARY.define("torch.utils.data.ConcatDataset")(
    lambda call: _alike(call, subset_of(call.run, _sample(call, call.run.items(first_argument(call)).typical())))
)

EVERY_CLASS = Value()  # a sampler that leaves no class out
LIBRARY.define("DistributedSampler RandomSampler SequentialSampler WeightedRandomSampler", within="torch.utils.data")(
    lambda call: EVERY_CLASS
)
LOADER = LIBRARY.library_class("DataLoader", within="torch.utils.data")


@LOADER.methods.define("__init__", "self dataset batch_size shuffle sampler batch_sampler num_workers collate_fn")
def _new_loader(call: Invocation) -> None:
    fields = {"dataset": call.given("dataset") or Unknown("no data set is given")}
    for name in ("batch_size", "sampler", "batch_sampler", "collate_fn"):
        if name in call.keywords:
            fields[name] = call.keywords[name]
    set_fields(call, fields)


@LOADER.methods.define("__iter__")
def _batches(call: Invocation) -> Value:
    run, fields = call.run, receiver(call).fields
    given = {
        name: one for name, value in fields.items() if isinstance(name, str) and not _is_none(one := run.narrow(value))
    }
    sample = _sample(call, given.get("dataset") or Unknown("no data set is given"))
    if "batch_sampler" in given or given.get("sampler", EVERY_CLASS) is not EVERY_CLASS:
        sample = run.split(sample, lambda one: one if isinstance(one, Unknown) else subset_of(call.run, one))
    if "collate_fn" in given:
        return run.some(run.call(given["collate_fn"], ListValue(run, run.some(sample))))
    is_batched = "batch_size" in given or "batch_size" not in fields
    return run.some(batch_of(run, sample) if is_batched else sample)


def _is_none(value: Value) -> bool:
    return isinstance(value, Known) and value.value is None
