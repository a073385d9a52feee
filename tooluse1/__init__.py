"""Measure whether a chat model calls tools correctly, and only when it should. docs/python.md describes the API.

Each name is imported on first use, so importing this package does no work.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tooluse1.api.comparison import compare
    from tooluse1.api.evaluation import evaluate
    from tooluse1.api.results import CaseResult, Run, load_results
    from tooluse1.calls.call import Call
    from tooluse1.calls.tool import Tool
    from tooluse1.core.backend import Backend, BackendSpec, Failure, Reply, SequentialBackend
    from tooluse1.core.episodes import ChatRequest, Verdict
    from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
    from tooluse1.core.options import Options
    from tooluse1.core.scoring import CaseInfo, Tally
    from tooluse1.core.suite import Metric, Reason, Suite

__version__ = "1.1.0"
__all__ = [
    "Backend",
    "BackendSpec",
    "Call",
    "CaseInfo",
    "CaseResult",
    "ChatRequest",
    "Failure",
    "InputError",
    "Metric",
    "Options",
    "Reason",
    "Reply",
    "Run",
    "SequentialBackend",
    "Suite",
    "Tally",
    "Tool",
    "ToolUseError",
    "UnavailableError",
    "Verdict",
    "compare",
    "evaluate",
    "load_results",
]

_MODULES = {
    "api.comparison": ("compare",),
    "api.evaluation": ("evaluate",),
    "api.results": ("load_results", "Run", "CaseResult"),
    "calls.call": ("Call",),
    "calls.tool": ("Tool",),
    "core.backend": ("Backend", "BackendSpec", "SequentialBackend", "Reply", "Failure"),
    "core.episodes": ("ChatRequest", "Verdict"),
    "core.errors": ("ToolUseError", "InputError", "UnavailableError"),
    "core.options": ("Options",),
    "core.scoring": ("CaseInfo", "Tally"),
    "core.suite": ("Suite", "Reason", "Metric"),
}
_SUBMODULES = ("backends", "calls", "grade", "matching", "parse", "prompts", "stats", "suites", "tools")


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]
