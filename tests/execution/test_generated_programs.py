"""What headlint infers about a random program is unknown or true, and is often known. Its fixes do no harm."""

import os
from collections import defaultdict
from random import Random

import keras_programs
import pytest
import torch_programs
from comparing import compare
from running import SEED
from watching import watch

import headlint

SCALE = float(os.environ.get("HEADLINT_SCALE", "1"))
GENERATORS = {"keras": (keras_programs, 100), "torch": (torch_programs, 1000)}
# The share of the programs in which each fact is known, at seed 0.
KNOWN_SHARES = {
    "units": {"keras": 0.59, "torch": 0.60},
    "rank": {"keras": 0.71, "torch": 0.71},
    "activations": {"keras": 0.68, "torch": 0.68},
    "softmax width": {"keras": 0.49, "torch": 0.43},
    "label kind": {"keras": 0.94, "torch": 0.90},
    "label classes": {"keras": 0.75, "torch": 0.76},
    "label shape": {"keras": 0.86, "torch": 0.79},
}


def floor(share, count):
    """Other programs than those measured may differ by chance."""
    return share - (0.01 if (SEED, SCALE) == (0, 1) else 4 * (share * (1 - share) / count) ** 0.5)


@pytest.mark.parametrize("framework", GENERATORS)
def test_inference_is_true_and_often_known(framework, tmp_path):
    generator, count = GENERATORS[framework]
    known, wrong = defaultdict(list), []
    for number in range(int(count * SCALE)):
        program = generator.write(Random(f"{SEED}-{number}"))
        try:
            # Some pair a loss with labels that it refuses. What reached the loss is still known.
            for fact, is_known in compare(program, framework, tmp_path, may_raise=True).items():
                known[fact].append(is_known)
        except AssertionError as error:
            wrong.append(f"# Program {number}: {error}\n{program.removeprefix(generator.IMPORTS)}")
    shares = {fact: round(sum(known[fact]) / len(known[fact]), 2) for fact in KNOWN_SHARES}
    print(f"{framework}: {int(count * SCALE)} programs, {len(wrong)} wrong; share known: {shares}")
    if wrong:
        pytest.fail("\n".join(sorted(wrong, key=len)), pytrace=False)
    for fact, share in shares.items():
        assert share >= floor(KNOWN_SHARES[fact][framework], len(known[fact])), fact


@pytest.mark.parametrize(
    ("framework", "unsafe", "running_share"),
    [("keras", False, 0.23), ("keras", True, 0.44), ("torch", False, 0.17), ("torch", True, 0.36)],
)
def test_fixes_never_stop_a_program_that_ran(framework, unsafe, running_share, tmp_path):
    generator, count = GENERATORS[framework]
    path, running = tmp_path / "train.py", 0
    for number in range(int(count * SCALE)):
        program = generator.write(Random(f"{SEED}-{number}"))
        path.write_text(program)
        if headlint.fix(path, headlint.Options(isolated=True), unsafe=unsafe).changes:
            error = watch(path.read_text(), framework)[0].error
            assert error is None or watch(program, framework)[0].error, f"{error!r}\n{program}\n{path.read_text()}"
            running += error is None
    print(f"{framework}: {running} programs run after fixes")
    assert running / (count * SCALE) >= floor(running_share, count * SCALE)
