"""Analysis always ends, invents nothing on the way, and still sees the rest of the file."""

import json
import re
import subprocess
import sys
from textwrap import indent

import pytest
from costly_code import COSTLY, lines, nested

import headlint
from headlint.infer import interpreter

FAULTY = """\
faulty = keras.Sequential([keras.layers.Dense(3, activation="sigmoid")])
faulty.compile(loss="categorical_crossentropy")
"""
# Right as it stands, and wrong if the analysis loses its second half.
HEALTHY_START = "healthy = keras.Sequential([keras.layers.Dense(3)])\n"
HEALTHY_END = 'healthy.add(keras.layers.Softmax())\nhealthy.compile(loss="categorical_crossentropy")\n'
LAYOUTS = {
    "at the top level": lambda code: HEALTHY_START + code + HEALTHY_END + FAULTY,
    "in a function": lambda code: (
        function("prepare", HEALTHY_START + code + HEALTHY_END) + "prepare()\n" + function("build", FAULTY)
    ),
}


@pytest.fixture
def small_budget(monkeypatch):
    """The same code runs out of it, only sooner."""
    monkeypatch.setattr(interpreter, "STEPS_PER_FILE", 5_000)


def function(name, body):
    return f"def {name}():\n{indent(body, '    ')}"


def check(folder, **modules):
    (folder / "pyproject.toml").touch()
    for name, text in modules.items():
        (folder / f"{name}.py").write_text("import keras\n" + text)
    result = headlint.check(folder / "train.py")
    assert not result.crashes, result.crashes[0].traceback
    return result


def assert_only_the_fault_is_found(result):
    found = [(finding.code, finding.source_line.split()[0]) for finding in result.findings]
    assert found == [("HL101", "faulty")]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", COSTLY)
def test_costly_code_hides_no_other_finding(name, layout, tmp_path, small_budget):
    assert_only_the_fault_is_found(check(tmp_path, train=LAYOUTS[layout](COSTLY[name])))


@pytest.mark.parametrize("name", ["1,000-term sum", "1,000 elifs on a name", "500 guards", "40 ifs on one name"])
def test_long_but_ordinary_code_hides_no_finding_in_its_own_function(name, tmp_path):
    assert_only_the_fault_is_found(check(tmp_path, train=function("main", COSTLY[name] + FAULTY)))


def test_a_function_that_is_given_up_is_reported_and_its_caller_goes_on(tmp_path):
    result = check(tmp_path, train=function("main", COSTLY["500 early returns"] + FAULTY))
    assert [place.line for place in result.abandoned] == [3]
    assert_only_the_fault_is_found(result)


def test_many_costly_statements_hide_no_later_finding(tmp_path, small_budget):
    assert_only_the_fault_is_found(check(tmp_path, train=COSTLY["exponential call tree"] + "f0()\n" * 10 + FAULTY))


ADD = "add(keras.layers.Softmax())"
COSTLY_LOOPS = nested("for i{n} in 'a', 'b', 'c':", 13, "pass")
FINISHERS = {
    "after a costly call": f"def finish():\n    f0()\n    healthy.{ADD}\nfinish()\n",
    "as an argument": f"def finish(model):\n{indent(COSTLY_LOOPS, '    ')}    model.{ADD}\nfinish(healthy)\n",
    "as a global": f"def finish():\n{indent(COSTLY_LOOPS, '    ')}    healthy.{ADD}\nfinish()\n",
    "under another name": f"alias = healthy\nif True:\n{indent(COSTLY_LOOPS, '    ')}    alias.{ADD}\n",
    "in a list": f"models = [healthy]\nif True:\n{indent(COSTLY_LOOPS, '    ')}    models[0].{ADD}\n",
}


@pytest.mark.parametrize("name", FINISHERS)
def test_a_model_that_abandoned_code_would_finish_is_not_judged(name, tmp_path):
    program = COSTLY["exponential call tree"] + HEALTHY_START + FINISHERS[name]
    result = check(tmp_path, train=program + 'healthy.compile(loss="categorical_crossentropy")\n' + FAULTY)
    assert result.abandoned
    assert_only_the_fault_is_found(result)


def test_a_model_finished_below_the_deepest_call_followed_is_not_judged(tmp_path):
    calls = lines("def f{n}(model):\n    f{next}(model)", 100) + "def f100(model):\n"
    program = calls + "    model.add(keras.layers.Softmax())\n" + HEALTHY_START + "f0(healthy)\n"
    result = check(tmp_path, train=program + 'healthy.compile(loss="categorical_crossentropy")\n' + FAULTY)
    assert_only_the_fault_is_found(result)


def test_a_model_finished_by_deep_recursion_is_not_judged(tmp_path):
    stack = "def stack(model, n):\n    stack(model, n - 1) if n else model.add(keras.layers.Softmax())\n"
    program = stack + HEALTHY_START + 'stack(healthy, 9)\nhealthy.compile(loss="categorical_crossentropy")\n'
    assert_only_the_fault_is_found(check(tmp_path, train=program + FAULTY))


IMPORTS = {
    "itself": {"a": "from a import value\n"},
    "the entry file": {"a": "from train import value\n"},
    "names in a cycle": {"a": "from b import value\n", "b": "from a import value\n"},
    "stars in a cycle": {"a": "from b import *\n", "b": "from a import *\n"},
    "modules in a cycle": {"a": "import b\nvalue = b.value\n", "b": "import a\nvalue = a.value\n"},
    "a chain of 1,000": {"a": "from m0 import value\n"}
    | {f"m{n}": f"import m{n + 1}\nvalue = m{n + 1}.value\n" for n in range(1000)},
    "stars between all of 30": {"a": "from m0 import *\n"}
    | {f"m{n}": lines("from m{n} import *", 30) for n in range(30)},
    "costly code": {"a": COSTLY["exponential call tree"] + "f0()\n" * 10},
}


@pytest.mark.parametrize("name", IMPORTS)
def test_tangled_imports_hide_no_finding(name, tmp_path, small_budget):
    assert_only_the_fault_is_found(check(tmp_path, train="from a import value\nvalue()\n" + FAULTY, **IMPORTS[name]))


def test_link_loops_hide_no_finding(tmp_path):
    (tmp_path / "a.py").symlink_to("b.py")
    (tmp_path / "b.py").symlink_to("a.py")
    (tmp_path / "here").symlink_to(".")
    (tmp_path / "images").symlink_to("images")
    (tmp_path / "deeper.py").write_text("from .here.deeper import value\n")
    program = (
        "import a\nfrom here.deeper import value\nvalue(a.b)\nkeras.utils.image_dataset_from_directory('images')\n"
    )
    assert_only_the_fault_is_found(check(tmp_path, train=program + FAULTY))


def test_inspect_shows_a_spent_budget(tmp_path):
    code = COSTLY["exponential call tree"] + "keras.Sequential([value]).compile(loss='mse')\n"
    (tmp_path / "train.py").write_text(code)
    command = [sys.executable, "-m", "headlint", "inspect", "--output-format", "json"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.search(r"train.py:\d+:1: this statement was too costly to follow", shown.stderr)
    (site,) = json.loads(shown.stdout)
    assert "took too long" in site["unknown"]["head"]
