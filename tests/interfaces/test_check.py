import json
import re

import pytest
from samples import (
    MODEL,
    ONE_UNIT,
    READS_PROBABILITIES,
    REPOSITORY,
    SIGMOID,
    SOFTMAX,
    TRAIN,
    UNKNOWN_HEAD,
    UNRELATED,
    Folder,
    notebook,
)

TRAINS_ITSELF = SIGMOID.replace("\nmodel", "\n    model").replace("keras\n\n", "keras\ndef train():\n")


def test_a_finding_is_one_line_on_stdout_and_exits_1(project):
    run = project.write({"train.py": SIGMOID}).run("check")
    assert re.fullmatch(r"train\.py:3:60: HL101 .+; .+\n", run.stdout)
    assert run.stderr == "1 can be fixed with --fix\n1 finding in 1 training site\n"
    assert run.returncode == 1


@pytest.mark.parametrize(
    ("files", "summary"),
    [
        ({"a.py": SOFTMAX}, "No findings in 1 training site"),
        ({"a.py": UNKNOWN_HEAD}, "No findings in 1 training site; 1 site not understood (see headlint inspect)"),
        ({"a.py": UNRELATED, "b.py": ""}, "No findings; no training site found in 2 files"),
        ({"notes.txt": SIGMOID}, "No Python files or notebooks to check"),
    ],
)
def test_a_clean_run_says_how_much_it_understood(project, files, summary):
    run = project.write(files).run("check")
    assert (run.returncode, run.stdout, run.stderr) == (0, "", summary + "\n")


def test_a_preview_points_to_the_preview_of_unsafe_fixes(project):
    project.write({"a.py": READS_PROBABILITIES})
    assert "1 can be shown with --diff --unsafe-fixes\n" in project.run("check", "--diff").stderr
    assert "+model = nn.Sequential(nn.Linear(4, 3))" in project.run("check", "--diff", "--unsafe-fixes").stdout


def test_json_has_the_documented_shape(project):
    [finding] = json.loads(project.write({"train.py": SIGMOID}).run("check", "--output-format", "json").stdout)
    place = {"path": "train.py", "cell": None, "line": 3, "column": 60, "end_line": 3, "end_column": 69}
    rule = {"code": "HL101", "name": "sigmoid-for-exclusive-classes", "severity": "warning"}
    assert finding.items() >= {**rule, **place}.items()
    assert {(related["role"], related["line"]) for related in finding["related"]} == {("head", 3), ("loss", 4)}
    assert finding["fix"]["safety"] == "safe"
    assert finding["message"].endswith(finding["fix"]["message"])
    [edit] = finding["fix"]["edits"]
    assert SIGMOID.replace(edit["old"], edit["new"]) == SOFTMAX


def test_notebook_cells_count_from_one_over_all_cells(project):
    run = project.write({"nb.ipynb": notebook("%pip install keras", SIGMOID)}).run("check")
    assert run.stdout.startswith("nb.ipynb:cell 3:3:60: HL101 ")


def test_the_fixtures_show_what_they_say():
    assert Folder(REPOSITORY / "fixtures").found() == [
        ("digits.ipynb", "HL201"),
        ("flowers.py", "HL101"),
        ("torch_project/train.py", "HL104"),
    ]


def test_an_unreadable_file_costs_only_itself(project):
    project.write({"a.py": SIGMOID + "print 'python 2'\n", "b.py": SIGMOID})
    assert project.found() == [("a.py", "HL901"), ("b.py", "HL101")]


def test_an_unreadable_cell_can_be_set_aside_as_its_message_says(project):
    saved = json.loads(notebook("Next we train the model", SOFTMAX))
    assert "or make it a Markdown or raw cell" in project.write({"nb.ipynb": json.dumps(saved)}).run("check").stdout
    saved["cells"][1]["cell_type"] = "raw"
    assert project.write({"nb.ipynb": json.dumps(saved)}).found() == []


def test_a_mistake_seen_from_several_files_is_reported_once_nearest_the_head(project):
    caller = "from pkg.model import train\ntrain()\n"
    project.write({"pkg/model.py": TRAINS_ITSELF, "a.py": caller, "pkg/z.py": caller})
    assert project.found() == [("pkg/model.py", "HL101")]
    assert project.found("a.py", "pkg/z.py") == [("pkg/z.py", "HL101")]
    assert project.found("a.py") == [("a.py", "HL101")]
    assert project.run("check").stderr.endswith("1 finding in 1 training site\n")


def test_one_head_under_two_losses_is_two_findings(project):
    project.write({"model.py": MODEL, "a.py": TRAIN, "b.py": TRAIN})
    assert project.found() == [("a.py", "HL101"), ("b.py", "HL101")]


def test_importers_adds_only_findings_that_involve_the_named_file(project):
    project.write({"model.py": MODEL, "train.py": TRAIN + ONE_UNIT, "other.py": SIGMOID})
    assert project.found("model.py") == []
    assert project.found("--importers", "model.py") == [("train.py", "HL101")]


def test_importers_leaves_excluded_files_alone(project):
    project.write({"model.py": MODEL, "train.py": TRAIN})
    assert project.found("--importers", "model.py", "--exclude", "train.py") == []


def test_stdin_stands_for_the_named_file(project):
    project.write({"src/model.py": MODEL, "src/train.py": UNRELATED})
    assert project.found("-", "--stdin-filename", "src/train.py", stdin=TRAIN) == [("src/train.py", "HL101")]
    assert project.found("--stdin-filename", "new.ipynb", stdin=notebook(SIGMOID)) == [("new.ipynb", "HL101")]
    assert project.found("-", stdin=SIGMOID) == [("stdin", "HL101")]


def test_options_may_stand_between_paths(project):
    project.write({"a.py": SIGMOID, "b.py": ONE_UNIT, "-c.py": ONE_UNIT})
    assert project.found("a.py", "--ignore", "HL101", "b.py") == [("b.py", "HL102")]
    assert project.found("--", "-c.py") == [("-c.py", "HL102")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.py"], "missing.py does not exist"),
        (["check", "-", "a.py"], "stdin cannot be checked together with other paths"),
        (["check", "--jobs", "many"], "`many` is not a whole number above 0"),
        (["check", "--output-format", "xml"], "invalid choice"),
        (["a.py"], "run `headlint check a.py`"),
        (["chek"], "did you mean `check`?"),
        (["fix"], "run `headlint check --fix`"),
        (["HL101"], "run `headlint rule HL101`"),
        (["xyz"], "choose from check, inspect, rule, guide"),
        ([], "usage: headlint"),
    ],
)
def test_bad_usage_exits_2(project, arguments, message):
    run = project.write({"a.py": SIGMOID}).run(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_an_unrelated_file_loads_nothing_heavy(project):
    setup = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    project.write({"a.py": UNRELATED, "pyproject.toml": "[project]\nname = 'a'\n"})
    loaded = set(project.run_after(setup, "check", "a.py").stdout.split())
    assert "headlint.checker" in loaded
    heavy = {
        "libcst",
        "rich",
        "pathspec",
        "tomli",
        "multiprocessing",
        "dataclasses",
        "headlint.rules.catalogue",
        "headlint.infer",
    }
    assert loaded & heavy == set()
