"""What the simulated apps share. Their starting data and reply texts come from the pack."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

Record = dict[str, Any]


class ApiError(Exception):
    """A call that upstream's world raises on."""


@dataclass(frozen=True, slots=True)
class Say:
    """One API's reply texts, numbered in the order of upstream's source."""

    texts: Sequence[str]

    def __call__(self, number: int, *values: Any) -> str:
        return self.texts[number].format(*values)

    def ok(self, number: int, *values: Any) -> Record:
        return {"status": True, "message": self(number, *values)}

    def no(self, number: int, *values: Any) -> Record:
        return {"status": False, "message": self(number, *values)}

    def found(self, otherwise: int, **lists: list[Any]) -> Record:
        """A search's result, or the numbered refusal if it found nothing."""
        return {"status": True, **lists} if any(lists.values()) else self.no(otherwise)


@dataclass(slots=True)
class Device:
    wifi: bool = False
    logged_in: bool = True


class App:
    """A subclass has upstream's class name. Its public methods are APIs, and take their `Say` first.

    Arguments are whatever the model wrote. They are not coerced, and one of the wrong type may raise.
    """

    saved: ClassVar[tuple[str, ...]]
    """The attributes that make up the end state."""

    def __init__(self, literals: Mapping[str, Any], device: Device, lang: str) -> None:
        self._literals = literals
        self._device = device
        self._lang = lang

    def _start(self, attribute: str) -> Any:
        return copy.deepcopy(self._literals[f"{type(self).__name__}.{attribute}"])

    def _start_by_id(self, attribute: str) -> dict[int, Record]:
        return {int(key): record for key, record in self._start(attribute).items()}

    def _state(self) -> Record:
        return {attribute: getattr(self, attribute) for attribute in self.saved}
