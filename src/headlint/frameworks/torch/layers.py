"""PyTorch layers, and their functional twins that change shapes."""

from __future__ import annotations

from headlint.frameworks import operations, reshaping, shapes
from headlint.frameworks.layers import (
    LayerTable,
    Transform,
    class_name,
    pooled,
    project,
    projection,
    receiver,
    set_fields,
    step_layer,
    unchanged,
)
from headlint.frameworks.shapes import Dim, Shape
from headlint.frameworks.sizes import dim_of, size_value
from headlint.frameworks.tensors import Tensor, as_tensor
from headlint.frameworks.torch.modules import MODULE
from headlint.frameworks.traces import Projection
from headlint.infer.calls import Invocation, first_argument, literal
from headlint.infer.containers import Items, ListValue
from headlint.infer.interpreter import Interpreter
from headlint.infer.objects import Instance
from headlint.infer.stdlib import LIBRARY
from headlint.infer.values import Unknown, Value
from headlint.syntax.nodes import Expr

LAYERS = LayerTable(MODULE, "forward", "torch.nn")

_ACTIVATIONS = {
    "Sigmoid": "sigmoid",
    "ReLU": "relu",
    "ReLU6": "relu6",
    "LeakyReLU": "leaky_relu",
    "PReLU": "prelu",
    "RReLU": "rrelu",
    "Tanh": "tanh",
    "ELU": "elu",
    "CELU": "celu",
    "SELU": "selu",
    "GELU": "gelu",
    "SiLU": "silu",
    "Hardsigmoid": "hardsigmoid",
    "LogSigmoid": "logsigmoid",
    "Mish": "mish",
    "Softplus": "softplus",
    "Softsign": "softsign",
    "Hardswish": "hardswish",
}


def _each_rank(*names: str) -> str:
    return " ".join(f"{name}{rank}d" for name in names for rank in (1, 2, 3))


def _spatial_rank(name: str) -> int:
    return next(int(digit) for digit in name.rpartition(".")[2] if digit.isdigit())


for _name, _step in _ACTIVATIONS.items():
    LAYERS.define_step(_name, _step)
LAYERS.define_step(f"{_each_rank('BatchNorm', 'InstanceNorm', 'LazyBatchNorm')} SyncBatchNorm", "batch_norm")
LAYERS.define_step("LayerNorm GroupNorm RMSNorm", "layer_norm")
LAYERS.define("Identity")(unchanged)
LAYERS.define("Softmax2d")(lambda call: step_layer(call, "softmax", -3))


@LAYERS.define(f"Dropout AlphaDropout {_each_rank('Dropout')}", "p")
def _dropout(call: Invocation) -> Transform:
    return unchanged(call) if literal(call.given("p"), float) == 0 else step_layer(call, "dropout")


@LAYERS.define("Softmax LogSoftmax", "dim")
def _softmax(call: Invocation) -> Transform:
    name = "softmax" if class_name(call) == "Softmax" else "log_softmax"
    return step_layer(call, name, call.literal(int, "dim") if call.get("dim") else "implicit", "dim")


@LAYERS.define("Linear", "in_features out_features")
@LAYERS.define("LazyLinear", "out_features")
@LAYERS.define("Bilinear", "in1_features in2_features out_features")
def _linear(call: Invocation) -> Transform:
    layer, module = projection(call, "out_features"), receiver(call)
    set_fields(call, {"out_features": size_value(layer.units)})
    return lambda use, x: project(use.run, layer, shapes.with_last(x.shape, _units(module, layer)))


def _units(module: Instance, layer: Projection) -> Dim:
    """Weights that are tied to another layer's, or grown, bring a width of their own."""
    return None if "weight" in module.fields else layer.units


@LIBRARY.define("torch.nn.functional.linear", "input weight")
def _linear_function(call: Invocation) -> Value:
    layer = Projection(call.node, "linear", None)
    return project(call.run, layer, shapes.with_last(as_tensor(call["input"]).shape, None))


LIBRARY.packages.add("torch_geometric")
LIBRARY.renames.append((r"^torch_geometric\.nn\.conv\b", "torch_geometric.nn"))


@LayerTable(MODULE, "forward", "torch_geometric.nn").define(
    "GCNConv SAGEConv GraphConv ChebConv SGConv TAGConv RGCNConv GATConv GATv2Conv TransformerConv",
    "in_channels out_channels heads",
)
def _graph_convolution(call: Invocation) -> Transform:
    layer = projection(call, "out_channels")
    if class_name(call).startswith(("GAT", "Transformer")) and call.literal(int, "heads", default=1) != 1:
        layer.units = layer.setting = None  # the heads may be joined end to end
    return lambda use, x: project(use.run, layer, (None, layer.units))


@LIBRARY.define("global_mean_pool global_max_pool global_add_pool", "x", within="torch_geometric.nn")
def _graph_pooling(call: Invocation) -> Value:
    x = as_tensor(call["x"])
    return pooled(call.run, x, (None, shapes.dim(x.shape, -1)), -1 if x.class_axis == -1 else None)


def _feature_map(x: Tensor, channels: Dim, spatial: Shape) -> Shape:
    is_one_sample = shapes.rank(x.shape) == 1 + len(spatial) and shapes.leading(x.shape) is None
    return (... if is_one_sample else shapes.leading(x.shape), channels, *spatial)


@LAYERS.define(_each_rank("Conv", "ConvTranspose"), "in_channels out_channels")
@LAYERS.define(_each_rank("LazyConv"), "out_channels")
def _convolution(call: Invocation) -> Transform:
    layer, rank, module = projection(call, "out_channels"), _spatial_rank(class_name(call)), receiver(call)
    return lambda use, x: project(use.run, layer, _feature_map(x, _units(module, layer), (None,) * rank), -1 - rank)


def _pool(call: Invocation, x: Tensor, name: str, size: Value | None) -> Value:
    rank = _spatial_rank(name)
    sizes = call.run.items(size).values if isinstance(size, Items | ListValue) else (size,) * rank
    spatial = tuple(dim_of(one) for one in sizes) if len(sizes) == rank else (None,) * rank
    axis = -1 - rank
    shape = _feature_map(x, shapes.dim(x.shape, axis), spatial)
    if shapes.rank(x.shape) != len(shape):  # it may do without channels, as when word vectors are averaged
        shape = (..., *shape[1:])
    return pooled(call.run, x, shape, axis if x.class_axis == axis else None)


@LAYERS.define(_each_rank("MaxPool", "AvgPool"))
@LAYERS.define(_each_rank("AdaptiveAvgPool", "AdaptiveMaxPool"), "output_size")
def _pooling(call: Invocation) -> Transform:
    name, size = class_name(call), call.get("output_size")
    if call.keywords.get("return_indices"):
        return lambda use, x: Items([_pool(use, x, name, size), Tensor()])
    return lambda use, x: _pool(use, x, name, size)


@LIBRARY.define(_each_rank("max_pool", "avg_pool"), within="torch.nn.functional torch")
@LIBRARY.define(_each_rank("adaptive_avg_pool", "adaptive_max_pool"), "input output_size", within="torch.nn.functional")
def _pool_function(call: Invocation) -> Value:
    result = _pool(call, as_tensor(call.run.one(first_argument(call))), call.callee, call.get("output_size"))
    return Items([result, Tensor()]) if call.keywords.get("return_indices") else result


def _resampled(call: Invocation, x: Tensor) -> Value:
    dims = shapes.closed(x.shape)
    if dims is None or len(dims) < 3:
        return x.computed(call.run)
    return Tensor((*dims[:2], *[None] * (len(dims) - 2)), x.trace, cause=x.cause)


LAYERS.define("Upsample UpsamplingBilinear2d UpsamplingNearest2d")(lambda call: _resampled)
operations.operation("interpolate upsample upsample_bilinear", within="torch.nn.functional")(_resampled)


@LAYERS.define("PixelShuffle")
def _pixel_shuffle(call: Invocation) -> Transform:
    return lambda use, x: x.reshaped((shapes.leading(x.shape), None, None, None), None)


@LAYERS.define("Flatten", "start_dim end_dim")
def _flatten(call: Invocation) -> Transform:
    start, end = call.literal(int, "start_dim", default=1), call.literal(int, "end_dim", default=-1)
    return lambda use, x: reshaping.flatten(x, start, end)


LAYERS.define("Unflatten")(lambda call: lambda use, x: x.reshaped(shapes.ANY, None))


class PackedScores(Unknown):
    """A `PackedSequence`, whose first field has a row for each step."""

    def __init__(self, rows: Tensor) -> None:
        super().__init__("it is a packed sequence")
        self.rows = self.fields["data"] = rows

    def item(self, run: Interpreter, index: Value, node: Expr) -> Value:
        return self.rows if literal(index, int) == 0 else self.vague()

    def glimpse(self, run: Interpreter) -> None:
        self.rows.glimpse(run)


@LIBRARY.define("torch.nn.utils.rnn.pack_padded_sequence", "input")
def _pack(call: Invocation) -> Value:
    x = as_tensor(call["input"])
    if x.trace and x.class_axis == -1 and shapes.rank(x.shape) in (None, 3):
        return PackedScores(reshaping.flatten(x, 0, 1))
    return call.opaque("it is a packed sequence")


@LAYERS.define("Embedding")
def _embedding(call: Invocation) -> Transform:
    def transform(use: Invocation, x: Tensor) -> Value:
        shape = x.shape if ... not in x.shape else (..., None)  # taken to be a sequence
        return Tensor((*shape, None), cause="it ends in an Embedding")

    return transform


_RECURRENT = "it ends in a recurrent layer"


@LAYERS.define("LSTM GRU RNN")
def _recurrent(call: Invocation) -> Transform:
    def transform(use: Invocation, x: Tensor) -> Value:
        is_batched = (shapes.rank(x.shape) or 0) > 2 or x.shape[:1] == (shapes.BATCH,) or "batch_first" in call.keywords
        shape: Shape = (None, None) if shapes.rank(x.shape) == 2 else (None if is_batched else ..., None, None)
        output, state = Tensor(shape, cause=_RECURRENT), Tensor(shape, cause=_RECURRENT)
        return Items([output, Items([state, state]) if class_name(call) == "LSTM" else state])

    return transform


@LAYERS.define("MultiheadAttention")
def _attention(call: Invocation) -> Transform:
    return lambda use, x: Items([Tensor((None, None, None), cause="it ends in an attention layer"), Tensor()])


@LAYERS.define("TransformerEncoder TransformerEncoderLayer TransformerDecoder TransformerDecoderLayer Transformer")
def _transformer(call: Invocation) -> Transform:
    return lambda use, x: Tensor((..., None, None), cause="it ends in a transformer layer")
