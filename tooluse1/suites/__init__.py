"""The suite registry: the built-in suites, those of the entry-point group `tooluse1.suites`, and `register`ed ones."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

from tooluse1.core.errors import InputError
from tooluse1.core.plugins import entry_points, load_plugin
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted

__all__ = ["BUILT_IN", "DEFAULT", "NAMES", "Suite", "by_name", "factory", "load", "names", "register"]

DEFAULT = "tooluse1"
BUILT_IN = {
    "tooluse1": "tooluse1.suites.tooluse1.suite:ToolUse1",
    "acebench-en": "tooluse1.suites.acebench.suite:AceBenchEnglish",
    "acebench-zh": "tooluse1.suites.acebench.suite:AceBenchChinese",
    "tooltalk": "tooluse1.suites.tooltalk.suite:ToolTalk",
    "bfcl": "tooluse1.suites.bfcl.suite:Bfcl",
}
"""Each is imported on first use, so that one suite never pays for another."""
NAMES: tuple[str, ...]
"""What `names()` returns."""

_GROUP = "tooluse1.suites"
_registered: dict[str, Suite] = {}


def __getattr__(name: str) -> Any:
    if name == "NAMES":
        return names()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def names() -> tuple[str, ...]:
    """Every suite that `by_name` finds, the built-in ones first."""
    return tuple(dict.fromkeys([*BUILT_IN, *entry_points(_GROUP), *_registered]))


def register(suite: Suite) -> None:
    """Make a suite known by its name in this process, in place of any other of that name."""
    _registered[suite.name] = suite


def factory(name: str) -> type[Suite]:
    """A suite's class, without loading or downloading its data."""
    if name in BUILT_IN:
        return resolve_name(BUILT_IN[name])
    if name in entry_points(_GROUP):
        return load_plugin("suite", name, entry_points(_GROUP)[name])
    raise InputError("unknown_suite", f"There is no suite {quoted(name)}. Choose from: {', '.join(names())}.")


def by_name(name: str = DEFAULT) -> Suite:
    """An installed suite, loaded once per process. The name is never read as a path, so it may come from a stranger."""
    return _registered.get(name) or _loaded(name)


def load(name: str | Suite = DEFAULT) -> Suite:
    """The suite that a user asked for.

    Args:
        name: An installed suite's name. A `Suite` is returned as it is.

    >>> len(load("tooluse1").cases)
    188
    """
    return name if isinstance(name, Suite) else by_name(name)


@cache
def _loaded(name: str) -> Suite:
    suite = factory(name)()
    if not isinstance(suite, Suite) or suite.name != name:
        raise InputError(
            "invalid_suite", f"The entry point {name} must give a `Suite` whose `name` is {name!r}. Correct either."
        )
    return suite
