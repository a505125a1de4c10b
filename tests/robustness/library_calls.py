"""Programs that use what the tables know in ways that make no sense, and then train on the result."""

import sys
from collections import defaultdict

from rewrites import ODD_VALUES

import headlint.frameworks  # noqa: F401  # fills the tables
from headlint.infer.calls import Builtin, Table
from headlint.infer.objects import Class
from headlint.infer.stdlib import LIBRARY

SETUP = """\
import keras, numpy, torch, pandas
ids = numpy.random.randint(0, 3, 8)
net = torch.nn.Sequential(torch.nn.Linear(4, 3))
model = keras.Sequential([keras.layers.Dense(3, activation="sigmoid")])
def recurse(value): recurse(value)
"""
OBJECTS = """
    ids; net; model; net(x); net(x).softmax(1); model(x); numpy.eye(3)[ids]; torch.zeros(()); torch.zeros(2, 3, 4, 5);
    pandas.read_csv('a'); pandas.read_csv('a')['b']; keras.utils.image_dataset_from_directory('a'); [1, 2]; {'a': ids};
    'a'; keras.Input((2,)); torch.nn.Linear(1, 1); torch.nn.Module; -9; 9; slice(1); [net(x), net(x)]
""".split(";")
STARTS = [
    *["v = {function}{arguments}"] * 5,
    "v = {value} {operator} {function}{arguments}",
    "class Own({function}): pass\nv = Own{arguments}",
    "class Own({function}):\n    def __init__(self): pass\nv = Own()",
]
STEPS = [
    *["v = v.{method}{arguments}", "v.{method}{arguments}", "v = {value}.{method}{arguments}"] * 3,
    "v = {function}.{method}{arguments}",
    "v = v.{method}",
    "v.{method} = {value}",
    "v = v[{value}]",
    "v = {value}[{value}]",
    "v[{value}] = {value}",
    "v = v if opaque() else {value}",
    "recurse(v)",
]
ENDS = [
    "keras.Sequential([keras.layers.Dense(2), v]).compile(loss='categorical_crossentropy', metrics=[v])",
    "model.compile(loss=v, metrics=['accuracy'])\nmodel.fit(x, ids)",
    "model.compile(loss='binary_crossentropy')\nmodel.fit(x, v)\nmodel.fit(v)",
    "torch.nn.CrossEntropyLoss()(v, ids)\ntorch.nn.BCELoss()(net(x), v)",
    "torch.nn.NLLLoss()(v(net(x)), ids)\nv(net(x), ids).backward()",
    "for a, b in v:\n    torch.nn.MSELoss()(net(a), b)",
]


def _read_tables():
    """The parameters of every function, class and method in the tables, by its name."""
    modules = [module for name, module in sys.modules.items() if name.startswith("headlint.")]
    held = [*(value for module in modules for value in vars(module).values()), *LIBRARY.values()]
    parameters = defaultdict(set)
    for table in (value.methods if isinstance(value, Class) else value for value in held):
        for name, entry in table.items() if isinstance(table, Table) else ():
            entry = entry.find("__init__") if isinstance(entry, Class) else entry
            parameters[name].update(entry.parameters if isinstance(entry, Builtin) else ())
    return {name: sorted(names) for name, names in parameters.items()}


def _behaviour(entry):
    if isinstance(entry, Class):
        return tuple(map(_behaviour, entry.methods.values()))
    return getattr(getattr(entry, "handler", None), "__code__", entry)


PARAMETERS = _read_tables()
# One name for each behaviour, or the long lists of like layers and data sets would crowd out the rest.
FUNCTIONS = sorted({_behaviour(value): name for name, value in sorted(LIBRARY.items())}.values())
METHODS = sorted(name for name in PARAMETERS if name.isidentifier())


def program(function, random):
    def fill(template, method):
        return template.format(
            function=function.removeprefix("builtins."),
            method=method,
            arguments=_arguments(method, random),
            value=_value(random),
            operator=random.choice(["+", "*", "/", ">", "==", "in", "@"]),
        )

    bases = getattr(LIBRARY[function], "lineage", ())
    own_methods = [name for name in METHODS if any(name in base.methods for base in bases)] or METHODS
    methods = [random.choice(random.choice([own_methods, own_methods, METHODS])) for _ in range(random.randrange(4))]
    steps = [fill(random.choice(STARTS), function), *(fill(random.choice(STEPS), method) for method in methods)]
    return "\n".join([f"{SETUP}import {function.partition('.')[0]}", *steps, random.choice(ENDS), ""])


def _arguments(name, random):
    keywords = random.sample(PARAMETERS[name], random.randint(0, min(len(PARAMETERS[name]), 2)))
    positional = [("*" if random.random() < 0.1 else "") + _value(random) for _ in range(random.randrange(4))]
    return f"({', '.join([*positional, *(f'{keyword}={_value(random)}' for keyword in keywords)])})"


def _value(random):
    return f"({random.choice(random.choice([ODD_VALUES, OBJECTS])).strip()})"
