"""What the two program generators share: a random chain of operations, and labels to go with its output."""

from typing import NamedTuple

SAMPLES, BATCH = 128, 64  # enough for every class to occur in a batch; all other widths differ from these


class Operation(NamedTuple):
    layer: str | None  # an expression that makes it as a layer
    functions: tuple[str, ...] = ()  # expressions of `h` that do the same


def layer(text, *functions):
    return Operation(text, functions)


def function(*functions):
    return Operation(None, functions)


def draw_chain(random, start, shape, activations, reshapes, shape_after):
    """`start`, which gives this shape, then a few more operations that fit; and the shape that they give."""
    chain = list(start)
    for _ in range(random.choice((0, 1, 1, 2, 2, 3, 4))):
        choices = activations if random.random() < 0.45 else reshapes
        for operation in random.sample(choices, 4):
            after = shape_after(f"{operation.layer}(h)" if operation.layer else operation.functions[0], shape)
            if after and after[0] == BATCH and 0 not in after and BATCH not in after[1:]:
                chain.append(operation)
                shape = after
                break
    return chain, shape


def shape_through(layers, sample, units, shape_after):
    shape = (BATCH, *sample)
    for text in layers:
        shape = shape_after(f"{text.format(units=units)}(h)", shape)
    return shape


def spell_units(random, units):
    """Lines that define a number, and an expression for it."""
    return random.choice(
        [
            ("", str(units)),
            (f"UNITS = {units}", "UNITS"),
            (f"config = {{'units': {units}, 'rate': 0.1}}", "config['units']"),
            (f"names = {list('abcdefgh'[:units])}", "len(names)"),
            (f"class Config:\n    last = {units - 1}", "Config.last + 1"),
            (f"def width(extra=1):\n    return {units - 1} + extra", "width()"),
            (f"units = 9\nif units > 3:\n    units = {units}", "units"),
            (f"units = 0\nfor _ in range({units}):\n    units += 1", "units"),
        ]
    )


def draw_task(random, width):
    """What the labels are for an output of this width."""
    return random.choice(("binary", "numbers") if width == 1 else ("ids", "ids", "one-hot", "binary", "numbers"))


def indent(lines, levels=1):
    return "\n".join("    " * levels + line for text in lines for line in text.splitlines())
