"""HL210: a string that Keras does not accept."""

from collections.abc import Iterator

from headlint.repairs import Repair, Respell
from headlint.rules import examples
from headlint.rules.rule import Fault, Rule
from headlint.sites import Misnomer

# Words that people write for an accepted name, but that do not look like it.
_SYNONYMS = {
    "label_mode": {"sparse": "int", "integer": "int", "onehot": "categorical"},
    "class_mode": {"int": "sparse", "integer": "sparse", "onehot": "categorical"},
    "loss": {"cce": "categorical_crossentropy", "scce": "sparse_categorical_crossentropy"},
    "activation": {"none": "linear", "identity": "linear"},
}
_MULTI_LABEL = ("multihot", "multilabel")
_NUMERIC = ("numeric", "float", "regression", "continuous", "raw")
_INSTEAD = {
    (
        "label_mode",
        _MULTI_LABEL,
    ): "no mode gives several labels per sample, so build a tf.data.Dataset of multi-hot rows",
    ("class_mode", _MULTI_LABEL): 'use flow_from_dataframe with a column of lists and class_mode="categorical"',
    ("label_mode", _NUMERIC): 'for numbers, pass them as a labels= list with label_mode="int"',
    ("class_mode", _NUMERIC): 'for numbers, use flow_from_dataframe with class_mode="raw"',
}


def check_name(misnomer: Misnomer) -> Iterator[Fault]:
    if repair := _repair(misnomer):
        problem = f'Keras has no {misnomer.kind} called "{misnomer.given}"'
        if misnomer.kind.endswith("_mode"):
            problem = f'this loader does not accept {misnomer.kind}="{misnomer.given}"'
        yield Fault(problem, misnomer.spelling, repair)


def _repair(misnomer: Misnomer) -> Repair | None:
    from difflib import get_close_matches

    given = _letters(misnomer.given)
    for (kind, words), advice in _INSTEAD.items():
        if kind == misnomer.kind and given in words:
            return Repair(advice)
    # Where a class and a function share their letters, the lower-case name sorts last and wins.
    accepted = {_letters(name): name for name in sorted(misnomer.accepted)}
    close = get_close_matches(given, accepted, n=1, cutoff=0.8)
    if meant := accepted.get(given) or _SYNONYMS[misnomer.kind].get(given) or (close and accepted[close[0]]):
        return Repair(f'write "{meant}"', (Respell(meant),), settled=given in accepted)
    if misnomer.kind.endswith("_mode"):
        return Repair("use one of " + ", ".join(f'"{name}"' for name in misnomer.accepted))
    return None  # far from every known name, so probably registered by a library


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


RULE = Rule(
    code="HL210",
    severity="error",
    summary="A `label_mode` or `class_mode` that the loader refuses, or a near miss of a loss or activation name "
    "that neither Keras 2 nor Keras 3 accepts, in a program that registers no names of its own.",
    harm="Keras raises an error. For a loss it does so only when training starts, which can be long after `compile`.",
    fix_safety="The name is corrected. That is safe when it differs only in capitals or separators, and unsafe when "
    "it is a guess.",
    examples={
        "keras": examples.keras(
            "binary",
            head='layers.Dense(1, activation="sigmoid")',
            loss=('"binary_cross_entropy"', '"binary_crossentropy"'),
        ),
    },
)
