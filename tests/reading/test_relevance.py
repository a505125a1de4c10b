"""The text filter keeps every file that may train, and few others."""

import subprocess
import sys

import pytest

from headlint.project import Project, files
from headlint.project.relevance import may_train
from headlint.source.documents import read_document

LIBRARY = {
    "lib/__init__.py": "from .engine import fit as run, plot\nfrom .stars import *",
    "lib/engine.py": '''
from . import run, steps

def fit(model):
    return _epoch(model)

def _epoch(model):
    return steps.step(model)

def plot(history):
    """Call this after loss.backward()."""
    return plot(history)  # not CrossEntropyLoss

if __name__ == "__main__":
    fit(None)
''',
    "lib/steps.py": "def step(loss):\n    loss.backward()\n\ndef log(): pass",
    "lib/stars.py": "class Trainer:\n    criterion = nn.NLLLoss()\n\nclass Logger: pass",
    "settings.py": "criterion = nn.BCELoss()",
    "registry.py": """
def register(function): KNOWN[function.__name__] = function
@register
def a(loss): loss.backward()
def create(name): return KNOWN[name]
""",
    "by_name.py": "def a(loss):\n    loss.backward()\n\ndef create(name):\n    return globals()[name]",
    "broken.py": "from lib import run\ndef f(:\n    run()",
    "chain.py": "from lib import run\n" + "".join(f"def link{n + 1}(): link{n}()\n" for n in range(9)) + "link0 = run",
    "mixed.py": """
from lib import run
__all__ = ["criterion", "SIZE", "TRAINERS"]
SIZE = 3
criterion = nn.BCELoss()
TRAINERS = {}
TRAINERS.update(plain=run)
class Base:
    def fit(self): run(self)
class Direct:
    def fit(self): loss.backward()
def score(a, b): return criterion(a, b)
def halve(): return SIZE / 2
""",
    "typed.py": "if TYPE_CHECKING:\n    from lib import run\n\ndef show(step=run): pass",
    "far/away.py": "",
    "torch/__init__.py": "loss.backward()",
}


@pytest.fixture
def keeps(write, tmp_path):
    def check(text):
        project = Project(tmp_path)
        return may_train(project, project.document(write({"scripts/entry.py": text, **LIBRARY})))

    return check


@pytest.mark.parametrize(
    "text",
    [
        "model.compile(loss='mse')",
        "from lib import run\nrun(m)",
        "import lib\nlib.run(m)",
        "import lib.engine\nlib.engine.fit(m)",
        "import lib.steps as s\nf'{s.step(m)}'",
        "from lib import *\nclass Mine(Trainer): pass",
        "from lib import steps\ngetattr(steps, name)(m)",
        "import lib\nlib.__dict__[name](m)",
        "def main():\n    from lib.engine import (plot,\n        fit)\n    fit(m)",
        "from settings import criterion\ncriterion(a, b)",
        "from registry import create\ncreate('a')",
        "from by_name import create\ncreate('a')",
        "from broken import f\nf()",
        "import sys\nsys.path.append(folder)\nimport away",
        "model. compile(loss='mse')",
        "from mixed import score\nscore(a, b)",
        "from mixed import TRAINERS\nTRAINERS[name](m)",
        "from mixed import Direct\nclass Mine(Direct): pass",
        "from mixed import Base\nclass Mine(Base): pass\nMine().fit()",
        "from lib import *\nglobals()[name]()",
        "from chain import link2\nlink2()",
        "from transformers import AutoModelForCausalLM as Net\nNet.from_pretrained(name)",
        "importlib.import_module(name).fit(m)",
        "\0",
        "print(f'the loss is {F.nll_loss(a, b)}')",
        "model.compile('adam', 'mse')  # it's not torch.compile",
        "loss = getattr(nn, 'NLLLoss')",
        "def training_step(self, batch): pass",
    ],
)
def test_kept(keeps, text):
    assert keeps(text)


@pytest.mark.parametrize(
    "text",
    [
        "import os\nprint(os.sep)",
        '"""Uses CrossEntropyLoss."""\nx = 1  # loss.backward()',
        "from lib import run, plot\nplot(h)",
        "import lib\nlib.plot(h)\nlib.steps.log()",
        "from lib import *\nLogger()",
        "import torch\ntorch.ones(1)",
        "raise ValueError('call model.compile() first')",
        "def cross_entropy(a, b): pass",
        "import sys\nsys.path.append(folder)\nimport installed",
        "from mixed import SIZE, halve\nprint(SIZE, halve())",
        "from mixed import Base\nclass Mine(Base): pass",
        "from chain import link2\ndef unused(): link2()",
        "from typed import show\nshow()",
        "from torch.nn import NLLLoss\ndef describe(loss: NLLLoss): pass",
        "import missing\nmissing.fit(m)",
    ],
)
def test_dropped(keeps, text):
    assert not keeps(text)


def test_a_star_import_from_above_the_project_reads_nothing_there(write, tmp_path, monkeypatch):
    entry = write({"project/entry.py": "from .. import *\nrun()", "neighbour/secret.py": "loss.backward()"})
    project, read = Project(tmp_path / "project"), []
    monkeypatch.setattr(files, "read_document", lambda path: read.append(path) or read_document(path))
    assert not may_train(project, project.document(entry))
    assert read == [entry]


def test_an_overlay_changes_the_answer(write, tmp_path):
    entry = write({"entry.py": "from engine import fit\nfit()", "engine.py": "def fit(): pass"})
    project = Project(tmp_path)
    assert not may_train(project, project.document(entry))
    project.overlay(tmp_path / "engine.py", "def fit(): loss.backward()")
    assert may_train(project, project.document(entry))


def test_filtering_imports_nothing_heavy(write):
    program = """
import sys
from pathlib import Path
from headlint.project import Project, relevance
project = Project(Path(sys.argv[1]).parent)
assert not relevance.may_train(project, project.document(Path(sys.argv[1])))
print(*{"libcst", "dataclasses", "headlint.syntax.nodes"} & set(sys.modules))
"""
    entry = write({"entry.py": "from lib import plot\nplot()", **LIBRARY})
    assert subprocess.check_output([sys.executable, "-c", program, entry], text=True).strip() == ""
