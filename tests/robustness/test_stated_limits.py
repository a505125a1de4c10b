"""The numbers in docs/limits.md are the ones in force."""

import re
from pathlib import Path

from headlint.infer import budgets
from headlint.source import documents, notebooks
from headlint.syntax import limits, lines, strings, tables

PAGE = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")


def section(title):
    return PAGE.partition(f"## {title}\n")[2].partition("\n## ")[0]


def last_column(text):
    """The numbers in the tables, sorted."""
    cells = re.findall(r"\| `?([\d,]+)(?:\*\*(\d+)`)?( MB)? \|$", text, re.MULTILINE)
    return sorted(
        int(digits.replace(",", "")) ** int(power or 1) * (documents.MEGABYTE if unit else 1)
        for digits, power, unit in cells
    )


def test_every_budget_of_the_analysis_is_stated():
    in_force = [value for name, value in vars(budgets).items() if name.isupper()]
    assert last_column(section("Analysis")) == sorted(in_force)


def test_every_limit_on_files_is_stated():
    modules = documents, limits, lines, strings
    in_force = {name: value for module in modules for name, value in vars(module).items() if name.startswith("MAX_")}
    text = section("Files")
    assert last_column(text) == sorted([*in_force.values(), limits.MAX_CHAIN])  # which also bounds `elif`
    assert f"{tables.MAX_TABLE_TOKENS:,} words" in text
    assert f"{notebooks.MAX_OUTPUT:,} characters" in text
