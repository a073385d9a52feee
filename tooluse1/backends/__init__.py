"""The backend registry: the built-in backends, and those of the entry-point group `tooluse1.backends`."""

from pkgutil import resolve_name

from tooluse1.core.backend import BackendSpec
from tooluse1.core.errors import InputError
from tooluse1.core.plugins import entry_points, load_plugin
from tooluse1.core.text import quoted

__all__ = ["BUILT_IN", "GGUF", "LOCAL", "SERVER", "load", "names", "runs_weights"]

LOCAL = "transformers"
"""The default."""
SERVER = "openai"
"""The default with `--base-url`."""
GGUF = "gguf"
"""The default for a `.gguf` file."""
BUILT_IN = {name: f"tooluse1.backends.{name}:SPEC" for name in (LOCAL, SERVER, GGUF)}

_GROUP = "tooluse1.backends"


def names() -> tuple[str, ...]:
    return tuple(dict.fromkeys([*BUILT_IN, *entry_points(_GROUP)]))


def load(name: str) -> BackendSpec:
    """The declaration of the backend of this name.

    >>> load("openai").native_tools
    True
    """
    if name in BUILT_IN:
        return resolve_name(BUILT_IN[name])
    if name not in entry_points(_GROUP):
        raise InputError("unknown_backend", f"There is no backend {quoted(name)}. Choose from: {', '.join(names())}.")
    spec = load_plugin("backend", name, entry_points(_GROUP)[name])
    if not isinstance(spec, BackendSpec):
        raise InputError("invalid_backend", f"The entry point {name} must name a `BackendSpec`. Correct it.")
    return spec


def runs_weights(name: str) -> bool:
    """That capability of the backend that a results file names. An unknown one is taken for a server."""
    return (name in BUILT_IN or name in entry_points(_GROUP)) and load(name).runs_weights
