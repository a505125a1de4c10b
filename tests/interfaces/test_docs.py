"""The manual shows what the command prints. `python tests/interfaces/test_docs.py` brings it up to date."""

import json
import re
import shlex
import sys

import pytest
import yaml
from samples import HEADLINT, REPOSITORY, SIGMOID, SOFTMAX, Folder, posix_only, without_colour

PAGES = {"README.md": 100, "docs/usage.md": 160}  # and the width of the terminal
SESSION = re.compile(r"(```console\n\$ headlint (.*)\n)[^`]*(?:`(?!``)[^`]*)*```")


def read(page):
    return (REPOSITORY / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def with_real_output(page):
    def session(match):
        setup = "from headlint.report import progress; progress.DELAY = 1000"
        output = Folder(REPOSITORY).on_terminal(*shlex.split(match[2]), columns=PAGES[page], setup=setup)
        return f"{match[1]}{without_colour(output)}```"

    return SESSION.sub(session, read(page))


@posix_only
@pytest.mark.parametrize("page", PAGES)
def test_sample_output_is_real(page):
    assert SESSION.search(read(page))
    assert read(page) == with_real_output(page), "run: python tests/interfaces/test_docs.py"


def test_ci_runs_the_test_command_of_the_readme():
    [command] = [line for line in read("README.md").splitlines() if "bin/pytest" in line]
    assert command in read(".ci/run")


def test_the_sample_settings_are_accepted(project):
    [settings] = blocks("docs/configuration.md", "toml")
    project.write({"pyproject.toml": settings} | dict.fromkeys(["a.py", "legacy/b.py", "experiments/c.py"], SIGMOID))
    assert project.found() == [("a.py", "HL101")]


def test_the_ci_snippets_parse_and_their_commands_run(project):
    snippets = blocks("docs/integrations.md", "yaml")
    assert all(map(yaml.safe_load, snippets))
    commands = re.findall(r"headlint (check[^>\n]*)", "".join(snippets))
    project.write({"a.py": SIGMOID})
    assert ["HL101" in project.run(*command.split()).stdout for command in commands] == [True] * 3


def test_the_python_snippet_runs(project):
    [snippet] = [block for block in blocks("docs/integrations.md", "python") if "import headlint" in block]
    run = project.write({"src/a.py": SIGMOID}).command(sys.executable, "-c", snippet)
    finding, preview = run.stdout.splitlines()
    assert ("a.py 3 HL101 " in finding, preview[:2]) == (True, "1 ")
    assert project.read("src/a.py") == SIGMOID


@posix_only
def test_the_shell_snippets_for_editors_and_the_guide_run(project):
    def run(page, start):
        [line] = [line for line in read(page).splitlines() if line.startswith(start)]
        return project.command("sh", "-c", line.replace("headlint", shlex.quote(HEADLINT), 1))

    project.write({"src/train.py": SOFTMAX, "buffer": SIGMOID})
    [finding] = json.loads(run("docs/integrations.md", "headlint check - ").stdout)
    assert (finding["path"], finding["code"]) == ("src/train.py", "HL101")
    run("docs/usage.md", "headlint guide --")
    assert project.run("check", "model.py").stderr == "No findings in 1 training site\n"


if __name__ == "__main__":
    for name in PAGES:
        (REPOSITORY / name).write_text(with_real_output(name), "utf-8")
