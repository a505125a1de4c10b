"""Modules, roots, importers and caches."""

import pytest

from headlint.project import Project, find_root
from headlint.project.cache import BoundedCache


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("files", "name", "expected"),
    [
        ("a/model.py model.py b/model.py", "model", "a/model.py"),
        ("model.py b/model.py", "model", "model.py"),
        ("b/model.py", "model", None),
        ("src/pkg/net.py", "pkg.net", "src/pkg/net.py"),
        ("a/model.py a/model/__init__.py", "model", "a/model/__init__.py"),
        ("a/model/weights.bin model.py", "model", "model.py"),
        ("a/model.py a/model/weights.bin", "model", "a/model.py"),
        ("a/model", "model", None),
    ],
)
def test_imports_resolve_as_a_scripts_would(write, project, tmp_path, files, name, expected):
    script = write(dict.fromkeys(["a/train.py", *files.split()], ""))
    location = project.find_module(name, project.search_path(script))
    assert (location and location.file) == (expected and tmp_path / expected)


def test_a_folder_is_a_namespace_package(write, project, tmp_path):
    write({"models/net.py": ""})
    assert project.find_module("models", [tmp_path]) == (None, tmp_path / "models")


def test_link_loops_are_harmless(write, project, tmp_path):
    module = write({"pkg/net.py": "from .loop.net import a\nfrom .loop.loop import net\nfrom .knot import b"})
    (tmp_path / "pkg/loop").symlink_to(".")
    (tmp_path / "pkg/knot.py").symlink_to("knot.py")
    assert project.find_module("pkg.loop.loop.net", [tmp_path]).file == module
    assert project.importers([module], [module]) == [module]


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ("top/a/b/train.py top/.git/HEAD top/a/pyproject.toml", "top"),
        ("top/a/b/train.py top/pyproject.toml top/a/setup.py", "top/a"),
        ("top/scripts/train.py", "top"),
        ("top/pkg/sub/train.py top/pkg/__init__.py", "top"),
        ("top/mnist/train.py top/README.md", "top"),
        ("top/mnist/train.py", "top/mnist"),
    ],
)
def test_the_root(write, tmp_path, files, root):
    script = write(dict.fromkeys(files.split(), ""))
    assert find_root(script) == find_root(script.parent) == tmp_path / root


def test_an_unmarked_project_reaches_the_working_directory(write, tmp_path, monkeypatch):
    files = [write({name: ""}) for name in ("top/a/b/train.py", "top/c/model.py", "top/main.py")]
    monkeypatch.chdir(tmp_path / "top")
    assert {find_root(file) for file in files} == {tmp_path / "top"}


def test_a_repository_of_dotfiles_is_no_project(write, tmp_path, monkeypatch):
    script = write({"work/train.py": "", ".git/HEAD": ""})
    monkeypatch.setenv("HOME", str(tmp_path))
    assert find_root(script) == tmp_path / "work"


def test_importers(write, project, tmp_path, notebook):
    importing = {
        "a/train.py": "from model import Net",
        "a/wrapped.py": "import os, \\\n  helper as h",
        "a/lazy.py": "def f():\n    from . import (  # (why)\n        other, model)",
        "a/run.ipynb": notebook("!ls\nimport model"),
        "a/magic.ipynb": notebook("%run -i ./model.py --fast"),
        "a/dynamic.py": "importlib.import_module('model')",
        "main.py": "import a.model",
        "b/added.py": "sys.path.insert(0, '../a')\nimport model",
    }
    others = {"b/train.py": "import model", "b/model.py": "", "a/notes.py": "# import model\nreimport = model"}
    changed = write({"a/model.py": "", "a/helper.py": "from model import *\nimport wrapped", **importing, **others})
    candidates = [tmp_path / name for name in (*importing, *others)]
    assert project.importers([changed], candidates) == candidates[: len(importing)]


def test_an_overlay_replaces_a_file_or_adds_one(write, project, tmp_path):
    saved, unsaved = write({"a.py": "saved"}), tmp_path / "b.py"
    assert project.document(saved).sources[0].text == "saved"
    assert project.find_module("b", [tmp_path]) is None
    project.overlay(saved, "edited")
    project.overlay(unsaved, b"new")
    assert project.document(saved).sources[0].text == "edited"
    assert project.find_module("b", [tmp_path]).file == unsaved


def test_a_parsed_module_outlasts_any_number_of_files_that_are_only_read(write, project):
    shared, unparsed = write({"shared.py": "a = 1"}), write({"unparsed.py": "b = 1"})
    tree, source = project.parsed(project.document(shared).sources[0]), project.document(unparsed).sources[0]
    for number in range(5):
        project.document(write({f"other{number}.py": "#" * 1_000_000}))
    assert project.parsed(project.document(shared).sources[0]) is tree
    assert project.document(unparsed).sources[0] is not source


def test_the_cache_forgets_what_was_used_longest_ago():
    cache = BoundedCache(10)
    cache.put("a", 1, 4)
    cache.put("b", 2, 4)
    cache.get("a")
    cache.put("c", 3, 4)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]
