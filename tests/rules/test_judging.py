"""What a finding carries beyond its code: related places, notes on its fix, and the summaries of the sites."""

import subprocess
import sys

import pytest

from headlint.checker import check_file
from headlint.project import Project

MODEL = "from torch import nn\n\nnet = nn.Sequential(nn.Linear(8, 5), nn.Softmax(dim=1))\n"
TRAIN = """\
import torch
from model import net

criterion = torch.nn.CrossEntropyLoss()
criterion(net(x), torch.randint(0, 5, (32,)))
"""


@pytest.fixture
def check(tmp_path):
    def run(train, **modules):
        for name, text in {"train": train, **modules}.items():
            (tmp_path / f"{name}.py").write_text(text)
        report = check_file(Project(tmp_path), tmp_path / "train.py")
        assert report.crash is None, report.crash
        return report

    return run


def test_head_loss_and_labels_are_related_in_any_file(check, tmp_path):
    (finding,) = check(TRAIN, model=MODEL).findings
    assert [(place.role, place.location.path, place.location.line, place.message) for place in finding.related] == [
        ("head", str(tmp_path / "model.py"), 3, "5 units, softmax"),
        ("loss", str(tmp_path / "train.py"), 4, "CrossEntropyLoss, takes raw scores (logits)"),
        ("labels", str(tmp_path / "train.py"), 5, "integer class ids, 5 classes, from randint"),
    ]
    assert finding.source_line == "criterion = torch.nn.CrossEntropyLoss()"
    assert finding.problem.endswith("(see model.py:3)")


def test_fix_names_the_code_that_reads_probabilities(check):
    report = check(TRAIN + "confident = net(x) > 0.9\n", model=MODEL)
    (finding,) = report.findings
    assert (
        finding.fix.message == "remove the softmax (line 6 reads the output as probabilities, so apply softmax there)"
    )
    assert [place.location.line for place in finding.related if place.role == "use"] == [6]


@pytest.mark.parametrize("reader", ["out[0] > best", "total = 100 * out", "table['p'] = out", "text = f'{out}'"])
@pytest.mark.parametrize(("header", "footer"), [("for _ in epochs:", ""), ("def main():", "main()")])
def test_a_reader_is_named_by_its_own_line(check, header, reader, footer):
    (finding,) = check(f"{TRAIN}{header}\n    out = net(x)\n    {reader}\n{footer}\n", model=MODEL).findings
    assert "line 8 reads the output" in finding.fix.message


def test_fix_names_an_importer_that_was_not_followed(check):
    (finding,) = check(TRAIN, model=MODEL, serve="from model import net\n").findings
    assert finding.fix.message == "remove the softmax (serve.py may use this code too, so check it)"


@pytest.mark.parametrize(
    ("loss", "severity"),
    [("nn.BCELoss()", "error"), ("nn.BCEWithLogitsLoss()", "warning")],
)
def test_hidden_activation_is_an_error_only_where_the_loss_takes_probabilities(check, loss, severity):
    (finding,) = check(f"from torch import nn\n{loss}(nn.Sequential(nn.Linear(8, 1), nn.ReLU())(x), y)\n").findings
    assert (finding.code, finding.severity) == ("HL107", severity)


@pytest.mark.parametrize(("units", "severity"), [(9, "error"), (12, "warning")])
def test_spare_units_are_only_a_warning(check, units, severity):
    digits = "from sklearn.datasets import load_digits\nx, y = load_digits(return_X_y=True)"
    (finding,) = check(f"{digits}\nF.cross_entropy(nn.Linear(64, {units})(x), torch.tensor(y))\n").findings
    assert (finding.code, finding.severity) == ("HL203", severity)


def test_site_met_by_several_calls_has_one_summary(check):
    program = """\
import torch.nn.functional as F
from model import net

def step(model, x):
    return F.cross_entropy(model(x), y)

step(net, first), step(net, second)
"""
    (site,) = check(program, model=MODEL).sites
    assert (site.location.line, site.task, site.codes) == (5, "multi-class", ("HL104",))
    assert site.head.details == {"layer": "Linear", "units": 5, "activation": "softmax"}
    assert list(site.unknown) == ["labels"]


def test_clean_file_does_not_import_the_fixer(tmp_path):
    (tmp_path / "train.py").write_text("from torch import nn\nnn.MSELoss()(nn.Linear(8, 1)(x), y)\n")
    code = "import sys, headlint; headlint.check('train.py'); print('headlint.fixes' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout == "False\n"


def test_a_loss_that_is_computed_in_another_file_is_shown_there_too(check, tmp_path):
    loop = "def step(net, criterion):\n    criterion(net(x), y).backward()\n"
    train = "import torch\nfrom loop import step\nfrom model import net\n\nstep(net, torch.nn.CrossEntropyLoss())\n"
    (finding,) = check(train, model=MODEL, loop=loop).findings
    losses = [(related.location.path, related.location.line) for related in finding.related if related.role == "loss"]
    assert losses == [(str(tmp_path / "train.py"), 5), (str(tmp_path / "loop.py"), 2)]


def test_a_function_that_only_wraps_a_loss_is_no_site(check):
    wrapper = "def loss(scores, y):\n    return F.cross_entropy(scores.view(-1, 3), y)\n"
    assert not check(wrapper).sites
    (site,) = check("def step(model, x, y):\n    return F.cross_entropy(model(x), y)\n").sites
    assert "argument `model`" in site.unknown["head"]


def test_a_model_in_a_broken_module_is_unknown_for_that_reason(check):
    (site,) = check(TRAIN, model=MODEL + 'print "done"\n').sites
    assert site.unknown["head"].startswith("model.py cannot be read: ")
    assert "Python 2" in site.unknown["head"]


def test_relu_with_unknown_labels_may_be_a_regression(check):
    model = "model = keras.Sequential([keras.layers.Dense(4, activation='relu')])"
    (finding,) = check(f"import keras\n{model}\nmodel.compile(loss='categorical_crossentropy')\n").findings
    assert finding.fix.message.endswith("softmax, or use a regression loss if the targets are quantities")


def test_models_built_in_a_loop_are_not_said_to_be_hidden_layers(check):
    train = """\
from torch import nn

class Net(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(8, 5), nn.Softmax(dim=1))

for net in [Net() for _ in range(3)]:
    nn.CrossEntropyLoss()(net(x), y)
"""
    (finding,) = check(train).findings
    assert "line 7 builds Net in a loop, so if the copies feed one another" in finding.fix.message
