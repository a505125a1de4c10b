"""IPython's syntax is masked, and Python that resembles it is not."""

import ast
import random

import pytest

from headlint.syntax import nodes

both_kinds_of_source = pytest.mark.parametrize("cell", [None, 1], ids=["script", "cell"])


@both_kinds_of_source
@pytest.mark.parametrize(
    "magic",
    [
        "%matplotlib inline",
        "!echo don't (stop",
        "!pip install a \\\n    b \\\r\n  c",
        "pip install torch==2.1",
        "cd /content/My Drive",
        "cd ..",
        "ls -l *.py",
        "model.fit?",
        "??model",
        "%timeit -n 3 f()",
        "%time",
        "%time !ls",
    ],
)
def test_a_magic_is_one_opaque_statement(read, magic, cell):
    loop, last = read(f"for i in x:\n    {magic}\nlast = f(1)", cell).body
    assert [type(statement.value) for statement in loop.body] == [nodes.Opaque]
    assert last.text == "last = f(1)"


@pytest.mark.parametrize("targets", ["files", "a, b", "self.paths['train']"])
@pytest.mark.parametrize("magic", ["!ls 'x", "%pwd"])
def test_the_result_of_a_magic_is_unknown(read, targets, magic):
    (assignment,) = read(f"{targets} = {magic}", 1).body
    assert assignment.targets[0].text == targets
    assert isinstance(assignment.value, nodes.Opaque)


@both_kinds_of_source
@pytest.mark.parametrize(
    "text",
    ["%time m = f(\n1)", "m = %time f(\n1)", "%%time\nm = f(\n1)", "# note\n\n%%capture out\n%%time\nm = f(\n1)"],
)
def test_timed_code_is_kept(read, text, cell):
    (assignment,) = read(text, cell).body
    assert (assignment.targets[0].id, assignment.value.text) == ("m", "f(\n1)")


@pytest.mark.parametrize("header", ["%%bash", "%%writefile model.py", "%%html"])
def test_other_cell_magics_skip_the_cell(read, header):
    assert read(f"{header}\nx = 1\n\nit's (not Python", 1) == ((), ())


@pytest.mark.parametrize("rest", ["\nx = 1", "\necho 'more\n# %%\nx = 1"])
def test_in_a_script_a_cell_magic_ends_with_its_cell(read, rest):
    assert [each.text for each in read(f"%%bash\necho don't\n{rest}").body] == ["x = 1"]


@pytest.mark.parametrize("text", ["  a = 1\n  if a:\n    b = 2", "%%time\n  a = 1\n  b = 2", " a = 1\nb = 2"])
def test_a_cell_may_be_indented_as_a_whole(read, text):
    parsed = read(text, 1)
    assert (len(parsed.body), parsed.problems) == (2, ())


@pytest.mark.parametrize(
    "text",
    [
        "x = (a\n%b)",
        "x = a \\\n%b",
        "x = (a\n!= b)",
        "x = '''\n!ls\n%time\n'''",
        'print("loss = %f" % loss)',
        "d['a'] = '=!'",
        "x %= 2",
        "cd = 1",
        "ls += [1]",
        "cat , dog = pets",
        "run (1)",
        "history .append(1)",
        "config [0] = 1",
        "env if a else b",
        "cat  # what?",
    ],
)
def test_python_that_resembles_a_magic_is_left_alone(read, walk, text):
    (statement,) = read(text, 1).body
    assert statement.text == ast.get_source_segment(text, ast.parse(text).body[0])
    assert not any(isinstance(node, nodes.Opaque | nodes.Unreadable) for node in walk([statement]))


def test_any_jumble_gives_a_tree_or_one_problem(read, walk):
    pieces = [*"a1()[]{},:;.=%!?*#'\"\\ \n\r\t\f", "\n ", "f'{", "'''", "%%time", "%time ", "cd ", "if ", "def f():"]
    generator = random.Random(0)
    for _ in range(3000):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 8)))
        parsed = read(text, generator.choice([None, 1]))
        found = walk(parsed.body)
        assert len(parsed.problems) == sum(isinstance(node, nodes.Unreadable) for node in found) <= 1, text
        assert all(0 <= node.start <= node.end <= len(text) for node in found), text
