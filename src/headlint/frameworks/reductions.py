"""Reductions, decisions and encodings: from scores to classes, and from classes to labels."""

from __future__ import annotations

from collections.abc import Iterable

from headlint.frameworks import shapes
from headlint.frameworks.labelling import class_count
from headlint.frameworks.operations import MODULES, axis_of, operation
from headlint.frameworks.shapes import ANY
from headlint.frameworks.tensors import Tensor
from headlint.infer.calls import Invocation
from headlint.infer.containers import Items
from headlint.infer.interpreter import Interpreter
from headlint.infer.values import Unknown, Value
from headlint.sites import LabelKind, Labels, UseKind
from headlint.syntax.nodes import Assign, Attribute, Constant, Display, Expr, Name, Node, Subscript


def _reduced(call: Invocation, tensor: Tensor) -> tuple[shapes.Shape, bool | None]:
    """The shape after a reduction, and whether it ran over the class axis."""
    if (axis := axis_of(call)) is None:
        return (() if call.get("axis", "dim") is None else ANY), None
    old = shapes.likely(tensor.shape, axis)
    if not -len(old) <= axis < len(old):
        return ANY, None
    position = axis % len(old) - len(old)
    old[axis : axis + 1 or None] = [1] if call.literal(bool, "keepdim", "keepdims") else []
    return shapes.like(tensor.shape, old), position == tensor.class_axis and tensor.shape[-1:] != ANY


@operation("argmax", "dim keepdim")
def _argmax(call: Invocation, tensor: Tensor) -> Value:
    shape, over_classes = _reduced(call, scores := tensor.decides or tensor)
    if axis_of(call) == 1 and tensor.over_first:
        tensor.over_first.over = "batch"
    is_use = over_classes or (over_classes is None and _is_one_sample(call, scores))
    use = scores.note_use(call.run, UseKind.ARGMAX, call.node) if is_use else None
    labels = tensor.labels
    if scores.trace or axis_of(call) not in (1, -1):
        result = Tensor(shape, cause="it is the result of an argmax")
        result.argmax = use
        return result
    classes = labels.classes if labels and labels.kind is LabelKind.ONE_HOT else None
    return Tensor(shape, labels=Labels(LabelKind.IDS, call.node, "argmax", classes))


def _is_one_sample(call: Invocation, tensor: Tensor) -> bool:
    """With no axis, argmax runs over the classes only if there is nothing else."""
    return call.get("axis", "dim") is None and tensor.class_axis == -1 and tensor.shape[:-1] in ((), (1,))


@operation("max", "dim keepdim", within="torch")
def _max(call: Invocation, tensor: Tensor) -> Value:
    if call.literal(int, "dim") is None:
        return _reduce(call, tensor) if call.get("dim") is None else tensor.computed(call.run)
    return Maximum([_reduce(call, tensor), Tensor() if _drops_indices(call) else _argmax(call, tensor)])


def _drops_indices(call: Invocation) -> bool:
    match _parent(call.node, call.run.modules.project.parsed(call.node.source).body):
        case Subscript(index=Constant(value=0)) | Attribute(attr="values"):
            return True
        case Assign(targets=[Display(items=[_, Name(id="_")])]):
            return True
    return False


def _parent(node: Node, level: Iterable[Node], outer: Node | None = None) -> Node | None:
    inner = next((each for each in level if each.start <= node.start and node.end <= each.end), node)
    return outer if inner is node else _parent(node, inner.children(), inner)


@operation("topk", "k dim", within="torch")
def _top_k(call: Invocation, tensor: Tensor) -> Value:
    axis = call.literal(int, "dim", default=-1)
    if axis and call.literal(int, "k") == 1 and shapes.from_end(tensor.shape, axis) == tensor.class_axis:
        tensor.note_use(call.run, UseKind.ARGMAX, call.node)
    return Maximum([tensor.computed(call.run), Tensor(cause="it is the result of `topk`")])


class Maximum(Items):
    """What `torch.max(x, dim)` gives."""

    def attribute(self, run: Interpreter, name: str, node: Expr) -> Value:
        return self.values[name == "indices"] if name in ("values", "indices") else self.vague()


@operation("mean sum amax reduce_mean reduce_sum reduce_max", "dim keepdim")
def _reduce(call: Invocation, tensor: Tensor) -> Value:
    shape, over_classes = _reduced(call, tensor)
    trace = tensor.trace
    if trace and trace.is_raw and trace.axis == -1 and over_classes is False:
        return Tensor(shape, trace)  # scores pooled over time or space are still scores
    return tensor.computed(call.run, shape)


@operation("round rint around", "decimals")
def _round(call: Invocation, tensor: Tensor) -> Value:
    if call.literal(int, "decimals", default=0) != 0:
        return tensor.computed(call.run, tensor.shape)
    is_scaled = tensor.trace is not None and tensor.trace.is_scaled  # as in `round(100 * x) / 100`
    tensor.note_use(call.run, UseKind.OTHER if is_scaled else UseKind.ROUND, call.node)
    return tensor.decided()


def _define_comparison(names: str, operator: str) -> None:
    def compare(call: Invocation, tensor: Tensor) -> Value:
        return call.run.compare(operator, tensor, call["other"], call.node)

    operation(names, "other")(compare)


for _names, _operator in {"gt greater": ">", "ge greater_equal": ">=", "lt less": "<", "le less_equal": "<="}.items():
    _define_comparison(_names, _operator)


@operation("matmul mm bmm dot spmm", "other", within=f"{MODULES} torch.sparse")
def _matrix_product(call: Invocation, tensor: Tensor) -> Value:
    if call.keywords.keys() & {"transpose_a", "transpose_b"}:
        return tensor.computed(call.run)
    return tensor.times_matrix(call.run, call["other"])


@operation("scatter_", "dim index value", within="torch.Tensor")
def _scatter_in_place(call: Invocation, tensor: Tensor) -> Value:
    """The usual way to one-hot encode before `F.one_hot` existed."""
    axis, is_blank = axis_of(call), tensor.trace is None and tensor.labels is None
    tensor.forget()
    if is_blank and call.literal(float, "value") == 1 and axis and (shapes.from_end(tensor.shape, axis) or -1) == -1:
        tensor.labels = Labels(LabelKind.ONE_HOT, call.node, "scatter_", may_be_multi_hot=True)
    return tensor


@operation("unique")
def _unique(call: Invocation, tensor: Tensor) -> Value:
    if call.keywords or "tensorflow" in call.callee:
        return Unknown("it comes from `unique`")
    return Tensor((class_count(tensor.labels),))


@operation("one_hot", "num_classes", within="torch.nn.functional tensorflow keras.backend keras.ops")
def one_hot(call: Invocation, tensor: Tensor) -> Value:
    classes = call.literal(int, "num_classes", "depth", default=class_count(tensor.labels))
    classes = None if classes == -1 else classes
    name = call.function_name
    shape = tensor.shape
    if name == "to_categorical" and len(shape) > 1 and shape[-1] == 1:
        shape = shape[:-1]
    if call.keywords.keys() & {"axis", "on_value", "off_value"}:
        return Tensor()
    return Tensor((*shape, classes), labels=Labels(LabelKind.ONE_HOT, call.node, name, classes))


operation("to_categorical", "num_classes", within="keras.utils")(one_hot)
