"""Runs every Markdown case under this folder."""

from pathlib import Path

import pytest
from markdown_cases import read_cases, run_case

TESTS = Path(__file__).parent
CASES = {
    f"{path.relative_to(TESTS).with_suffix('').as_posix()}: {case.title}": case
    for path in sorted(TESTS.glob("*/*.md"))
    for case in read_cases(path)
}


@pytest.mark.parametrize("name", CASES)
def test_case(name, tmp_path):
    run_case(CASES[name], tmp_path)
