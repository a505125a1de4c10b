"""Chooses the first repair that can be written, and grades it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from headlint import repairs
from headlint.findings import Safety
from headlint.fixes import (
    activations,
    arguments,
    bypass,
    decisions,
    leftovers,
    losses,
    metrics,
    readers,
    references,
    splices,
    targets,
)
from headlint.fixes.draft import Draft, describe_place
from headlint.fixes.exposure import Exposure
from headlint.fixes.reuse import require_like_twins, require_single_purpose
from headlint.fixes.sharing import Sharing
from headlint.fixes.splices import Splice, UnwritableError
from headlint.fixes.surroundings import Surroundings
from headlint.project import Project
from headlint.repairs import Change, Repair
from headlint.sites import Analysis, TrainingSite, Use, UseKind
from headlint.syntax.nodes import Call, Expr

Proposal = tuple[TrainingSite, Repair]


class Plan(NamedTuple):
    message: str
    safety: Safety
    splices: tuple[Splice, ...] = ()
    readers: tuple[Use, ...] = ()  # code that the fix would give something else to read
    is_exposed: bool = False  # code out of sight may notice the fix


class Planner:
    def __init__(self, analysis: Analysis, project: Project, entry: Path, proposals: Iterable[Proposal]) -> None:
        """`proposals` are the repairs for every fault in the analysis: they tell faulty sites from healthy ones."""
        self._entry = entry
        self._analysis = analysis
        self._surroundings = Surroundings(project)
        self._exposure = Exposure(analysis, project, entry, self._surroundings)
        self._sharing = Sharing(analysis, proposals)

    def plan(self, proposals: Sequence[Proposal]) -> Plan:
        """One fix for a mistake, which may show at several sites."""
        sites = [site for site, _ in proposals]
        if not proposals[0][1].changes_loss:
            # Its advice names no loss, and a branch that picks another one does so for other data.
            for site, repair in proposals:
                if site.assumptions and site.loss and repair.changes_loss:
                    note = f"but not on the branch that uses {site.loss.name}"
                    return Plan(_with_note(proposals[0][1].advice, note), "manual")
        plans, refusals = [], []
        for options in zip(*(repair.options() for _, repair in proposals), strict=False):
            try:
                plans.append(self._write(list(zip(sites, options, strict=True))))
            except UnwritableError as refusal:
                refusals.append(str(refusal))
                continue
            if not plans[-1].readers and not plans[-1].is_exposed:
                break
        if not plans:
            return Plan(_with_note(proposals[0][1].advice, refusals[0]), "manual")
        # A later choice that disturbs nobody beats an earlier one that does.
        first, best = plans[0], min(plans, key=lambda plan: (bool(plan.readers), plan.safety != "safe"))
        if best.readers or not first.readers:
            return first if best.readers else best
        note = self._reader_note(first.readers[0])
        return best._replace(message=_with_note(best.message, note), readers=first.readers)

    def respell(self, literal: Expr, repair: Repair) -> Plan:
        """The fix for a name that the library refuses, which is wrong wherever it is used."""
        match repair.changes:
            case (repairs.Respell(text=text),) if splices.is_string(literal):
                edit = splices.replace(literal, splices.literal(text, literal))
                is_at_call = isinstance(self._surroundings.parent(literal), Call)
                return Plan(repair.advice, "safe" if repair.settled and is_at_call else "unsafe", (edit,))
        return Plan(repair.advice, "manual")

    def _write(self, proposals: Sequence[Proposal]) -> Plan:
        edits: list[Splice] = []
        disturbed: dict[Expr, Use] = {}
        safe, note = True, ""
        for site, repair in proposals:
            for draft in self._drafts(site, repair.changes):
                edits += draft.splices
                safe &= repair.settled and not draft.doubtful
                note = note or draft.note
            uses = (*site.uses, *self._twin_uses(site))
            disturbed |= {use.place: use for use in readers.disturbed(uses, repair.changes, self._surroundings)}
        if broken := next(filter(readers.would_break, disturbed.values()), None):
            raise UnwritableError(self._reader_note(broken))
        site, repair = proposals[0]
        if disturbed:
            reader = next(iter(disturbed.values()))
            note = f"{self._reader_note(reader)}, so {readers.remedy(reader, repair.changes)}"
        edited = {edit.source.path for edit in edits}
        exposure = self._exposure.note(site, repair.changes, edited) if safe and not note else ""
        message = _with_note(repair.advice, note or exposure)
        safety: Safety = "safe" if safe and not note and not exposure else "unsafe"
        return Plan(message, safety, _merged(edits), tuple(disturbed.values()), bool(exposure))

    def _drafts(self, site: TrainingSite, changes: Sequence[Change]) -> list[Draft]:
        if not changes:
            raise UnwritableError
        drafts = [Draft(site, change, self._surroundings, self._sharing, self._entry) for change in changes]
        for draft, change in zip(drafts, changes, strict=True):
            _write_change(draft, change)
        targets.suit(drafts[0], changes)
        leftovers.doubt(drafts[0], changes)
        require_like_twins(drafts[0], changes, self._twin_uses(site))
        return drafts

    def _twin_uses(self, site: TrainingSite) -> list[Use]:
        """Uses of another model that the same code builds, such as the one that the best weights are loaded into."""
        return [use for use in self._analysis.twin_uses if site.head and use.head.layer is site.head.layer]

    def _reader_note(self, use: Use) -> str:
        steps = use.head.activations[: -1 if use.kind is UseKind.ACTIVATION else None]
        scale = "probabilities" if steps and steps[-1].name in readers.PROBABILITIES else "it is now"
        return f"{describe_place(use.place, self._entry)} reads the output as {scale}"


def _write_change(draft: Draft, change: Change) -> None:
    match change:
        case repairs.DropStep(step):
            activations.drop(draft, step)
        case repairs.BypassStep(step, loss):
            bypass.write(draft, step, loss)
        case repairs.ReplaceStep(step, activation):
            activations.replace(draft, step, activation)
        case repairs.AddActivation(head, activation):
            activations.add(draft, head, activation)
        case repairs.ReplaceLoss():
            losses.replace(draft, change)
        case repairs.SetArgument(setting, value, may_add):
            if draft.site.head and setting == draft.site.head.units_setting:
                require_single_purpose(draft, setting.call)
            elif any(setting == labels.mode for labels in draft.site.labels):
                references.mind_relabelled_loader(draft, setting.call)
            elif softmax := next((each for each in activations.own_steps(draft) if each.axis == setting), None):
                activations.mind_new_axis(draft, softmax)
            arguments.set_argument(draft, setting, value, may_add=may_add, is_default=value is False)
        case repairs.ConvertLabels(labels, method):
            arguments.convert_labels(draft, labels, method)
        case repairs.ConvertOutput(loss, method):
            arguments.convert_output(draft, loss, method)
        case repairs.EncodeLabels(labels, classes):
            arguments.encode_labels(draft, labels, classes)
        case repairs.SwapArguments(loss):
            arguments.swap(draft, loss)
        case repairs.ReplaceMetric():
            metrics.replace(draft, change)
        case repairs.Threshold(use, value):
            decisions.threshold(draft, use, value)


def _with_note(advice: str, note: str) -> str:
    return f"{advice} ({note})" if note else advice


def _merged(edits: list[Splice]) -> tuple[Splice, ...]:
    """The edits in order, each once. Sites that want different things of one text get no fix."""

    def order(edit: Splice) -> tuple[Path, int, int, int]:
        return edit.source.path, edit.source.cell or 0, edit.start, edit.end

    distinct = {
        (*order(edit), edit.text): edit for edit in edits if edit.text != edit.source.text[edit.start : edit.end]
    }
    ordered = sorted(distinct.values(), key=order)
    if not ordered or any(order(a)[:2] == order(b)[:2] and b.start < a.end for a, b in pairwise(ordered)):
        raise UnwritableError
    return tuple(ordered)
