"""The rules' codes and names, apart from the rules so that start-up need not import those."""

NAMES = {
    "HL101": "sigmoid-for-exclusive-classes",
    "HL102": "single-unit-softmax",
    "HL103": "softmax-with-binary-loss",
    "HL104": "double-activation",
    "HL105": "missing-activation",
    "HL106": "probabilities-as-log-probs",
    "HL107": "hidden-activation-at-output",
    "HL108": "softmax-over-batch",
    "HL109": "layer-after-activation",
    "HL110": "relu-before-softmax",
    "HL111": "swapped-loss-arguments",
    "HL201": "integer-labels-categorical-loss",
    "HL202": "one-hot-labels-sparse-loss",
    "HL203": "class-count-mismatch",
    "HL204": "binary-head-mismatch",
    "HL205": "softmax-for-multi-label",
    "HL206": "bounded-regression-head",
    "HL207": "continuous-targets-class-loss",
    "HL208": "class-ids-regression-loss",
    "HL209": "broadcast-targets",
    "HL210": "unknown-name",
    "HL301": "accuracy-on-regression",
    "HL302": "metric-mismatch",
    "HL303": "argmax-of-one-unit",
    "HL304": "threshold-on-logits",
    "HL305": "activation-on-probabilities",
    "HL306": "misleading-accuracy",
    "HL901": "unreadable-source",
}

OFF_BY_DEFAULT = frozenset({"HL306"})
