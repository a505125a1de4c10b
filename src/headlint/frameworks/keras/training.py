"""`compile`, `fit` and `evaluate`: where a Keras model's outputs meet their losses and labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from headlint.frameworks.data.literals import to_array
from headlint.frameworks.keras import losses
from headlint.frameworks.keras.metrics import metrics_for
from headlint.frameworks.observations import Compilation, SiteEvent, note_hand_written_loss, note_misnomer, setting
from headlint.frameworks.saving import save
from headlint.frameworks.shapes import BATCH, BATCHED
from headlint.frameworks.tensors import Cost, Tensor, as_output, as_tensor
from headlint.infer.calls import Invocation, Table, first_argument, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items, ListValue
from headlint.infer.dicts import DictValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.library import External
from headlint.infer.objects import Class, Function, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import NONE, Known, Unknown, Value, leaves
from headlint.sites import Split
from headlint.syntax.nodes import Expr

_NO_FIT = "no `fit` of this model is in sight"


class Compiled(Value):
    """The arguments of one `compile`."""

    def __init__(self, call: Invocation, loss: Value) -> None:
        self.node = call.node
        self.loss = loss
        self.setting = setting(call, "loss")
        # The third parameter is `metrics` in Keras 2 and `loss_weights` in Keras 3, whose numbers name no metric.
        self.metrics = call.given("metrics")
        self.weights = call.keywords.get("loss_weights")
        self.record = Compilation()
        self.probe = Tensor(BATCHED)  # the input with which we ask the model for its outputs

    def meet(self, run: Interpreter, outputs: Value, labels: Value) -> list[SiteEvent]:
        """Apply each output's loss to it."""
        mark = len(run.events)
        run.split(outputs, lambda one: run.cases(lambda: self._meet_outputs(run, one, labels)))
        return [event for event in run.events[mark:] if isinstance(event, SiteEvent)]

    def _meet_outputs(self, run: Interpreter, outputs: Value, labels: Value) -> None:
        named: Sequence[tuple[object, Value]] = [(None, outputs)]
        if isinstance(outputs, DictValue):
            is_listed = isinstance(run.one(self.loss), Items | ListValue)  # Keras 2 and 3 pair these differently
            named = (
                [(None, outputs.vague())] if is_listed and len(outputs.entries) > 1 else list(outputs.entries.items())
            )
        elif isinstance(outputs, Items | ListValue):
            items = run.items(outputs)
            named = [(None, output) for output in items.values]
            if not items.exact:
                has_one_loss = not isinstance(run.one(self.loss), Items | ListValue | DictValue)
                named, labels = [(None, items.typical() if has_one_loss else outputs.vague())], labels.vague()
        for index, (key, output) in enumerate(named):
            run.cases(partial(self._meet_output, run, output, labels, index, key, len(named)))

    def _meet_output(self, run: Interpreter, value: Value, labels: Value, index: int, key: object, count: int) -> None:
        if isinstance(run.one(value), Cost):
            return  # the model computes its own loss, which is a site already
        output = as_tensor(run.one(value))
        name = key if isinstance(key, str) else output.name
        loss = run.one(_part(run, run.one(self.loss), index, name, count))
        target = run.one(labels)
        if count > 1 or isinstance(target, DictValue) or _is_listed_array(run, target):
            is_structure = isinstance(target, Items | ListValue | DictValue)
            target = run.one(_part(run, target, index, name, count)) if is_structure else target.vague()
        metrics = metrics_for(run, self.metrics, index, name, count)
        weight = run.one(_part(run, run.one(self.weights), index, name, count)) if self.weights else None
        if (isinstance(loss, Known) and loss.value is None) or literal(weight, float) == 0:
            return
        if count > 1 and isinstance(weight, Unknown):
            target = Unknown("the weight of this loss may be 0, and then any labels will do")
        mark = len(run.events)
        result = run.call(self._callable(run, loss), to_array(run, target), as_output(output))
        if not any(isinstance(event, SiteEvent) for event in run.events[mark:]):
            note_hand_written_loss(run, "keras", self.node, result)
        events = [event for event in run.events[mark:] if isinstance(event, SiteEvent)]
        if not events:
            cause = (
                loss if isinstance(loss, Unknown) else Unknown("the loss is the project's own, and wraps no known one")
            )
            events = [SiteEvent(run, "keras", self.node, output, cause, to_array(run, target))]
            run.events += events
        for event in events:
            event.compilation, event.output_index = self.record, index
            if event.loss is None or event.loss.applied is None:
                event.place, event.metrics = self.node, metrics
                event.loss = event.loss and replace(
                    event.loss, setting=self.setting and self.setting._replace(origin=loss.origin)
                )

    def _callable(self, run: Interpreter, loss: Value) -> Value:
        if (name := literal(loss, str)) is not None:
            if name not in losses.BY_STRING and name.lower() not in losses.OTHER_STRINGS:
                note_misnomer(run, "loss", loss, tuple(losses.BY_STRING))
            return losses.from_string(name, loss.origin or (self.setting and self.setting.argument) or self.node.func)
        if isinstance(loss, External) and isinstance(LIBRARY.resolve(loss.name), Class):
            return run.call(loss)  # Keras 3 makes the object itself
        return loss


def _is_listed_array(run: Interpreter, value: Value) -> bool:
    """`[y]`, for a model with one output."""
    if not isinstance(value, Items | ListValue) or not (items := run.items(value)).exact or len(items.values) != 1:
        return False
    return isinstance(items.values[0], Tensor)


def _part(run: Interpreter, given: Value, index: int, name: str | None, count: int) -> Value:
    """One output's share of an argument that may be a list or a dict."""
    unmatched = Unknown("it could not be matched with one of the model's outputs")
    if isinstance(given, DictValue):
        if name is None and count == len(given.entries) == 1:
            return next(iter(given.entries.values()))
        return given.lookup(run, Const(name), NONE) if name else unmatched
    if isinstance(given, Items | ListValue):
        items = run.items(given)
        return items.values[index] if items.exact and len(items.values) == count else unmatched
    return given


class Checkpoint(Value):
    """A `ModelCheckpoint`, which saves the model that is fitted."""

    def __init__(self, path: Value | None) -> None:
        self.path = path


LIBRARY.define("keras.callbacks.ModelCheckpoint", "filepath")(lambda call: Checkpoint(call.get("filepath")))


def _own(model: Value, method: str) -> Function | None:
    found = model.type.find(method) if isinstance(model, Instance) else None
    return found if isinstance(found, Function) else None


def _compile(call: Invocation) -> Value:
    run, model = call.run, call.run.one(first_argument(call))
    loss = call.given("loss")
    is_keras = isinstance(model, Instance) or "loss" in call.keywords or literal(loss, str) in losses.BY_STRING
    if loss is None or not is_keras:
        return NONE if is_keras else call.opaque(model.vague().cause)
    compiled = Compiled(call, loss)
    if isinstance(model, Instance):
        compiled.record.called, compiled.record.loaded = "called()" in model.fields, "loaded()" in model.fields
    for previous in leaves(run.narrow(run.attribute(model, "compiled()"))):
        if isinstance(previous, Compiled):
            previous.record.superseded = True
    run.set_attribute(model, "compiled()", compiled)
    if _own(model, "train_step"):
        compiled.metrics = None  # which it may feed with anything
    if _own(model, "train_step") or _own(model, "compute_loss"):
        return NONE
    outputs = run.call(model, compiled.probe)
    for event in compiled.meet(run, outputs, Unknown(_NO_FIT)):
        event.provisional = True
    return NONE


def _train(run: Interpreter, model: Value, x: Value, y: Value | None, split: Split, given: Expr | None) -> None:
    def with_compiled(compiled: Value) -> None:
        data = Items([x, y]) if y else run.items(x).typical()
        mark = len(run.events)
        if step := _own(model, "train_step"):
            run.call(step, model, data)
        elif compute_loss := _own(model, "compute_loss"):
            labels = run.split(data, lambda batch: _labels_in(run, batch))
            run.call(compute_loss, model, Tensor(BATCHED), labels, run.call(model, Tensor(BATCHED)))
        elif isinstance(compiled, Compiled):
            labels = run.split(data, lambda batch: _labels_in(run, batch))
            compiled.meet(run, run.call(model, compiled.probe), labels)
            compiled.record.fitted |= split == "training" or not run.assumed
        for event in run.events[mark:]:
            if isinstance(event, SiteEvent):
                event.set_split(split, given)

    run.split(run.attribute(model, "compiled()"), with_compiled)


def _labels_in(run: Interpreter, batch: Value) -> Value:
    if not isinstance(batch, Items | ListValue) or len((parts := run.items(batch)).values) < 2 or not parts.exact:
        return batch.vague() if isinstance(batch, Unknown) else Unknown("the batches hold no labels that are in sight")
    x, y = parts.values[:2]
    return Unknown("the targets are the inputs") if x is y else y


def _fit(call: Invocation, split: Split = "training") -> Value:
    run, model = call.run, call.run.one(first_argument(call))
    if isinstance(model, Unknown) and "compiled()" not in model.fields:
        return call.opaque(model.cause)
    x, y, held = call.given("x", "generator") or NONE, call.get("y"), call.get("validation_data")
    given = call.argument("y" if y else "x") or call.argument("generator")
    _train(run, model, x, y, split, given)
    for callback in run.items(call.given("callbacks") or Items([])).values:
        if isinstance(checkpoint := run.narrow(callback), Checkpoint):
            save(call, checkpoint.path)
    if held and not call.open:
        pair = run.items(held) if isinstance(held, Items | ListValue) else None
        x, y = pair.values[:2] if pair and pair.exact and len(pair.values) > 1 else (held, None)
        _train(run, model, x, y, "validation", call.argument("validation_data"))
    return Unknown("it is the result of training")


def _compute_loss(call: Invocation) -> Value:
    """What a custom `train_step` calls to apply the compiled loss."""
    compiled = call.run.one(call.run.attribute(first_argument(call), "compiled()"))
    if isinstance(compiled, Compiled):
        compiled.meet(call.run, call.given("y_pred") or NONE, call.given("y", "y_true") or NONE)
    return Cost("it is the value of a loss")


def predict(call: Invocation) -> Value:
    model = call.run.one(first_argument(call))
    compiled = call.run.narrow(call.run.attribute(model, "compiled()"))
    probe = compiled.probe if isinstance(compiled, Compiled) else Tensor(BATCHED)
    step = _own(model, "predict_step")
    outputs = call.run.call(step, model, probe) if step else call.run.call(model, probe)
    given = call.run.narrow(first_argument(call.without_receiver()))
    return call.run.split(outputs, _for_one_sample) if as_tensor(given).shape[:1] == (1,) else outputs


def _for_one_sample(output: Value) -> Value:
    if isinstance(output, Tensor) and output.shape[:1] == (BATCH,):
        return output.reshaped((1, *output.shape[1:]), output.class_axis, output.is_squeezed)
    return output


def define_training(methods: Table) -> None:
    for table in (methods, LIBRARY.methods_of_unknowns):
        table.define("compile", "self optimizer loss metrics")(_compile)
        table.define("fit", "self x y batch_size epochs verbose callbacks validation_split validation_data")(_fit)
        table.define("train_on_batch", "self x y")(_fit)
        table.define("fit_generator", "self generator")(_fit)
        table.define("evaluate test_on_batch", "self x y")(partial(_fit, split="test"))
        table.define("evaluate_generator", "self generator")(partial(_fit, split="test"))
    methods.define("compute_loss", "self x y y_pred")(_compute_loss)
    methods.define("compiled_loss", "self y_true y_pred")(_compute_loss)
