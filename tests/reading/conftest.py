import json
from pathlib import Path

import pytest

from headlint.source.text import Source
from headlint.syntax.parsing import parse


@pytest.fixture
def read():
    """Parses text as a script, or with `cell=` as a notebook's cell."""
    return lambda text, cell=None: parse(Source(Path("/project/script.py"), text, cell))


@pytest.fixture
def walk():
    """Every node in some statements, which reads every function's body."""

    def nodes_in(body):
        found, pending = [], list(reversed(body))
        while pending:
            found.append(pending.pop())
            pending += reversed(list(found[-1].children()))
        return found

    return nodes_in


@pytest.fixture
def write(tmp_path):
    """Writes files, given as text or bytes by relative path, and gives the path of the first."""

    def write_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / next(iter(files))

    return write_files


@pytest.fixture
def notebook():
    """The JSON of a notebook. A cell is a dict, or just the source of a code cell."""

    def dump(*cells, metadata=None, **options):
        cells = [cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell} for cell in cells]
        return json.dumps({"cells": cells, "metadata": metadata or {}, "nbformat": 4}, **{"indent": 1, **options})

    return dump
