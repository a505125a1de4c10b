"""How processor time and memory grow with ten times the input. Linear growth is a factor of 10.

    python benchmarks/scaling.py [SHAPE ...]

Each size is checked in a fresh process, and what it takes to check a tiny script first is left out.
"""

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import headlint

Files = dict[str, str]

KERAS = "import keras\nfrom keras import layers\n"
TORCH = "import torch\nfrom torch import nn\n"
KERAS_TRAINING = """\
(x, y), _ = keras.datasets.mnist.load_data()
model = keras.Sequential([layers.Dense({n} + 1, activation="relu"), layers.Dense(10, activation="{activation}")])
model.compile(loss="sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y)
print(model.predict(x).argmax(axis=1))
"""
TORCH_MODEL = """\
class Net{n}(nn.Module):
    def __init__(self, classes=10):
        super().__init__()
        self.head = nn.Linear(8, classes)
    def forward(self, x):
        return self.head(x).softmax(1)
"""
TORCH_TRAINING = """\
def train{n}(loader):
    model, criterion = Net{n}(), nn.CrossEntropyLoss()
    for x, y in loader:
        criterion(model(x), y).backward()
"""
HELPER = """\
def prepare{n}(rows, scale=2):
    if not rows:
        return []
    return [row * scale + {n} for row in rows]
data{n} = prepare{n}(load({n}))
"""
FAULTY = KERAS_TRAINING.format(n=0, activation="sigmoid")


def repeated(template: str, count: int, **fields: str) -> list[str]:
    return [template.format(n=n, **fields) for n in range(count)]


def script(*parts: str) -> Files:
    return {"train.py": "".join(parts)}


def notebook(cells: list[str]) -> Files:
    return {"train.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})}


def keras_layers(count: int) -> Files:
    return script(
        KERAS + "model = keras.Sequential()\n",
        *repeated('model.add(layers.Dense({n} + 1, activation="relu"))\n', count),
        'model.add(layers.Dense(3, activation="sigmoid"))\nmodel.compile(loss="categorical_crossentropy")\n',
    )


def torch_layers(count: int) -> Files:
    return script(
        TORCH + "class Net(nn.Module):\n    def __init__(self):\n        super().__init__()\n",
        *repeated("        self.layer{n} = nn.Linear(8, 8)\n", count),
        "    def forward(self, x):\n",
        *repeated("        x = self.layer{n}(torch.relu(x))\n", count),
        "        return x.softmax(1)\nnn.CrossEntropyLoss()(Net()(x), y)\n",
    )


def separate_models(count: int) -> Files:
    files = {}
    for n in range(count // 2):
        files[f"models/net{n}.py"] = TORCH + TORCH_MODEL.format(n=n)
        files[f"train{n}.py"] = f"{TORCH}from models.net{n} import Net{n}\n{TORCH_TRAINING.format(n=n)}"
    return files


def one_package(count: int, export: str = "Net{n}") -> Files:
    files = separate_models(count)
    for n in range(count // 2):
        files[f"train{n}.py"] = f"{TORCH}from models import Net{n}\n{TORCH_TRAINING.format(n=n)}"
    return files | {"models/__init__.py": "".join(repeated(f"from .net{{n}} import {export}\n", count // 2))}


# For each shape of input: its usual size, and the files for a given size.
SHAPES: dict[str, tuple[int, Callable[[int], Files]]] = {
    "lines-of-helpers": (1000, lambda lines: script(KERAS, *repeated(HELPER, lines // 5), FAULTY)),
    "lines-of-keras": (500, lambda lines: script(KERAS, *repeated(KERAS_TRAINING, lines // 5, activation="sigmoid"))),
    "lines-of-torch": (500, lambda lines: script(TORCH, *repeated(TORCH_MODEL + TORCH_TRAINING, lines // 10))),
    "layers-in-keras": (200, keras_layers),
    "layers-in-torch": (200, torch_layers),
    "cells-of-helpers": (100, lambda cells: notebook([KERAS, *repeated(HELPER, cells), FAULTY])),
    "cells-of-keras": (100, lambda cells: notebook([KERAS, *repeated(KERAS_TRAINING, cells, activation="softmax")])),
    "files-apart": (100, separate_models),
    "files-in-a-package": (100, one_package),
    "files-behind-stars": (100, lambda files: one_package(files, export="*")),
}


def measure_here(folder: str, quantity: str) -> float:
    headlint.check("tiny.py", contents={"tiny.py": KERAS + FAULTY})
    if quantity == "memory":
        tracemalloc.start()
    start = time.process_time()
    result = headlint.check(folder)
    seconds = time.process_time() - start
    if result.crashes or result.abandoned or not any(site.understood for site in result.sites):
        sys.exit("The input was not followed to its end, so the figures would mean nothing.")
    return tracemalloc.get_traced_memory()[1] / 1e6 if quantity == "memory" else seconds


def measure(files: Files) -> tuple[float, float]:
    """Seconds, and megabytes at the peak. Tracing memory is slow, so it gets a run of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (files | {"pyproject.toml": ""}).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [sys.executable, __file__, "--measure", folder]
        return float(subprocess.check_output([*command, "time"])), float(subprocess.check_output([*command, "memory"]))


def main(names: list[str]) -> None:
    if unknown := set(names) - SHAPES.keys():
        sys.exit(f"No such shape: {', '.join(sorted(unknown))}. Choose from {', '.join(SHAPES)}.")
    print(f"{'shape':20}{'size':>6}{'s at 1x':>10}{'at 10x':>8}{'factor':>8}{'MB at 1x':>11}{'at 10x':>8}{'factor':>8}")
    for name in names or SHAPES:
        size, build = SHAPES[name]
        (seconds, memory), (more_seconds, more_memory) = measure(build(size)), measure(build(10 * size))
        times = f"{seconds:10.2f}{more_seconds:8.2f}{more_seconds / seconds:8.1f}"
        print(f"{name:20}{size:6}{times}{memory:11.1f}{more_memory:8.1f}{more_memory / memory:8.1f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(measure_here(*sys.argv[2:]))
    else:
        main(sys.argv[1:])
