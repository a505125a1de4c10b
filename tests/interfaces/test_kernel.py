"""`%load_ext headlint`, in a real Jupyter kernel."""

import pytest
from jupyter_client.manager import start_new_kernel
from samples import MODEL, TRAIN, without_colour

# The cells run for real, and Keras need not be installed.
FAKE_KERAS = "import sys, unittest.mock; sys.modules['keras'] = unittest.mock.MagicMock()"
HEAD = 'import keras\nmodel = keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])'
LOSS = 'model.compile("adam", loss="sparse_categorical_crossentropy")\nprint("training")'


@pytest.fixture
def run_cell(project, monkeypatch, tmp_path):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    manager, client = start_new_kernel(cwd=str(project.path))

    def run(code):
        """What the cell printed, in order."""
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply
        return without_colour("".join(message["content"].get("text", "") for message in messages))

    run(FAKE_KERAS)
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_finding_comes_once_before_the_output_of_its_cell(run_cell):
    assert run_cell(HEAD) == ""
    assert run_cell("%load_ext headlint") == ""
    output = run_cell(f"%%time\n{LOSS}")
    assert output.startswith("warning[HL101]: ")
    assert "In [2], line 2\n" in output
    assert "In [4], line 2\n" in output
    assert output.index('"softmax")])') < output.index("\ntraining\n")
    assert run_cell("print('next')") == "next\n"

    assert run_cell(HEAD.replace("sigmoid", "softmax")) == ""
    assert run_cell(LOSS) == "training\n"

    run_cell("%unload_ext headlint")
    assert run_cell(f"{HEAD}\n{LOSS}") == "training\n"


def test_loading_late_reports_only_what_still_stands_and_only_once(run_cell):
    for cell in (HEAD, LOSS, HEAD, LOSS):
        run_cell(cell)
    output = run_cell("%load_ext headlint")
    assert output.count("warning[HL101]") == 1
    assert "--> In [4], line 2\n" in output

    run_cell(HEAD.replace("sigmoid", "softmax"))
    run_cell(LOSS)
    assert run_cell("%reload_ext headlint") == ""
    assert run_cell("print('next')") == "next\n"


def test_project_files_and_settings_count(run_cell, project):
    project.write({"model.py": MODEL, "pyproject.toml": '[tool.headlint]\nignore = ["HL101"]'})
    run_cell("%load_ext headlint")
    assert run_cell(TRAIN) == ""
    project.write({"pyproject.toml": "[tool.headlint]\nignor = []"})
    output = run_cell("%reload_ext headlint")
    assert "did you mean `ignore`?" in output
    assert "::: model.py:5:63" in output


def test_a_bug_of_ours_is_told_once_and_breaks_no_cell(run_cell):
    run_cell("%load_ext headlint")
    run_cell("import headlint.checker; headlint.checker.Session.add_cell = None")
    first = run_cell("print('ran')")
    assert "This is a bug in headlint" in first
    assert first.endswith("ran\n")
    assert run_cell("print('ran')") == "ran\n"
