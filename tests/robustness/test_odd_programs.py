"""Programs on which the analysis once crashed."""

import pytest

import headlint

PROGRAMS = {
    "no classes": "nn.BCELoss()(nn.Linear(8, 5)(x).softmax(1), F.one_hot(y, 0).float())",
    "a list of one empty list": "torch.tensor([[]])",
    "records' methods without a record": """
import typing
argparse.Namespace.__init__()
typing.NamedTuple.__init__()
typing.NamedTuple.__getitem__(1, 2)
""",
    "an empty index": "torch.zeros(3)[()]",
    "a parser that was never set up": """
class Parser(argparse.ArgumentParser):
    def __init__(self): pass
Parser().parse_args()
""",
    "a parser's method without a parser": "argparse.ArgumentParser.add_argument('--logits')",
    "a parser that is lost from sight": """
def recurse(value): recurse(value)
parser = argparse.ArgumentParser()
recurse(parser)
parser.add_argument("--logits")
""",
    "a keyword named self": "keras.wrappers.scikit_learn.KerasClassifier(lambda self: 0, self=1)",
    "special methods without their arguments": """
nn.Sequential().__setattr__()
nn.ModuleList().__setitem__(0)
keras.Model().__setattr__()
torchvision.models.resnet18().__setattr__("fc")
torchvision.datasets.MNIST().__setattr__(name="targets")
""",
    "a pretrained network that was never set up": """
class Net(torchvision.models.ResNet):
    def __init__(self): pass
F.cross_entropy(Net()(x), y)
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_odd_program_hides_no_other_finding(name, tmp_path):
    fault = "F.cross_entropy(nn.Linear(8, 3)(x).softmax(1), y)"
    (tmp_path / "train.py").write_text(f"import argparse, torchvision\n{PROGRAMS[name]}\n{fault}\n")
    result = headlint.check(tmp_path / "train.py")
    assert not result.crashes, result.crashes[0].traceback
    assert (result.findings[-1].code, result.findings[-1].source_line) == ("HL104", fault)
