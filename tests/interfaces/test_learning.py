"""`headlint rule` and `headlint guide`."""

import re

import pytest
from samples import SIGMOID, posix_only, without_colour

import headlint
from headlint.cheatsheet import BINARY, CLASS_IDS, MULTI_LABEL, ONE_HOT, REGRESSION, ROWS
from headlint.codes import NAMES

OPTIONS = {
    BINARY: "--predict class --answers one --labels binary",
    CLASS_IDS: "--labels ids",
    ONE_HOT: "--labels one-hot",
    MULTI_LABEL: "--answers several",
    REGRESSION: "--predict number",
}


def test_a_rule_is_found_by_code_or_name(project):
    page = project.run("rule", "HL104").stdout
    assert all(word in page for word in ("double-activation", "Keras", "PyTorch", "```python"))
    assert project.run("rule", "double-activation").stdout == project.run("rule", "hl104").stdout == page


def test_rule_alone_lists_them_all(project):
    assert dict(line.split()[:2] for line in project.run("rule").stdout.splitlines()) == NAMES


@posix_only
def test_on_a_terminal_the_list_says_what_each_rule_finds(project):
    listing = without_colour(project.on_terminal("rule", columns=70))
    assert re.search(r"HL108  softmax-over-batch +error\n +The output's softmax runs over the batch axis\.\n", listing)
    assert max(map(len, listing.splitlines())) <= 70


@posix_only
def test_on_a_terminal_a_right_example_shows_only_what_changes(project):
    page = without_colour(project.on_terminal("rule", "HL101"))
    assert re.search(r'Right:\s+- model = .*"sigmoid".*\s+\+ model = .*"softmax".*\s+In PyTorch', page)


def test_a_rule_says_how_to_silence_it(project):
    [comment] = re.findall("`(# noqa.*)`", project.run("rule", "HL101").stderr)
    assert project.write({"a.py": SIGMOID.replace("])", f"])  {comment}")}).found() == []


def test_an_unknown_rule_suggests_the_nearest(project):
    run = project.run("rule", "single-unit")
    assert run.returncode == 2
    assert "did you mean `single-unit-softmax`?" in run.stderr


@pytest.mark.parametrize("framework", ["keras", "torch"])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.labels)
def test_guide_prints_code_that_is_understood_and_clean(project, row, framework):
    code = project.run("guide", "--framework", framework, *OPTIONS[row].split()).stdout
    assert (row.keras_loss if framework == "keras" else row.torch_loss_class) in code
    if row.label_mode:
        code = re.sub(r"(?ms)^# data =.*", lambda loading: loading[0].replace("# ", ""), code)
    assert max(map(len, code.splitlines())) <= 80
    result = headlint.check(project.write({"a.py": code}).path, headlint.Options(select=["ALL"]))
    assert result.findings == ()
    assert [(site.understood, site.task) for site in result.sites] == [(True, row.task)]


def test_guide_asks_what_the_options_leave_open(project):
    run = project.run("guide", "--units", "7", stdin="1\nperhaps\none\n3\n")
    assert run.stderr.count("?\n") == 3
    assert run.stdout == project.run("guide", "--labels", "one-hot", "--units", "7").stdout
    assert run.stdout.count("num_classes = 7\n") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--predict class", "no answer; give it as --answers one|several"),
        ("--predict number --labels ids", "--labels does not apply with --predict number"),
        ("--labels binary --units 5", "only two classes"),
        ("--labels ids --units 1", "at least two units"),
    ],
)
def test_guide_refuses_what_it_cannot_answer(project, options, message):
    run = project.run("guide", *options.split())
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
