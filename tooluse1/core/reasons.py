"""The ways in which a case passes or fails: a suite's own, and the one that all suites share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tooluse1.core import refusals


@dataclass(frozen=True, slots=True)
class Reason:
    """One way in which a case passes or fails."""

    char: str
    """Stands for this reason in stored rows, so a released character never changes its meaning."""
    label: str
    passed: bool


class Reasons:
    """The descriptor behind `Suite.reasons`. It adds the shared reason to those that a suite declares.

    A suite declares its own on its class, on an instance, or as a property.
    """

    def __init__(self, declared: Any = None) -> None:
        self._declared = _with_shared(declared) if isinstance(declared, Mapping) else declared

    def __get__(self, suite: object, owner: type | None = None) -> Mapping[str, Reason]:
        if suite is not None and "_reasons" in vars(suite):
            return vars(suite)["_reasons"]
        if self._declared is None:
            raise AttributeError("reasons")
        if suite is None or isinstance(self._declared, Mapping):
            return self._declared
        self.__set__(suite, self._declared.__get__(suite, owner))
        return vars(suite)["_reasons"]

    def __set__(self, suite: object, reasons: Mapping[str, Reason]) -> None:
        vars(suite)["_reasons"] = _with_shared(reasons)


def _with_shared(reasons: Mapping[str, Reason]) -> Mapping[str, Reason]:
    if refusals.REASON in reasons:
        return reasons
    taken = {reason.char for reason in reasons.values()}
    char = next(char for char in "#%&*@^~" if char not in taken)
    return {**reasons, refusals.REASON: Reason(char, "Refused by the server", False)}
