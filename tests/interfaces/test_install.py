"""headlint as users get it: from a git URL or a wheel, into a clean environment. Run with `-m install`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from samples import MODEL, REPOSITORY, SIGMOID, SOFTMAX, TRAIN, Folder, notebook, posix_only

pytestmark = [pytest.mark.install, posix_only]
OLDEST = (3, 10)


def succeed(folder, *argv):
    run = folder.command(*argv)
    assert run.returncode == 0, run.stdout + run.stderr
    return run


def commit(folder):
    succeed(folder, "git", "init", "-q")
    succeed(folder, "git", "add", ".")
    succeed(folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository that holds the working tree, committed or not."""
    folder = Folder(tmp_path_factory.mktemp("clone"))
    shutil.copytree(REPOSITORY / "src", folder.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(REPOSITORY / name, folder.path)
    commit(folder)
    return folder.path


@pytest.fixture(scope="module")
def pythons():
    """Each Python 3 on the path or under pyenv that can make an environment, by version."""
    on_path = filter(None, (shutil.which(f"python3.{minor}") for minor in range(10, 20)))
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/3.*/bin/python")
    probe = "import ensurepip, sys; print(*sys.version_info[:2])"
    runs = {
        python: subprocess.run([python, "-c", probe], capture_output=True)
        for python in (*on_path, *pyenv, sys.executable)
    }
    return {tuple(map(int, run.stdout.split())): python for python, run in runs.items() if run.returncode == 0}


@pytest.mark.parametrize("python", ["oldest", "newest"])
@pytest.mark.parametrize("source", ["git", "wheel"])
def test_a_clean_install_does_the_main_job(project, tmp_path, clone, pythons, python, source):
    version = OLDEST if python == "oldest" else max(pythons)
    if version not in pythons:
        pytest.skip("Python 3.10 is not installed")
    scripts = tmp_path / "venv" / "bin"
    succeed(project, pythons[version], "-m", "venv", scripts.parent)
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        succeed(project, scripts / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
        [requirement] = tmp_path.glob("headlint-*.whl")
    succeed(project, scripts / "pip", "install", requirement, "flake8")

    project.write({"model.py": MODEL, "train.py": TRAIN, "nb.ipynb": notebook(SIGMOID), ".gitignore": "data/"})
    run = project.command(scripts / "headlint", "check", "--output-format", "full")
    assert (run.returncode, run.stdout.count("warning[HL101]")) == (1, 2)
    assert "train.py:4:28: HL101" in project.command(scripts / "flake8").stdout
    succeed(project, scripts / "headlint", "check", "--fix")
    assert project.read("nb.ipynb") == notebook(SOFTMAX)


def test_the_hooks(project, tmp_path, clone, monkeypatch):
    def try_repo(hook):
        succeed(project, "git", "add", ".")
        return project.command(sys.executable, "-m", "pre_commit", "try-repo", clone.as_uri(), hook)

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    healthy = MODEL.replace("sigmoid", "softmax")
    commit(project.write({"model.py": healthy, "train.py": TRAIN}))

    project.write({"notes.txt": "no Python here"})
    assert try_repo("headlint").returncode == 0

    project.write({"model.py": MODEL, "nb.ipynb": notebook(SIGMOID)})
    run = try_repo("headlint")
    assert run.returncode == 1
    assert "train.py:4:28: HL101" in run.stdout
    assert "nb.ipynb:cell 2:3:60: HL101" in run.stdout

    assert "files were modified by this hook" in try_repo("headlint-fix").stdout
    assert (project.read("model.py"), project.read("nb.ipynb")) == (healthy, notebook(SOFTMAX))


def test_the_pre_commit_snippet_works_as_pasted(project, tmp_path, clone, monkeypatch):
    manual = (REPOSITORY / "docs/integrations.md").read_text("utf-8")
    [snippet] = re.findall(r"```yaml\n(repos:.*?)```", manual, re.DOTALL)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    settings = snippet.replace("HEADLINT_GIT_URL", clone.as_uri())
    commit(project.write({".pre-commit-config.yaml": settings, "a.py": SIGMOID}))
    succeed(project, sys.executable, "-m", "pre_commit", "autoupdate")
    run = project.command(sys.executable, "-m", "pre_commit", "run", "--all-files")
    assert run.returncode == 1
    assert "a.py:3:60: HL101" in run.stdout


def test_the_script_of_the_github_action(project, tmp_path, clone):
    script = yaml.safe_load((clone / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    given = {"PYTHON": sys.executable, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(clone)}
    inputs = {"HEADLINT_PATHS": "a.py b.py", "HEADLINT_ARGS": "--select HL1"}
    project.write(dict.fromkeys(["a.py", "b.py", "c.py"], SIGMOID))
    run = project.command("bash", "-eo", "pipefail", "-c", script, env=os.environ | given | inputs)
    assert run.returncode == 1
    assert [line.partition(",")[0] for line in run.stdout.splitlines()] == [
        "::warning file=a.py",
        "::warning file=b.py",
    ]
