"""Compares what headlint infers about a program with what happens when it runs."""

import numpy as np
from watching import watch

from headlint.frameworks import analyse
from headlint.project import Project
from headlint.sites import LabelKind


def infer(program, folder):
    path = folder / "train.py"
    path.write_text(program)
    project = Project(folder)
    return analyse(project, project.document(path))


def compare(program, framework, folder, *, may_raise=False):
    """Assert that each fact is unknown or true, and say for each one that applies whether it was known."""
    run, meetings = watch(program, framework)
    assert meetings, f"the loss was never reached: {run.error!r}"
    assert may_raise or run.error is None
    sites = infer(program, folder).sites  # one for each path that headlint could not rule out
    assert sites
    views = [_compare_head(site.head, meetings[0]) | _compare_labels(site.labels, meetings) for site in sites]
    assert all(view == views[0] for view in views)
    return views[0]


def _compare_head(head, real):
    known = dict.fromkeys(("units", "rank", "activations"), False)
    if any(step.width for step in real.activations):
        known["softmax width"] = False
    if head is None:
        return known
    assert head.rank in (None, len(real.shape))
    if head.units is not None and head.axis is not None:
        assert head.units == real.shape[head.axis]
    elif head.units is not None:  # with no class axis left, there is one number for each sample or position
        assert head.units == 1
        assert len(real.shape) == 1 or real.layer_units == 1
    # Without its layer, a head may have lost sight of the earlier steps.
    seen = real.activations if head.layer else real.activations[len(real.activations) - len(head.activations) :]
    assert [step.name for step in head.activations] == [step.name for step in seen]
    for step, real_step in zip(head.activations, seen, strict=True):
        assert step.width in (None, real_step.width)
        # With no layer in sight, the last axis is taken for the classes, though it may be the only one.
        if step.over and not (head.layer is None and step.over == "classes" and real_step.over_only_axis):
            assert (step.over == "batch") == real_step.over_first_axis
        if step.width:
            known["softmax width"] = True
    return known | {"units": head.units is not None, "rank": head.rank is not None, "activations": bool(head.layer)}


def _kinds_of(values):
    if (values != values.round()).any():
        return {LabelKind.CONTINUOUS}
    if values.min() < 0 or values.max() > 1 or values.ndim == 1 or values.shape[-1] == 1:
        return {LabelKind.IDS, LabelKind.CONTINUOUS} if values.max() > 20 else {LabelKind.IDS}
    if (values.sum(axis=-1) == 1).all():
        return {LabelKind.ONE_HOT}
    return {LabelKind.MULTI_HOT, LabelKind.IDS}  # rows of 0 and 1 may also be a mask, or a sequence of two classes


def _compare_labels(splits, meetings):
    labels = next(iter(splits), None)
    values = np.concatenate([meeting.labels for meeting in meetings]).astype(float)
    kinds = _kinds_of(values)
    known = {"label kind": labels is not None, "label shape": bool(labels and labels.shape)}
    if LabelKind.CONTINUOUS not in kinds:
        known["label classes"] = bool(labels and labels.classes)
    if labels is None:
        return known
    assert labels.kind in kinds
    if labels.kind is LabelKind.IDS and labels.classes:
        assert values.max() < labels.classes
        assert values.max() + 1 == labels.classes or len(values) < 8 * labels.classes  # too few to show every class
    elif labels.kind is not LabelKind.CONTINUOUS:
        assert labels.classes in (None, values.shape[-1])
    if labels.shape is not None:
        shape = meetings[0].labels.shape
        assert len(labels.shape) == len(shape)
        for dim, real in zip(labels.shape[1:], shape[1:], strict=True):  # `fit` cuts the first axis into batches
            assert dim in (None, real)
    return known
