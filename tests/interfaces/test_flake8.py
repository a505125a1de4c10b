import sys

import pytest
from samples import LOGIT_ACCURACY, MODEL, ONE_UNIT, SIGMOID, TRAIN, UNRELATED


def flake8(project, *arguments, **options):
    return project.command(sys.executable, "-m", "flake8", "--extend-ignore", "E,W,F", *arguments, **options).stdout


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_flake8_gives_the_lines_that_the_command_gives(project, jobs):
    files = {"a.py": "\ufeff" + ONE_UNIT.replace("\n", "\r\n"), "model.py": MODEL, "train.py": TRAIN, "z.py": UNRELATED}
    lines = flake8(project.write(files), "--jobs", jobs, *files)
    assert lines == project.run("check").stdout
    assert lines.count("\n") == 2


def test_flake8_checks_stdin_and_not_the_saved_file(project):
    project.write({"model.py": MODEL, "train.py": UNRELATED})
    assert flake8(project, "--stdin-display-name", "train.py", "-", stdin=TRAIN).startswith("train.py:4:28: HL101")


def test_noqa_on_the_head_works_from_another_file(project):
    assert flake8(project.write({"model.py": MODEL.replace("])", "])  # noqa: HL101"), "train.py": TRAIN})) == ""


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ("", ["HL101"]),
        ("--select HL", ["HL101"]),
        ("--ignore E501", ["HL101"]),
        ("--ignore HL1", []),
        ("--extend-select HL306", ["HL101", "HL306"]),
    ],
)
def test_the_options_of_flake8_govern(project, options, codes):
    project.write({"a.py": SIGMOID, "b.py": LOGIT_ACCURACY, "pyproject.toml": '[tool.headlint]\nignore = ["HL101"]'})
    assert [line.split()[1] for line in flake8(project, *options.split()).splitlines()] == codes
