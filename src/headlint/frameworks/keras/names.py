"""The strings that Keras accepts. Those of Keras 1, 2 and 3 all count."""

ACTIVATIONS = (
    *"linear sigmoid softmax log_softmax relu leaky_relu tanh elu selu gelu silu swish mish softplus".split(),
    *"softsign exponential hard_sigmoid celu glu relu6 hard_silu hard_swish hard_tanh hard_shrink".split(),
    *"soft_shrink tanh_shrink log_sigmoid sparse_plus sparse_sigmoid sparsemax squareplus threshold".split(),
)
# Keras 2 also takes these layers' names for activations.
ACTIVATION_LAYERS = {"Softmax": "softmax", "ReLU": "relu", "LeakyReLU": "leaky_relu", "PReLU": "prelu", "ELU": "elu"}

LABEL_MODES = ("int", "categorical", "binary")
DIRECTORY_CLASS_MODES = ("categorical", "binary", "sparse", "input")
DATAFRAME_CLASS_MODES = (*DIRECTORY_CLASS_MODES, "raw", "other", "multi_output")
