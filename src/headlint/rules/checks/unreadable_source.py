"""HL901: the page for code that could not be read. `rules.unreadable` makes the finding."""

from headlint.rules.rule import Rule

RULE = Rule(
    code="HL901",
    severity="error",
    summary="A file or a notebook cell that had to be read could not be. The message names the cause, such as a "
    "syntax error, Python 2 or a cut-off notebook.",
    harm="Nothing in that file or cell is checked, so silence about it would mean nothing. The other files and cells "
    "are still checked.",
    fix_safety="There is no automatic fix. Correct the cause, or exclude the file.",
    examples={},
)
