"""Writes random PyTorch programs."""

import re
from functools import cache

from drafting import BATCH, SAMPLES, draw_chain, draw_task, function, indent, layer, shape_through, spell_units
from running import Run

IMPORTS = """\
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset, TensorDataset"""

RECURRENT = """\
class Recurrent(nn.Module):
    def __init__(self, kind):
        super().__init__()
        self.rnn = kind(8, 6, batch_first=True)

    def forward(self, x):
        out, _ = self.rnn(x)
        return out"""

# The shape of a sample, and layers that end in one of `{units}` units.
STARTS = [
    ((8,), ["nn.Linear(8, {units})"]),
    ((8,), ["nn.Linear(8, 6)", "nn.ReLU()", "nn.Linear(in_features=6, out_features={units})"]),
    ((8,), ["nn.Linear(8, 6)", "nn.Softmax(dim=1)", "nn.Dropout(0.1)", "nn.LazyLinear({units})"]),
    ((7, 8), ["nn.Linear(8, {units})"]),
    ((7, 8), ["Recurrent(nn.LSTM)", "nn.Linear(6, {units})"]),
    ((7, 8), ["Recurrent(nn.GRU)", "nn.Flatten()", "nn.Linear(42, {units})"]),
    ((7, 8), ["nn.Conv1d(7, {units}, 3)"]),
    ((3, 7, 6), ["nn.Conv2d(3, 8, 1)", "nn.Tanh()", "nn.Conv2d(8, {units}, kernel_size=1)"]),
    ((3, 6, 6), ["nn.ConvTranspose2d(3, {units}, 2)"]),
    ((3, 7, 6), ["nn.Conv2d(3, 8, 3)", "nn.AdaptiveAvgPool2d(1)", "nn.Flatten()", "nn.Linear(8, {units})"]),
]
ACTIVATIONS = [
    *2 * [layer("nn.Sigmoid()", "torch.sigmoid(h)", "h.sigmoid()", "F.sigmoid(h)")],
    *(layer(f"nn.Softmax(dim={d})", f"F.softmax(h, dim={d})", f"h.softmax({d})") for d in (1, 1, -1, -1, 0, 2)),
    *(layer(f"nn.LogSoftmax({d})", f"F.log_softmax(h, {d})", f"torch.log_softmax(h, dim={d})") for d in (1, -1, 0)),
    layer("nn.Softmax()", "F.softmax(h)"),
    function("torch.log(F.softmax(h, dim=1))", "h.softmax(dim=1).log()"),
    layer("nn.ReLU()", "F.relu(h)", "h.relu()", "h.clone().relu_()", "F.relu(h.clone(), inplace=True)"),
    layer("nn.Tanh()", "torch.tanh(h)"),
    layer("nn.LeakyReLU(0.1)", "F.leaky_relu(h, 0.1)"),
    layer("nn.GELU()", "F.gelu(h)"),
    layer("nn.Softplus()", "F.softplus(h)"),
    layer("nn.Dropout(0.2)", "F.dropout(h, 0.2)"),
]
RESHAPES = [
    layer("nn.Flatten()", "h.flatten(1)", "torch.flatten(h, start_dim=1)"),
    layer("nn.Flatten(2)", "h.flatten(2)"),
    layer("nn.Identity()", "h.contiguous()", "h.float()", "h.to('cpu')"),
    layer("nn.AdaptiveAvgPool2d(1)", "F.adaptive_avg_pool2d(h, (1, 1))"),
    layer("nn.AdaptiveMaxPool1d(1)", "F.adaptive_max_pool1d(h, 1)"),
    layer("nn.MaxPool2d(2)", "F.max_pool2d(h, 2)"),
    layer("nn.Upsample(scale_factor=2)", "F.interpolate(h, scale_factor=2)"),
    function("h.reshape(h.size(0), -1)", "h.contiguous().view(h.shape[0], -1)", "h.reshape(len(h), -1)"),
    function("h.reshape(h.size(0), -1, 2)"),
    function("h.reshape(-1)", "h.flatten()"),
    function("h.reshape(-1, 1)"),
    function("h.reshape(-1, h.size(-1))", "h.reshape(-1, h.shape[-1])"),
    function("h.squeeze()", "torch.squeeze(h)"),
    *(function(f"h.squeeze({d})", f"torch.squeeze(h, dim={d})") for d in (1, -1)),
    *(function(f"h.unsqueeze({d})") for d in (1, -1)),
    function("h[:, None]"),
    function("h.transpose(1, 2)", "torch.transpose(h, 2, 1)"),
    function("h.transpose(-1, -2)"),
    *(function(f"h.permute({order})") for order in ("0, 2, 1", "0, 2, 3, 1", "(0, 3, 1, 2)")),
    *(function(f"h[{index}]") for index in (":, -1", ":, 0", ":, -1, :", "..., 0", ":, :1", ":, 1:", "..., :2")),
    *(function(f"h.{name}(dim={d})") for name in ("mean", "amax", "sum") for d in (1, -1)),
    function("h.mean((2, 3))", "h.mean(dim=[2, 3])"),
    function("h.mean(1, keepdim=True)"),
    function("h.max(1)[0]", "torch.max(h, dim=1).values"),
    function("torch.cat([h, h], dim=1)"),
    function("torch.stack([h, h], dim=-1)"),
    function("h.chunk(2, dim=1)[0]"),
    function("h / 2", "h + h"),
]
LOSSES = {
    "ids": [("CrossEntropyLoss", "cross_entropy"), ("NLLLoss", "nll_loss")],
    "one-hot": [("CrossEntropyLoss", "cross_entropy"), ("KLDivLoss", "kl_div")],
    "binary": [("BCELoss", "binary_cross_entropy"), ("BCEWithLogitsLoss", "binary_cross_entropy_with_logits")],
    "numbers": [("MSELoss", "mse_loss"), ("L1Loss", "l1_loss")],
}

MODULE = """\
class {name}({base}):
    def __init__(self, units={default}):
        super().__init__()
{fields}

    def forward(self, h):
{steps}
        return {result}"""

OWN_DATASET = """\
class Samples(Dataset):
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __len__(self):
        return len(self.x)

    def __getitem__(self, index):
        return {'x': self.x[index], 'y': self.y[index]}
"""

# Each gives `inputs` and `target` to the lines that follow it.
LOOPS = [
    f"for _ in range(2):\n    inputs, target = x[:{BATCH}], y[:{BATCH}]",
    f"for at in range(0, len(x), {BATCH}):\n    inputs, target = x[at:at + {BATCH}], y[at:at + {BATCH}]",
    f"for rows in torch.randperm(len(x)).split({BATCH}):\n    inputs, target = x[rows], y[rows]",
    f"for inputs, target in DataLoader(TensorDataset(x, y), batch_size={BATCH}, shuffle=True):",
    f"for step, (inputs, target) in enumerate(DataLoader(list(zip(x, y)), {BATCH})):\n    target = target.to('cpu')",
    f"{OWN_DATASET}for batch in DataLoader(Samples(x, y), {BATCH}):\n    inputs, target = batch['x'], batch['y']",
]


def write(random):
    (sample, start), units = random.choice(STARTS), random.choice((1, 1, 2, 3, 4, 5))
    shape = shape_through(start, sample, units, _shape_after)
    chain, shape = draw_chain(random, map(layer, start), shape, ACTIVATIONS, RESHAPES, _shape_after)
    setup, spelled = spell_units(random, units)
    task = draw_task(random, shape[1] if len(shape) > 1 else 1)
    if task == "one-hot" and len(shape) > 2:
        task = "ids"
    loss_class, loss_function = random.choice(LOSSES[random.choice([task] * 4 + list(LOSSES))])
    model, output = _model(random, chain, spelled)
    arguments = random.choice(["{}, {}", "{}, {}", "input={}, target={}"])
    labels, target = _labels(random, task, shape), "target"
    if task == "ids" and len(shape) == 3 and random.random() < 0.5:  # as for tokens: every position is a sample
        labels = f"y = torch.randint(0, {max(2, shape[2])}, ({SAMPLES}, {shape[1]}))"
        output, target = f"{output}.reshape(-1, {shape[2]})", "target.view(-1)"
    step = [
        "optimizer.zero_grad()",
        f"loss = criterion({arguments.format(output, target)})",
        "loss.backward()",
        "optimizer.step()",
    ]
    loop = f"{random.choice(LOOPS)}\n{indent(step)}"
    if random.random() < 0.4:
        loop = f"def train(model, criterion, x, y):\n{indent([loop])}\ntrain(model, criterion, x, y)"
    parts = [
        IMPORTS,
        RECURRENT if "Recurrent" in model else "",
        setup,
        f"x = torch.randn{(SAMPLES, *sample)}",
        labels,
        model,
        "criterion = " + random.choice([f"nn.{loss_class}()", f"F.{loss_function}"]),
        "optimizer = torch.optim.SGD(model.parameters(), lr=0.0)",
        loop,
    ]
    return "\n".join(filter(None, parts)) + "\n"


@cache
def _shape_after(expression, shape):
    run = Run(f"{IMPORTS}\n{RECURRENT}\nh = torch.zeros({shape})\nh = {expression}")
    after = None if run.error else tuple(run.names["h"].shape)
    # Where widths are unknown, headlint assumes that a squeeze has an effect, and that pooling gets a whole batch.
    is_idle = after == shape and re.search(r"squeeze\(.*\d", expression)
    pooling = re.search(r"[pP]ool(\d)d", expression)
    return None if is_idle or (pooling and len(shape) != int(pooling[1]) + 2) else after


def _labels(random, task, shape):
    size, classes = (SAMPLES, *shape[1:]), shape[1] if len(shape) > 1 else 1
    without_classes = (SAMPLES, *shape[2:])
    choices = {
        "ids": [
            f"torch.randint(0, {classes}, {without_classes})",
            f"torch.randint({classes}, size={without_classes})",
            f"torch.from_numpy(np.random.randint(0, {classes}, {without_classes})).long()",
            f"torch.randn{size}.argmax(dim=1)",
        ],
        "one-hot": [
            f"F.one_hot(torch.randint(0, {classes}, ({SAMPLES},)), num_classes={classes}).float()",
            f"torch.eye({classes})[torch.randint(0, {classes}, ({SAMPLES},))]",
        ],
        "binary": [
            f"torch.randint(0, 2, {size}).float()",
            f"(torch.randn{size} > 0).float()",
            f"torch.tensor(np.random.randint(2, size={size}), dtype=torch.float32)",
            f"torch.randint(0, 2, ({SAMPLES},)).float().unsqueeze(1)",
        ],
        "numbers": [f"torch.randn{size}", f"3 * torch.rand({size}) + 1", f"torch.linspace(-2, 2, {SAMPLES})"],
    }
    return "y = " + random.choice(choices[task])


def _model(random, chain, units):
    """The lines that make `model`, and the expression for its output."""
    if all(operation.layer for operation in chain) and random.random() < 0.6:
        return _sequential(random, [operation.layer for operation in chain], units), "model(inputs)"
    style = random.choice(("plain", "plain", "pair", "dict", "inherited"))
    fields, steps = [], []
    for number, (made, functions) in enumerate(chain):
        if made and (not functions or random.random() < 0.4):
            fields.append(f"self.step{number} = {made.format(units='units')}")
            functions = [f"self.step{number}(h)"]
        steps.append(f"h = {random.choice(functions)}")
    result, pick = {
        "pair": ("h.sigmoid(), h", "[1]"),
        "dict": ("{'out': h, 'shares': torch.softmax(h, -1)}", "['out']"),
    }.get(style, ("h", ""))
    parts = {"name": "Net", "base": "nn.Module", "default": 9, "fields": indent(fields, 2), "result": result}
    if style == "inherited":
        last = f"class Net(Base):\n    def forward(self, h):\n        h = super().forward(h)\n        {steps.pop()}"
        text = MODULE.format_map(parts | {"name": "Base", "steps": indent(steps, 2)}) + f"\n{last}\n        return h"
    else:
        text = MODULE.format_map(parts | {"steps": indent(steps, 2)})
    return f"{text}\nmodel = Net({random.choice(['', 'units='])}{units})", f"model(inputs){pick}"


def _sequential(random, layers, units):
    named, spelled = ([text.format(units=name) for text in layers] for name in ("units", units))
    appended = indent(f"layers.append({text})" for text in named)
    through_list = {
        "name": "Net",
        "base": "nn.Module",
        "default": units,
        "fields": indent([f"self.layers = nn.ModuleList([{', '.join(named)}])"], 2),
        "steps": indent(["for layer in self.layers:", "    h = layer(h)"], 2),
        "result": "h",
    }
    return random.choice(
        [
            f"model = nn.Sequential({', '.join(spelled)})",
            f"model = nn.Sequential(nn.Sequential({spelled[0]}), nn.Sequential({', '.join(spelled[1:])}))",
            f"model = nn.Sequential({', '.join(spelled)}, nn.Sigmoid())[:-1]",
            f"model = nn.Sequential()\nfor n, part in enumerate([{', '.join(spelled)}]):\n"
            "    model.add_module(f'part{n}', part)",
            f"def build(units):\n    layers = []\n{appended}\n    return nn.Sequential(*layers)\n"
            f"model = build({units})",
            MODULE.format_map(through_list) + "\nmodel = Net()",
        ]
    )
