"""Files as people save them give their text, or a problem that names the cause."""

import os
import random
from pathlib import Path

import pytest

from headlint.source.documents import MAX_CODE_SIZE, notebook_line, read_document
from headlint.source.notebooks import MAX_OUTPUT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("é = 1\r\n", "utf-8"),
        ("é = 1", "utf-8-sig"),
        ("#!/bin/python\n# coding: latin-1\né = 1", "latin-1"),
        ("# a\r\rf(encoding=name)\r", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_a_script_gives_its_text(write, text, encoding):
    (source,) = read_document(write({"a b.py": text.encode(encoding)})).sources
    assert (source.text, source.cell) == (text, None)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", b"a\nb\0", "NUL bytes"),
        ("a.py", b"a\nb\n'\xe9'", "not valid UTF-8"),
        ("a.py", "a".encode("utf-16"), "encoding"),
        ("a.py", b"# coding: nonsense", "encoding"),
        ("a.py", b"# coding: hex", "encoding"),
        ("a.ipynb", b'{"cells": [{"source": ["a', "cut off"),
        ("a.ipynb", b'{"cells": [', "cut off"),
        ("a.ipynb", b'{"cells": [\n<<<<<<< HEAD\n]}', "merge conflict"),
        ("a.ipynb", b'{"worksheets": [], "nbformat": 3}', "old format"),
        ("a.ipynb", b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("a.ipynb", b"<html>", "not a notebook"),
        ("a.ipynb", b"[]", "not a notebook"),
        ("a.ipynb", b'{"cells": [1]}', "damaged"),
        pytest.param("a.ipynb", b'{"cells": ' + b"[" * 100_000, "nested too deeply", id="deep JSON"),
    ],
)
def test_a_bad_file_gives_one_problem(write, name, content, cause):
    document = read_document(write({name: content}))
    (problem,) = document.problems
    assert cause in problem.cause
    assert document.sources == ()


def test_files_that_cannot_be_opened(write, tmp_path, monkeypatch):
    large = write({"large.py": ""})
    os.truncate(large, MAX_CODE_SIZE + 1)
    assert "limit of 10 MB" in read_document(large).problems[0].cause
    assert "cannot be opened" in read_document(tmp_path / "missing.py").problems[0].cause
    assert "not a regular file" in read_document(tmp_path).problems[0].cause

    def refuse(path):
        raise PermissionError

    monkeypatch.setattr(Path, "read_bytes", refuse)  # Modes do not stop root.
    assert "permission" in read_document(write({"secret.py": ""})).problems[0].cause


def test_cells_count_from_one_over_all_cells(write, notebook):
    text = notebook({"cell_type": "markdown", "source": "# Title"}, ["a\n", "b"], [], "c\nd")
    sources = read_document(write({"a.ipynb": "\ufeff" + text})).sources
    assert [(each.cell, each.text) for each in sources] == [(2, "a\nb"), (3, ""), (4, "c\nd")]


def test_only_the_start_of_printed_text_is_kept(write, notebook):
    outputs = [
        {"output_type": "display_data", "data": {"image/png": "A" * 100_000}},
        {"output_type": "stream", "text": ["Found 8 files\n", "epoch\n" * 100_000]},
    ]
    (source,) = read_document(write({"a.ipynb": notebook({"cell_type": "code", "outputs": outputs})})).sources
    assert source.output.startswith("Found 8 files\n")
    assert len(source.output) == MAX_OUTPUT


@pytest.mark.parametrize("metadata", [{"kernelspec": {"language": "R"}}, {"language_info": {"name": "julia"}}])
def test_other_languages_are_skipped(write, notebook, metadata):
    document = read_document(write({"a.ipynb": notebook("x <- 1", metadata=metadata)}))
    assert (document.sources, document.problems) == ((), ())


def test_a_cells_line_is_found_in_the_json(write, notebook):
    text = notebook(["a\n", "b"], ["a\n", "wanted\n", "c"], "one\nstring")
    path = write({"a.ipynb": text})
    assert "wanted" in text.split("\n")[notebook_line(path, 2, 2) - 1]
    assert "string" in text.split("\n")[notebook_line(path, 3, 2) - 1]
    assert notebook_line(path, 9, 1) == 1


def test_a_damaged_notebook_gives_cells_or_a_problem(notebook):
    data = notebook(
        {"cell_type": "code", "source": ["a\n"], "outputs": [{"output_type": "stream"}]}, indent=None
    ).encode()
    generator = random.Random(0)
    for _ in range(1000):
        start = generator.randrange(1, len(data))
        junk = generator.choice([b"", b"\xff", b"null", b"[]", b"{}", b'"', b"1,"])
        document = read_document(Path("a.ipynb"), data[:start] + junk + data[start + generator.randrange(12) :])
        assert len(document.problems) <= (0 if document.sources else 1)
        assert all(isinstance(source.text, str) for source in document.sources)
