"""Workers, and the ways in which a run can be cut short."""

import os
import signal
import subprocess
import sys

import pytest
from samples import HEADLINT, SIGMOID, large_tree, posix_only

FORKED = "from headlint import workers; workers.START_METHOD = 'fork'\n"
SPAWNED = "from headlint import workers; workers.START_METHOD = 'spawn'\n"
SAYS_IF_POOLED = "import atexit, sys; atexit.register(lambda: print('multiprocessing' in sys.modules))\n"


def before_checking(name, statement):
    """Setup that runs a statement in the worker that is about to check a file."""
    return f"""{FORKED}
import os, signal
check_file = workers.check_file
def check(project, path):
    if path.name == {name!r}:
        {statement}
    return check_file(project, path)
workers.check_file = check
"""


def test_output_does_not_depend_on_jobs_order_or_hash_seed(project, monkeypatch):
    names = list(large_tree())
    project.write(large_tree())
    outputs = set()
    for seed, (jobs, order) in enumerate([("1", names), ("2", names[::-1])]):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        run = project.run("check", "--output-format", "json", "--jobs", jobs, *order)
        outputs.add((run.stdout, run.stderr))
    [(_, summary)] = outputs
    assert summary.endswith("4 findings in 4 training sites\n")


def test_only_a_large_run_starts_workers(project):
    project.write(large_tree())
    assert project.run_after(SAYS_IF_POOLED, "check", "-j", "2").stdout.endswith("True\n")
    assert project.run_after(SAYS_IF_POOLED, "check", "-j", "2", "part00.py", "part01.py").stdout.endswith("False\n")


@pytest.mark.parametrize("how", ["command", "module", "spawned workers"])
def test_nothing_in_the_project_is_imported(project, how):
    names = ["libcst", "json", "re", "typing", "argparse", "pickle", "signal", "multiprocessing", "__future__"]
    project.write(large_tree() | {f"{name}.py": f"open({str(project.path / 'ran')!r}, 'w')\n" for name in names})
    # A script, as the installed command is: `python -c` would itself import from the working directory.
    project.write({"../spawner.py": f"{SPAWNED}from headlint.cli import main\nif __name__ == '__main__': main()\n"})
    command = {
        "command": [HEADLINT],
        "module": [sys.executable, "-m", "headlint"],
        "spawned workers": [sys.executable, "../spawner.py"],
    }[how]
    run = project.command(*command, "check", "--jobs", "2", "--output-format", "json")
    assert run.stderr.endswith("4 findings in 4 training sites\n")
    assert not (project.path / "ran").exists()


BUG_IN_ONE_FILE = """
import headlint.frameworks as frameworks
analyse = frameworks.analyse
frameworks.analyse = lambda project, document: 1 / 0 if document.path.name == "a.py" else analyse(project, document)
"""


def test_a_bug_of_ours_costs_one_file_and_exits_2(project):
    project.write({"a.py": SIGMOID, "b.py": SIGMOID})
    run = project.run_after(BUG_IN_ONE_FILE, "check", "--fail-on", "never")
    assert run.returncode == 2
    assert run.stdout.startswith("b.py:3:60: HL101")
    for part in ("internal error while checking a.py", "Please report", "headlint 0.", "ZeroDivisionError"):
        assert part in run.stderr
    assert run.stderr.endswith("1 file not checked because of a bug in headlint\n")
    assert project.run_after(BUG_IN_ONE_FILE, "inspect").returncode == 2


def test_a_bug_of_ours_neither_ends_flake8_nor_passes(project):
    project.write({"a.py": SIGMOID, "b.py": SIGMOID})
    run = project.run_after(BUG_IN_ONE_FILE, "--select", "HL", "-j", "1", module="flake8.main.cli")
    crashed, checked = run.stdout.splitlines()
    assert crashed.startswith("./a.py:1:1: HL900 ")
    assert "ZeroDivisionError" in crashed
    assert checked.startswith("./b.py:3:60: HL101 ")


def test_a_bug_outside_any_file_exits_2(project):
    run = project.run_after("from headlint import api; api.merge_sites = None", "check")
    assert run.returncode == 2
    assert "This is a bug in headlint" in run.stderr


@posix_only
def test_a_dead_worker_costs_only_the_file_that_killed_it(project):
    setup = before_checking("part04.py", "os.kill(os.getpid(), signal.SIGKILL)")
    run = project.write(large_tree()).run_after(setup, "check", "-j", "2")
    assert run.returncode == 2
    assert [line.partition(":")[0] for line in run.stdout.splitlines()] == ["part00.py", "part08.py", "part12.py"]
    assert run.stderr.count("internal error") == run.stderr.count("while checking part04.py") == 1


@posix_only
@pytest.mark.parametrize(
    ("send", "number", "status", "said"),
    [("killpg", signal.SIGINT, 130, "Interrupted"), ("kill", signal.SIGTERM, -signal.SIGTERM, "")],
    ids=["Ctrl-C", "parent ended"],
)
def test_workers_end_with_the_run(project, send, number, status, said):
    setup = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    setup += before_checking("part04.py", "print('busy', flush=True); signal.pause()")
    argv = project.write(large_tree()).argv_after(setup, "check", "-j", "2")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=project.path, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "busy\n"
        getattr(os, send)(process.pid, number)
        _, errors = process.communicate(timeout=60)  # returns only when no worker holds the pipes
    assert (process.returncode, errors.strip()) == (status, said)


@posix_only
def test_a_closed_pipe_ends_quietly(project):
    reader, writer = os.pipe()
    os.close(reader)
    project.write({"a.py": SIGMOID})
    run = subprocess.run([HEADLINT, "check"], cwd=project.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")
