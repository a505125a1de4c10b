"""`headlint rule`."""

from __future__ import annotations

import sys
from argparse import Namespace

from headlint.cli.streams import CLEAN, show, tell
from headlint.config import UNREADABLE, rule_code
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
        if code != UNREADABLE:
            tell(f"Where the code is meant to be so, put `# noqa: {code}` on its line.")
    return CLEAN


def _index(terminal: Terminal) -> str:
    """A line for each rule and, on a terminal, what it finds."""
    width = max(len(rule.name) for rule in RULES)
    lines = []
    for rule in RULES:
        severity = terminal.paint(rule.severity, rule.severity) + ("" if rule.enabled else ", off by default")
        lines.append(f"{terminal.paint(f'{rule.code}  {rule.name:<{width}}', 'bold')}  {severity}")
        if terminal.width:
            indent, gist = len(rule.code) + 2, rule.summary.partition(". ")[0].removesuffix(".")
            lines += [" " * indent + line for line in terminal.wrap(f"{gist}.", indent)]
    return "\n".join(lines) + "\n"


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
