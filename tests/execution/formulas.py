"""What each family of loss computes, written out plainly, on one small batch."""

import numpy as np

from headlint.frameworks.activations import HIDDEN
from headlint.sites import Family, Scale

_random = np.random.default_rng(0)
LOGITS = _random.normal(size=(6, 4)).astype("float32")
SHARES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)
CHANCES = 1 / (1 + np.exp(-LOGITS))
IDS = np.array([0, 1, 2, 3, 1, 2])
SOFT = _random.dirichlet(np.ones(4), size=6).astype("float32")  # unlike one-hot rows, these tell KL from cross-entropy
FLAGS = _random.integers(0, 2, size=(6, 4)).astype("float32")
NUMBERS = _random.uniform(2, 9, size=(6, 4)).astype("float32")
WIDE_RANGE = np.linspace(-30, 30, 6000, dtype="float32").reshape(1, -1)

_ON_IDS = IDS, -np.log(SHARES[range(6), IDS]).mean()
_ON_SOFT = SOFT, -(SOFT * np.log(SHARES)).sum(axis=1).mean()
# Labels that the family takes, and its value on them.
EXPECTED = {
    Family.BINARY: [(FLAGS, -np.log(np.where(FLAGS, CHANCES, 1 - CHANCES)).mean())],
    Family.SPARSE: [_ON_IDS],
    Family.ONE_HOT: [_ON_SOFT],
    Family.CROSS_ENTROPY: [_ON_IDS, _ON_SOFT],
    Family.DIVERGENCE: [(SOFT, (SOFT * np.log(SOFT / SHARES)).sum(axis=1).mean())],
}


def _value(loss, labels, output):
    try:
        return float(loss(labels, output))
    except Exception:  # each backend refuses with errors of its own
        return np.nan


def _computes(loss, family, scale):
    probabilities = CHANCES if family is Family.BINARY else SHARES
    outputs = {Scale.LOGITS: LOGITS, Scale.PROBABILITIES: probabilities, Scale.LOG_PROBABILITIES: np.log(probabilities)}
    return all(np.isclose(_value(loss, labels, outputs[scale]), value, 1e-3) for labels, value in EXPECTED[family])


def identify(loss):
    """The family of `loss(labels, output)` and the scale that it takes, found by calling it."""
    for family in sorted(EXPECTED, key=lambda family: -len(EXPECTED[family])):
        # Logits come first, since a loss that takes them also takes log-probabilities.
        for scale in (Scale.LOGITS, Scale.LOG_PROBABILITIES, Scale.PROBABILITIES):
            if _computes(loss, family, scale):
                return family, scale
    exact, low, high = (_value(loss, NUMBERS, NUMBERS + error) for error in (0, -1, 1))
    return Family.REGRESSION if abs(exact) < 1e-6 and low > 1e-3 < high else Family.OTHER, Scale.VALUES


def assert_is_of_kind(loss, kind):
    assert identify(loss) == (kind.family, kind.takes)
    if kind.family is not Family.OTHER:  # of those, nothing is claimed
        assert np.isclose(_value(loss, SOFT, SHARES), _value(loss, SHARES, SOFT)) == kind.symmetric


def assert_has_reach(name, outputs):
    """The table's range holds all that the activation gives for `WIDE_RANGE`, and little more."""
    low, high = HIDDEN[name]
    assert low <= outputs.min() <= outputs.max() <= high
    lowest, halfway = outputs.flat[0], outputs.flat[outputs.size // 4]
    assert lowest < 1.9 * halfway < 0 if low == -np.inf else outputs.min() < low + 0.25
    assert outputs.max() > (20 if high == np.inf else high - 0.25)
