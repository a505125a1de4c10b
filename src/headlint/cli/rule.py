"""`headlint rule`."""

from __future__ import annotations

import sys
from argparse import Namespace
from difflib import ndiff

from headlint.cli.streams import CLEAN, show, tell
from headlint.config import UNREADABLE, rule_code
from headlint.report.terminal import Terminal
from headlint.rules import RULES
from headlint.rules.pages import page
from headlint.rules.rule import Rule


def run(arguments: Namespace) -> int:
    terminal = Terminal.of(sys.stdout)
    if arguments.rule is None:
        show(_index(terminal))
        tell("For one rule's page, run for example: headlint rule HL101")
    else:
        code = rule_code(arguments.rule)
        [rule] = [rule for rule in RULES if rule.code == code]
        show(_drawn(_with_diffs(rule), terminal) if terminal.width else page(rule))
        if code != UNREADABLE:
            tell(f"If your code is right as it is, put `# noqa: {code}` on the line that is reported.")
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


def _with_diffs(rule: Rule) -> str:
    """The page, with each right example cut to the lines that change, which are hard to spot in a whole program."""
    markdown = page(rule)
    for wrong, right in rule.examples.values():
        changes = [line for line in ndiff(wrong.splitlines(True), right.splitlines(True)) if line[0] in "-+"]
        markdown = markdown.replace(f"```python\n{right}```", f"```diff\n{''.join(changes)}```")
    return markdown


def _drawn(markdown: str, terminal: Terminal) -> str:
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(width=min(terminal.width or 100, 100), color_system="standard" if terminal.colour else None)
    with console.capture() as captured:
        console.print(Markdown(markdown, code_theme="ansi_dark", hyperlinks=False))
    return captured.get()
