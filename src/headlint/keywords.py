"""What the text filter needs to know about the frameworks, kept apart because it must load at once."""

import re


class Keywords:
    """Patterns that each start with plain text, which `re` finds ten times faster than it does an alternation."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def occur_in(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self._patterns)


def _after(prefixes: str, word: str) -> str:
    return f"{word}(?:{'|'.join(f'(?<={prefix}{word})' for prefix in prefixes.split())})"


_DOT = r"\. \.\s"
HUGGING_FACE_HEADS = (
    r"For(?:(?:Sequence|Token|Image|Audio)Classification|(?:Causal|Masked|Seq2Seq)LM|ConditionalGeneration)"
)
# Every training site starts from a call or a name that matches one of these.
TRAINING = Keywords(
    _after(_DOT, "compile") + r"""(?<!\bre\.compile)(?<!regex\.compile)(?<!torch\.compile)\s*\("""
    r"""(?!\s*[rbf]*["'](?!(?i:ada|sgd|rms|nadam|lion|ftrl|lamb))|\*args)""",
    _after(_DOT, "backward") + r"\s*\(",
    _after("ross_[eE] ross[eE]", "ntropy"),
    _after("nll mse l1 huber margin embedding ctc focal", "_loss") + r"\b",
    _after("NLL BCE Logits KLDiv MSE L1 Huber Margin Ranking Embedding CTC Dice Focal Jaccard Tversky Lovasz", "Loss"),
    r"losses(?<!\wlosses)(?:\.(?!append|extend|update|items|values|keys|avg|val\b)[A-Za-z]|\s+import\b)",
    r"kl_div",
    r"ctc_batch_cost",
    r"torchcrf",
    _after(r"def\s", "training_step"),
    rf"{HUGGING_FACE_HEADS}\.from_pretrained",
    rf"transformers[^=]{{0,1000}}?{HUGGING_FACE_HEADS}",
    r"""import_module\(\s*f?["'](?!\.|[\w.]+["']\s*\))""",
)
# And every misnomer in a file that does not train.
MISNOMER = Keywords(
    r"""ctivation\s*[=(]\s*["'](?!(?:relu|softmax|sigmoid|tanh|linear|gelu|elu|selu|swish|silu)["'])""",
    _after(r"\blabel \bclass", "_mode"),
)

# The tables stand for these even where the project holds a copy.
LIBRARIES = frozenset(
    {
        *("keras", "tensorflow", "tf_keras", "keras_tuner", "scikeras"),
        *("torch", "torchvision", "timm", "lightning", "pytorch_lightning", "transformers"),
        *("numpy", "pandas", "sklearn", "scipy", "matplotlib"),
        *("os", "sys", "abc", "collections", "functools", "itertools", "math", "re", "time", "typing"),
    }
)
# A loss that is imported from anywhere else is either unknown, or the project's own and found by its definition.
LOSS_LIBRARIES = LIBRARIES | {"keras_core", "segmentation_models", "segmentation_models_pytorch", "torchcrf"}
