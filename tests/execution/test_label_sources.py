"""scikit-learn's data sets and generators give the labels that the table says."""

import pytest
from comparing import compare, infer
from running import Run

from headlint.frameworks.data.sklearn import DATA_SETS

BUNDLED = [name for name in DATA_SETS if name.startswith("load_") and name != "load_boston"]  # the rest are downloads
CALLS = [
    *(f"{name}(return_X_y=True)" for name in BUNDLED),
    "load_digits(n_class=4, return_X_y=True)",
    "make_moons()",
    "make_circles()",
    "make_blobs()",
    "make_blobs(centers=5)",
    "make_classification()",
    "make_classification(n_classes=3, n_informative=4)",
    "make_multilabel_classification()",
    "make_regression()",
    "make_regression(n_targets=2)",
]
PROGRAM = """\
import torch
from sklearn import datasets
x, y = datasets.{}
model = torch.nn.Linear(x.shape[1], 1)
torch.nn.functional.{}(model(torch.tensor(x).float()), torch.tensor(y))
"""


@pytest.mark.parametrize("call", CALLS)
def test_labels_are_as_inferred(call, tmp_path):
    program = PROGRAM.format(call, "binary_cross_entropy_with_logits")
    known = compare(program, "torch", tmp_path, may_raise=True)
    assert all(known.values()), known
    if reaches := infer(program, tmp_path).sites[0].labels[0].reaches:
        y = Run(program)["y"]
        assert y.min() <= reaches[0] <= reaches[1] <= y.max()
