"""Keras 2 and 3, however imported, and the parts of TensorFlow around it."""

from headlint.frameworks.keras import applications, layers, loaders, pipelines, wrappers
from headlint.infer.stdlib import LIBRARY

__all__ = ["applications", "layers", "loaders", "pipelines", "wrappers"]

LIBRARY.packages |= {"keras", "tensorflow", "tf_keras", "keras_preprocessing", "keras_core"}
LIBRARY.renames += [
    (r"^tensorflow\.compat\.v[12]\b", "tensorflow"),
    (r"^tensorflow\.(?:python\.|contrib\.)?keras(?:\.api|\.python\.keras|\._impl\.keras)?\b", "keras"),
    (r"^tensorflow\.(losses|metrics)\.(?=[A-Z]|\w+_crossentropy)", r"keras.\1."),
    (r"^tf_keras\b", "keras"),
    (r"^keras_core\b", "keras"),
    (r"^keras_preprocessing\b", "keras.preprocessing"),
    (r"^keras\.(?:src\.legacy|src|api\._v2\.keras|api|_tf_keras\.keras)\b", "keras"),
    (r"^keras\.objectives\b", "keras.losses"),
    (r"^keras\.(?:(?:engine|models|saving)\.(?:[a-z_]+\.)*)?(Sequential|Model|load_model|clone_model)$", r"keras.\1"),
    (r"^keras\.(?:engine\.(?:[a-z_]+\.)*|models\.)?(Input|Layer)$", r"keras.layers.\1"),
    (r"^keras\.preprocessing\b(?:\.image\b|\.text\b|\.sequence\b)?", "keras.utils"),
    (r"^keras\.(layers|losses|metrics|utils|applications|wrappers)\.(?:[a-z_0-9]+\.)+(?=\w+$)", r"keras.\1."),
    (r"^keras\.(?:layers|models|losses)\.K\b", "keras.backend"),
    (r"^keras\.backend\.tf\b", "tensorflow"),
    (r"^keras\.ops\.nn\b", "keras.ops"),
]
LIBRARY.conventional |= {
    "tf": "tensorflow",
    "K": "keras.backend",
    **{name: name for name in ("keras", "tensorflow")},
    **{name: f"keras.{name}" for name in ("Sequential", "Model", "Input", "layers", "losses")},
    **{name: f"keras.utils.{name}" for name in ("to_categorical", "ImageDataGenerator")},
    "np_utils": "keras.utils",
    **{name.rpartition(".")[2]: name for name in LIBRARY if name.startswith("keras.layers.") and name[13].isupper()},
}
