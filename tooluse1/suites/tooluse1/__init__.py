"""ToolUse.1: one-turn cases that test whether a model calls the right tool, and only when it should."""

from pkgutil import resolve_name
from typing import Any


def __getattr__(name: str) -> Any:
    # On first use, so that importing one module of this package does not load them all.
    if name == "ToolUse1":
        return resolve_name(f"{__name__}.suite:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
