import codecs

import pytest
from samples import MODEL, READS_PROBABILITIES, SIGMOID, SOFTMAX, TRAIN, notebook, posix_only

import headlint
from headlint import workspace
from headlint.findings import Fix


def test_fix_writes_counts_and_settles(project):
    project.write({"a.py": SIGMOID + SIGMOID, "b.py": SIGMOID})
    run = project.run("check", "--fix")
    assert (run.returncode, run.stdout) == (0, "")
    assert run.stderr == "Fixed 3 findings in 2 files\nNo findings in 3 training sites\n"
    assert (project.read("a.py"), project.read("b.py")) == (SOFTMAX + SOFTMAX, SOFTMAX)
    assert project.run("check", "--fix").stderr == "No findings in 3 training sites\n"


def test_unsafe_fixes_are_counted_and_written_only_on_request(project):
    run = project.write({"a.py": SIGMOID, "b.py": READS_PROBABILITIES}).run("check", "--fix")
    assert run.returncode == 1
    assert "Fixed 1 finding in 1 file\n1 more can be fixed with --fix --unsafe-fixes\n" in run.stderr
    assert project.read("b.py") == READS_PROBABILITIES
    project.run("check", "--fix", "--unsafe-fixes")
    assert project.read("b.py") != READS_PROBABILITIES
    assert project.found() == []


def test_an_ignored_rule_is_not_fixed(project):
    project.write({"a.py": SIGMOID}).run("check", "--fix", "--ignore", "HL101")
    assert project.read("a.py") == SIGMOID


@pytest.mark.parametrize(
    "saved", [str, str.rstrip, lambda text: text.replace("\n", "\r\n")], ids=["LF", "no end", "CRLF"]
)
def test_diff_writes_nothing_and_applies_as_a_patch(project, saved):
    run = project.write({"src/a.py": saved(SIGMOID)}).run("check", "--diff", stdin=b"")
    assert run.returncode == 1
    assert b"Would fix 1 finding in 1 file" in run.stderr
    assert project.read("src/a.py") == saved(SIGMOID)
    assert project.command("git", "apply", "-p0", stdin=run.stdout).returncode == 0
    assert project.read("src/a.py") == saved(SOFTMAX)


def test_a_notebook_is_diffed_by_cell_and_fixed_in_place(project):
    diff = project.write({"nb.ipynb": notebook("x = 1", SIGMOID)}).run("check", "--diff").stdout
    assert diff.startswith("--- nb.ipynb:cell 3\n+++ nb.ipynb:cell 3\n")
    assert f"\n+{SOFTMAX.splitlines()[2]}\n" in diff
    project.run("check", "--fix")
    assert project.read("nb.ipynb") == notebook("x = 1", SOFTMAX)


@pytest.mark.parametrize("program", [SIGMOID, SOFTMAX], ids=["faulty", "clean"])
def test_stdin_is_fixed_to_stdout(project, program):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    run = project.write({"a.py": SIGMOID}).run("check", "--fix", "--stdin-filename", "a.py", stdin=saved(program))
    assert (run.returncode, run.stdout) == (0, saved(SOFTMAX))
    assert project.read("a.py") == SIGMOID


def test_stdin_never_changes_another_file(project):
    run = project.write({"model.py": MODEL}).run("check", "--fix", "--stdin-filename", "train.py", stdin=TRAIN)
    assert (run.returncode, run.stdout, project.read("model.py")) == (1, TRAIN, MODEL)
    assert "it edits model.py, and only the given text is fixed" in run.stderr


def test_a_change_beyond_the_named_files_is_announced(project):
    run = project.write({"model.py": MODEL, "train.py": TRAIN}).run("check", "--fix", "train.py")
    assert "Changed beyond the files named: model.py\n" in run.stderr
    assert project.read("model.py") == MODEL.replace("sigmoid", "softmax")


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({".gitignore": "model.py"}, []),
        ({}, ["--exclude", "model.py"]),
        ({"pyproject.toml": '[tool.headlint]\nexclude = ["model.py"]'}, ["model.py", "train.py"]),
    ],
)
def test_an_excluded_file_is_never_changed(project, files, arguments):
    run = project.write({"model.py": MODEL, "train.py": TRAIN} | files).run("check", "--fix", *arguments)
    assert (run.returncode, project.read("model.py")) == (1, MODEL)
    assert "HL101 was not fixed: it edits model.py, which is excluded" in run.stderr


@posix_only
def test_a_file_outside_the_project_is_never_changed(project):
    project.write({"../elsewhere.py": SIGMOID})
    (project.path / "a.py").symlink_to("../elsewhere.py")
    assert "outside the project" in project.run("check", "--fix").stderr
    assert project.read("a.py") == SIGMOID


@posix_only
def test_a_file_is_replaced_in_one_step_and_keeps_all_else(project):
    def saved(text):
        return f"# coding: latin-1\n{text}# café".replace("\n", "\r\n").encode("latin-1")

    path = project.path / "a.py"
    path.write_bytes(saved(SIGMOID))
    path.chmod(0o750)
    with path.open("rb") as opened_before:
        project.run("check", "--fix")
        assert opened_before.read() == saved(SIGMOID)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(SOFTMAX), 0o750)


def test_a_fix_in_two_files_is_not_written_by_half(project):
    train = (
        TRAIN.replace("sparse_categorical", "binary") + "import keras\nmodel.fit(x, keras.utils.to_categorical(y))\n"
    )
    project.write({"model.py": MODEL, "train.py": train})
    (project.path / "train.py").chmod(0o444)
    assert "train.py is read-only" in project.run("check", "--fix", "--unsafe-fixes").stderr
    assert (project.read("model.py"), project.read("train.py")) == (MODEL, train)

    (project.path / "train.py").chmod(0o644)
    assert "Fixed 1 finding in 2 files" in project.run("check", "--fix", "--unsafe-fixes").stderr


def test_a_file_saved_during_the_run_is_left_alone_and_the_others_are_fixed(project, monkeypatch):
    from headlint import fixing

    write_all = fixing.write_all

    def save_first(rewrites):
        project.write({"a.py": SIGMOID + "# typed meanwhile\n"})
        write_all(rewrites)

    monkeypatch.setattr(fixing, "write_all", save_first)
    outcome = headlint.fix(project.write({"a.py": SIGMOID, "b.py": SIGMOID}).path)
    assert (project.read("a.py"), project.read("b.py")) == (SIGMOID + "# typed meanwhile\n", SOFTMAX)
    assert outcome.fixed == 1
    assert "changed" in outcome.refused[outcome.after.findings[0]]


@pytest.fixture
def spoil_fixes(monkeypatch):
    """Makes the rules propose another activation, in `bad.py` or `model.py`, to stand for a faulty rule."""

    def install(activation):
        def spoiled(finding):
            edits = [
                edit._replace(new=edit.new.replace("softmax", activation))
                if edit.location.path.endswith(("bad.py", "model.py"))
                else edit
                for edit in finding.fix.edits
            ]
            return finding._replace(fix=Fix("spoil it", "safe", tuple(edits)))

        def check(*arguments):
            report = check_file(*arguments)
            return report._replace(findings=tuple(map(spoiled, report.findings)))

        check_file = workspace.check_file
        monkeypatch.setattr(workspace, "check_file", check)

    return install


@pytest.mark.parametrize(
    ("activation", "reason"),
    [('"(', "would not parse"), ("relu", "would bring HL107"), ("sigmoid", "would not remove the finding")],
)
def test_a_fix_that_does_not_help_is_dropped_and_its_neighbours_are_kept(project, spoil_fixes, activation, reason):
    spoil_fixes(activation)
    outcome = headlint.fix(project.write(dict.fromkeys(["a.py", "bad.py", "c.py"], SIGMOID)).path)
    assert [project.read(name) for name in ("a.py", "bad.py", "c.py")] == [SOFTMAX, SIGMOID, SOFTMAX]
    [given] = outcome.refused.values()
    assert reason in given


def test_a_fix_may_not_break_an_importer_that_nobody_named(project):
    tagger = TRAIN.replace("sparse_categorical", "binary")
    project.write({"model.py": MODEL, "train.py": TRAIN, "tagger.py": tagger})
    project.run("check", "--fix", "--unsafe-fixes", "train.py")
    assert project.found("tagger.py") == []
