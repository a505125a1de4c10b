"""An edit changes its own bytes and no others, in every file or in none."""

import errno
import json
import os
import random
import shutil
import tempfile
from unittest.mock import patch

import pytest

from headlint.findings import Edit, Location
from headlint.source.documents import read_document
from headlint.source.editing import EditError, rewrite, write_all

POSIX_ONLY = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def edit(source, start, old, new):
    return Edit(Location(str(source.path), source.cell, 1, 1, 1, 1), start, old, new)


def replacing(path, old="sigmoid", new="softmax"):
    document = read_document(path)
    source = document.sources[-1]
    return rewrite(document, [edit(source, source.text.index(old), old, new)])


@pytest.mark.parametrize(
    "data",
    [
        "é = 'sigmoid'  # é\r\n\f\rlast ".encode("utf-8-sig"),
        "# coding: latin-1\né = 'sigmoid'".encode("latin-1"),
        "# coding: shift_jis\n'表', 'sigmoid'\n".encode("shift_jis"),
    ],
)
def test_only_the_edit_changes(write, data):
    path = write({"a.py": data})
    path.chmod(0o750)
    mode = path.stat().st_mode
    write_all([replacing(path)])
    assert path.read_bytes() == data.replace(b"sigmoid", b"softmax")
    assert path.stat().st_mode == mode
    assert os.listdir(path.parent) == ["a.py"]


def test_new_lines_end_as_the_others_do(write):
    result = replacing(write({"a.py": "a\r\nb\r\n"}), "b", "import c\nb")
    assert result.after == b"a\r\nimport c\r\nb\r\n"
    assert result.changes == ((None, "a\r\nb\r\n", "a\r\nimport c\r\nb\r\n"),)


def test_a_symbolic_link_survives(write, tmp_path):
    target = write({"a.py": "sigmoid"})
    os.symlink(target, tmp_path / "b.py")
    write_all([replacing(tmp_path / "b.py")])
    assert target.read_text() == "softmax"
    assert target.samefile(tmp_path / "b.py")


@pytest.mark.parametrize("options", [{}, {"indent": 2, "ensure_ascii": False}, {"indent": None}])
@pytest.mark.parametrize("split", [str, lambda text: text.splitlines(keepends=True)], ids=["string", "list"])
def test_a_notebook_is_as_its_own_editor_would_save_it(write, notebook, options, split):
    old, new = '"sigmoid"', '"sóftmax"\nimport b'
    for text in (f"# é 😀 \\\nf({old})\nlast", f"é = {old}"):
        path = write({"a.ipynb": notebook(split("sigmoid"), split(text), **options)})
        expected = notebook(split("sigmoid"), split(text.replace(old, new)), **options)
        after = replacing(path, old, new).after.decode()
        assert after.replace('", "', '","') == expected.replace('", "', '","')


def test_a_notebooks_own_escapes_and_line_ends_stay(write, notebook):
    def saved(*lines):
        return notebook(list(lines)).replace(">", r"\u003e").replace("\n", "\r\n").encode("utf-8-sig")

    path = write({"a.ipynb": saved("a > 0.5\n", "b")})
    assert replacing(path, "b", "b > 0\nc").after == saved("a > 0.5\n", "b > 0\n", "c")


def test_any_edit_of_a_cell_gives_that_text(write, notebook):
    generator = random.Random(0)

    def text():
        return "".join(generator.choices('a"\\\n\té😀', k=generator.randrange(6)))

    for _ in range(300):
        pieces, new = [text() for _ in range(generator.randint(1, 3))], text()
        document = read_document(write({"a.ipynb": notebook(pieces, ensure_ascii=generator.random() < 0.5)}))
        (source,) = document.sources
        start, end = sorted(generator.choices(range(len(source.text) + 1), k=2))
        after = rewrite(document, [edit(source, start, source.text[start:end], new)]).after
        assert "".join(json.loads(after)["cells"][0]["source"]) == source.text[:start] + new + source.text[end:]


def test_equal_edits_merge_and_overlapping_ones_are_refused(write):
    document = read_document(write({"a.py": "abc"}))
    (source,) = document.sources
    assert rewrite(document, [edit(source, 0, "ab", "x")] * 2 + [edit(source, 0, "", "y")]).after == b"yxc"
    with pytest.raises(EditError, match="overlap"):
        rewrite(document, [edit(source, 0, "ab", "x"), edit(source, 1, "bc", "y")])


def test_text_that_the_encoding_cannot_hold_is_refused(write):
    with pytest.raises(EditError, match="encoding"):
        replacing(write({"a.py": "# coding: ascii\nsigmoid"}), new="é")


def test_a_file_that_changed_after_it_was_read_is_refused(write):
    document = read_document(write({"a.py": "a = 1"}))
    write({"a.py": "a = 1  # new"})
    with pytest.raises(EditError, match="changed"):
        rewrite(document, [edit(document.sources[0], 0, "a", "b")])


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_text("other"), "b.py changed"),
        (lambda path: path.chmod(0o444), "b.py is read-only"),
        (lambda path: os.link(path, path.with_name("c.py")), "b.py has a second name, a hard link"),
        (lambda path: path.unlink(), "b.py cannot be written"),
    ],
)
def test_one_bad_file_stops_them_all(write, tmp_path, spoil, reason):
    first, second = write({"a.py": "sigmoid"}), write({"b.py": "sigmoid"})
    rewrites = [replacing(first), replacing(second)]
    spoil(second)
    with pytest.raises(EditError, match=reason):
        write_all(rewrites)
    assert first.read_text() == "sigmoid"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("module", "step", "error", "reason"),
    [
        (os, "fsync", OSError(errno.ENOSPC, "No space left on device"), "No space left"),
        (tempfile, "mkstemp", PermissionError(errno.EACCES, "Permission denied"), "Permission denied"),
        pytest.param(shutil, "copystat", PermissionError(), "lose its owner or its permissions", marks=POSIX_ONLY),
    ],
)
def test_a_file_that_cannot_be_replaced_is_not_overwritten(write, tmp_path, module, step, error, reason):
    path = write({"a.py": "sigmoid"})
    path.chmod(0o664)
    with patch.object(module, step, side_effect=error), pytest.raises(EditError, match=reason):
        write_all([replacing(path)])
    assert path.read_text() == "sigmoid"
    assert not list(tmp_path.glob(".*"))


def test_a_drive_that_gives_every_file_the_same_permissions_is_written(write):
    path = write({"a.py": "sigmoid"})
    path.chmod(0o600)
    with patch.object(shutil, "copystat", side_effect=PermissionError):
        write_all([replacing(path)])
    assert path.read_text() == "softmax"


def test_a_failure_halfway_is_undone(write, monkeypatch):
    first, second = write({"a.py": "sigmoid"}), write({"b.py": "sigmoid"})
    replace = os.replace

    def fail_on_second(source, target):
        if target == second:
            raise OSError(5, "Input/output error")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_second)
    with pytest.raises(EditError, match="Input/output error"):
        write_all([replacing(first), replacing(second)])
    assert first.read_text() == second.read_text() == "sigmoid"
