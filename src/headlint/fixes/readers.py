"""The code that reads a model's output, and that a fix would give something else to read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from headlint.fixes.splices import last_name
from headlint.fixes.surroundings import Surroundings, contains
from headlint.project import Project
from headlint.repairs import AddActivation, Change, DropStep, ReplaceStep
from headlint.sites import Scale, StepKind, TrainingSite, Use, UseKind
from headlint.syntax.nodes import Assign, Attribute, Call, Display, Name, Node, Subscript, ends_before, running_order

PROBABILITIES = ("sigmoid", "softmax")
_COPIES = re.compile(r"(onnx\.export|jit\.trace|jit\.script|to_onnx|to_torchscript|from_keras_model|\bload_model)$")


def disturbed(uses: Sequence[Use], changes: Sequence[Change], surroundings: Surroundings) -> Iterator[Use]:
    """The uses of a site's output that may be wrong after the changes."""
    becomes: dict[Node, str | None] = {}
    added = None
    for change in changes:
        if isinstance(change, DropStep | ReplaceStep):
            becomes[change.step.spelling] = change.activation if isinstance(change, ReplaceStep) else None
        elif isinstance(change, AddActivation):
            added = change.activation
    argmaxes = {use.place for use in uses if use.kind is UseKind.ARGMAX}
    for use in uses:
        if use.kind is UseKind.OTHER and use.place in argmaxes:
            continue  # the values of a `max`, which count only if they are kept
        steps = use.head.activations
        if use.kind is UseKind.ACTIVATION and use.head.steps[-1].is_activation:
            if steps[-1].spelling in becomes:
                continue
            steps = steps[:-1]
        elif use.kind is UseKind.ACTIVATION:
            continue
        old = [step.name for step in steps]
        new = list(filter(None, [added, *(becomes.get(step.spelling, step.name) for step in steps)]))
        if old[-1:] != new[-1:] and not _stays_right(use, old[-1:], new[-1:], surroundings):
            yield use


def ends_probabilities(site: TrainingSite, changes: Sequence[Change]) -> bool:
    """Whether the model gives probabilities, and would not after the changes."""
    edited = {change.step: change for change in changes if isinstance(change, DropStep | ReplaceStep)}
    steps = site.head.activations if site.head else ()
    after = [getattr(edited[step], "activation", None) if step in edited else step.name for step in steps]
    return any(step.name in PROBABILITIES for step in steps) and set(after).isdisjoint(PROBABILITIES)


def untraced_reader(site: TrainingSite, surroundings: Surroundings) -> Node | None:
    """Uses are traced from a head's layer. Without one, this finds where else than to the loss its result goes."""
    step, loss = site.head.activation if site.head else None, site.place
    if step is None or (step.applied and contains(loss, step.applied)):
        return None
    match step.applied and surroundings.parent(step.applied):
        case Assign(targets=(Name(id=name),)) as statement:
            scope = surroundings.function(statement)
            for node in sorted(surroundings.nodes(statement.source.path), key=running_order):
                is_later = ends_before(statement, node)
                is_namesake = isinstance(node, Name) and node.id == name and (scope is None or contains(scope, node))
                if is_later and is_namesake and not contains(loss, node):
                    return node
            return None
    return step.applied or step.spelling


def model_copy(file: Path, surroundings: Surroundings) -> Call | None:
    """A call that exports a model, or loads a whole one back. What is done with such a copy is out of sight."""
    calls = [node for node in surroundings.nodes(file) if isinstance(node, Call)]
    called = {call.func.text for call in calls}
    for call in calls:
        if _COPIES.search(call.func.text):
            return call
        if call.func.text == "torch.load":  # which mostly gives only weights
            assignments = (each for each in surroundings.ancestors(call) if isinstance(each, Assign))
            if any(each.targets[0].text in called for each in assignments):
                return call
    return None


def remedy(use: Use, changes: Sequence[Change]) -> str:
    """What the user can do about a disturbed use."""
    step = use.head.activation
    is_dropped = any(
        isinstance(change, DropStep) and step and change.step.spelling is step.spelling for change in changes
    )
    return f"apply {step.name} there" if step and is_dropped and step.name in PROBABILITIES else "check that line"


def would_break(use: Use) -> bool:
    """Whether a disturbed use is sure to go wrong, and not merely open to doubt."""
    return use.kind is UseKind.ACTIVATION


def _stays_right(use: Use, old: list[str], new: list[str], surroundings: Surroundings) -> bool:
    gives_probabilities = bool(new) and new[0] in PROBABILITIES
    if use.kind is UseKind.ACTIVATION:
        return (
            gives_probabilities
            if use.head.steps[-1].kind is StepKind.LOG
            else not gives_probabilities or (bool(old) and old[0] in PROBABILITIES)
        )
    if use.kind is UseKind.ARGMAX and not _keeps_the_scores(use, surroundings):
        return True  # every activation keeps the order of the scores
    if use.kind is UseKind.THRESHOLD and use.threshold == 0:
        # A 0 in the comparison asks for the sign. One in a variable may be the start of a search for the largest.
        is_sign_test = use.threshold_origin is not None and contains(use.place, use.threshold_origin)
        return is_sign_test and old != ["softmax"] and not new
    if use.kind in (UseKind.THRESHOLD, UseKind.ROUND):
        # A threshold on sigmoids hints at several labels, which a softmax would not allow.
        return gives_probabilities and (old, new) != (["sigmoid"], ["softmax"])
    if old == ["tanh"]:
        return False  # its readers rescale it from [-1, 1], or take its sign
    return gives_probabilities or use.head.scale is Scale.VALUES


def _keeps_the_scores(use: Use, surroundings: Surroundings) -> bool:
    """Whether `max` or `topk` is used for its values as well as for its indices."""
    if not isinstance(use.place, Call) or last_name(use.place.func) not in ("max", "topk"):
        return False
    match surroundings.parent(use.place):
        case Assign(targets=(Display(items=(values, _)),)):
            return not surroundings.is_unread(values)
        case Attribute(attr="indices"):
            return False
        case Subscript(index=index):
            return index.text != "1"
    return True


def unfollowed_importer(project: Project, entry: Path, edited: set[Path]) -> Path | None:
    """A file that imports an edited one, and that this analysis never reached. The root, if there are too many."""
    if not (modules := sorted(path for path in edited if path.suffix == ".py")):
        return None
    if (files := project.source_files) is None:
        return project.root
    unlisted = {entry, *modules} - files
    graph = project.import_graph(files | unlisted if unlisted else files)
    return next((file for file in graph.importers(modules) if file != entry and not graph.imports(entry, file)), None)
