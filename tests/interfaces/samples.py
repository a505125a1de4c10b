"""Small programs, and a folder in which to run the real commands on them."""

import json
import os
import re
import struct
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
HEADLINT = str(Path(sysconfig.get_path("scripts"), "headlint"))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, links or a pseudo-terminal")

# HL101, a warning with a safe fix, at 3:60.
SIGMOID = """\
import keras

model = keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])
model.compile("adam", loss="sparse_categorical_crossentropy")
"""
SOFTMAX = SIGMOID.replace("sigmoid", "softmax")
# HL102, an error.
ONE_UNIT = SOFTMAX.replace("Dense(5", "Dense(1").replace("sparse_categorical", "binary")
# HL306, which is off by default.
LOGIT_ACCURACY = """\
import keras

model = keras.Sequential([keras.layers.Dense(1)])
model.compile("adam", loss=keras.losses.BinaryCrossentropy(from_logits=True), metrics=["accuracy"])
"""
UNKNOWN_HEAD = """\
import somewhere_else
from torch import nn

loss = nn.CrossEntropyLoss()(somewhere_else.predict(), somewhere_else.labels())
"""
# HL101 where these two meet.
MODEL = """\
import keras


def build():
    return keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])
"""
TRAIN = """\
from model import build

model = build()
model.compile("adam", loss="sparse_categorical_crossentropy")
"""
# HL104. Its fix is unsafe, since the last line reads the output as probabilities.
READS_PROBABILITIES = """\
import torch
from torch import nn

model = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))
inputs = torch.rand(8, 4)
loss = nn.CrossEntropyLoss()(model(inputs), torch.randint(0, 3, (8,)))
confident = model(inputs) > 0.9
"""
UNRELATED = "def add(a, b):\n    return a + b\n"


def notebook(*cells):
    """A Markdown cell, then these code cells."""
    code = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True)} for cell in cells]
    title = {"cell_type": "markdown", "metadata": {}, "source": ["# Title"]}
    return json.dumps({"cells": [title, *code], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def large_tree():
    """Enough files and bytes for two workers."""
    padding = "# a comment that only makes the file longer\n" * 500
    return {f"part{number:02}.py": (UNRELATED if number % 4 else SIGMOID) + padding for number in range(16)}


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", text)


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def command(self, *argv, stdin="", **options):
        options = {"cwd": self.path, "encoding": "utf-8" if isinstance(stdin, str) else None, **options}
        return subprocess.run(argv, input=stdin, capture_output=True, timeout=600, **options)

    def run(self, *arguments, **options):
        return self.command(HEADLINT, *arguments, **options)

    def run_after(self, setup, *arguments, module="headlint.cli"):
        """Run a command in a process that first ran `setup`, which can plant a fault in headlint."""
        return self.command(*self.argv_after(setup, *arguments, module=module))

    def argv_after(self, setup, *arguments, module="headlint.cli"):
        return [sys.executable, "-I", "-c", f"{setup}\nfrom {module} import main\nraise SystemExit(main())", *arguments]

    def found(self, *arguments, **options):
        """The path and code of each finding."""
        run = self.run("check", "--output-format", "json", *arguments, **options)
        assert run.returncode in (0, 1), run.stderr
        return [(finding["path"], finding["code"]) for finding in json.loads(run.stdout)]

    def on_terminal(self, *arguments, columns=100, setup=""):
        """All that a terminal of this width receives."""
        import fcntl
        import pty
        import termios

        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
        argv = self.argv_after(setup, *arguments)
        # An inherited environment would hold the COLUMNS that readline sets behind Python's back.
        with subprocess.Popen(argv, cwd=self.path, env=os.environ, stdout=theirs, stderr=theirs):
            os.close(theirs)
            received = b""
            with suppress(OSError):  # how Linux reports the end
                while chunk := os.read(ours, 4096):
                    received += chunk
        os.close(ours)
        return received.decode().replace("\r\n", "\n")
