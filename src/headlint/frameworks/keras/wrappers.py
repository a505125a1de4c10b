"""Libraries that are handed a function which builds a Keras model: tuners and scikit-learn wrappers."""

from __future__ import annotations

from headlint.frameworks.layers import receiver, set_fields
from headlint.infer.calls import Invocation
from headlint.infer.objects import Instance
from headlint.infer.stdlib import LIBRARY, NAMESPACE
from headlint.infer.values import Unknown, Value

LIBRARY.packages |= {"keras_tuner", "kerastuner", "scikeras"}
LIBRARY.renames.append((r"^keras_?tuner\.(?:[a-z_]+\.)*(?=[A-Z])", "keras_tuner."))


@LIBRARY.define("KerasClassifier KerasRegressor", "build_fn", within="keras.wrappers scikeras.wrappers")
def _wrapper(call: Invocation) -> Value:
    """The wrapper encodes the labels itself, so they say nothing about the model."""
    builder = call.get("build_fn", "model")
    if builder and not isinstance(builder, Instance):
        options = {name.removeprefix("model__"): value for name, value in call.keywords.items()}
        call.run.invoke(builder, Invocation(call.run, call.node, [], options))
    return Unknown("it is a scikit-learn wrapper")


TUNER = LIBRARY.library_class("RandomSearch Hyperband BayesianOptimization GridSearch", within="keras_tuner")


@TUNER.methods.define("__init__", "self hypermodel")
def _new_tuner(call: Invocation) -> None:
    builder = call["hypermodel"]
    if isinstance(builder, Instance):
        builder = call.run.attribute(builder, "build")
    hypermodel = Instance(call.run, NAMESPACE)
    hypermodel.fields["build"] = builder
    set_fields(call, {"hypermodel": hypermodel})
    set_fields(call, {"model": call.run.call(builder, Unknown("the tuner chooses it"))})


@TUNER.methods.define("search")
def _search(call: Invocation) -> Value:
    model = call.run.attribute(receiver(call), "model")
    return call.run.invoke(call.run.attribute(model, "fit"), call.without_receiver())


TUNER.methods.define("get_best_models")(lambda call: call.run.some(call.run.attribute(receiver(call), "model")))
