"""The rules: each judges training sites, and proposes a repair for what it finds."""

from typing import TYPE_CHECKING

__all__ = ["RULES", "judge"]

if TYPE_CHECKING:
    from headlint.rules.catalogue import RULES
    from headlint.rules.judging import judge
else:

    def __getattr__(name):
        # Loaded on first use, so that reporting an unreadable file does not import every rule.
        if name == "RULES":
            from headlint.rules.catalogue import RULES

            return RULES
        if name == "judge":
            from headlint.rules.judging import judge

            return judge
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
