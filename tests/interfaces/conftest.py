import os

import pytest
from samples import Folder


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """No colour, width or git setting of the developer's own reaches a test."""
    for name in list(os.environ):
        if name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS") or name.startswith("GIT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PYTHONUTF8", "1")


@pytest.fixture
def project(tmp_path):
    """An empty repository to put files in and run commands in."""
    path = tmp_path.resolve() / "project"
    (path / ".git").mkdir(parents=True)
    return Folder(path)
