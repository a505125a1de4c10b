"""Runs the rules over an analysis, and makes one finding of each mistake."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from headlint.findings import Edit, Finding, Fix, Related, SiteSummary
from headlint.repairs import DropStep, Repair, ReplaceStep
from headlint.rules import certainty, places
from headlint.rules.catalogue import RULES
from headlint.rules.checks import unknown_name
from headlint.rules.rule import Fault, Rule
from headlint.rules.summaries import summarise
from headlint.sites import Analysis, TrainingSite, UseKind
from headlint.syntax.nodes import Node

if TYPE_CHECKING:
    from headlint.fixes.planner import Plan
    from headlint.project import Project


class _Charge(NamedTuple):
    """A fault, with the rule that found it and the site where it did."""

    rule: Rule
    site: TrainingSite
    fault: Fault


def judge(analysis: Analysis, project: Project, entry: Path) -> tuple[list[Finding], list[SiteSummary]]:
    """The findings that stand in the entry file, and what is known of each training site."""
    charges = _charges(analysis.sites)
    upheld = _unexplained(_certain(charges, analysis.sites))
    misnamed = [(name, fault) for name in analysis.misnomers for fault in unknown_name.check_name(name)]
    if not upheld and not misnamed:
        return [], summarise(analysis.sites, {})

    from headlint.fixes.planner import Planner

    planner = Planner(analysis, project, entry, [(charge.site, charge.fault.repair) for charge in charges])
    findings: dict[object, Finding] = {}
    codes = defaultdict(set)
    for place, mistake in _mistakes(_after_head_repairs(upheld), entry):
        rule, site, fault = mistake[0]
        plan = planner.plan([(charge.site, charge.fault.repair) for charge in mistake])
        finding = _finding(rule, fault, place, plan, places.related(site, fault, plan.readers))
        findings[rule.code, fault.at] = finding._replace(framework=site.framework)
        for charge in mistake:
            codes[charge.site].add(rule.code)
    for name, fault in misnamed:
        if spot := places.first_in(entry, (name.spelling, *reversed(name.trail))):
            finding = _finding(unknown_name.RULE, fault, spot, planner.respell(name.spelling, fault.repair), ())
            findings.setdefault((finding.code, name.spelling), finding)
    ordered = sorted(findings.values(), key=lambda found: (found.location.cell or 0, *found.location[2:4], found.code))
    return ordered, summarise(analysis.sites, codes)


def _charges(sites: list[TrainingSite]) -> list[_Charge]:
    trained = {(step.spelling, step.applied) for site in sites if site.head for step in site.head.steps}

    def is_on_the_way_to_a_loss(fault: Fault) -> bool:
        """Such a step is judged as part of that loss's head, and not again as a use."""
        if fault.use is None or fault.use.kind is not UseKind.ACTIVATION:
            return False
        step = fault.use.head.steps[-1]
        return (step.spelling, step.applied) in trained

    return [
        _Charge(rule, site, fault)
        for site in sites
        for rule in RULES
        if rule.check
        for fault in rule.check(site)
        if not is_on_the_way_to_a_loss(fault)
    ]


def _certain(charges: list[_Charge], sites: list[TrainingSite]) -> list[_Charge]:
    charges = [each for each in charges if not each.fault.use or certainty.use_is_certain(each.fault.use, each.site)]
    codes: dict[TrainingSite, set[str]] = {site: set() for site in sites}
    for rule, site, _ in charges:
        codes[site].add(rule.code)
    return [
        _Charge(rule, site, fault)
        for rule, site, fault in charges
        if certainty.is_certain(site, rule.code, codes)
        and not (fault.labels and certainty.may_be_ruled_out_by_labels(site, rule.code, codes))
    ]


def _unexplained(charges: list[_Charge]) -> list[_Charge]:
    """Drops what another rule explains. A use of the predictions is always a mistake of its own."""

    def pair(site: TrainingSite) -> object:
        # The same in a training and a validation loop, even if the labels are known in only one of them.
        head, loss = places.known_head(site), site.loss
        return (head.layer, head.place, head.units, loss.family, loss.takes, site.output) if head and loss else site

    explained = {(pair(site), code) for rule, site, fault in charges if fault.use is None for code in rule.explains}
    return [charge for charge in charges if charge.fault.use or (pair(charge.site), charge.rule.code) not in explained]


def _after_head_repairs(charges: list[_Charge]) -> list[_Charge]:
    """Withholds the edits for a use while the activation that it reads is itself to be changed."""
    changing = {
        change.step.spelling: rule.code
        for rule, _, fault in charges
        if fault.use is None
        for change in fault.repair.changes
        if isinstance(change, DropStep | ReplaceStep)
    }

    def waiting(charge: _Charge) -> _Charge:
        for step in charge.fault.use.head.activations if charge.fault.use else ():
            if code := changing.get(step.spelling):
                repair = Repair(f"fix {code} first, which changes the model's {step.name}")
                return charge._replace(fault=charge.fault._replace(repair=repair))
        return charge

    return list(map(waiting, charges))


def _mistakes(charges: list[_Charge], entry: Path) -> list[tuple[Node, list[_Charge]]]:
    """Groups the faults that share a head or a place, each group with its place in the entry file."""
    mistakes: list[tuple[Node, list[_Charge]]] = []
    groups: dict[tuple[str, Node], list[_Charge]] = {}
    for charge in charges:
        rule, site, fault = charge
        if (place := places.first_in(entry, places.standpoints(site, fault))) is None:
            continue  # it lies wholly in an imported module, and is reported when that file is checked
        subjects = [fault.at]
        if not fault.use and not fault.metric and (head := places.known_head(site)):
            subjects.append(head.layer or head.place)
        group = next((groups[rule.code, subject] for subject in subjects if (rule.code, subject) in groups), None)
        if group is None:
            group = []
            mistakes.append((place, group))
        group.append(charge)
        groups.update({(rule.code, subject): group for subject in subjects})
    return mistakes


def _finding(rule: Rule, fault: Fault, place: Node, plan: Plan, related: tuple[Related, ...]) -> Finding:
    from headlint.fixes.draft import describe_place

    elsewhere = "" if place is fault.at else f" (see {describe_place(fault.at, place.source.path)})"
    edits = tuple(
        Edit(places.locate_span(source, start, end), start, source.text[start:end], text)
        for source, start, end, text in plan.splices
    )
    return Finding(
        code=rule.code,
        name=rule.name,
        severity=fault.severity or rule.severity,
        problem=fault.problem + elsewhere,
        location=places.locate(place),
        source_line=places.first_line(place),
        fix=Fix(plan.message, plan.safety, edits),
        related=related,
    )
