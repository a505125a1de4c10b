"""Code that is broken or beyond a limit gives one problem that names the cause."""

import subprocess
import sys

import pytest

from headlint.syntax import limits, nodes


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('a = 1\nprint "done"', 2, "Python 2"),
        ("def f():\n    raise ValueError, 'no'", 2, "Python 2"),
        ("a\n<<<<<<< HEAD\nb = (\n=======\nc\n>>>>>>> main", 2, "merge conflict"),
        ("a\nmodel.add(Dense(3)\nb", 2, "`(` is never closed"),
        ("a = [1)", 1, "`)` has no matching `(`"),
        ("a\nb = 'c\nd", 2, "string that starts here is never closed"),
        ("a\n  b", 2, "is indented"),
        ("if a:\n    b\n  c", 3, "matches no line above"),
        ("if a:\n    b\n\tc", 3, "mixes tabs and spaces"),
        ("f(\u2018relu\u2019)", 1, "left single quotation mark"),
        ("x.cuda(async=True)", 1, "non_blocking"),
        (r"open('C:\Users\me')", 1, "put `r` before"),
        ("# note\r\n\r\ndef unused():\r\n    f(a,\r\n      b c)\r\n", 5, "not valid Python"),
    ],
)
def test_the_problem_names_its_cause_and_line(read, text, line, cause):
    parsed = read(text, 7)
    (problem,) = parsed.problems
    assert (problem.cell, problem.line) == (7, line)
    assert cause in problem.cause
    assert [type(each) for each in parsed.body] == [nodes.Unreadable]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a, (b, c) = d = f(key=1)", "a b c d"),
        ("model.fc = Linear(inputs=n)", "model"),
        ("y[index] += 1", "y"),
        ("loss: Loss = g()", "loss"),
        ("model.add(Dense(units=3)", "model"),
        ("for x, y in data: total = 1", "x y total"),
        ("def build(units=3):\nclass Net(Module):", "build Net"),
        ("with open(p) as file:", "file"),
        ("import tensorflow as tf\nmodel.summary()\ntf.random.set_seed(seed=1)\na == b  # c = 1", ""),
    ],
)
def test_a_broken_cell_lists_the_names_it_touches(read, text, names):
    (statement,) = read(f"{text}\n$", 1).body
    assert statement.names == set(names.split())


CHAINS = {
    "sum": lambda n: "x = " + " + ".join(["-self.w[1] * x ** 2"] * (n // 2)),
    "and": lambda n: "x = " + " and ".join(["not a"] * n),
    "calls": lambda n: "x = a" + ".b()" * (n // 2),
    "strings": lambda n: "x = (" + "'a'\n" * n + ")",
    "elif": lambda n: "if a: b\n" + "elif a: b\n" * n,
    "f-string": lambda n: "x = f'{a" + "+a" * n + "}'",
    "chains in chains": lambda n: "x = ((a" + "+a" * (n // 2) + ")" + "+a" * (n // 2) + ")",
}
NESTS = {
    "calls": lambda n: "f(" * n + ")" * n,
    "lists": lambda n: "[" * n + "]" * n,
    "signs": lambda n: "-" * n + "a",
    "not": lambda n: "not " * n + "a",
    "powers": lambda n: "a**" * n + "a",
    "conditionals": lambda n: "a if b else " * (n // 2) + "c",
    "lambdas": lambda n: "[" + "lambda a, b: " * (n // 2) + "c]",
    "blocks": lambda n: "".join(" " * depth + "if a:\n" for depth in range(n // 2)) + " " * n + "b",
}


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        *(pytest.param(build, limits.MAX_CHAIN, id=name) for name, build in CHAINS.items()),
        *(pytest.param(build, limits.MAX_NESTING, id=f"nested {name}") for name, build in NESTS.items()),
    ],
)
def test_code_is_read_up_to_a_limit_and_refused_beyond_it(read, build, limit):
    assert read(build(limit - 10)).problems == ()
    for size in (limit + 10, limit * 10):
        (problem,) = read(build(size)).problems
        assert "limit" in problem.cause


def test_wide_is_not_deep(read):
    (assignment,) = read("x = {" + "'a': lambda b, c: -b if c else [1, 2]," * 3000 + "}").body
    assert len(assignment.value.values) == 3000


def test_a_large_table_is_read_and_a_huge_one_is_unknown(read):
    large, huge, last = read(f"a = [{'1, ' * 10_000}]\nb = array([{'[-0.5, 2], ' * 20_000}])\nc = 1").body
    assert len(large.value.items) == 10_000
    assert isinstance(huge.value.args[0].value, nodes.Opaque)
    assert last.text == "c = 1"


def test_an_endless_file_is_refused(read):
    (problem,) = read("a\n" * 300_000).problems
    assert "more statements than the limit" in problem.cause


def test_an_endless_statement_is_refused(read):
    (problem,) = read(f"x = [{'a,' * limits.MAX_STATEMENT_TOKENS}]").problems
    assert "longer than the limit" in problem.cause


@pytest.mark.skipif(sys.platform != "linux", reason="sets the size of the stack with ulimit")
def test_code_at_several_limits_at_once_is_read_on_a_small_stack(write):
    blocks = "".join(" " * depth + "if a:\n" for depth in range(1, 99))
    call = "f(" * 190 + "a" + ".b()" * 1100 + ")" * 190
    path = write({"deep.py": f"{CHAINS['elif'](2490)}else:\n{blocks}{' ' * 99}{call}"})
    program = """
import sys
from headlint.source.documents import read_document
from headlint.syntax.parsing import parse
print(len(parse(read_document(sys.argv[1]).sources[0]).body[0].arms))
"""
    command = ["sh", "-c", 'ulimit -s 2048 && exec "$@"', "sh", sys.executable, "-c", program, path]
    assert subprocess.check_output(command, text=True).strip() == "2491"
