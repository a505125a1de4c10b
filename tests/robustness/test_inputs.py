"""Files as people save them give the clean file's result, and broken ones cost only themselves."""

import json
import subprocess
import sys

import pytest
from costly_code import chain, lines, nested

import headlint

CLEAN = """\
import keras

def build():
    größe = 3
    model = keras.Sequential([keras.layers.Dense(größe, activation="sigmoid")])
    model.compile(loss="categorical_crossentropy")
"""
SCRIPTS = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3).encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "coding cookie": ("# coding: latin-1\n" + CLEAN.replace("\n\n", "\n")).encode("latin-1"),
    "tabs": CLEAN.replace("    ", "\t").encode(),
    "form feeds": CLEAN.replace("\ndef", "\f\n\fdef").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "newer syntax": (CLEAN + "type Pair[T] = tuple[T, T]\nprint(f'{d['a']}', t'{x}')\n").encode(),
    "1,000-term sum": (CLEAN + f"total = {chain('v{n}', 1000, ' + ')}\n").encode(),
    "1,000 elifs": (CLEAN + "if a:\n    pass\n" + lines("elif a == {n}:\n    pass", 1000)).encode(),
}
TOO_DEEP = {
    "calls": f"x = {'f(' * 5_000}{')' * 5_000}\n",
    "lists": f"x = {'[' * 5_000}{']' * 5_000}\n",
    "signs": f"x = {'-' * 30_000}1\n",
    "sum": f"x = {chain('a', 30_000, '+')}\n",
    "chain": f"x = a{'.b()' * 15_000}\n",
    "elifs": "if a: pass\n" + "elif a: pass\n" * 15_000,
    "blocks": nested("if a:", 150, "pass"),
}


def notebook(*cells, **fields):
    cells = [cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4} | fields)


BROKEN = {
    "old.py": (CLEAN + "print 'done'\n", "Python 2"),
    "merged.py": (CLEAN + "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> other\n", "merge conflict"),
    "damaged.py": (CLEAN + "\0", "NUL"),
    "deep.py": (CLEAN + TOO_DEEP["calls"], "limit"),
    "cut.ipynb": (notebook(CLEAN)[:-60], "cut off"),
    "old.ipynb": ('{"worksheets": [], "nbformat": 3}', "old format"),
}


@pytest.fixture
def check(tmp_path):
    def check(files):
        for name, content in {"pyproject.toml": "", **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = headlint.check(tmp_path)
        assert not result.crashes, result.crashes[0].traceback
        return result

    return check


def assert_is_the_clean_result(result, cell=None):
    (finding,) = result.findings
    assert (finding.code, finding.location.cell, finding.location.line) == ("HL101", cell, 5)
    assert finding.source_line[finding.location.column - 1 :].startswith('"sigmoid"')
    assert finding.fix.safety == "safe"


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gives_the_clean_result(name, check):
    assert_is_the_clean_result(check({"my models/übung 1.py": SCRIPTS[name]}))


@pytest.mark.parametrize("source", [CLEAN, CLEAN.splitlines(keepends=True)], ids=["string", "list"])
def test_a_notebook_gives_the_clean_result(source, check):
    assert_is_the_clean_result(check({"a.ipynb": notebook("", [], source)}), cell=3)


def test_a_notebook_with_100_mb_of_images_gives_the_clean_result(check, tmp_path):
    plots = {"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": "PNG"}}] * 100}
    result = check({"a.ipynb": notebook(plots, CLEAN).encode().replace(b"PNG", b"A" * 1_000_000)})
    (tmp_path / "a.ipynb").unlink()  # pytest keeps the folders of its last runs
    assert_is_the_clean_result(result, cell=2)


def test_a_notebook_in_another_language_is_skipped(check):
    result = check({"a.ipynb": notebook("m <- f(loss = 1) %>% g()", CLEAN, metadata={"kernelspec": {"language": "R"}})})
    assert (result.findings, result.sites) == ((), ())


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gives_one_finding_that_names_the_cause(name, check):
    text, cause = BROKEN[name]
    broken, other = check({name: text, "z.py": CLEAN}).findings
    assert (broken.code, other.code) == ("HL901", "HL101")
    assert cause in broken.message


@pytest.mark.parametrize("name", [name for name in BROKEN if name.endswith(".py")])
def test_the_values_of_a_broken_module_are_unknown(name, check):
    script = "from broken import head\nkeras.Sequential([head]).compile(loss='categorical_crossentropy')\n"
    module = "head = keras.layers.Dense(3, activation='sigmoid')\n" + BROKEN[name][0]
    result = check({"broken.py": module, "train.py": script})
    assert [finding.code for finding in result.findings] == ["HL901"]
    assert [site.head for site in result.sites] == [None]


@pytest.mark.parametrize(
    "command", [["headlint", "check"], ["flake8", "--select", "HL", "-j", "1"]], ids=lambda c: c[0]
)
def test_code_that_would_overflow_the_parser_never_reaches_it(command, tmp_path):
    """In a process of its own, since an overflow kills it. An import takes such code past flake8's own parser."""
    for name, code in TOO_DEEP.items():
        (tmp_path / f"deep_{name}.py").write_text(code)
    uses = "".join(f"import deep_{name}\ndeep_{name}.x()\n" for name in TOO_DEEP)
    (tmp_path / "train.py").write_text(CLEAN + uses, encoding="utf-8")
    run = subprocess.run([sys.executable, "-m", *command, "train.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, [line.split()[1] for line in run.stdout.splitlines()]) == (1, ["HL101"])
