"""The command line's grammar and help."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable, Sequence
from typing import NoReturn

from headlint import __version__
from headlint.codes import NAMES
from headlint.config import FAILING_SEVERITIES, UsageError, unknown_name

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")
# Commands of other tools, and how headlint spells them.
_SPELLINGS = {"fix": "check --fix", "diff": "check --diff", "explain": "rule", "help": "--help", "version": "--version"}


class _Help(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        from headlint.report.terminal import Terminal

        # Given no width, argparse imports shutil on every run.
        super().__init__(prog, max_help_position=30, width=min(Terminal.of(sys.stdout).width or 100, 120) - 2)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="headlint",
        description="Finds where a Keras or PyTorch model's last layer, loss and labels disagree, without running it.",
        epilog="Start with `headlint check`. Exit status: 0 clean, 1 findings, 2 bad usage or an internal error.",
        formatter_class=_Help,
    )
    parser.add_argument("-V", "--version", action="version", version=f"headlint {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    commands = {
        "check": (_add_check, "report mistakes, and fix them with --fix"),
        "inspect": (_add_inspect, "list each place where a model meets a loss, and what is known there"),
        "rule": (_add_rule, "explain a rule, or list them all"),
        "guide": (_add_guide, "answer three questions, and get the last layer, loss and label mode to use"),
    }
    argv = sys.argv[1:] if argv is None else argv
    if argv and not argv[0].startswith("-") and argv[0] not in commands:
        raise _not_a_command(argv[0], commands)
    for name, (add_arguments, purpose) in commands.items():
        description = f"{purpose.capitalize()}."
        command = subparsers.add_parser(
            name, help=purpose, description=description, formatter_class=_Help, allow_abbrev=False
        )
        if argv and name == argv[0]:
            add_arguments(command)
            # Intermixed, since pre-commit and people alike put options between paths.
            parse = command.parse_args if "--" in argv else command.parse_intermixed_args
            return parse(argv[1:], argparse.Namespace(command=name))
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    raise SystemExit(2)


def _not_a_command(word: str, commands: Iterable[str]) -> UsageError:
    if word in _SPELLINGS:
        meant = _SPELLINGS[word]
    elif word.upper() in NAMES:
        meant = f"rule {word}"
    elif os.path.lexists(word):
        meant = f"check {word}"
    else:
        return unknown_name("command", word, commands)
    return UsageError(f"`{word}` is not a command; run `headlint {meant}`")


def _add_check(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] [PATH ...]"
    parser.add_argument(
        "--output-format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: full on a terminal, else concise)",
    )
    parser.add_argument(
        "--fail-on",
        choices=FAILING_SEVERITIES,
        metavar="LEVEL",
        help="the least severity that exits 1: warning (the default), error or never",
    )
    fixes = parser.add_argument_group("fixes")
    fixes.add_argument("--fix", action="store_true", help="write the safe fixes")
    fixes.add_argument("--unsafe-fixes", action="store_true", help="with --fix or --diff: include the unsafe ones")
    fixes.add_argument("--diff", action="store_true", help="show what --fix would change, and write nothing")
    _add_inputs(parser)


def _add_inspect(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] [PATH ...]"
    parser.add_argument("--output-format", choices=("table", "json"), default="table", help="default: table")
    parser.set_defaults(fail_on=None)
    _add_inputs(parser)


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: .), or - for stdin")
    rules = parser.add_argument_group(
        "rules", "RULES is a comma-separated list of codes, prefixes such as HL2, or names."
    )
    for option, purpose in (
        ("--select", "report only these"),
        ("--extend-select", "report these as well"),
        ("--ignore", "do not report these"),
    ):
        rules.add_argument(option, action="extend", type=_items, metavar="RULES", help=purpose)
    files = parser.add_argument_group("files")
    files.add_argument(
        "--exclude", action="extend", type=_items, metavar="PATTERNS", help="skip these, written as in .gitignore"
    )
    files.add_argument("--importers", action="store_true", help="also check project files that import the named ones")
    files.add_argument("--stdin-filename", metavar="PATH", help="the file that stdin stands for")
    files.add_argument("-j", "--jobs", type=_jobs, metavar="N", help="the most processes to use (default: automatic)")
    settings = parser.add_argument_group("settings").add_mutually_exclusive_group()
    settings.add_argument("--config", metavar="FILE", help="read this TOML file instead of the nearest pyproject.toml")
    settings.add_argument("--isolated", action="store_true", help="read no configuration file")


def _add_rule(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a code such as HL101, or a rule's name")


def _add_guide(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Whatever the options leave open is asked."
    parser.add_argument("--predict", choices=("class", "number"), help="what the model predicts")
    parser.add_argument("--answers", choices=("one", "several"), help="how many classes can be right for one example")
    parser.add_argument("--labels", choices=("binary", "ids", "one-hot"), help="how the labels are stored")
    parser.add_argument("--framework", choices=("keras", "torch"), help="default: both")
    parser.add_argument("--units", type=_positive, metavar="N", help="the number of classes, or of numbers to predict")


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def _jobs(text: str) -> int | None:
    return None if text in ("auto", "0") else _positive(text)
