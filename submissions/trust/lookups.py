"""Rate-limited Hub look-ups for the follow-up planner, with exponential backoff after a fault."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from submissions.queue.clock import is_waiting
from tooluse1.core.errors import InputError, UnavailableError

log = logging.getLogger(__name__)
T = TypeVar("T")

# One pass stays well inside the Hub's limit on calls.
_LOOK_UPS, _FAULTS = 40, 3


class Deferred(Exception):
    """The look-up is left for a later pass."""


class Backoff:
    """A pause for each key that met a fault. It doubles with each further one, from 30 seconds to an hour."""

    def __init__(self) -> None:
        self._pauses: dict[object, tuple[float, float]] = {}
        """When each pause ends, and its length."""

    def is_paused(self, key: object) -> bool:
        return key in self._pauses and is_waiting(*self._pauses[key])

    def pause(self, key: object) -> None:
        seconds = min(2 * self._pauses[key][1], 3600) if key in self._pauses else 30
        self._pauses[key] = time.time() + seconds, seconds


class HubLookups:
    """The look-ups of one pass, cached and limited in number."""

    def __init__(self, backoff: Backoff) -> None:
        self._backoff = backoff
        self._answers: dict[tuple[object, ...], Any] = {}
        self._faults = 0

    def ask(self, question: tuple[object, ...], call: Callable[[], T]) -> T | InputError:
        """The result of `call`, or its refusal. `question` is the cache key, and starts with the model."""
        if question not in self._answers:
            model = question[:1]
            if len(self._answers) >= _LOOK_UPS or self._faults >= _FAULTS or self._backoff.is_paused(model):
                raise Deferred
            try:
                self._answers[question] = call()
            except InputError as refusal:
                self._answers[question] = refusal
            except UnavailableError as error:
                log.info("A look-up will be repeated. %s", error)
                self._faults += 1
                self._backoff.pause(model)
                raise Deferred from error
        answer: T | InputError = self._answers[question]
        return answer
