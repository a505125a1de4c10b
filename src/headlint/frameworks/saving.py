"""Models that a program saves, and later loads from the same path."""

from __future__ import annotations

from collections.abc import Hashable

from headlint.infer.calls import Invocation, first_argument
from headlint.infer.objects import Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Known, Unknown, Value


def _key(path: Value | None) -> Hashable:
    return "saved model", str(path.value) if isinstance(path, Known) else path


def save(call: Invocation, path: Value | None) -> None:
    """Keep a copy of the call's first argument."""
    model = call.run.one(first_argument(call))
    model.publish(call.run)
    copy = call.run.call(LIBRARY["copy.copy"], model) if isinstance(model, Instance) else None
    call.run.notes[_key(path)] = copy or Unknown("it is loaded from a file")


def load(call: Invocation, path: Value | None) -> Value:
    saved = call.run.notes.get(_key(path)) if path else None
    return call.run.call(LIBRARY["copy.copy"], saved) if saved else Unknown("the model is loaded from a file")
