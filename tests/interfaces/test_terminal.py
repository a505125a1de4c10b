import re

import pytest
from rich.cells import cell_len
from samples import (
    MODEL,
    READS_PROBABILITIES,
    SIGMOID,
    SOFTMAX,
    TRAIN,
    UNKNOWN_HEAD,
    notebook,
    posix_only,
    without_colour,
)

pytestmark = posix_only


def underlined(output):
    """The source text that stands above the carets, measured in terminal cells."""
    lines = without_colour(output).splitlines()
    at = next(index for index, line in enumerate(lines) if "^" in line)
    above = next(line for line in reversed(lines[:at]) if re.match(r" *\d+ \|", line))
    start, end = re.search(r"\^+", lines[at]).span()
    return "".join(char for index, char in enumerate(above) if start <= cell_len(above[:index]) < end)


def test_a_terminal_gets_source_evidence_harm_and_diff(project):
    output = without_colour(project.write({"model.py": MODEL, "train.py": TRAIN}).on_terminal("check", columns=120))
    expected = [
        r"warning\[HL101\]: ",
        r" --> train\.py:4:28\n",
        r"\n4 \| model\.compile\(.*\n  \| +\^+[ |\n]+loss: sparse_categorical_crossentropy",
        r" ::: model\.py:5:63\n",
        r"\n5 \|     return keras.*\n  \| +-+ head: 5 units, sigmoid\n",
        r"\n  = why: \w",
        r"\n  = fix: \w",
        r'\n5 -     return .*"sigmoid"\)\]\)\n5 \+     return .*"softmax"\)\]\)\n',
        r"headlint rule HL101\n",
    ]
    assert [part for part in expected if not re.search(part, output)] == []


def test_the_harm_is_that_of_the_framework_in_use(project):
    in_torch = READS_PROBABILITIES.replace("Softmax(dim=1)", "Sigmoid()")
    project.write({"a.py": SIGMOID, "b.py": in_torch})
    outputs = [project.run("check", "--output-format", "full", name).stdout for name in ("a.py", "b.py")]
    assert [("HL101" in output, "In PyTorch" in output) for output in outputs] == [(True, False), (True, True)]


def test_a_place_in_a_notebook_is_given_in_words(project):
    output = without_colour(project.write({"nb.ipynb": notebook(SIGMOID)}).on_terminal("check"))
    assert " --> nb.ipynb, cell 2, line 3\n" in output


def test_a_call_that_only_leads_to_the_mistake_says_so(project):
    loop = "def train(model):\n    model.compile('adam', loss='categorical_crossentropy')\n"
    main = "from loop import train\nfrom model import build\ntrain(build())\n"
    output = without_colour(project.write({"model.py": MODEL, "loop.py": loop, "main.py": main}).on_terminal("check"))
    assert re.search(r"3 \| train\(build\(\)\)\n +\| \^+ this runs the code below\n", output)


def test_complaints_wrap_between_words(project):
    output = without_colour(project.on_terminal("guide", "--labels", "binary", "--units", "5", columns=50))
    assert output.startswith("error: labels of 0 or 1 allow only two classes;\n       for more, ")


def test_colour_is_for_terminals_and_honours_no_color(project, monkeypatch):
    project.write({"a.py": SIGMOID})
    assert "\x1b[1;33mwarning[HL101]" in project.on_terminal("check")
    assert "\x1b" not in project.run("check", "--output-format", "full").stdout
    monkeypatch.setenv("NO_COLOR", "1")
    for command in (["check"], ["check", "--diff"], ["inspect"], ["rule", "HL101"]):
        assert "\x1b" not in project.on_terminal(*command)


@pytest.mark.parametrize("columns", [40, 80, 200])
@pytest.mark.parametrize(
    "filler", ['name="花の分類"', "\tname=\t'e\u0301'", f"name={'x' * 900!r}"], ids=["wide", "tabs", "long"]
)
def test_marks_line_up_and_lines_fit(project, columns, filler):
    output = project.write({"a.py": SIGMOID.replace("5,", f"5, {filler},")}).on_terminal("check", columns=columns)
    assert underlined(output) == '"sigmoid"'
    assert max(map(cell_len, without_colour(output).splitlines())) <= columns


def test_the_diff_of_stdin_comes_from_stdin(project):
    project.write({"a.py": "# an older text\n"})
    run = project.run("check", "--output-format", "full", "--stdin-filename", "a.py", stdin=SIGMOID)
    assert f"3 + {SOFTMAX.splitlines()[2]}\n" in run.stdout


def test_inspect_wraps_and_then_stacks_its_columns_on_a_narrow_terminal(project):
    project.write({"a.py": SIGMOID, "b.py": UNKNOWN_HEAD})
    table = without_colour(project.on_terminal("inspect", columns=120))
    assert table.startswith("SITE ")
    assert max(map(len, table.splitlines())) <= 120
    narrow = without_colour(project.on_terminal("inspect", columns=50))
    assert "  head    5 units, sigmoid\n" in narrow
    assert max(map(len, narrow.splitlines())) <= 50


def test_progress_shows_only_on_a_terminal_and_only_once_it_is_due(project):
    project.write({"a.py": SOFTMAX, "b.py": SOFTMAX})
    due, not_due = (f"from headlint.report import progress; progress.DELAY = {delay}" for delay in (0, 1000))
    assert re.search("Checking .* 1/2 files", without_colour(project.on_terminal("check", setup=due)))
    assert "Checking" not in project.on_terminal("check", setup=not_due)
    assert "Checking" not in project.run_after(due, "check").stderr
