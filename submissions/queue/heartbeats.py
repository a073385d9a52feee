"""Workers' heartbeats: which workers exist, their capacity, and whether they are alive.

Every write to a Hub store is a commit, so heartbeats there are hours apart. In between, a worker counts as alive if it
renews its leases while busy, and leaves no job waiting while idle.
"""

import time
from collections import Counter
from contextlib import suppress

from submissions.queue import lifecycle
from submissions.queue.capacity import Capacity, executor_capacity
from submissions.queue.vetting import too_large
from submissions.settings import ServiceSettings
from submissions.store.records import Request, StoredRecord
from submissions.store.table import Edit, StoreSnapshot, StoreTable

_PREFIX = "state/worker-"
_FORGET_SECONDS = 30 * 86_400
_LARGE_GPU_GB = 80


class Heartbeat(StoredRecord):
    """A standalone worker's record under `state/`."""

    slots: int
    memory_gb: float | None
    gpu: bool
    poll_seconds: float
    seen_at: float
    until: float
    """When the heartbeat expires, or when the worker stopped."""

    @property
    def capacity(self) -> Capacity | None:
        return None if self.memory_gb is None else Capacity(self.memory_gb, self.gpu)

    def takes(self, request: Request) -> bool:
        """Whether the request's model fits this worker."""
        return self.capacity is None or not too_large(request, self.capacity)


def registered(snapshot: StoreSnapshot) -> dict[str, Heartbeat]:
    """Each machine's last heartbeat, including workers that have stopped."""
    found = {}
    for path, data in snapshot.state.items():
        if path.startswith(_PREFIX):
            with suppress(ValueError, RecursionError):  # Its worker writes it again.
                found[path.removeprefix(_PREFIX).removesuffix(".json")] = Heartbeat.from_line(data)
    return found


def alive(snapshot: StoreSnapshot, settings: ServiceSettings) -> dict[str, int]:
    """The slots of each machine that the store shows to be alive."""
    now = time.time()
    leases = [request.lease for request in lifecycle.running(snapshot.requests.values()) if request.lease]
    # A lease is renewed after a third of its length, so one that is half gone has missed a renewal.
    slots = dict(Counter(lease.machine for lease in leases if lease.expires_at - now > settings.lease_seconds / 2))
    for machine, heartbeat in registered(snapshot).items():
        if machine in slots:
            slots[machine] = max(slots[machine], heartbeat.slots)
        elif heartbeat.until > now and heartbeat.slots:
            silent = any(lease.machine == machine for lease in leases)
            if not silent and not _ignores_work(heartbeat, snapshot, settings, now):
                slots[machine] = heartbeat.slots
    return slots


def _ignores_work(heartbeat: Heartbeat, snapshot: StoreSnapshot, settings: ServiceSettings, now: float) -> bool:
    long_ago = now - max(120, 4 * heartbeat.poll_seconds)
    if max([heartbeat.seen_at, *(request.ended_at or 0 for request in snapshot.requests.values())]) > long_ago:
        return False
    ready = lifecycle.ready(snapshot, settings, heartbeat.gpu)
    return any(max(job.queued_at, job.not_before) < long_ago and heartbeat.takes(job) for job in ready)


def own_capacity(settings: ServiceSettings) -> Capacity | None:
    """The capacity of this process's executor, if known. TOOLUSE1_WORKER_MEMORY_GB overrides its memory."""
    found = executor_capacity(settings)
    if "worker_memory_gb" in settings.model_fields_set:
        return Capacity(settings.worker_memory_gb, found.gpu if found else settings.executor != "none")
    return found


def capacities(snapshot: StoreSnapshot, settings: ServiceSettings) -> list[Capacity]:
    """The capacities that a request is vetted against. A server that runs no jobs does not count."""
    own = [own_capacity(settings)] if executor_capacity(settings) else []
    workers = list(registered(snapshot).values())
    present = [worker for worker in workers if worker.until > time.time()]
    # While all are stopped, the ones that were here are the best guess at who comes next.
    found = [each for each in (*own, *(w.capacity for w in (present if present or own else workers))) if each]
    if "worker_memory_gb" in settings.model_fields_set:
        return [Capacity(settings.worker_memory_gb, not found or any(each.gpu for each in found))]
    return found or [Capacity(_LARGE_GPU_GB, True)]


def auto_dtype(snapshot: StoreSnapshot, settings: ServiceSettings, stored: str | None = None) -> str | None:
    """The dtype that "auto" resolves to for weights `stored` in a dtype, or None where it depends on the hardware."""
    return None if stored == "bfloat16" or any(each.gpu for each in capacities(snapshot, settings)) else "float32"


class HeartbeatWriter:
    """Writes one worker's heartbeats."""

    def __init__(self, settings: ServiceSettings, table: StoreTable, machine: str) -> None:
        self._settings, self._table, self._machine = settings, table, machine
        self._every = 6 * 3600 if table.remote else max(60, settings.poll_seconds)
        self._last: Heartbeat | None = None

    def register(self, slots: int, held: Capacity | None) -> None:
        """Write a heartbeat, unless the last one is recent and says the same."""
        now, last = time.time(), self._last
        stored = registered(self._table.latest()).get(self._machine)
        current = stored and stored.until > now and stored.seen_at + self._every > now
        if current and last and (last.slots, last.capacity) == (slots, held):
            return
        heartbeat = Heartbeat(
            slots=slots,
            memory_gb=held.memory_gb if held else None,
            gpu=bool(held and held.gpu),
            poll_seconds=self._settings.poll_seconds,
            seen_at=now,
            until=now + 2 * self._every + 60,
        )
        self._write(heartbeat, "Sign a worker in")

    def deregister(self) -> None:
        """Mark the worker as stopped."""
        if self._last:
            self._write(self._last.replace(until=time.time()), "Sign a worker out")

    def _write(self, heartbeat: Heartbeat, message: str) -> None:
        def change(edit: Edit) -> None:
            for machine, other in registered(edit.base).items():
                if other.until < time.time() - _FORGET_SECONDS:
                    edit.files[f"{_PREFIX}{machine}.json"] = None
            edit.files[f"{_PREFIX}{self._machine}.json"] = heartbeat.to_line()

        self._table.update(message, change, lane="spare")
        self._last = heartbeat
