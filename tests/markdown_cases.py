"""Test cases written as Markdown.

A case is a `## heading`, a sentence of why, and fenced Python blocks. After `python`, a fence may name its file
(the default is `train.py`), say `cell` for the next cell of `train.ipynb`, or say `fixed [file]` for the text that
all fixes must leave. Comments state what is expected on their line:

    # expect: HL101 safe                      a finding, and optionally its fix's safety; several with commas
    # site: 10 softmax | sparse | ids 10      head | loss | labels; several sites with semicolons

A head is its units (`n` if unknown, `?` if no layer is in sight) and its steps. A loss is a word from FAMILIES, then
`logits` if a loss that usually takes probabilities takes logits. Labels are a word from KINDS and the class count,
with splits that differ joined by commas. `?` is unknown, and trailing parts may be left out.

Any unmarked finding fails. A case without findings must mark a site, so that not understanding cannot pass.
"""

import json
import re
from collections import defaultdict
from typing import NamedTuple

import headlint
from headlint.codes import NAMES, OFF_BY_DEFAULT
from headlint.config import Options
from headlint.fixing import fix
from headlint.frameworks import analyse
from headlint.project import Project
from headlint.sites import Family, LabelKind, Scale

FAMILIES = {
    Family.BINARY: "binary",
    Family.ONE_HOT: "categorical",
    Family.SPARSE: "sparse",
    Family.CROSS_ENTROPY: "cross-entropy",
    Family.DIVERGENCE: "divergence",
    Family.REGRESSION: "regression",
    Family.OTHER: "other",
}
KINDS = {
    LabelKind.IDS: "ids",
    LabelKind.ONE_HOT: "one-hot",
    LabelKind.MULTI_HOT: "multi-hot",
    LabelKind.CONTINUOUS: "continuous",
}
NOTEBOOK = "train.ipynb"

_FENCE = re.compile(r"^```python ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
_MARK = re.compile(r"# (expect|site): ([^#\n]*)")
_MARKS = re.compile(r" *# (?:expect|site): .*")


class Case(NamedTuple):
    title: str
    files: dict  # name -> text
    cells: list
    fixed: dict

    def sources(self):
        yield from ((name, None, text) for name, text in self.files.items())
        yield from ((NOTEBOOK, number, text) for number, text in enumerate(self.cells, 1))

    def marks(self, kind):
        """Each mark's text, by file, cell and line."""
        return {
            (name, cell, number): mark[2].strip()
            for name, cell, text in self.sources()
            for number, line in enumerate(text.split("\n"), 1)
            for mark in _MARK.finditer(line)
            if mark[1] == kind
        }

    def write(self, folder):
        (folder / "pyproject.toml").touch()
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        if self.cells:
            write_notebook(folder / NOTEBOOK, self.cells)


def write_notebook(path, cells):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(True)} for text in cells]
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1))


def read_cases(path):
    for section in re.split(r"^## ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        case = Case(section.partition("\n")[0], {}, [], {})
        for info, text in _FENCE.findall(section):
            if info == "cell":
                case.cells.append(text)
            elif info.startswith("fixed"):
                case.fixed[info.removeprefix("fixed").strip() or "train.py"] = text
            else:
                case.files[info or "train.py"] = text
        yield case


def run_case(case, folder):
    case.write(folder)
    expected = {place: [entry.split() for entry in text.split(",")] for place, text in case.marks("expect").items()}
    assert expected or case.marks("site"), "a silent case must mark what was inferred"
    codes = {words[0] for entries in expected.values() for words in entries}
    options = Options(select=tuple(code for code in NAMES if code in codes or code not in OFF_BY_DEFAULT))
    _check_sites(case, folder)
    result = headlint.check(folder, options)
    assert not result.crashes, result.crashes[0].traceback
    _check_findings(result.findings, expected, folder)
    if result.findings:
        _check_fixes(case, folder, options)


def _check_findings(findings, expected, folder):
    found = defaultdict(list)
    for finding in findings:
        path, cell, line = finding.location[:3]
        found[path.removeprefix(f"{folder}/"), cell, line].append(finding)
    codes = {place: sorted(finding.code for finding in here) for place, here in found.items()}
    wanted = {place: sorted(words[0] for words in entries) for place, entries in expected.items()}
    assert codes == wanted, f"expected {wanted}, found {codes}: {[finding.message for finding in findings]}"
    for place, entries in expected.items():
        fixes = [[finding.code, finding.fix.safety] for finding in found[place]]
        assert all(words in fixes for words in entries if len(words) > 1), f"expected {entries}, found {fixes}"


def _check_fixes(case, folder, options):
    """Fixing must bring no new finding, give the expected text, and settle."""
    first = fix(folder, options, unsafe=True)
    assert not first.refused, f"a fix was refused: {list(first.refused.values())}"
    assert {finding.code for finding in first.after.findings} <= {finding.code for finding in first.before.findings}
    for name, wanted in case.fixed.items():
        actual = _MARKS.sub("", (folder / name).read_text(encoding="utf-8"))
        assert actual == _MARKS.sub("", wanted), f"{name} was fixed to:\n{actual}"
    assert not fix(folder, options, unsafe=True).changes, "a second run changed something"


def _check_sites(case, folder):
    marks = case.marks("site")
    project, found = Project(folder), defaultdict(set)
    for name in {name for name, _, _ in case.sources()} if marks else ():
        for site in analyse(project, project.document(folder / name)).sites:
            source = site.place.source
            place = source.path.relative_to(folder).as_posix(), source.cell, source.position(site.place.start)[0]
            found[place].add((_head(site.head), _loss(site.loss), _labels(site.labels)))
    for place, text in marks.items():
        wanted = {tuple(part.strip() for part in site.split("|")) for site in text.split(";")}
        parts = min(map(len, wanted))
        actual = {site[:parts] for site in found[place]}
        # A function is also visited with unknown arguments, which adds nothing to what its callers showed.
        actual = {site for site in actual if site in wanted or not any(_is_less(site, other) for other in actual)}
        assert actual == wanted, f"{place}: expected {text}, inferred {'; '.join(map(' | '.join, sorted(actual)))}"


def _is_less(site, other):
    def covers(vague, exact):
        return vague in ("?", exact) or (vague[0] in "?n" and exact.endswith(vague[1:]))

    return site != other and all(map(covers, site, other))


def _head(head):
    if head is None:
        return "?"
    return " ".join([str(head.units or "n") if head.layer else "?", *(step.name for step in head.steps)])


def _loss(loss):
    if loss is None:
        return "?"
    is_notable = loss.takes is Scale.LOGITS and loss.family in (Family.BINARY, Family.ONE_HOT, Family.SPARSE)
    return FAMILIES[loss.family] + " logits" * is_notable


def _labels(splits):
    described = (f"{KINDS[labels.kind]} {labels.classes or ''}".strip() for labels in splits)
    return ", ".join(dict.fromkeys(described)) or "?"
