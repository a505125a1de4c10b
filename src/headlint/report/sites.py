"""The table that `headlint inspect` prints."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from headlint.findings import Location, SiteSummary
from headlint.report.terminal import Terminal, display_width
from headlint.report.text import printable, stretch_name

_FACTS = ("head", "loss", "labels")
_COLUMNS = ("site", "framework", "task", *_FACTS, "verdict")
_NARROWEST = 18
_GAP = "  "


def render(sites: Sequence[SiteSummary], terminal: Terminal) -> str:
    """A row per site with the cause of each unknown below it; a block per site where rows would not fit."""
    if not sites:
        return ""
    models_at = Counter(site.location for site in sites)
    rows = [_cells(site, name_the_head=models_at[site.location] > 1) for site in sites]
    widths = _column_widths(rows, terminal.width)
    if widths is None:
        return "\n".join(_block(site, row, terminal) for site, row in zip(sites, rows, strict=True))
    lines = [terminal.paint(_line(map(str.upper, _COLUMNS), widths), "bold")]
    for site, row in zip(sites, rows, strict=True):
        cells = [textwrap.wrap(row[name], widths[name], break_on_hyphens=False) for name in _COLUMNS[:-1]]
        lines += [
            _line(parts, widths) for parts in zip_longest(*cells, [_painted_verdict(site, terminal)], fillvalue="")
        ]
        for part, cause in site.unknown.items():
            lines += _labelled(f"    {part} unknown: ", printable(cause), terminal)
    return "\n".join(lines) + "\n"


def _column_widths(rows: Sequence[dict[str, str]], room: int | None) -> dict[str, int] | None:
    """Narrows the widest columns that can wrap until the table fits. None if it cannot."""
    widths = {name: max(len(name), *(display_width(row[name]) for row in rows)) for name in _COLUMNS}
    least = {name: max(_NARROWEST, *(len(word) for row in rows for word in row[name].split())) for name in _FACTS}
    while room is not None and sum(widths.values()) + len(_GAP) * (len(widths) - 1) > room:
        flexible = [name for name in _FACTS if widths[name] > least[name]]
        if not flexible:
            return None
        widths[max(flexible, key=widths.__getitem__)] -= 1
    return widths


def _line(cells: Iterable[str], widths: dict[str, int]) -> str:
    padded = (cell + " " * (width - display_width(cell)) for cell, width in zip(cells, widths.values(), strict=True))
    return _GAP.join(padded).rstrip()


def _block(site: SiteSummary, cells: dict[str, str], terminal: Terminal) -> str:
    lines = [f"{terminal.paint(cells['site'], 'bold')}  {_painted_verdict(site, terminal)}"]
    cells = cells | {"task": f"{cells['task']} ({site.framework})"}
    for part in ("task", *_FACTS):
        cause = f": {printable(site.unknown[part])}" if part in site.unknown else ""
        lines += _labelled(f"  {part:<8}", cells[part] + cause, terminal)
    return "\n".join(lines) + "\n"


def _labelled(label: str, text: str, terminal: Terminal) -> list[str]:
    first, *rest = terminal.wrap(text, len(label))
    return [terminal.paint(label, "frame") + first, *(" " * len(label) + line for line in rest)]


def _cells(site: SiteSummary, *, name_the_head: bool) -> dict[str, str]:
    """Where one loss serves several models, only the head's place tells their rows apart."""
    facts = {"head": site.head, "loss": site.loss, "labels": site.labels}
    cells = {
        "site": _line_name(site.location),
        "framework": site.framework,
        "task": site.task or "unknown",
        **{part: printable(fact.summary) if fact else "unknown" for part, fact in facts.items()},
        "verdict": _verdict(site)[0],
    }
    if name_the_head and site.head:
        cells["head"] += f", at {_line_name(site.head.location)}"
    return cells


def _line_name(location: Location) -> str:
    return f"{stretch_name(location.path, location.cell)}:{location.line}"


def _verdict(site: SiteSummary) -> tuple[str, str]:
    """The verdict, and its style."""
    if site.codes:
        return ", ".join(site.codes), "error"
    return ("ok", "added") if site.understood else ("not understood", "warning")


def _painted_verdict(site: SiteSummary, terminal: Terminal) -> str:
    return terminal.paint(*_verdict(site))
