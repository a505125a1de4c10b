"""Finds where a Keras or PyTorch model's last layer, loss and labels disagree.

The Python API is `check` and `fix`.
"""

# Nothing is imported here: every shell pays for this file at start-up, and under `python -m headlint`
# it runs while the checked project's folder is still on `sys.path`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from headlint.api import check
    from headlint.config import Options, UsageError
    from headlint.findings import Finding
    from headlint.fixing import FixResult, fix
    from headlint.results import Result

__version__ = "0.1.0"
__all__ = ["Finding", "FixResult", "Options", "Result", "UsageError", "check", "fix"]

_HOMES = {
    "Finding": "findings",
    "FixResult": "fixing",
    "Options": "config",
    "Result": "results",
    "UsageError": "config",
    "check": "api",
    "fix": "fixing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'headlint' has no attribute {name!r}")
        return getattr(import_module(f"headlint.{_HOMES[name]}"), name)


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Called by `%load_ext headlint`."""
    from headlint import ipython

    ipython.load(shell)


def unload_ipython_extension(shell: "InteractiveShell") -> None:
    """Called by `%unload_ext headlint`."""
    from headlint import ipython

    ipython.unload(shell)
