"""What must hold for any program, tried on a seeded sample of the Markdown cases."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import library_calls
import pytest
import rewrites
from markdown_cases import read_cases

import headlint
from headlint.checker import check_file
from headlint.config import Options
from headlint.project import Project

CASES = [case for path in sorted(Path(__file__).parents[1].glob("*/*.md")) for case in read_cases(path)]
PLAIN_CASES = list(filter(rewrites.is_plain_python, CASES))
# The cases that gain a finding when each of their expressions in turn is hidden, and why.
EXCUSED = {
    # The hidden code was the repair, or the only way to it.
    "A decorator changes the result",
    "A default criterion that a setter may replace",
    "A dict is changed through an alias",
    "A flag that is set in a loop over the modules",
    "A flag that is set through apply",
    "A handler repairs what the try got wrong",
    "A sigmoid function that works in place",
    "A trainer keeps model and criterion",
    "A vocabulary that a column fills",
    # The other branch no longer gets the output, so the wrong loss is the model's only one.
    "An unknown task picks the loss for a fixed model",
    "The other side gives the output to a loss that cannot be read",
    # Nothing shows any longer that the model is a part of another.
    "A generator is handed to unread code and never fitted",
    "A generator whose output is wired into the discriminator",
    "A generator's output is wired into a loaded model",
    "A least-squares discriminator",
    # The mistake is there, on a side that was known not to run.
    "A head is replaced by the name of the class",
    "A slice is never None",
    # The result reads as a plain model with class ids, or as a hand-written layer.
    "A custom train_step encodes the labels",
    "An own compute_loss encodes the labels",
    "Probabilities times a learnt matrix",
    # The result reads as the mistake that the rule is about, since the hidden code was the sign of an exception.
    "A band around zero",
    "A convolution on one image",
    "A pointer head on a Hugging Face encoder",
    "Accuracy on a linear head whose argmax is taken",
    "Accuracy on a linear head with binary labels",
    "Each label is wrapped in a list for MultiLabelBinarizer",
    "Grad-CAM on one unit",
    "Indices that are dropped, in any layout",
    "One label a row through MultiLabelBinarizer",
    "The values of a maximum",
    # The one finding explained a second, which is true as well.
    "Binary, wrong loss",
    "One unit under a categorical loss, and an argmax",
}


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
    pairs = [(case, rewrite(case, random)) for case, random in sample(PLAIN_CASES, rewrite.__name__, 0.15)]
    pairs = [(case, rewritten) for case, rewritten in pairs if rewritten]
    assert len(pairs) > 10
    for case, rewritten in pairs:
        assert codes(rewritten) == codes(case), show(rewritten)


@pytest.mark.parametrize("template", ["opaque()", "opaque({})", "({} if opaque() else opaque(1))"])
def test_an_opaque_call_adds_no_finding(template, codes):
    for case, random in sample([case for case in PLAIN_CASES if case.title not in EXCUSED], template, 0.2):
        hidden = rewrites.hide_expression(case, random.randrange(rewrites.count_hideable(case)), template)
        # Where one mistake fits two rules, knowing less may give the other's code, so findings are counted.
        assert len(codes(hidden)) <= len(codes(case)), show(hidden)


def test_a_mutated_program_is_checked_without_a_crash(write):
    for case, random in sample(PLAIN_CASES, "mutate", 0.5):
        mutated = rewrites.mutate(case, random)
        result = headlint.check(write(mutated), Options(select=("HL",)))
        assert not result.crashes, f"{result.crashes[0].traceback}\n{show(mutated)}"


def test_a_misused_library_is_checked_without_a_crash(tmp_path):
    random, project = Random("misuse"), Project(tmp_path)
    for function in library_calls.FUNCTIONS:
        program = library_calls.program(function, random)
        project.overlay(tmp_path / "train.py", program)
        report = check_file(project, tmp_path / "train.py")
        assert report.crash is None, f"{report.crash}\n{program}"


def test_the_text_filter_changes_no_finding(write):
    for case in CASES:
        project = Project(write(case))
        for name in {name for name, _, _ in case.sources()}:
            unfiltered = check_file(project, project.root / name, filtered=False)
            assert unfiltered.crash is None, unfiltered.crash
            assert check_file(project, project.root / name).findings == unfiltered.findings, show(case)


def test_output_does_not_depend_on_file_order_job_count_or_hash_seed(tmp_path):
    for number, (case, _) in enumerate(sample(CASES, "order", 0.3)):
        (tmp_path / str(number)).mkdir()
        case.write(tmp_path / str(number))
    script = """if __name__ == "__main__":
    import sys, headlint.workers
    headlint.workers.BYTES_PER_WORKER = 1
    result = headlint.check(sys.argv[2:], jobs=int(sys.argv[1]))
    print(*result.findings, *result.sites, sep="\\n")
"""

    def output(seed, jobs, folders):
        command = [sys.executable, "-X", "utf8", "-c", script, jobs, *folders]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()

    folders = sorted(os.listdir(tmp_path))
    first = output("1", "1", folders)
    assert b"HL101" in b"".join(first)
    assert output("2", "2", folders[::-1]) == first


def test_a_report_does_not_depend_on_the_files_checked_before(write):
    """A project keeps what it has read, and nothing that was inferred may leak through that."""
    for case in CASES:
        if len(names := sorted({name for name, _, _ in case.sources()})) > 1:
            folder = write(case)
            forwards, backwards = Project(folder), Project(folder)
            reports = [check_file(forwards, folder / name) for name in names]
            assert [check_file(backwards, folder / name) for name in names[::-1]] == reports[::-1], show(case)
