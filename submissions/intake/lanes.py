"""Admission control for grading: what is slow or large waits for its own kind only, and never without bound."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tooluse1.core.errors import UnavailableError
from tooluse1.results.reading import Loaded

LARGE_BYTES = 4 * 2**20
"""Grading takes about six times a file's size in memory, so a suite grades one larger file at a time."""
MAX_WAITING = 64

_Lane = tuple[str, bool]


def busy() -> UnavailableError:
    """The error for a caller who would have to wait behind too many others."""
    return UnavailableError("busy", "The board has too many files to grade just now. Try again in a minute.")


class GradingLanes:
    """Each suite has two places for small files, and one for large ones."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: Counter[_Lane] = Counter()
        self._waiting: Counter[_Lane] = Counter()
        self._reading = {False: threading.Lock(), True: threading.Lock()}

    @contextmanager
    def place(self, suite: str, size: int) -> Iterator[None]:
        """Hold a place for a file whose suite and size are known."""
        lane = suite, size > LARGE_BYTES
        self._enter(lane, wait=True)
        try:
            yield
        finally:
            self._leave(lane)

    @contextmanager
    def reading(self, read: Callable[[], Loaded], size: int) -> Iterator[Loaded]:
        """Hold a place for an upload. Only reading it tells its suite, so one that has to wait is read twice."""
        with self._reading[size > LARGE_BYTES]:
            loaded = read()
            lane = loaded.results.suite.name, len(loaded.raw) > LARGE_BYTES
            if not (entered := self._enter(lane, wait=False)):
                del loaded
        if not entered:
            self._enter(lane, wait=True)
        try:
            yield loaded if entered else read()
        finally:
            self._leave(lane)

    def _enter(self, lane: _Lane, *, wait: bool) -> bool:
        def free() -> bool:
            return self._running[lane] < (1 if lane[1] else 2)

        with self._changed:
            if self._waiting[lane] or not free():
                if not wait:
                    return False
                if self._waiting[lane] >= MAX_WAITING:
                    raise busy()
                self._waiting[lane] += 1
                try:
                    self._changed.wait_for(free)
                finally:
                    self._waiting -= Counter([lane])
            self._running[lane] += 1
            return True

    def _leave(self, lane: _Lane) -> None:
        with self._changed:
            self._running -= Counter([lane])
            self._changed.notify_all()


LANES = GradingLanes()
"""One for the process, as its memory and cores are."""
