"""Each parameter that headlint reads by position stands there in the installed library."""

import contextlib
import inspect
import pkgutil
import re

import pytest

import headlint.frameworks  # noqa: F401  (it fills the tables)
from headlint.infer.calls import Builtin
from headlint.infer.objects import Class
from headlint.infer.stdlib import LIBRARY

INSTALLED = ("keras", "tensorflow", "torch", "sklearn", "pandas", "numpy")
# One handler serves functions of several libraries, under one of their names for the parameter.
SYNONYMS = {
    "dim": {"axis", "axes"},
    "axis": {"dim"},
    "y_true": {"target", "y"},
    "y_pred": {"output"},
    "num_classes": {"depth"},
    "n": {"N"},
    "m": {"M"},
    "other": {"x2", "y", "b", "axis2"},
    "keepdim": {"keepdims"},
    "dims": {"axes", "perm", "axis1"},
    "shape": {"newshape"},
    "size": {"indices_or_sections", "num_or_size_splits", "split_size_or_sections"},
    "module": {"tensor", "value"},
    "value": {"module"},
    "index": {"idx"},
    "data": {"X", "y"},
    "target": {"targets"},
}
# A handler that serves several functions names a parameter that these lack in that position.
_ELEMENTWISE = r"(lu6?|sigmoid|tanh|plus|softsign|swish|mish|dropout(\dd)?|_norm)$"
LACKING = {
    "axis": _ELEMENTWISE,
    "dim": _ELEMENTWISE,
    "label_mode": r"\.(\w+_housing|imdb|mnist|reuters)\.load_data$",
    "keepdim": r"^numpy\.(amax|argmax|mean|sum)$|^tensorflow\.(math\.)?argmax$",
    "decimals": r"\.rint$|^tensorflow\.(math\.)?round$",
    "shape": r"^keras\.ops\.view$",
    "other": r"^tensorflow\.transpose$",
    "m": r"^numpy\.identity$",
    "start_dim": r"^numpy\.ravel$",
}
# Here Keras 3 changed the order, and the tables follow Keras 2. No value is valid for both parameters.
KERAS_2_POSITIONS = {
    ("keras.Model.compile", "metrics"),
    ("keras.layers.Conv3DTranspose.__init__", "output_padding"),
    ("keras.layers.Conv3DTranspose.__init__", "data_format"),
}
# These compare outputs with each other. No rule judges them, so their target is never looked at.
PAIR_LOSSES = {f"torch.nn.functional.{name}_loss" for name in ("cosine_embedding", "margin_ranking", "triplet_margin")}
# Keras 3 keeps these only under TensorFlow's name for it.
MOVED = {
    "keras.utils.ImageDataGenerator": "tensorflow.keras.preprocessing.image.ImageDataGenerator",
    "keras.utils.Tokenizer": "tensorflow.keras.preprocessing.text.Tokenizer",
}
OLD_CLASSES = {"keras.layers.CuDNNLSTM", "keras.layers.CuDNNGRU"}


def installed(name):
    for canonical, real in MOVED.items():
        name = name.replace(canonical, real)
    with contextlib.suppress(AttributeError, ImportError):
        return pkgutil.resolve_name(name)


def modelled(package):
    """Each function and method of the package that has a list of parameters."""
    for name, value in sorted(LIBRARY.items()):
        members = {f"{name}.{m}": v for m, v in value.methods.items()} if isinstance(value, Class) else {name: value}
        for dotted, member in members.items():
            if dotted.startswith(f"{package}.") and isinstance(member, Builtin) and member.parameters:
                yield dotted, member.parameters


def positions(function):
    """The parameters that can be given by position; None if Python cannot tell."""
    with contextlib.suppress(TypeError, ValueError):
        found = inspect.signature(function).parameters.values()
        return [one.name for one in found if one.kind <= one.POSITIONAL_OR_KEYWORD]


def misplaced(dotted, ours, theirs):
    for index, name in enumerate(ours):
        if name == "_" or (dotted, name) in KERAS_2_POSITIONS or (index >= len(theirs) and name not in theirs):
            continue
        spellings = {name, *SYNONYMS.get(name, ())}
        if name in ("input", "self") and index == 0:
            continue
        if name in LACKING and re.search(LACKING[name], dotted):
            continue
        if index >= len(theirs) or theirs[index] not in spellings:
            yield f"{dotted}: {name} is not at {index} in ({', '.join(theirs)})"


@pytest.mark.parametrize("package", INSTALLED)
def test_argument_positions(package):
    signatures = [(dotted, ours, positions(installed(dotted))) for dotted, ours in modelled(package)]
    readable = [signature for signature in signatures if signature[2] and signature[0] not in PAIR_LOSSES]
    assert readable
    wrong = [line for signature in readable for line in misplaced(*signature)]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("package", INSTALLED)
def test_classes_exist(package):
    classes = {name for name, value in LIBRARY.items() if isinstance(value, Class) and name.startswith(f"{package}.")}
    assert {name for name in classes if installed(name) is None} <= OLD_CLASSES
