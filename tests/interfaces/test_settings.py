import pytest
from samples import LOGIT_ACCURACY, ONE_UNIT, SIGMOID, UNRELATED, posix_only

FOUR_CODES = {"a.py": SIGMOID, "b.py": ONE_UNIT, "c.py": LOGIT_ACCURACY, "d.py": SIGMOID + "def (\n"}


def settings(table):
    return {"pyproject.toml": f"[tool.headlint]\n{table}\n"}


@pytest.mark.parametrize(
    ("table", "options", "codes"),
    [
        ("", "", "HL101 HL102 HL901"),
        ("", "--select HL102", "HL102 HL901"),
        ("", "--select HL", "HL101 HL102 HL901"),
        ("", "--select ALL --ignore HL9", "HL101 HL102 HL306"),
        ("", "--ignore HL901,sigmoid-for-exclusive-classes", "HL102"),
        ("", "--ignore HL --extend-select HL102 --extend-select HL306", "HL102 HL306"),
        ('select = ["HL101", "HL102"]\nignore = ["HL101", "HL901"]', "", "HL102"),
        ('extend-select = ["HL306"]\nignore = ["HL1"]', "", "HL306 HL901"),
        ('ignore = ["HL101", "HL901"]', "--select HL101", "HL101"),
        ('ignore = ["HL101"]', "--isolated", "HL101 HL102 HL901"),
        ('per-file-ignores = {"[ab].py" = ["HL102"], "d.*" = ["ALL"]}', "", "HL101"),
    ],
)
def test_rule_selection(project, table, options, codes):
    project.write(FOUR_CODES | settings(table))
    assert [code for _, code in project.found(*options.split())] == codes.split()


@pytest.mark.parametrize(
    ("program", "table", "options", "status"),
    [
        (SIGMOID, 'fail-on = "error"', [], 0),
        (ONE_UNIT, 'fail-on = "error"', [], 1),
        (ONE_UNIT, "", ["--fail-on", "never"], 0),
        (SIGMOID, 'fail-on = "never"', ["--fail-on", "warning"], 1),
    ],
    ids=["warning passes", "error fails", "never", "the option wins"],
)
def test_fail_on_sets_the_status_and_hides_nothing(project, program, table, options, status):
    run = project.write({"a.py": program} | settings(table)).run("check", *options)
    assert run.returncode == status
    assert run.stdout.startswith("a.py:3:")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("extend_select = []", "unknown setting `extend_select`; did you mean `extend-select`?"),
        ('ignore = ["HL1O4"]', "unknown rule `HL1O4`; did you mean `HL104`?"),
        ('ignore = ["double-activaton"]', "did you mean `double-activation`?"),
        ('per-file-ignores = {"a.py" = ["E501"]}', "unknown rule `E501`"),
        ('fail-on = "errors"', "did you mean `error`?"),
        ('select = "HL101"', "`select` must be a list of strings"),
        ('per-file-ignores = ["a.py"]', "`per-file-ignores` must be a table"),
        ('exclude = ["!"]', "bad path pattern"),
        ("select = [", "is not valid TOML"),
    ],
)
def test_a_bad_setting_exits_2_and_names_its_file(project, table, message):
    run = project.write({"a.py": UNRELATED} | settings(table)).run("check", "a.py")
    assert run.returncode == 2
    assert "pyproject.toml" in run.stderr
    assert message in run.stderr


def test_each_file_takes_the_nearest_table(project):
    project.write({"a.py": SIGMOID, "own/b.py": SIGMOID, "inherits/c.py": SIGMOID} | settings('ignore = ["HL101"]'))
    project.write({"own/pyproject.toml": "[tool.headlint]\n", "inherits/pyproject.toml": "[tool.ruff]\n"})
    assert project.found() == [("own/b.py", "HL101")]
    assert project.found(cwd=project.path / "inherits") == []


def test_settings_saved_on_windows_are_read(project):
    project.write({"a.py": SIGMOID, "pyproject.toml": '\ufeff[tool.headlint]\r\nignore = ["HL101"]\r\n'})
    assert project.found() == []


def test_config_option_replaces_the_nearest_file(project):
    project.write({"a.py": SIGMOID, "b.py": ONE_UNIT, "lint.toml": 'ignore = ["HL102"]'} | settings('ignore = ["HL"]'))
    assert project.found("--config", "lint.toml") == [("a.py", "HL101")]
    assert "cannot read" in project.run("check", "--config", "absent.toml").stderr


def checked(project, *arguments, **options):
    return [path for path, _ in project.found(*arguments, **options)]


def test_environments_and_checkpoints_are_skipped_unless_named(project):
    hidden = ["my-env/lib/a.py", ".venv/a.py", ".ipynb_checkpoints/a.py", "conda/a.py", "._a.py"]
    project.write(dict.fromkeys([*hidden, "env/a.py"], SIGMOID) | {"my-env/pyvenv.cfg": "", "conda/conda-meta/x": ""})
    assert checked(project) == ["env/a.py"]
    assert checked(project, *hidden) == sorted(hidden)


def test_gitignore_is_read_as_git_reads_it(project):
    names = ["data/keep.py", "src/old_a.py", "src/old_kept.py", "src/top.py", "top.py", "mine.py"]
    project.write(dict.fromkeys(names, SIGMOID) | {"src/.gitignore": "!old_kept.py\n", ".git/info/exclude": "mine.py"})
    project.write({".gitignore": "data/\r\n!data/keep.py\r\nold_*\r\nmalformed\\\n/top.py\r\n"})
    assert checked(project) == ["src/old_kept.py", "src/top.py"]
    assert checked(project, cwd=project.path / "src") == ["old_kept.py", "top.py"]
    assert checked(project, "data", "top.py") == ["data/keep.py", "top.py"]


def test_exclude_applies_to_searches_and_not_to_named_files(project):
    project.write(dict.fromkeys(["legacy/a.py", "src/legacy/b.py", "src/c.py"], SIGMOID))
    project.write(settings('exclude = ["./legacy"]'))
    assert checked(project) == ["src/c.py", "src/legacy/b.py"]
    assert checked(project, "--exclude", "c.py") == ["src/legacy/b.py"]
    assert checked(project, "legacy/a.py") == checked(project, "legacy") == ["legacy/a.py"]
    assert checked(project, "--exclude", f"{project.path.name},b.py") == ["src/c.py"]


def test_a_folder_that_cannot_be_searched_is_named(project):
    # Taking away its permissions would not stop root.
    setup = """
import os
def scandir(folder, real=os.scandir):
    if str(folder).endswith("locked"):
        raise PermissionError(13, "Permission denied")
    return real(folder)
os.scandir = scandir
"""
    run = project.write({"locked/a.py": SIGMOID, "b.py": SIGMOID}).run_after(setup, "check")
    assert run.stdout.startswith("b.py:3:60: HL101")
    assert "locked: Permission denied" in run.stderr


@posix_only
def test_links_neither_loop_nor_repeat_a_file(project):
    project.write({"a.py": SIGMOID})
    for link, target in {"loop": ".", "same.py": "a.py", "dangling.py": "gone.py", "self.py": "self.py"}.items():
        (project.path / link).symlink_to(target)
    assert checked(project) == ["a.py"]
