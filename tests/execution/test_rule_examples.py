"""Each rule's bad example shows the harm that the rule claims. Its good example and its fix do not, and learn."""

import re
from functools import cache

import keras
import numpy as np
import pytest
from running import Run, to_numpy

import headlint
from headlint.rules import RULES

LEARNT = 0.93  # every example's data allows 0.98 or more
HIGH_LOSS = 0.3  # a sound model ends below 0.1


def raises(pattern):
    return lambda run: re.search(pattern, str(run.error or "")) is not None


def learns_little(run):
    return run.score < 0.8


def has_high_loss(run):
    return run.loss > HIGH_LOSS


def scores_do_not_sum_to_one(run):
    return run.score > LEARNT and not np.allclose(run.outputs.sum(axis=1), 1, atol=0.05)


def always_predicts_one(run):
    return (run.outputs == 1).all()


def loss_is_not_the_cross_entropy(run):
    if not run.gives_probabilities:
        return False
    cross_entropy = -np.log((run.outputs * run["y"]).sum(axis=1)).mean()
    model = run.names["model"]
    loss = model.evaluate(run["x"], run["y"], verbose=0)[0] if isinstance(model, keras.Model) else run.loss
    # Keras on TensorFlow recovers the logits, and takes their sigmoids.
    is_higher = isinstance(model, keras.Model) and keras.backend.backend() == "tensorflow"
    return run.score > LEARNT and (loss > 1.5 * cross_entropy if is_higher else loss < 0.75 * cross_entropy)


def warns_or_has_high_loss(run):
    return "from_logits" in run.warnings if keras.backend.backend() == "tensorflow" else has_high_loss(run)


def has_negative_loss(run):
    return run.loss < 0


def is_at_chance_on_single_samples(run):
    alone = [run.predict(slice(row, row + 1)).argmax() for row in range(100)]
    return np.mean(alone == run["y"][:100]) < 0.4


def metric_understates_the_model(run):
    return run.score > LEARNT and run.metric < 0.7


def spoils_the_figures(run):
    if keras.backend.backend() == "tensorflow":
        return has_high_loss(run) and metric_understates_the_model(run)
    return np.isnan(run.loss)


def prints_a_wrong_loss(run):
    return to_numpy(run.printed[0]) > 3 * run.loss


def misses_labels(run):
    """Where a sample has several labels, the probabilities that its loss works with find few of them."""
    if "CrossEntropyLoss" in repr(run.names.get("criterion")):
        found = to_numpy(run.names["model"](run.names["x"]).softmax(dim=1)) > 0.5
    else:
        found = run.outputs > (0.5 if run.gives_probabilities else 0)
    return found[run["y"] == 1].mean() < 0.5


def cannot_reach_the_targets(run):
    return run.gives_probabilities and run.score < 0.5


def goes_negative_and_learns_little(run):
    return has_negative_loss(run) and learns_little(run)


def predicts_the_mean(run):
    return "broadcasting" in run.warnings and run.outputs.std() < 0.1 * run["y"].std()


def shows_a_meaningless_accuracy(run):
    return "accuracy" in run.names["history"].history and run.score > LEARNT and run.metric < 0.1


def predicts_only_class_zero(run):
    return not run["predicted"].any()


def calls_likely_samples_negative(run):
    """Repeats the program's last line on samples that lead from one class to the other."""
    x, y = run.names["x"], run["y"].ravel()
    steps = np.linspace(0, 1, 512, dtype="float32")[:, None]
    path = run["x"][y.argmin()] * (1 - steps) + run["x"][y.argmax()] * steps
    names = run.names | {"x": path if isinstance(x, np.ndarray) else x.new_tensor(path)}
    exec(run.program.splitlines()[-1], names)
    likely = to_numpy(names["model"](names["x"])) > (0.5 if run.gives_probabilities else 0)
    return (likely & ~to_numpy(names["predicted"])).any()


# One harm for both frameworks, or one for each.
HARMS = {
    "HL101": {"keras": scores_do_not_sum_to_one, "torch": has_high_loss},
    "HL102": always_predicts_one,
    "HL103": loss_is_not_the_cross_entropy,
    "HL104": {"keras": warns_or_has_high_loss, "torch": has_high_loss},
    "HL105": {"keras": learns_little, "torch": raises("between 0 and 1")},
    "HL106": has_negative_loss,
    "HL107": {"keras": lambda run: np.isnan(run.loss) or learns_little(run), "torch": has_high_loss},
    "HL108": is_at_chance_on_single_samples,
    "HL109": {
        "keras": spoils_the_figures,
        "torch": raises("between 0 and 1"),
    },
    "HL110": lambda run: run.score < LEARNT,
    "HL111": {"keras": prints_a_wrong_loss, "torch": learns_little},
    "HL201": raises("must have the same (rank|shape)"),
    "HL202": {"keras": raises("must have rank|must have the same shape"), "torch": raises("1D target tensor expected")},
    "HL203": {"keras": raises("must have the same shape"), "torch": raises("out of bounds")},
    "HL204": {
        "keras": lambda run: raises("between 0 and 1")(run) or goes_negative_and_learns_little(run),
        "torch": raises("must be the same as input size"),
    },
    "HL205": misses_labels,
    "HL206": cannot_reach_the_targets,
    "HL207": lambda run: raises("between 0 and 1")(run) or goes_negative_and_learns_little(run),
    "HL208": raises("Dimensions must be equal|Incompatible shapes|must match the size"),
    "HL209": predicts_the_mean,
    "HL210": raises("Could not interpret"),
    "HL301": shows_a_meaningless_accuracy,
    "HL302": metric_understates_the_model,
    "HL303": predicts_only_class_zero,
    "HL304": calls_likely_samples_negative,
    "HL305": {
        "keras": lambda run: run["probabilities"].max() < 0.5,
        "torch": lambda run: run["probabilities"].min() >= 0.5,
    },
    "HL306": metric_understates_the_model,
}

DISTILLATION = """\
import torch
import torch.nn.functional as F

x, student, teacher = torch.randn(64, 8), torch.nn.Linear(8, 5), torch.nn.Linear(8, 5)
optimizer = torch.optim.Adam(student.parameters(), 0.05)
for _ in range(200):
    optimizer.zero_grad()
    wanted = F.{target}(teacher(x), dim=1).detach()
    F.kl_div(F.softmax(student(x), dim=1), wanted, reduction="batchmean", log_target={log_target}).backward()
    optimizer.step()
gap = (student(x).softmax(1) - teacher(x).softmax(1)).abs().max()
"""

run_once = cache(Run)  # many rules share a good program, and most fixes give it


@pytest.fixture(
    params=[(rule, framework) for rule in RULES for framework in rule.examples if rule.code != "HL901"],
    ids=lambda case: f"{case[0].code}-{case[1]}",
)
def case(request):
    rule, framework = request.param
    harm = HARMS[rule.code]
    return rule.code, rule.examples[framework], harm[framework] if isinstance(harm, dict) else harm


def assert_sound(program, harm):
    run = run_once(program)
    assert run.error is None, program
    assert run.score > LEARNT, program
    assert not harm(run), program
    if "predicted" in run.names:
        assert np.mean(run["predicted"].ravel() == run["y"].ravel()) > LEARNT, program


def test_the_bad_example_shows_the_harm(case):
    _, example, harm = case
    run = run_once(example.bad)
    assert harm(run), run.error or f"score {run.score:.3f}, loss {run.loss:.3f}"


def test_the_good_example_learns(case):
    _, example, harm = case
    assert_sound(example.good, harm)


def test_the_fixed_example_learns(case, tmp_path):
    code, example, harm = case
    path = tmp_path / "train.py"
    path.write_text(example.bad)
    result = headlint.fix(path, headlint.Options(extend_select=[code], isolated=True), unsafe=True)
    assert code in {finding.code for finding in result.before.findings}
    assert [finding.code for finding in result.after.findings] == []
    assert_sound(path.read_text(), harm)


@pytest.mark.parametrize("log_target", [False, True])
@pytest.mark.parametrize("target", ["softmax", "log_softmax"])
def test_a_fixed_divergence_teaches_the_target(target, log_target, tmp_path):
    path = tmp_path / "train.py"
    path.write_text(DISTILLATION.format(target=target, log_target=log_target))
    assert Run(path.read_text())["gap"] > 0.2
    assert not headlint.fix(path, headlint.Options(isolated=True), unsafe=True).after.findings
    assert Run(path.read_text())["gap"] < 0.01


def test_python_refuses_what_is_reported_as_unreadable(tmp_path):
    path = tmp_path / "train.py"
    path.write_text("model.compile(loss='mse'\n")
    assert [finding.code for finding in headlint.check(path).findings] == ["HL901"]
    assert isinstance(Run(path.read_text()).error, SyntaxError)
