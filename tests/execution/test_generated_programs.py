"""What headlint infers about a random program is unknown or true, and is often known. Its safe fixes do no harm."""

import os
from collections import defaultdict
from random import Random

import keras_programs
import pytest
import torch_programs
from comparing import FACTS, compare
from running import SEED
from watching import watch

import headlint

SCALE = float(os.environ.get("HEADLINT_SCALE", "1"))
GENERATORS = {"keras": (keras_programs, 100), "torch": (torch_programs, 1000)}
KNOWN_SHARE = 0.4  # so that knowing nothing cannot pass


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
    shares = {fact: round(sum(known[fact]) / len(known[fact]), 2) for fact in FACTS}
    print(f"{framework}: {int(count * SCALE)} programs, {len(wrong)} wrong; share known: {shares}")
    if wrong:
        pytest.fail("\n".join(sorted(wrong, key=len)), pytrace=False)
    assert min(shares.values()) >= KNOWN_SHARE, shares


@pytest.mark.parametrize("framework", GENERATORS)
def test_safe_fixes_never_stop_a_program_that_ran(framework, tmp_path):
    generator, count = GENERATORS[framework]
    path, running = tmp_path / "train.py", 0
    for number in range(int(count * SCALE)):
        program = generator.write(Random(f"{SEED}-{number}"))
        path.write_text(program)
        if headlint.fix(path, headlint.Options(isolated=True)).changes:
            error = watch(path.read_text(), framework)[0].error
            assert error is None or watch(program, framework)[0].error, f"{error!r}\n{program}\n{path.read_text()}"
            running += error is None
    print(f"{framework}: {running} programs run after safe fixes")
    assert running >= count * SCALE / 20
