"""The rules' own examples, wording and reference pages."""

import re
from pathlib import Path

import pytest

from headlint.cheatsheet import ROWS
from headlint.checker import check_file
from headlint.codes import NAMES
from headlint.project import Project
from headlint.rules import RULES
from headlint.rules.pages import page, reference

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.code}-{framework}")
    for rule in RULES
    for framework, example in rule.examples.items()
]


def check(folder, program):
    script = folder / "train.py"
    script.write_text(program)
    report = check_file(Project(folder), script)
    assert report.crash is None, report.crash
    return report


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_bad_example_gives_just_its_own_finding(rule, example, tmp_path):
    (finding,) = check(tmp_path, example.bad).findings
    assert (finding.code, finding.name) == (rule.code, rule.name)
    assert re.fullmatch(r"[^\n]+; [a-z][^\n]+[^.]", finding.message)
    assert not re.match(r"[A-Z][a-z]+ ", finding.message.removeprefix("Keras "))


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_good_example_is_understood_and_clean(rule, example, tmp_path):
    report = check(tmp_path, example.good)
    assert not report.findings
    assert report.sites
    assert all(site.understood for site in report.sites)


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_fixing_the_bad_example_leaves_it_clean(rule, example, tmp_path):
    (finding,) = check(tmp_path, example.bad).findings
    program = example.bad
    for edit in reversed(finding.fix.edits):
        program = program[: edit.start] + edit.new + program[edit.start + len(edit.old) :]
    assert not check(tmp_path, program).findings


def test_every_code_has_its_rule_in_order():
    assert [rule.code for rule in RULES] == sorted(NAMES)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_page_has_the_prose_and_the_examples(rule):
    text = page(rule)
    assert text.startswith(f"# {rule.code} {rule.name}\n")
    for prose in (rule.summary, rule.harm, rule.fix_safety):
        assert prose.endswith(".")
        assert prose in text
    assert all(program in text for example in rule.examples.values() for program in example)
    assert ("Off by default" in text) is not rule.enabled


def test_rule_reference_is_up_to_date():
    assert (DOCS / "rules.md").read_text() == reference(), "run: python -m headlint.rules.pages > docs/rules.md"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.labels)
def test_cheat_sheet_page_agrees_with_the_table(row):
    text = (DOCS / "cheat-sheet.md").read_text()
    mode = f'`"{row.label_mode}"`' if row.label_mode else "none"
    activation = row.keras_activation or "none"
    assert f"| {row.task} | {row.labels} | {mode} | {row.units} | {activation} | `{row.keras_loss}` |" in text
    assert f"| {row.task} | {row.labels} | {row.units} | `{row.torch_loss_class}` |" in text
