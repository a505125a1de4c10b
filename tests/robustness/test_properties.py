"""What must hold for any program, tried on a seeded sample of the Markdown cases."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import rewrites
from markdown_cases import read_cases

import headlint
from headlint.checker import check_file
from headlint.config import Options
from headlint.project import Project

CASES = [case for path in sorted(Path(__file__).parents[1].glob("*/*.md")) for case in read_cases(path)]
PLAIN_CASES = list(filter(rewrites.is_plain_python, CASES))


def sample(cases, seed, share):
    """Cases with a `Random` each. Adding a case changes nothing about the others."""
    seeded = ((case, Random(f"{seed} {case.title}")) for case in cases)
    return [(case, random) for case, random in seeded if random.random() < share]


def show(case):
    return case.title + "".join(f"\n--- {name} {cell or ''}\n{text}" for name, cell, text in case.sources())


@pytest.fixture
def write(tmp_path_factory):
    def write(case):
        folder = tmp_path_factory.mktemp("case")
        case.write(folder)
        return folder

    return write


@pytest.fixture
def codes(write):
    def codes(case):
        result = headlint.check(write(case), Options(select=("HL",)))
        assert not result.crashes, f"{result.crashes[0].traceback}\n{show(case)}"
        return sorted(finding.code for finding in result.findings)

    return codes


@pytest.mark.parametrize(
    "rewrite",
    [
        rewrites.rename_variables,
        rewrites.reformat,
        rewrites.add_unrelated_code,
        rewrites.move_model_to_module,
        rewrites.turn_into_notebook,
    ],
)
def test_a_rewrite_that_keeps_the_meaning_keeps_the_codes(rewrite, codes):
    pairs = [(case, rewrite(case, random)) for case, random in sample(PLAIN_CASES, rewrite.__name__, 0.25)]
    pairs = [(case, rewritten) for case, rewritten in pairs if rewritten]
    assert len(pairs) > 20
    for case, rewritten in pairs:
        assert codes(rewritten) == codes(case), show(rewritten)


@pytest.mark.parametrize("template", ["opaque()", "opaque({})"])
def test_an_opaque_call_adds_no_finding(template, codes):
    for case, random in sample(PLAIN_CASES, template, 0.4):
        hidden = rewrites.hide_expression(case, random.randrange(rewrites.count_hideable(case)), template)
        # Where one mistake fits two rules, knowing less may give the other's code, so findings are counted.
        assert len(codes(hidden)) <= len(codes(case)), show(hidden)


def test_a_mutated_program_is_checked_without_a_crash(write):
    for case, random in sample(PLAIN_CASES, "mutate", 1):
        mutated = rewrites.mutate(case, random)
        result = headlint.check(write(mutated), Options(select=("HL",)))
        assert not result.crashes, f"{result.crashes[0].traceback}\n{show(mutated)}"


def test_the_text_filter_changes_no_finding(write):
    for case in CASES:
        project = Project(write(case))
        for name in {name for name, _, _ in case.sources()}:
            unfiltered = check_file(project, project.root / name, filtered=False)
            assert unfiltered.crash is None, unfiltered.crash
            assert check_file(project, project.root / name).findings == unfiltered.findings, show(case)


def test_results_do_not_depend_on_the_hash_seed(tmp_path):
    for number, (case, _) in enumerate(sample(CASES, "hash", 0.5)):
        (tmp_path / str(number)).mkdir()
        case.write(tmp_path / str(number))
    command = [sys.executable, "-c", "import headlint; result = headlint.check(); print(result.findings, result.sites)"]
    first, second = (
        subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert b"HL101" in first
    assert first.split(b"Location") == second.split(b"Location")
