"""Writes random Keras programs."""

from functools import cache

from drafting import BATCH, SAMPLES, draw_chain, draw_task, function, indent, layer, shape_through, spell_units
from running import Run

IMPORTS = """\
import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers, ops
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelBinarizer, OneHotEncoder, StandardScaler"""

# The shape of a sample, and layers that end in one of `{units}` units.
STARTS = [
    ((8,), ["layers.Dense({units}, activation={activation})"]),
    ((8,), ["layers.Dense(6, activation='relu')", "layers.Dense({units}, {activation})"]),
    ((8,), ["layers.Dense(6, 'softmax')", "layers.Dropout(0.1)", "layers.Dense(units={units})"]),
    ((7, 8), ["layers.Dense({units}, activation={activation})"]),
    ((7, 8), ["layers.GRU(6)", "layers.Dense({units}, activation={activation})"]),
    ((7, 8), ["layers.SimpleRNN(6, return_sequences=True)", "layers.TimeDistributed(layers.Dense({units}, 'tanh'))"]),
    ((7, 8), ["layers.LSTM({units})"]),
    ((7, 8), ["layers.SimpleRNN({units}, activation='sigmoid', return_sequences=True)"]),
    ((7, 8), ["layers.Conv1D({units}, 2, activation={activation})"]),
    ((7, 6, 3), ["layers.Conv2D(8, 1, activation='relu')", "layers.Conv2D({units}, 1, activation={activation})"]),
    ((6, 6, 3), ["layers.Conv2DTranspose(filters={units}, kernel_size=2, activation={activation})"]),
    ((7, 6, 3), ["layers.Conv2D(8, 3)", "layers.Flatten()", "layers.Dense({units}, activation={activation})"]),
]
ARGUMENTS = ["None", "None", "None", "'linear'", "'softmax'", "'softmax'", "'sigmoid'", "'relu'", "'tanh'"]
ARGUMENTS += ["keras.activations.softmax", "keras.activations.sigmoid", "layers.LeakyReLU()"]
ACTIVATIONS = [
    *(
        layer(f"layers.Activation('{name}')", f"ops.{name}(h)", f"keras.activations.{name}(h)")
        for name in ("softmax", "softmax", "sigmoid", "sigmoid", "log_softmax", "relu", "tanh", "elu", "softplus")
    ),
    *(layer(f"layers.Softmax(axis={axis})", f"ops.softmax(h, axis={axis})") for axis in (-1, 1, 0)),
    layer("layers.Softmax()"),
    layer("layers.ReLU()"),
    layer("layers.Lambda(lambda t: ops.sigmoid(t))"),
    layer("layers.Dropout(0.2)"),
    layer("layers.BatchNormalization()"),
]
RESHAPES = [
    *(layer(f"layers.{name}()") for name in ("Flatten", "Flatten", "Identity", "UpSampling1D", "UpSampling2D")),
    *(layer(f"layers.Global{kind}Pooling{rank}D()") for kind in ("Average", "Max") for rank in (1, 2)),
    *(layer(f"layers.Reshape({shape})") for shape in ("(-1,)", "(-1, 1)", "(-1, 2)", "(1, -1)")),
    layer("layers.MaxPooling2D(2)"),
    layer("layers.RepeatVector(7)"),
    layer("layers.Permute((2, 1))", "ops.transpose(h, (0, 2, 1))", "ops.swapaxes(h, 1, 2)"),
    layer("layers.Permute((3, 1, 2))", "ops.transpose(h, axes=[0, 3, 1, 2])"),
    layer("layers.Lambda(lambda t: t[:, -1])", "h[:, -1]"),
    *(function(f"h[{index}]") for index in (":, 0", "..., 0", ":, -1, :", "..., :1", ":, 1:")),
    function("ops.squeeze(h, axis=-1)", "ops.squeeze(h, -1)"),
    *(function(f"ops.expand_dims(h, {axis})") for axis in (1, -1)),
    *(function(f"ops.{name}(h, axis={axis})") for name in ("mean", "max") for axis in (1, -1)),
    function("ops.concatenate([h, h], axis=-1)", "layers.concatenate([h, h])"),
    function("h * 2", "h + h"),
]
LOSSES = {
    "ids": ["'sparse_categorical_crossentropy'", "keras.losses.SparseCategoricalCrossentropy(from_logits=True)"],
    "one-hot": ["'categorical_crossentropy'", "keras.losses.categorical_crossentropy", "keras.losses.KLDivergence()"],
    "binary": ["'binary_crossentropy'", "keras.losses.BinaryCrossentropy(from_logits=True)"],
    "numbers": ["'mse'", "keras.losses.Huber()"],
}

BATCHES = f"""\
class Batches(keras.utils.PyDataset):
    def __len__(self):
        return 1

    def __getitem__(self, index):
        rows = slice(index * {BATCH}, (index + 1) * {BATCH})
        return x[rows], y[rows]
"""
SLICES = "tf.data.Dataset.from_tensor_slices"
FITS = [
    f"model.fit(x, y, batch_size={BATCH}, verbose=0)",
    f"model.fit(x=x[:{BATCH}], y=y[:{BATCH}], batch_size={BATCH}, verbose=0)",
    f"model.train_on_batch(x[:{BATCH}], y[:{BATCH}])",
    f"x, x_test, y, y_test = train_test_split(x, y, test_size=0.5)\nmodel.fit(x, y, {BATCH}, verbose=0)",
    f"model.fit({SLICES}((x, y)).shuffle(9).batch({BATCH}).prefetch(1), verbose=0)",
    f"pairs = tf.data.Dataset.zip(({SLICES}(x), {SLICES}(y)))\n"
    f"model.fit(pairs.map(lambda a, b: (a / 2, b)).batch({BATCH}).take(1), verbose=0)",
    f"def batches():\n    while True:\n        yield x[:{BATCH}], y[:{BATCH}]\n"
    "model.fit(batches(), steps_per_epoch=1, verbose=0)",
    f"{BATCHES}model.fit(Batches(), verbose=0)",
]


def write(random):
    (sample, start), units = random.choice(STARTS), random.choice((1, 1, 2, 3, 4, 5))
    shape = shape_through([text.replace("{activation}", "None") for text in start], sample, units, _shape_after)
    start = [layer(text.replace("{activation}", random.choice(ARGUMENTS))) for text in start]
    chain, shape = draw_chain(random, start, shape, ACTIVATIONS, RESHAPES, _shape_after)
    setup, spelled = spell_units(random, units)
    width = shape[-1] if len(shape) > 1 else 1
    task = draw_task(random, width)
    labels, fit = _labels(random, task, shape), random.choice(FITS)
    if task == "one-hot" and random.random() < 0.3:
        labels = _labels(random, "ids", shape)
        stages = random.sample([f".map(lambda a, b: (a, tf.one_hot(b, {width})))", f".batch({BATCH})"], 2)
        fit = f"model.fit({SLICES}((x, y)){''.join(stages)}, verbose=0)"
    loss = random.choice(LOSSES[random.choice([task] * 4 + list(LOSSES))])
    training = "model.compile(" + random.choice(["'sgd', {})", "loss={}, optimizer='sgd')"]).format(loss) + f"\n{fit}"
    if random.random() < 0.3:
        training = f"def train(model, x, y):\n{indent([training])}\ntrain(model, x, y)"
    x = f"x = np.random.normal(size={(SAMPLES, *sample)}).astype('float32')"
    parts = [IMPORTS, setup, x, labels, _model(random, chain, sample, spelled), training]
    return "\n".join(filter(None, parts)) + "\n"


@cache
def _shape_after(expression, shape):
    if len(shape) == 1 and "axis=1" in expression:
        return None  # Keras would notice only once data flows
    run = Run(f"{IMPORTS}\nh = keras.Input(batch_shape={shape})\nh = {expression}")
    return None if run.error else tuple(run.names["h"].shape)


def _labels(random, task, shape):
    size, classes = (SAMPLES, *shape[1:]), shape[-1]
    ids = f"np.random.randint(0, {classes}, size={size[:-1]})"
    choices = {
        "ids": [ids, f"{ids}.astype('int32')", f"np.argmax(np.random.normal(size={size}), axis=-1)"],
        "one-hot": [f"keras.utils.to_categorical({ids}, {classes})", f"np.eye({classes})[{ids}]"],
        "binary": [
            f"np.random.randint(2, size={size})",
            f"(np.random.rand{size} > 0.5).astype(int)",
            f"np.random.randint(0, 2, {SAMPLES}).reshape(-1, 1)",
        ],
        "numbers": [f"np.random.normal(size={size})", f"np.random.uniform(1, 9, {size})", f"np.random.rand{size} * 4"],
    }
    if len(shape) == 2 and classes <= 5:  # these count the classes that occur
        choices["ids"] += [f"np.array(list(range({classes})) * {SAMPLES})[:{SAMPLES}]"]
        choices["one-hot"] += [
            f"keras.utils.to_categorical({ids})",
            f"pd.get_dummies({ids}).values.astype('float32')",
            f"LabelBinarizer().fit_transform({ids})",
            f"OneHotEncoder(sparse_output=False).fit_transform({ids}.reshape(-1, 1))",
        ]
        choices["numbers"] += [f"StandardScaler().fit_transform(np.random.rand{size})"]
    return "y = " + random.choice(choices[task])


def _model(random, chain, sample, units):
    if all(operation.layer for operation in chain) and random.random() < 0.55:
        return _sequential(random, [operation.layer.format(units=units) for operation in chain], sample)
    is_subclass = random.random() < 0.4
    fields, steps = [], []
    for number, (made, functions) in enumerate(chain):
        if made and (not functions or random.random() < 0.5):
            made = made.format(units="units")
            fields.append(f"self.step{number} = {made}")
            functions = [f"self.step{number}(h)" if is_subclass else f"{made}(h)"]
        steps.append(f"h = {functions[0] if is_subclass and 'layers.' in functions[-1] else random.choice(functions)}")
    if is_subclass:
        initialise = indent(["def __init__(self, units):", indent(["super().__init__()", *fields])])
        call = indent(["def call(self, h):", indent([*steps, "return h"])])
        return f"class Net(keras.Model):\n{initialise}\n{call}\nmodel = Net({units})"
    body = [f"h = inputs = keras.Input(shape={sample})", *steps]
    if random.random() < 0.5:
        return "\n".join([f"units = {units}", *body, "model = keras.Model(inputs, h)"])
    body.append("return keras.Model(inputs=inputs, outputs=h)")
    return f"def build(units=9):\n{indent(body)}\nmodel = build(units={units})"


def _sequential(random, layers, sample):
    first, listed = f"keras.Input({sample})", ", ".join(layers)
    added = "\n".join(f"model.add({text})" for text in layers)
    return random.choice(
        [
            f"model = keras.Sequential([{first}, {listed}])",
            f"model = keras.Sequential([{listed}])",
            f"model = keras.models.Sequential()\nmodel.add({first})\n{added}",
            f"model = keras.Sequential([{first}])\n{added}\nmodel.add(layers.Softmax())\nmodel.pop()",
            f"model = keras.Sequential([{first}])\nfor part in [{listed}]:\n    model.add(part)",
            f"base = keras.Sequential([{first}, {layers[0]}])\n"
            f"model = keras.Sequential([base, {', '.join(layers[1:])}])",
            f"h = inputs = {first}\nfor part in [{listed}]:\n    h = part(h)\nmodel = keras.Model(inputs, h)",
        ]
    )
