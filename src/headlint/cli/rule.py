"""`headlint rule`."""

from __future__ import annotations

import sys
from argparse import Namespace

from headlint.cli.streams import CLEAN, show, tell
from headlint.config import rule_code
from headlint.report.terminal import Terminal
from headlint.rules import RULES
from headlint.rules.pages import page


def run(arguments: Namespace) -> int:
    terminal = Terminal.of(sys.stdout)
    if arguments.rule is None:
        show(_index(terminal))
        tell("For one rule's page, run for example: headlint rule HL101")
    else:
        code = rule_code(arguments.rule)
        show(_drawn(next(page(rule) for rule in RULES if rule.code == code).rstrip() + "\n", terminal))
    return CLEAN


def _index(terminal: Terminal) -> str:
    width = max(len(rule.name) for rule in RULES)
    return "".join(
        f"{terminal.paint(rule.code, 'bold')}  {rule.name:<{width}}  {terminal.paint(rule.severity, rule.severity)}"
        f"{'' if rule.enabled else ', off by default'}\n"
        for rule in RULES
    )


def _drawn(markdown: str, terminal: Terminal) -> str:
    """Formatted for a terminal; as it is for a file or a pipe."""
    if terminal.width is None:
        return markdown
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(width=min(terminal.width, 100), color_system="standard" if terminal.colour else None)
    with console.capture() as captured:
        console.print(Markdown(markdown, code_theme="ansi_dark", hyperlinks=False))
    return captured.get()
