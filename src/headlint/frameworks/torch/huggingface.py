"""Hugging Face models with a classification or language head, which output logits and can compute their own loss."""

from __future__ import annotations

from headlint.frameworks import shapes
from headlint.frameworks.data.literals import to_array
from headlint.frameworks.keras.models import functional_model
from headlint.frameworks.layers import project, projection, receiver, set_fields
from headlint.frameworks.observations import LossKind, SiteEvent
from headlint.frameworks.tensors import Cost, Tensor
from headlint.frameworks.torch.backbones import head_part
from headlint.frameworks.torch.losses import CROSS_ENTROPY
from headlint.frameworks.torch.modules import MODULE
from headlint.infer.calls import Builtin, Invocation, first_argument, literal
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import FOREIGN, Class, Function, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import TRUE, Condition, Unknown, Value
from headlint.keywords import HUGGING_FACE_HEADS
from headlint.sites import Family, Scale
from headlint.syntax.nodes import Expr

LIBRARY.packages.add("transformers")
LIBRARY.constructors.add("from_pretrained")

_HEAD_NAMES = ("classifier", "score", "logits_proj", "lm_head")
CLASSIFIER = Class("a Hugging Face classifier", [MODULE])
_LOSSES = {
    "single_label_classification": CROSS_ENTROPY,
    "multi_label_classification": LossKind(Family.BINARY, Scale.LOGITS),
    "regression": LossKind(Family.REGRESSION, Scale.VALUES, symmetric=True),
}


class Output(Items):
    """A tuple whose members also have names."""

    def __init__(self, **members: Value) -> None:
        super().__init__(members.values())
        self.members = members

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return self.members.get(name) or (
            Builtin(lambda call: call.run.item(self, first_argument(call))) if name == "get" else self.vague()
        )

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        name = literal(index, str)
        return super().item(run, index, node) if name is None else self.members.get(name) or self.vague()

    def set_attribute(self, run: Interpreter, name: str, value: Value) -> None:
        if isinstance(member := self.members.get(name), Tensor):
            member.forget()

    def set_item(self, run: Interpreter, index: Value, value: Value) -> None:
        self.set_attribute(run, literal(index, str) or "", value)

    def merge(self, other: Value, condition: Condition) -> Value | None:
        return None


class NamedOutput(Output):
    """An output that may or may not start with a loss, so that positions say nothing."""

    def elements(self, run: Interpreter) -> Value:
        return run.some(self.vague())

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self.vague() if literal(index, str) is None else super().item(run, index, node)


def _from_pretrained(call: Invocation) -> Value:
    name = call.callee.split(".")[-2]
    layer, is_language_model = projection(call, "num_labels", name), not name.endswith("Classification")
    shape = (shapes.BATCH, *([None] if "Token" in name or is_language_model else []), layer.units)
    if name.startswith("TF"):
        return functional_model(call, project(call.run, layer, shape))
    by_labels = LossKind(Family.OTHER, Scale.LOGITS if (layer.units or 1) > 1 else Scale.VALUES, symmetric=True)
    kind = CROSS_ENTROPY if is_language_model else _LOSSES.get(call.literal(str, "problem_type") or "", by_labels)
    loss = kind.loss(f"the loss of {name}", call.spelling)
    loss.built_in = True
    model = Instance(call.run, CLASSIFIER, call.node)

    def forward(use: Invocation) -> Value:
        run = use.run
        is_retyped = literal(run.narrow(run.attribute(config, "problem_type")), str) is not None
        own = (part for name in _HEAD_NAMES if (part := run.one(model.fields[name])) is not head)
        logits = run.one(run.call(next(own, head), Tensor(shape)))
        if "labels" not in use.keywords and not use.open:
            return Output(logits=logits)
        if isinstance(logits, Tensor) and not is_retyped:
            labels = to_array(run, use["labels"])
            flat = logits.reshaped((None, shapes.dim(logits.shape, -1)), -1)
            run.events.append(SiteEvent(run, "torch", use.node, flat, loss, labels))
        return (NamedOutput if use.open and "labels" not in use.keywords else Output)(
            loss=Cost("it is the value of a loss"), logits=logits
        )

    head, config = (
        head_part(call, Builtin(lambda use: project(use.run, layer, shape))),
        Unknown("it is the model's config"),
    )
    model.fields.update(dict.fromkeys(_HEAD_NAMES, head), forward=Builtin(forward), config=config)
    return model


LIBRARY.families.append((rf"transformers\.\w+{HUGGING_FACE_HEADS}\.from_pretrained", Builtin(_from_pretrained)))

_ENCODER = Class("a Hugging Face encoder", [MODULE, FOREIGN])
LIBRARY.families.append(
    (r"transformers\.\w+Model\.from_pretrained", Builtin(lambda call: Instance(call.run, _ENCODER, call.node)))
)


@_ENCODER.methods.define("forward")
def _encode(call: Invocation) -> Value:
    """A score for each of these states has a third axis, as in pointer and span heads."""
    output = Unknown("it comes from a pretrained encoder")
    states = Tensor((shapes.BATCH, ..., None, None), cause=output.cause)
    output.fields.update({"last_hidden_state": states, ("item", "0"): states})
    return output


TRAINER = LIBRARY.library_class("Trainer", within="transformers")


def _predictions(call: Invocation, trainer: Instance) -> Output:
    run = call.run
    model = run.attribute(trainer, "model")
    if isinstance(compute_loss := trainer.type.find("compute_loss"), Function):
        result = run.call_blindly(compute_loss, trainer, model, Unknown("the trainer makes the batches"), TRUE)
        output = run.item(result, Const(1))
    else:
        output = run.call(model, labels=Unknown("they come from the trainer's data set"))
    return Output(
        predictions=run.attribute(output, "logits"), label_ids=Unknown("they come from the trainer's data set")
    )


@TRAINER.methods.define("__init__", "self model")
def _new_trainer(call: Invocation) -> None:
    fields = {"model": call.given("model") or call.run.call(call["model_init"])}
    if not call.keywords.get("preprocess_logits_for_metrics"):
        fields["compute_metrics"] = call.given("compute_metrics") or Unknown("no metrics are computed")
    set_fields(call, fields)


@TRAINER.methods.define("train evaluate predict")
def _train(call: Invocation) -> Value:
    trainer = receiver(call)
    predictions = _predictions(call, trainer)
    call.run.call_method(trainer, "compute_metrics", predictions)
    return Output(**predictions.members, metrics=Unknown("it is only known at run time"))
