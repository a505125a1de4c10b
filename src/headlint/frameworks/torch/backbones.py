"""Ready-made networks from torchvision, timm and their kin, whose last layer users replace."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from headlint.frameworks import shapes
from headlint.frameworks.activations import apply_step, new_step
from headlint.frameworks.layers import assigned, forward_to, project, projection, receiver, set_fields
from headlint.frameworks.observations import setting
from headlint.frameworks.sizes import size_value
from headlint.frameworks.tensors import Tensor, as_tensor
from headlint.frameworks.torch.modules import MODULE, sequential
from headlint.frameworks.traces import Projection
from headlint.infer.calls import Builtin, Invocation, first_argument
from headlint.infer.constants import Const
from headlint.infer.containers import Items
from headlint.infer.dicts import DictValue
from headlint.infer.objects import FOREIGN, Class, Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import TRUE, Unknown, Value, leaves

LIBRARY.packages |= {"timm", "segmentation_models_pytorch", "efficientnet_pytorch", "pretrainedmodels"}


class Architecture(NamedTuple):
    attribute: str  # that holds the last layers
    position: int | None = None  # of the linear layer, if that is a Sequential


TORCHVISION = {
    "resnet|resnext|wide_resnet|shufflenet|googlenet|inception|regnet|r3d|mc3|r2plus1d": Architecture("fc"),
    "densenet": Architecture("classifier"),
    "vgg|alexnet": Architecture("classifier", 6),
    "mobilenet_v2|efficientnet|mnasnet": Architecture("classifier", 1),
    "mobilenet_v3": Architecture("classifier", 3),
    "convnext": Architecture("classifier", 2),
    "vit": Architecture("heads", 0),
    "swin": Architecture("head"),
}
# Where the architecture is not known, whichever of these the project replaces is taken to be the head.
_HEAD_NAMES = ("fc", "classifier", "head", "heads", "_fc", "last_linear", "classif")
_BODY_NAMES = ("conv", "bn", "layer", "features", "stem", "maxpool", "avgpool", "global_pool", "patch_embed", "name")
_REPLACED = "the pretrained network's head may be replaced in a way that is not followed"

BACKBONE = Class("a pretrained network", [MODULE, FOREIGN])  # of a class that is not known
_PART = Class("a pretrained network's last layer", [MODULE, FOREIGN])


def _features(call: Invocation) -> Tensor:
    x = as_tensor(call.run.narrow(first_argument(call.without_receiver())))
    return Tensor((shapes.leading(x.shape), None), cause="it ends in a pretrained network's features")


def _part(call: Invocation, layer: Projection | None) -> Instance:
    """One of the library's own layers: linear, or else something that keeps the shape."""

    def forward(use: Invocation) -> Value:
        x = as_tensor(use.run.one(first_argument(use)))
        if layer is None:
            return Tensor(x.shape, cause="it ends in a pretrained network's features")
        return project(use.run, layer, shapes.with_last(x.shape, layer.units))

    part = head_part(call, Builtin(forward))
    part.fields["out_features"] = size_value(layer.units if layer else None)
    return part


@_PART.methods.define("__setattr__ __setitem__ add_module", "self name value")
def _replace_inside(call: Invocation) -> None:
    """`model.head.fc = ...` replaces the head of a network whose layout we do not know."""
    name, value = call.literal(str, "name"), assigned(call)
    if (
        name in (None, "fc", "head", "linear", "out_proj")
        and _is_module(value)
        and "is_several()" not in receiver(call).fields
    ):
        set_fields(call, {"forward": value})
    elif _may_be_module(value) or name in ("weight", "out_features"):
        set_fields(call, {"forward": Unknown(_REPLACED)})


def _is_module(value: Value) -> bool:
    return any(one.is_a(MODULE) for one in leaves(value))


def _may_be_module(value: Value) -> bool:
    return _is_module(value) or isinstance(value, Unknown)


@BACKBONE.methods.define("__setattr__", "self name value")
def _set_part(call: Invocation) -> None:
    name, value = call.literal(str, "name") or "", assigned(call)
    # Where the layout is known, a part of another name is simply never called.
    is_known = bool({name, "attribute()"} & receiver(call).fields.keys()) or name.startswith(_BODY_NAMES)
    if not is_known and _may_be_module(value):
        _doubt_head(call)
    set_fields(call, {name: value})


@BACKBONE.methods.define("__getattr__", "self name")
def _missing_part(call: Invocation) -> Value:
    if call.literal(str, "name") in _HEAD_NAMES:  # this raises, so a handler must find the head under another name
        _doubt_head(call)
    return Unknown("it is a part of a pretrained network")


@BACKBONE.methods.define("__escape__")
def _doubt_head(call: Invocation) -> None:
    """The head that the network came with may have been replaced. One that the project gave it stands."""
    parts = [part for part in receiver(call).fields.values() if isinstance(part, Instance)]
    for last in (part.fields.get("head", part) for part in parts):
        if isinstance(last, Instance) and last.type is _PART and isinstance(last.fields["forward"], Builtin):
            call.run.store(last.fields, "forward", Unknown(_REPLACED))


def head_part(call: Invocation, forward: Builtin) -> Instance:
    """A ready-made network's last layer, which the project may replace or reach into."""
    part = Instance(call.run, _PART)
    part.fields["forward"] = forward
    return part


_PART.methods.define("__getitem__")(first_argument)


def _network(call: Invocation, name: str, architecture: Architecture | None, units: int | None) -> Instance:
    layer = Projection(call.node, name, call.literal(int, "num_classes", default=units), setting(call, "num_classes"))
    head: Instance = _part(call, None if layer.units == 0 else layer)
    network = Instance(call.run, BACKBONE, call.node)
    if architecture is None:
        network.fields.update(dict.fromkeys((*_HEAD_NAMES, "head()"), head))
        return network
    if architecture.position is not None:
        last, head = (
            head,
            sequential(call.run, Items([*(_part(call, None) for _ in range(architecture.position)), head])),
        )
        head.fields["head"] = last
    network.fields.update({architecture.attribute: head, "attribute()": Const(architecture.attribute)})
    return network


@BACKBONE.methods.define("forward")
def _forward(call: Invocation) -> Value:
    run, fields = call.run, receiver(call).fields
    if isinstance(attribute := fields.get("attribute()"), Const):
        return run.call(fields[attribute.value], _features(call))
    if (original := fields.get("head()")) is None:
        return Unknown("how this pretrained network is set up is not in sight")
    replaced = {head for name in _HEAD_NAMES if (head := run.one(fields[name])) is not original}
    if len(replaced) > 1:
        return Unknown("several parts of a pretrained network are replaced")
    return run.call(replaced.pop() if replaced else original, _features(call))


@BACKBONE.methods.define("reset_classifier", "self num_classes")
def _reset_classifier(call: Invocation) -> None:
    layer = projection(call, "num_classes", "reset_classifier")
    head = _part(call, None if call.literal(int, "num_classes") == 0 else layer)
    for name in (*_HEAD_NAMES, "head()"):
        call.run.store(receiver(call).fields, name, head)


def _torchvision(call: Invocation, name: str) -> Value:
    known = (layout for pattern, layout in TORCHVISION.items() if re.match(pattern, name))
    architecture = next(known, None)
    if architecture is None and name != "?":
        return Unknown(f"headlint does not know torchvision's {name}")
    return _network(
        call, name.replace("?", "a torchvision model"), architecture, 1000 if ".video." not in call.callee else 400
    )


LIBRARY.families.append(
    (
        r"torchvision\.models\.(?:video\.)?(?:[a-z][a-z0-9_]*[0-9]\w*|alexnet|googlenet|(?:convnext|swin)_\w+|\?)",
        Builtin(lambda call: _torchvision(call, call.function_name)),
    )
)
LIBRARY.define("torchvision.models.get_model", "name")(
    lambda call: _torchvision(call, call.literal(str, "name") or "?")
)


def _new_resnet(call: Invocation) -> None:
    network = _network(call, "ResNet", Architecture("fc"), 1000)
    set_fields(call, {str(name): value for name, value in network.fields.items()})


_RESNET = LIBRARY.library_class("torchvision.models.ResNet", BACKBONE)
_RESNET.methods.define("__init__", "self block layers num_classes")(_new_resnet)
_RESNET.methods.define("forward")(forward_to("_forward_impl"))
_RESNET.methods.define("_forward_impl")(_forward)


@LIBRARY.define("torch.hub.load", "repo_or_dir model")
def _hub(call: Invocation) -> Value:
    if (call.literal(str, "repo_or_dir") or "").startswith("pytorch/vision"):
        return _torchvision(call, call.literal(str, "model") or "?")
    return Unknown("the model is downloaded at run time")


@LIBRARY.define("timm.create_model timm.models.create_model", "model_name")
@LIBRARY.define("from_pretrained from_name", "model_name", within="efficientnet_pytorch.EfficientNet")
def _named_network(call: Invocation) -> Value:
    if (
        call.flag("features_only")
        or call.get("global_pool")
        or (isinstance(call.get("num_classes"), Unknown) and call.open)
    ):
        return Unknown("the pretrained network may give features, not scores")
    return _network(call, call.literal(str, "model_name") or "a pretrained network", None, None)


# Segmentation networks.

_SEGMENTER = Class("a segmentation network", [MODULE])
_SEGMENTER.methods.define("predict")(lambda call: call.run.invoke(receiver(call), call.without_receiver()))


def _score_map(call: Invocation, layer: Projection) -> Tensor:
    return project(call.run, layer, (shapes.BATCH, layer.units, None, None), -3)


@LIBRARY.define(
    "Unet UnetPlusPlus MAnet Linknet FPN PSPNet PAN DeepLabV3 DeepLabV3Plus UPerNet Segformer",
    within="segmentation_models_pytorch",
)
def _segmentation_model(call: Invocation) -> Value:
    layer = projection(call, "classes", call.function_name)
    layer.units = call.literal(int, "classes", default=1)
    given, name = call.get("activation"), call.literal(str, "activation")
    steps = {
        "sigmoid": "sigmoid",
        "softmax": "softmax",
        "softmax2d": "softmax",
        "logsoftmax": "log_softmax",
        "tanh": "tanh",
    }
    if call.get("aux_params") or (given and name not in steps):
        return Unknown("the segmentation network is given options that headlint does not follow")

    def forward(use: Invocation) -> Value:
        scores = _score_map(use, layer)
        if given is None or name is None:
            return scores
        step = replace(
            new_step(steps[name], given.origin or call.spelling), setting=setting(call, "activation"), built_in=True
        )
        return apply_step(use.run, scores, step, 1)

    network = Instance(call.run, _SEGMENTER, call.node)
    network.fields["segmentation_head"] = head = head_part(call, Builtin(forward))
    head.fields["is_several()"] = TRUE  # a convolution, an upsampling and an activation
    return network


_SEGMENTER.methods.define("forward")(lambda call: call.run.call_method(receiver(call), "segmentation_head", Tensor()))


def _torchvision_segmentation(call: Invocation) -> Value:
    layer = Projection(call.node, call.function_name, call.literal(int, "num_classes"), setting(call, "num_classes"))
    network = Instance(call.run, _SEGMENTER, call.node)

    def forward(use: Invocation) -> Value:
        outputs = DictValue(use.run.cells())
        features = Tensor((shapes.BATCH, None, None, None))
        outputs.entries.update(out=use.run.call_method(network, "classifier", features), aux=Tensor())
        return outputs

    hidden = [Builtin(lambda use: Tensor()) for _ in range(4)]
    network.fields["classifier"] = sequential(call.run, Items([*hidden, Builtin(lambda use: _score_map(use, layer))]))
    network.fields["forward"] = Builtin(forward)
    return network


LIBRARY.families.append(
    (r"torchvision\.models\.segmentation\.(?:fcn|deeplabv3)_\w+", Builtin(_torchvision_segmentation))
)
