"""`# noqa` comments, read as flake8 reads them."""

import re

from headlint.findings import Finding

_NOQA = re.compile(r"#\s*noqa(?::\s?(?P<codes>[A-Z]+[0-9]+(?:[,\s]+[A-Z]+[0-9]+)*))?", re.IGNORECASE)


def is_suppressed(finding: Finding) -> bool:
    """Whether a comment on the finding's line, its head's or its loss's covers it."""
    lines = [finding.source_line, *(place.source_line for place in finding.related if place.role in ("head", "loss"))]
    return any(_covers(comment, finding.code) for line in lines for comment in _NOQA.finditer(line))


def _covers(comment: re.Match[str], code: str) -> bool:
    codes = comment["codes"]
    return codes is None or code.startswith(tuple(re.split(r"[,\s]+", codes)))
