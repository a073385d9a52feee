"""The suite registry.

It knows the built-in suites, those of the entry-point group `tooluse1.suites`, `register`ed ones, and the files that
`TOOLUSE1_SUITES` lists.
"""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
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

VARIABLE = "TOOLUSE1_SUITES"

_GROUP = "tooluse1.suites"
_FILE = re.compile(r"[/\\]|\.(?:ya?ml|jsonl?|ndjson)$", re.IGNORECASE)
_registered: dict[str, Suite] = {}


def __getattr__(name: str) -> Any:
    if name == "NAMES":
        return names()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def names() -> tuple[str, ...]:
    """Every suite that `by_name` finds, the built-in ones first."""
    return tuple(dict.fromkeys([*BUILT_IN, *entry_points(_GROUP), *_listed(listed_files()), *_registered]))


def register(suite: Suite) -> None:
    """Make a suite known by its name in this process, in place of any other of that name."""
    _registered[suite.name] = suite


def factory(name: str) -> type[Suite]:
    """A suite's class, without loading or downloading its data."""
    if name in BUILT_IN:
        return resolve_name(BUILT_IN[name])
    if name in entry_points(_GROUP):
        return load_plugin("suite", name, entry_points(_GROUP)[name])
    if name in (listed := _listed(listed_files())):
        return type(listed[name])
    raise InputError("unknown_suite", f"There is no suite {quoted(name)}. Choose from: {', '.join(names())}.")


def by_name(name: str = DEFAULT) -> Suite:
    """An installed suite, loaded once per process. The name is never read as a path, so it may come from a stranger."""
    listed = {} if name in BUILT_IN else _listed(listed_files())
    return _registered.get(name) or listed.get(name) or _loaded(name)


def load(name: str | os.PathLike[str] | Mapping[str, Any] | Suite = DEFAULT) -> Suite:
    """The suite that a user asked for.

    Args:
        name: An installed suite's name, the path of a suite's file, or what such a file holds as plain dicts.
            A `Suite` is returned as it is.

    >>> len(load("tooluse1").cases)
    188
    """
    if isinstance(name, Suite):
        return name
    if isinstance(name, str) and not is_path(name):
        return by_name(name)
    from tooluse1.suites.cases import loading, suite

    if isinstance(name, Mapping):
        return suite.CaseSuite(loading.from_dicts(name))
    if not isinstance(name, str | os.PathLike):
        raise InputError(
            "invalid_suite", f"A suite is a name, a path or a dict of tools and cases, not a {type(name).__name__}."
        )
    return suite.CaseSuite(loading.from_file(Path(os.path.expanduser(name))))  # noqa: PTH111 (never raises)


def is_path(name: str) -> bool:
    """Whether `load` takes this for a file. An installed suite's name always means that suite."""
    return bool(_FILE.search(name) or os.path.isfile(name)) and name not in BUILT_IN and name not in names()  # noqa: PTH113


def carried(definition: Mapping[str, Any]) -> Suite:
    """The suite that has this `definition`, as a results file carries it. It reads no file."""
    from tooluse1.suites.cases.suite import CaseSuite

    return CaseSuite.carried(definition)


def listed_files() -> tuple[Path, ...]:
    """The files in `TOOLUSE1_SUITES`, which separates them with commas or as `PATH` does."""
    entries = [entry.strip() for entry in re.split(f"[,{os.pathsep}]", os.environ.get(VARIABLE, ""))]
    return tuple(Path(entry).expanduser().absolute() for entry in entries if entry and entry not in BUILT_IN)


@cache
def _listed(files: tuple[Path, ...]) -> dict[str, Suite]:
    found: dict[str, Suite] = {}
    for file in dict.fromkeys(files):
        try:
            suite = load(file)
        except InputError as error:
            raise InputError(error.code, f"{VARIABLE} lists a suite that cannot be loaded. {error.message}") from None
        if found.setdefault(suite.name, suite) is not suite:
            raise InputError("invalid_suite", f"{VARIABLE} lists two suites named {suite.name}. Rename one.")
    return found


@cache
def _loaded(name: str) -> Suite:
    suite = factory(name)()
    if not isinstance(suite, Suite) or suite.name != name:
        raise InputError(
            "invalid_suite", f"The entry point {name} must give a `Suite` whose `name` is {name!r}. Correct either."
        )
    return suite
