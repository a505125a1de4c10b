"""What the text filter needs to know about the frameworks, kept apart because it must load at once."""

import re

# Every training site and every misnomer starts from a call or a name that matches this.
TRAINING = re.compile(
    r"""
    \.compile\s*\((?!\s*[rbf]*["'](?!(?i:ada|sgd|rms|nadam|lion|ftrl|lamb)))(?<!\bre\.compile\()(?<!torch\.compile\()
    | \.backward\s*\(
    | [cC]ross_?[eE]ntropy | nll_loss | kl_div | (?:mse|l1|huber|margin|embedding|ctc|focal)_loss
    | (?:NLL|BCE|BCEWithLogits|KLDiv|MSE|L1|Huber|Margin|MarginRanking|Embedding|CTC|Dice|Focal|Jaccard|Tversky)Loss
    | \blosses\.[A-Za-z] | \.losses\s+import\b
    | For(?:Sequence|Token|Image|Audio)Classification
    | ctivation\s*[=(]\s*["'](?!(?:relu|softmax|sigmoid|tanh|linear|gelu|elu|selu|swish|silu)["'])
    | _from_directory | flow_from_dataframe
    """,
    re.VERBOSE,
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
