"""Runs a program in this process, seeded, and measures the model that it leaves behind."""

import os
import warnings
from functools import cached_property

import keras
import numpy as np
import torch

SEED = int(os.environ.get("HEADLINT_SEED", "0"))


def to_numpy(tensor):
    if isinstance(tensor, torch.Tensor):
        return tensor.detach().numpy()
    return np.asarray(tensor)


class Run:
    """One run of a program. The measures expect it to name its data `x` and `y`, and its model `model`."""

    def __init__(self, program, seed=SEED):
        keras.utils.set_random_seed(seed)
        torch.manual_seed(seed)
        self.program = program
        self.printed = []
        self.names = {"__name__": "__main__", "print": self.printed.append}
        self.error = None
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                exec(compile(program, "train.py", "exec"), self.names)
            except Exception as error:
                self.error = error
        self.warnings = "\n".join(str(warning.message) for warning in caught)

    def __getitem__(self, name):
        return to_numpy(self.names[name])

    def predict(self, rows):
        model, x = self.names["model"], self.names["x"][rows]
        return to_numpy(model(x) if isinstance(model, keras.Model) else model.eval()(x))

    @cached_property
    def outputs(self):
        return self.predict(slice(None))

    @property
    def loss(self):
        """The last training loss that the program saw."""
        return self.names["history"].history["loss"][-1] if "history" in self.names else float(self["loss"])

    @property
    def metric(self):
        """The last figure that Keras showed for the only metric."""
        (figures,) = (figures for name, figures in self.names["history"].history.items() if name != "loss")
        return figures[-1]

    @property
    def gives_probabilities(self):
        return 0 <= self.outputs.min() <= self.outputs.max() <= 1

    @property
    def score(self):
        """R² for continuous targets, and otherwise accuracy, whatever the program's own metric says."""
        y, outputs = self["y"].reshape(len(self.outputs), -1), self.outputs
        if (y != y.round()).any():
            return 1 - np.mean((outputs - y) ** 2) / y.var()
        if y.shape[1] > 1 and (y.sum(axis=1) == 1).all():
            y = y.argmax(axis=1, keepdims=True)
        elif y.shape == outputs.shape:
            return np.mean((outputs > (0.5 if self.gives_probabilities else 0)) == y)
        return np.mean(outputs.argmax(axis=1, keepdims=True) == y)
