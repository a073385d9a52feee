"""Queues for requests that open a raw file, which may be slow. They wait without holding a thread."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, Lock, move_on_after, to_thread

from submissions.service import busy

T = TypeVar("T")

_MAX_WAITING, _WAIT_SECONDS, _THREADS = 256, 60, 16


class FileQueues:
    """Requests for one file take turns, so the first does the work. Each suite has its own threads and limit."""

    def __init__(self) -> None:
        self._turns: WeakValueDictionary[str, Lock] = WeakValueDictionary()
        self._threads: defaultdict[str, CapacityLimiter] = defaultdict(lambda: CapacityLimiter(_THREADS))
        self._waiting: defaultdict[str, int] = defaultdict(int)

    async def run(self, suite: str, file: str, work: Callable[[], T]) -> T:
        """Call `work` in a thread. Raises `UnavailableError` if too many wait, or for too long."""
        if self._waiting[suite] >= _MAX_WAITING:
            raise busy()
        self._waiting[suite] += 1
        turn = self._turns.setdefault(file, Lock())
        try:
            # Work that has begun is never abandoned: the deadline ends only the waiting.
            with move_on_after(_WAIT_SECONDS):
                async with turn:
                    return await to_thread.run_sync(work, limiter=self._threads[suite])
            raise busy()
        finally:
            self._waiting[suite] -= 1
