"""ToolTalk (Farn and Shin, 2023, arXiv:2311.10775): 78 conversations over 28 simulated tools.

It follows microsoft/ToolTalk's code where that and the paper differ. docs/tooltalk.md lists the departures.
"""

from pkgutil import resolve_name
from typing import Any


def __getattr__(name: str) -> Any:
    # On first use, so that importing one module of this package does not load them all.
    if name == "ToolTalk":
        return resolve_name(f"{__name__}.suite:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
