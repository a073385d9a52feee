"""Reporting on the queue and the process: what the store holds, joined with what this process's worker knows."""

import shutil
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from submissions.queue.status import QueueStatus
from submissions.settings import ServiceSettings
from submissions.store.records import Request
from submissions.store.table import StoreSnapshot, StoreTable
from submissions.worker.scheduler import Scheduler

_CACHE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Queued:
    """A request with its place in the queue."""

    request: Request
    position: int | None
    """1 is next; None unless pending."""
    created: bool = False
    """Whether this call put it in the queue."""
    wait_seconds: float | None = None
    """An estimate of how long until it starts; None unless it is pending and there is something to go by."""


@dataclass(frozen=True, slots=True)
class Health:
    """What `/healthz` reports."""

    store_reachable: bool
    board_age_seconds: float
    """Since the board was last known to match the store."""
    last_tick: float | None
    """Unix time; None before the scheduler's first."""
    queue_depth: int
    """Pending requests."""
    running: int
    executor: str
    problems: tuple[str, ...]
    """One sentence for each corrupt line, for a store that cannot be read or written, and for a stalled scheduler."""
    workers_alive: int = 0
    follow_ups: int = 0
    """Pending replays and fresh-case jobs, which `queue_depth` leaves out."""
    gpu_hours_used: float = 0.0
    """Since midnight UTC."""
    gpu_hours_per_day: float | None = None


class Monitor:
    """Answers the service's questions about the queue and about health. It writes nothing."""

    def __init__(self, settings: ServiceSettings, table: StoreTable, scheduler: Scheduler) -> None:
        self._settings, self._table, self._scheduler = settings, table, scheduler
        self._cached: tuple[object, QueueStatus] | None = None

    def queue_status(self, snapshot: StoreSnapshot) -> QueueStatus:
        """Cached for a few seconds, or until the store changes or the scheduler ticks, since many visitors poll it."""
        key = snapshot.revision, time.time() // _CACHE_SECONDS, self._scheduler.last_tick
        if (cached := self._cached) is None or cached[0] != key:
            cached = self._cached = key, self._scheduler.queue_status(snapshot)
        return cached[1]

    def describe(self, snapshot: StoreSnapshot, requests: Iterable[Request]) -> list[Queued]:
        """Each request with its position and wait if it is pending, or its live progress if it is running here."""
        status, live, found = self.queue_status(snapshot), self._scheduler.progress(), []
        for request in requests:
            if request.state == "pending":
                found.append(Queued(request, status.positions.get(request.id), False, status.waits.get(request.id)))
            else:
                ahead = request.state == "running" and request.id in live
                found.append(Queued(request.replace(progress=live[request.id]) if ahead else request, None))
        return found

    def health(self, snapshot: StoreSnapshot) -> Health:
        faults, status = (stale,) if (stale := self._table.stale) else (), self.queue_status(snapshot)
        states = Counter((request.state, request.follow_up) for request in snapshot.requests.values())
        return Health(
            store_reachable=not faults,
            board_age_seconds=max(0.0, time.time() - self._table.refreshed_at),
            last_tick=self._scheduler.last_tick,
            queue_depth=states["pending", False],
            running=states["running", False] + states["running", True],
            executor=self._settings.executor,
            problems=(*faults, *filter(None, [self._write_problem(), self._scheduler.problem]), *snapshot.problems),
            workers_alive=status.workers_alive,
            follow_ups=states["pending", True],
            gpu_hours_used=status.gpu_hours_used,
            gpu_hours_per_day=status.gpu_hours_per_day,
        )

    def _write_problem(self) -> str | None:
        table = self._table
        if table.write_fault and not table.stale:
            return f"The last write failed. {table.write_fault}"
        with suppress(OSError):  # `stale` tells of a folder that is gone.
            if (
                not table.remote
                and (free := shutil.disk_usage(table.store.location).free) < self._settings.max_file_bytes
            ):
                return f"The store's disk has {free // 2**20} MB left, so uploads may be refused. Make room on it."
        return None
