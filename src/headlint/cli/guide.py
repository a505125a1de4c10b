"""`headlint guide`. Questions go to stderr, so that the code alone can be redirected to a file."""

from __future__ import annotations

import sys
from argparse import Namespace

from headlint.cheatsheet import BINARY, REGRESSION, Row
from headlint.cli.streams import CLEAN, show, tell
from headlint.config import UsageError
from headlint.guide import FIRST_QUESTION, Question, keras_code, torch_code
from headlint.report.terminal import Terminal


def run(arguments: Namespace) -> int:
    given = {option: getattr(arguments, option) for option in ("predict", "answers", "labels")}
    row = _choose_row({option: answer for option, answer in given.items() if answer})
    if row is BINARY and arguments.units not in (None, 1, 2):
        raise UsageError("labels of 0 or 1 allow only two classes; for more, use --labels ids or --labels one-hot")
    if row not in (BINARY, REGRESSION) and arguments.units == 1:
        raise UsageError("this task needs at least two units; for a yes or no answer, use --labels binary")
    writers = {"keras": keras_code, "torch": torch_code}
    chosen = [write for framework, write in writers.items() if arguments.framework in (None, framework)]
    show("\n\n".join(write(row, arguments.units) for write in chosen))
    return CLEAN


def _choose_row(given: dict[str, str]) -> Row:
    step: Question | Row = FIRST_QUESTION
    said = ""
    while isinstance(step, Question):
        if step.option in given:
            answer = given.pop(step.option)
        elif given:  # an answer to a later question settles this one
            answer = next(name for name, choice in step.choices.items() if isinstance(choice.leads_to, Question))
        else:
            answer = _ask(step)
        said = f"--{step.option} {answer}"
        step = step.choices[answer].leads_to
    if given:
        raise UsageError(f"--{next(iter(given))} does not apply with {said}")
    return step


def _ask(question: Question) -> str:
    print(Terminal.of(sys.stderr).paint(question.text, "bold"), file=sys.stderr)
    answers = {name: name for name in question.choices}
    for number, (name, choice) in enumerate(question.choices.items(), 1):
        answers[str(number)] = name
        tell(f"  {number}. {choice.description}")
    while True:
        print(f"Choose 1 to {len(question.choices)}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        answer = answers.get(line.strip().lower())
        if answer or not line:
            print(file=sys.stderr)
        if not line:
            raise UsageError(f"no answer; give it as --{question.option} {'|'.join(question.choices)}")
        if answer:
            return answer
