"""The suites, by name."""

from functools import cache

from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite

DEFAULT = "tooluse1"
NAMES: tuple[str, ...] = ("tooluse1", "acebench-en", "acebench-zh", "tooltalk")


@cache
def load(name: str = DEFAULT) -> Suite:
    """Load a suite once per process. Each is imported here, so that one suite never pays for another."""
    if name == "tooluse1":
        from tooluse1.suites.tooluse1.suite import ToolUse1

        return ToolUse1()
    if name in ("acebench-en", "acebench-zh"):
        from tooluse1.suites.acebench.suite import AceBench

        return AceBench(name.removeprefix("acebench-"))
    if name == "tooltalk":
        from tooluse1.suites.tooltalk.suite import ToolTalk

        return ToolTalk()
    raise InputError("unknown_suite", f"There is no suite {name!r}. Choose from: {', '.join(NAMES)}.")
