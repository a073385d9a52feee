"""Finding what other installed packages add through entry points."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

from tooluse1.core.errors import UnavailableError


@cache
def entry_points(group: str) -> dict[str, str]:
    """Each name in an entry-point group, with its `module:attribute`. Nothing is imported."""
    from importlib import metadata  # Slow to import, and built-in names do without it.

    return dict(sorted((entry.name, entry.value) for entry in metadata.entry_points(group=group)))


def load_plugin(kind: str, name: str, target: str) -> Any:
    """Import `module:attribute`. A package that fails to import is a fault of the installation, not of the input."""
    try:
        return resolve_name(target)
    except Exception as error:
        raise UnavailableError(
            "broken_plugin",
            f"The {kind} {name} could not be imported from {target} ({type(error).__name__}). "
            "Reinstall or remove the package that provides it.",
        ) from error
