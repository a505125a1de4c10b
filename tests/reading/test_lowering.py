"""The tree has the right shape, and each node spans the same text as in Python's own `ast`."""

import ast
import random
import re
import sys
import warnings
from pathlib import Path

import pytest

import headlint
from headlint.syntax import nodes

KINDS = {
    nodes.Name: ast.Name,
    nodes.Attribute: ast.Attribute,
    nodes.Call: ast.Call,
    nodes.Subscript: ast.Subscript,
    nodes.Slice: ast.Slice,
    nodes.Constant: ast.Constant,
    nodes.Display: (ast.List, ast.Tuple, ast.Set),
    nodes.DictDisplay: ast.Dict,
    nodes.Arithmetic: ast.BinOp,
    nodes.Compare: ast.Compare,
    nodes.Logical: ast.BoolOp,
    nodes.Unary: ast.UnaryOp,
    nodes.IfExp: ast.IfExp,
    nodes.Lambda: ast.Lambda,
    nodes.Assign: (ast.Assign, ast.AnnAssign),
    nodes.Return: ast.Return,
    nodes.ImportFrom: ast.ImportFrom,
    nodes.For: (ast.For, ast.AsyncFor),
    nodes.Try: ast.Try,
}

AWKWARD = """\
from ...a . b import (c as d,  # d (e)
                      f)
@decorate(1)  # def g(
async def g(a, /, b: int = -1, *, c=(lambda *d, **e: (d)), **f) -> 'g':
    async for f, o in (r) . i [n, 1:, ::2] :
        (x), = (await (a)).b((1), *c, k=[(),], **{**d, "#": .5})
    try :
        return not a not in b is not c or (d and e) and -f ** 2 // 3
    except (E) as e :
        raise a from e
    y: list = [i for i in n if i if f] if s else {1, "a" 'b'}
class C(B, metaclass=M): a = b = 1,
"""


def mismatches(text, found):
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    theirs = {}
    for node in ast.walk(ast.parse(text)):
        if hasattr(node, "lineno"):
            span = starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
            theirs.setdefault(span, []).append(node)
    return [
        node
        for node in found
        if type(node) in KINDS
        and not any(isinstance(each, KINDS[type(node)]) for each in theirs.get((node.start, node.end), ()))
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_spans_match_pythons(read, walk, line_end):
    text = AWKWARD.replace("\n", line_end)
    found = walk(read(text).body)
    assert len(found) > 90
    assert mismatches(text, found) == []


def test_spans_survive_comments_and_breaks_after_any_bracket(read, walk):
    generator = random.Random(0)
    fillers = ["", " ", "\n", "  # a, b) 'c\n", "\\\n"]
    for _ in range(30):
        text = re.sub(r"\((?!e\)|\n)|\[", lambda match: match[0] + generator.choice(fillers), AWKWARD)
        parsed = read(text)
        assert parsed.problems == ()
        assert mismatches(text, walk(parsed.body)) == []


def test_every_name_in_our_own_source_spans_its_text(read, walk):
    for path in sorted(Path(headlint.__file__).parent.glob("s*/*.py")):
        parsed = read(path.read_text(encoding="utf-8"))
        assert parsed.problems == ()
        assert all(node.text == node.id for node in walk(parsed.body) if isinstance(node, nodes.Name))


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ("1_000", 1000),
        ("0x1F", 31),
        ("1e-3", 0.001),
        ("'soft' \"max\"", "softmax"),
        (r"'a\tb\d'", "a\tb\\d"),
        (r"r'a\t'", r"a\t"),
        ("b'a' b'b'", b"ab"),
        ("'''a\r\nb'''", "a\nb"),
        ("None", None),
        ("...", ...),
    ],
)
def test_constants(read, literal, value):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read(f"x = {literal}").body[0].value.value == value


def test_f_strings(read):
    plain, padded = (each.value for each in read('f"{{#}} {a}" "!"\nf"{b:#{width}x}#"; b').body[:2])
    assert [getattr(part, "id", part) for part in plain.parts] == ["{#} ", "a", "!"]
    assert (plain.formatted, padded.formatted, padded.text) == (False, True, 'f"{b:#{width}x}#"')


def test_operators_are_flat_but_keep_precedence(read):
    total = read("a * b + c * d - (e + f)").body[0].value
    assert total.operators == ("*", "+", "-")
    assert [operand.text for operand in total.operands] == ["a", "b", "c * d", "e + f"]


def test_match_becomes_if(read):
    text = """\
match kind:
    case "a" | Kind.B: x = 1
    case None if strict: x = 2
    case [first, *rest] | {"k": first, **rest} | Point(first, y=rest): x = 3
    case _: x = 4
"""
    (statement,) = read(text).body
    choice, guarded, structure = statement.arms
    assert [[each.text for each in test.operands] for test in choice.test.operands] == [
        ["kind", '"a"'],
        ["kind", "Kind.B"],
    ]
    assert guarded.test.operator == "and"
    assert isinstance(structure.test, nodes.Opaque)
    assert {target.id for target in structure.body[0].targets} == {"first", "rest"}
    assert statement.orelse[0].text == "x = 4"


@pytest.mark.parametrize(
    "text",
    [
        "if a:\n\tb\n\tif c:\n\t    d",
        "\fa\nif b:\n\f    c",
        "a\n\\\nb",
        "if a:\n\\\n    b",
        "a = 1\\\n\nb = 2",
        "(a): int = 1",
        "() if 0 else(lambda:())",
        "def f():\n    return*a, 'else('",
        "try: a\nexcept E \\\n : b",
        "type A[T: int = str] = list[T]",
        "def f[T, *U, **V](a: T): pass",
        'f"{a["#"]} {f"{b!r:>{c}}"}"',
        'f"{\n  a  # }\n}"',
        't"{a}"',
        "try: a\nexcept A, B: b",
        "try: a\nexcept* A as e: b",
        "with (a as b, c as d): e",
        "lazy import a",
        "await a",
        "größe = '日本語 \ud83d'",
    ],
)
def test_unusual_and_new_python_is_read(read, walk, text):
    parsed = read(f"{text}\nlast = f(1)")
    assert parsed.problems == ()
    assert not any(isinstance(node, nodes.Unreadable) for node in walk(parsed.body))
    assert parsed.body[-1].value.text == "f(1)"


def test_a_body_is_read_once_and_only_on_use(read):
    (function,) = read("@a\ndef f():\n    def g():\n        return 1\n    return g  # done\n").body
    assert callable(function._body)
    assert function.text == "@a\ndef f():\n    def g():\n        return 1\n    return g"
    assert function.body is function.body
    assert function.body[0].body[0].text == "return 1"


def test_a_body_can_be_read_from_deep_recursion(read):
    (function,) = read(f"def f():\n    return {'g(' * 150}{')' * 150}").body

    def descend():
        try:
            sys._getframe(sys.getrecursionlimit() - 100)
        except ValueError:
            return descend()
        return function.body

    assert isinstance(descend()[0], nodes.Return)


def test_a_long_file_is_not_cut_inside_a_statement(read):
    parsed = read("@a\n@b\ndef f(): pass\ntry: a\nexcept E: b\nelse: c\nfinally: d\n" * 3000)
    assert parsed.problems == ()
    assert {type(each) for each in parsed.body[::2]} == {nodes.FunctionDef}
    assert all(len(each.decorators) == 2 for each in parsed.body[::2])
