"""The PyTorch tables, against the installed PyTorch."""

import contextlib
import inspect
import warnings

import numpy as np
import pytest
import torch
from comparing import infer
from formulas import NUMBERS, WIDE_RANGE, assert_has_reach, assert_is_of_kind
from torch import nn

from headlint import cheatsheet
from headlint.frameworks.activations import HIDDEN
from headlint.frameworks.torch import losses
from headlint.sites import Family, StepKind

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def on_arrays(loss):
    return lambda labels, output: loss(torch.from_numpy(output), torch.from_numpy(labels))


def both_forms(class_name, function_name):
    options = {"reduction": "batchmean"} if function_name == "kl_div" else {}
    function = getattr(nn.functional, function_name)
    return on_arrays(getattr(nn, class_name)(**options)), on_arrays(lambda *pair: function(*pair, **options))


@pytest.mark.parametrize("row", losses.ROWS, ids=lambda row: row[0])
def test_losses_compute_what_their_row_says(row):
    class_name, function_name, kind = row
    assert f"F.{function_name}(" in inspect.getsource(getattr(nn, class_name).forward)
    for loss in both_forms(class_name, function_name):
        assert_is_of_kind(loss, kind)


@pytest.mark.parametrize("row", [row for row in losses.ROWS if row[2].family is not Family.OTHER], ids=lambda r: r[0])
def test_which_losses_broadcast(row):
    class_name, function_name, kind = row
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with contextlib.suppress(RuntimeError, ValueError):
            both_forms(class_name, function_name)[0](NUMBERS[:, 0] / 10, NUMBERS[:, :1] / 10)
    assert any("broadcasting" in str(warning.message) for warning in caught) == kind.broadcasts


def test_every_loss_has_a_row():
    offered = {name for name in dir(nn) if name.endswith("Loss")}
    own_layers_or_functions = {"AdaptiveLogSoftmaxWithLoss", "LinearCrossEntropyLoss", "TripletMarginWithDistanceLoss"}
    assert offered - own_layers_or_functions == {row[0] for row in losses.ROWS}


@pytest.mark.parametrize("name", [name for name in HIDDEN if hasattr(nn.functional, name) and name != "prelu"])
def test_activation_ranges(name):
    assert_has_reach(name, getattr(nn.functional, name)(torch.from_numpy(WIDE_RANGE)).numpy())


@pytest.mark.parametrize("name", nn.modules.activation.__all__)
def test_activation_layers_are_unknown_or_apply_the_function_inferred(name, tmp_path):
    program = f"from torch import nn\nnn.MSELoss()(nn.Sequential(nn.Linear(8, 3), nn.{name}())(x), y)\n"
    head = infer(program, tmp_path).sites[0].head
    if head is None:
        assert name not in ("Sigmoid", "Softmax", "LogSoftmax", "ReLU", "Tanh")
        return
    (step,) = head.steps
    inputs = torch.from_numpy(WIDE_RANGE).reshape(1, -1, *([1, 1] if name == "Softmax2d" else []))
    layer = getattr(nn, name)().eval()
    outputs = layer(inputs).detach()
    assert np.allclose(outputs, getattr(nn.functional, step.name)(inputs, *layer.parameters()).detach())
    assert step.reach[0] <= outputs.min() <= outputs.max() <= step.reach[1]
    assert (step.kind is StepKind.HIDDEN) == (step.name in HIDDEN)


@pytest.mark.parametrize("row", cheatsheet.ROWS, ids=lambda row: row.labels)
def test_the_cheat_sheet_names_one_loss(row):
    assert (row.torch_loss_class, row.torch_loss_function) in {names[:2] for names in losses.ROWS}
