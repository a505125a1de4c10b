"""Builds the small programs that illustrate each rule. They run as they are, on made-up data.

Each argument is the text to put in, or a pair of texts: that of the bad program, then that of the good one.
"""

from __future__ import annotations

from headlint.rules.rule import Example

Part = str | tuple[str, str]

_KERAS = """\
import keras
import numpy as np
from keras import layers

{data}
model = keras.Sequential([keras.Input((8,)), {head}])
model.compile(
    optimizer=keras.optimizers.Adam(0.05),
    loss={loss},
    metrics=[{metric}],
)
history = model.fit(x, y, epochs=10, verbose=0)
{then}"""

_TORCH = """\
import torch
from torch import nn

{data}
model = nn.Sequential({head})
criterion = {loss}
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(200):
    optimizer.zero_grad()
    loss = criterion({arguments})
    loss.backward()
    optimizer.step()
{then}"""

_KERAS_IDS = "y = np.random.randint(0, {}, size=512)\nx = np.random.normal(size=(512, 8)) + 4 * np.eye(8)[y]"
_KERAS_DATA = {
    "binary": _KERAS_IDS.format(2),
    "ids": _KERAS_IDS.format(4),
    "8 ids, positive inputs": _KERAS_IDS.format(8) + " + 5",
    "one-hot": _KERAS_IDS.format(4) + "\ny = keras.utils.to_categorical(y, 4)",
    "multi-hot": "y = np.random.randint(0, 2, size=(512, 4))\nx = np.random.normal(size=(512, 8)) + 4 * np.tile(y, 2)",
    "numbers": "y = np.linspace(-5.0, 5.0, 512)\nx = np.random.normal(size=(512, 8)) + y[:, None]",
}
_TORCH_IDS = "y = torch.randint(0, {}, (512,))\nx = torch.randn(512, 8) + 4 * torch.eye(8)[y]"
_TORCH_DATA = {
    "binary": "y = torch.randint(0, 2, (512, 1)).float()\nx = torch.randn(512, 8) + 2 * y",
    "ids": _TORCH_IDS.format(4),
    "8 ids, positive inputs": _TORCH_IDS.format(8) + " + 5",
    "one-hot": _TORCH_IDS.format(4) + "\ny = nn.functional.one_hot(y, 4).float()",
    "multi-hot": "y = torch.randint(0, 2, (512, 4)).float()\nx = torch.randn(512, 8) + 4 * y.repeat(1, 2)",
    "numbers": "y = torch.linspace(-5.0, 5.0, 512)\nx = torch.randn(512, 8) + y[:, None]",
}


def keras(labels: str, head: Part, loss: Part, metric: Part = '"accuracy"', then: Part = "") -> Example:
    return _fill(_KERAS, data=_KERAS_DATA[labels], head=head, loss=loss, metric=metric, then=then)


def torch(labels: str, head: Part, loss: Part, arguments: Part = "model(x), y", then: Part = "") -> Example:
    return _fill(_TORCH, data=_TORCH_DATA[labels], head=head, loss=loss, arguments=arguments, then=then)


def _fill(template: str, **parts: Part) -> Example:
    def program(side: int) -> str:
        texts = {name: part if isinstance(part, str) else part[side] for name, part in parts.items()}
        return template.format_map(texts).rstrip() + "\n"

    return Example(program(0), program(1))
