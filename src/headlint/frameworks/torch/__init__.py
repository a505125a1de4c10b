"""PyTorch, and the libraries built on it."""

from headlint.frameworks.torch import backbones, data, huggingface, layers, lightning, losses
from headlint.infer.stdlib import LIBRARY

__all__ = ["backbones", "data", "huggingface", "layers", "lightning", "losses"]

LIBRARY.packages |= {"torch", "torchvision"}
LIBRARY.renames += [
    (r"^torch\.nn\.(?:modules|parallel)\.(?:[a-z_]+\.)*(?=[A-Z])", "torch.nn."),
    (r"^torch\.nn\.modules$", "torch.nn"),
    (r"^torch\.functional\.F\b", "torch.nn.functional"),
    (r"^torch\.utils\.data\.(?:dataset|dataloader|sampler|distributed)\.", "torch.utils.data."),
    (r"^torch\.distributions\.[a-z_]+\.", "torch.distributions."),
    (r"^torch\.autograd\.variable\.", "torch.autograd."),
    (r"^torchvision\.(datasets|models)\.(?!segmentation|detection|video)[a-z_0-9]+\.(?=\w+$)", r"torchvision.\1."),
]
LIBRARY.conventional |= {
    "torch": "torch",
    "torchvision": "torchvision",
    "nn": "torch.nn",
    "F": "torch.nn.functional",
    "Variable": "torch.autograd.Variable",
    **{name: f"torch.utils.data.{name}" for name in ("DataLoader", "TensorDataset")},
}
