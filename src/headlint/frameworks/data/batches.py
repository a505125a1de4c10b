"""Sources of batches, and folders of classes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.labelling import any_subset
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Invocation
from headlint.infer.containers import Items
from headlint.infer.dicts import DictValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.stdlib import LIBRARY, path_in_project
from headlint.infer.values import Unknown, Value
from headlint.sites import ClassCount

_SAVED_COUNT = re.compile(r"Found \d+ [a-z ]+ belonging to (\d+) classes")


def each_tensor(run: Interpreter, structure: Value, change: Callable[[Tensor], Value]) -> Value:
    """Change every member of nested tuples and dicts."""

    def changed(one: Value) -> Value:
        if isinstance(one, Items) and one.exact:
            return Items(each_tensor(run, member, change) for member in one.values)
        if isinstance(one, DictValue):
            entries = run.cells()
            entries.update((key, each_tensor(run, member, change)) for key, member in one.entries.items())
            return DictValue(entries)
        return change(to_array(run, one))

    run.spend()
    return run.split(structure, changed)


def subset_of(run: Interpreter, structure: Value) -> Value:
    """What still holds after some samples are picked, perhaps by their class."""
    return each_tensor(run, structure, lambda x: Tensor(x.shape, None, x.labels and any_subset(x.labels), x.cause))


def batch_of(run: Interpreter, sample: Value) -> Value:
    """Samples like this one, stacked."""

    def stacked(tensor: Tensor) -> Value:
        return Tensor((shapes.BATCH, *tensor.shape), None, tensor.labels, tensor.cause)

    return run.split(sample, lambda one: one if type(one) is Unknown else each_tensor(run, one, stacked))


def sample_of(run: Interpreter, arrays: Value) -> Value:
    """One row of each array."""
    return each_tensor(run, arrays, lambda x: Tensor(shapes.without_first(x.shape), None, x.labels, x.cause))


@LIBRARY.define("os.chdir os.rmdir shutil.rmtree")
def _change_folders(call: Invocation) -> None:
    call.run.notes["folders"] = Unknown("what is on the disk now is not what a loader will find")


def classes_in_folder(call: Invocation, folder: Value | None) -> ClassCount | None:
    """The number of subfolders, if the folder is there to be listed."""
    if "folders" in call.run.notes or (path := path_in_project(call, folder)) is None:
        return None
    try:
        with os.scandir(path) as entries:
            count = sum(entry.is_dir() and not entry.name.startswith(".") for entry in entries)
    except (OSError, ValueError):
        return None
    doubt = f"{path.name}/ holds a stray subfolder: check that first, since each one counts as a class"
    return ClassCount(count, f"the subfolders of {path.name}/", doubt) if count > 1 else None


def classes_in_output(call: Invocation) -> ClassCount | None:
    """The count that Keras printed when the running cell was saved, if all of the cell's loaders agree."""
    counts = {int(count) for count in _SAVED_COUNT.findall(call.run.trail[0].source.output)}
    if len(counts) != 1 or (count := counts.pop()) < 2:
        return None
    doubt = "the saved output is out of date or counts a stray subfolder: check that first"
    return ClassCount(count, "the cell's saved output", doubt)
