"""`keras.applications`: pretrained networks, with or without their top."""

from __future__ import annotations

from headlint.frameworks.keras.layers import activation_of
from headlint.frameworks.keras.models import functional_model
from headlint.frameworks.layers import project, projection
from headlint.frameworks.shapes import BATCH, BATCHED
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Builtin, Invocation
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Value

_FAMILIES = "VGG|ResNet|DenseNet|MobileNet|EfficientNet|Inception|Xception|NASNet|ConvNeXt|RegNet"


def _application(call: Invocation) -> Value:
    name = call.function_name
    if call.positional:  # their order differs between families
        return functional_model(call, Tensor(BATCHED, cause=f"{name} is given arguments by position"))
    if not call.flag("include_top", default=True):
        shape = (BATCH, None, None, None) if call.get("pooling") is None else BATCHED
        return functional_model(call, Tensor(shape, cause=f"it ends in {name} without its top"))
    layer = projection(call, "classes", name)
    layer.units = call.literal(int, "classes", default=1000)
    activate = activation_of(call, "softmax", "classifier_activation")
    return functional_model(call, activate(call, project(call.run, layer, (BATCH, layer.units))))


LIBRARY.packages.add("segmentation_models")


@LIBRARY.define("Unet Linknet FPN PSPNet", "backbone_name input_shape classes activation", within="segmentation_models")
def _segmentation_model(call: Invocation) -> Value:
    name = call.function_name
    classes, activation = (1, "sigmoid") if name in ("Unet", "Linknet") else (21, "softmax")
    layer = projection(call, "classes", name)
    layer.units = call.literal(int, "classes", default=classes)
    scores = project(call.run, layer, (BATCH, None, None, layer.units))
    return functional_model(call, activation_of(call, activation)(call, scores))


LIBRARY.families.append((rf"keras\.applications\.(?:{_FAMILIES})\w*", Builtin(_application)))
