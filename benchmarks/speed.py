"""Times headlint beside torch-preflight, and through each of its interfaces. Prints the tables of docs/speed.md.

Installs both tools, and downloads the inputs, into a folder that later runs reuse. The inputs are only read.
Needs a Unix, git and a package index.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
PEER = "torch-preflight==0.5.0"
WHEELS = ("timm==1.0.32", "keras==3.16.0")
EXAMPLES = "https://github.com/pytorch/examples"
SCRIPT = "mnist/main.py"

MODEL = """\
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(784, 64), nn.ReLU(), nn.Linear(64, 10))

    def forward(self, x):
        return self.layers(x)
"""
TRAIN = """\
import torch
from model import Net

model, criterion = Net(), torch.nn.CrossEntropyLoss()
for x, y in torch.load("batches.pt"):
    criterion(model(x), y).backward()
"""
UNRELATED = "import os\n" + "".join(
    f'\n\ndef step_{n}(folder):\n    """One of many helpers."""\n    return os.path.join(folder, "{n}")\n'
    for n in range(30)
)
CELLS = (
    "table_{n} = pd.read_csv('{n}.csv')\ntable_{n}.describe()",
    "def plot_{n}(history):\n    plt.plot(history.history['loss'])\n    plt.show()",
    "model = keras.Sequential([layers.Dense(32, activation='relu'), layers.Dense(3, activation='softmax')])",
    "model.compile(loss='sparse_categorical_crossentropy', metrics=['accuracy'])\nhistory = model.fit(x, y)",
)
# Prints the CPU time of the extension's work on the last cell, and of checking all the cells as a notebook.
CELL_TIMER = """
import json, sys, time
from pathlib import Path
from types import SimpleNamespace
import headlint
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
shell.run_line_magic("load_ext", "headlint")
for number, cell in enumerate(json.loads(Path(sys.argv[1]).read_text())["cells"], 1):
    start = time.process_time()
    shell.events.trigger("pre_run_cell", SimpleNamespace(raw_cell=cell["source"], store_history=True))
    last = time.process_time() - start
    shell.history_manager.store_inputs(number, cell["source"])
start = time.process_time()
headlint.check(sys.argv[1])
print(last, time.process_time() - start)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(command: list[str | Path], folder: Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed in {folder}: {' '.join(map(str, command))}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit)


def compare(folder: Path, runs: int, *commands: list[str | Path]) -> list[Cost]:
    """The best of each command's runs. They take turns, so that a busy moment favours none."""
    rounds = [[measure(command, folder) for command in commands] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def environment(folder: Path, *packages: str | Path) -> Path:
    """pip compiles the bytecode of what it installs."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "flake8", *packages], check=True)
    return folder / "bin"


def unpacked_wheel(work: Path, requirement: str) -> Path:
    name = requirement.partition("==")[0].replace("-", "_")
    if not (folder := work / name).exists():
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", work, requirement]
        subprocess.run(download, check=True)
        with zipfile.ZipFile(next(work.glob(f"{name}-*.whl"))) as wheel:
            wheel.extractall(folder)
        (folder / "pyproject.toml").touch()
    return folder


def own_project(folder: Path) -> Path:
    """A model, its training script, a notebook of 200 cells, and unrelated modules to make 1,000 files."""
    files = {f"package_{n // 50}/module_{n}.py": UNRELATED for n in range(997)}
    sources = ["import keras\nfrom keras import layers", *(CELLS[n % 4].format(n=n) for n in range(1, 200))]
    cells = [{"cell_type": "code", "source": source, "outputs": []} for source in sources]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})
    files |= {"model.py": MODEL, "train.py": TRAIN, "session.ipynb": notebook, "pyproject.toml": ""}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def against_peer(
    ours: Path, peer: Path, examples: Path, trees: dict[str, Path], further: dict[str, Path], runs: int
) -> Iterator[str]:
    yield "| Input | torch-preflight | headlint | Times faster | Peak memory |\n|---|---|---|---|---|"
    inputs = [("One training script", examples, SCRIPT, 10 * runs), ("pytorch/examples", examples, ".", 2 * runs)]
    inputs += [(name, tree, ".", runs if name in trees else 1) for name, tree in (trees | further).items()]
    for title, folder, path, count in inputs:
        theirs, mine = compare(
            folder,
            count,
            [peer / "torch-preflight", "check", "-j", "1", "--select", "TG005,TG006", path],
            [ours / "headlint", "check", "--jobs", "1", path],
        )
        times = f"{theirs.cpu:.2f} s | {mine.cpu:.2f} s | {theirs.cpu / mine.cpu:.1f}"
        yield f"| {title} | {times} | {mine.megabytes:.0f} MB |"


def interfaces(ours: Path, peer: Path, project: Path, trees: dict[str, Path], runs: int) -> Iterator[str]:
    def row(what: str, cost: float, baseline: str, base: float) -> str:
        return f"| {what} | {cost:.3f} s | {baseline} | {base:.3f} s | {cost / base:.2f} |"

    check: list[str | Path] = [ours / "headlint", "check"]
    yield "| What | Time | Compared with | Time | Ratio |\n|---|---|---|---|---|"
    one, bare = compare(project, 10 * runs, [*check, "package_0/module_0.py"], [ours / "python", "-c", "pass"])
    yield row("A file with no bearing on training", one.cpu, "`python -c pass`", bare.cpu)
    hook, alone = compare(project, 5 * runs, [*check, "--importers", "model.py"], [*check, "train.py"])
    yield row("The hook, on the model of a 1,000-file project", hook.cpu, "Its training script alone", alone.cpu)
    timer = [ours / "python", "-c", CELL_TIMER, "session.ipynb"]
    timings = [map(float, subprocess.check_output(timer, cwd=project).split()[-2:]) for _ in range(runs)]
    last, afresh = map(min, zip(*timings, strict=True))
    yield row("The extension, on the 200th cell", last, "The whole notebook, libraries loaded", afresh)
    for name, tree in trees.items():
        plugged, plain = compare(tree, runs, [ours / "flake8", "-j1"], [peer / "flake8", "-j1", "--isolated"])
        yield row(f"flake8 with the plugin, on {name}", plugged.cpu, "flake8 alone", plain.cpu)
        two, single = compare(tree, 2 * runs, [*check, "--jobs", "2"], [*check, "--jobs", "1"])
        yield row(f"Two jobs on {name}, by the clock", two.wall, "One job", single.wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder outside the checkout")
    parser.add_argument("--examples", type=Path, help=f"a copy of {EXAMPLES}, in place of cloning it")
    parser.add_argument("--tree", type=Path, action="append", default=[], help="a further large input")
    parser.add_argument("--wheel", action="append", default=[], help="likewise, as NAME==VERSION")
    parser.add_argument(
        "--runs", type=int, default=2, help="for timm and keras; small inputs get more, further ones one"
    )
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if not (examples := arguments.examples or work / "examples").exists():
        subprocess.run(["git", "clone", "-q", "--depth", "1", EXAMPLES, examples], check=True)
    ours, peer = environment(work / "headlint", CHECKOUT, "ipython"), environment(work / "peer", PEER)
    trees = {wheel: unpacked_wheel(work, wheel) for wheel in WHEELS}
    further = {wheel: unpacked_wheel(work, wheel) for wheel in arguments.wheel}
    further |= {tree.name: tree for tree in arguments.tree}
    for line in against_peer(ours, peer, examples, trees, further, arguments.runs):
        print(line, flush=True)
    print()
    for line in interfaces(ours, peer, own_project(work / "project"), trees, arguments.runs):
        print(line, flush=True)


if __name__ == "__main__":
    main()
