"""Which workers there are, what they can hold, and whether they are alive.

Every write to a Hub store is a commit, so a worker cannot beat like a heart. It signs in when it starts, and after
that it is judged by what it does: a busy one renews its leases, and an idle one leaves no job waiting.
"""

import time
from collections import Counter
from contextlib import suppress

from submissions.queue import lifecycle
from submissions.queue.capacity import Capacity, executor_capacity
from submissions.queue.vetting import too_large
from submissions.settings import Settings
from submissions.store.records import Record, Request
from submissions.store.table import Edit, Snapshot, Table

_PREFIX = "state/worker-"
_FORGET_SECONDS = 30 * 86_400
_LARGE_GPU_GB = 80


class Presence(Record):
    """What a standalone worker says about itself."""

    slots: int
    memory_gb: float | None
    gpu: bool
    poll_seconds: float
    seen_at: float
    until: float
    """When it has stopped, or will have been silent for too long."""

    @property
    def capacity(self) -> Capacity | None:
        return None if self.memory_gb is None else Capacity(self.memory_gb, self.gpu)

    def takes(self, request: Request) -> bool:
        return self.capacity is None or not too_large(request, self.capacity)


def signed_in(snapshot: Snapshot) -> dict[str, Presence]:
    """By machine, those that have stopped included."""
    found = {}
    for path, data in snapshot.state.items():
        if path.startswith(_PREFIX):
            with suppress(ValueError, RecursionError):  # Its worker writes it again.
                found[path.removeprefix(_PREFIX).removesuffix(".json")] = Presence.from_line(data)
    return found


def alive(snapshot: Snapshot, settings: Settings) -> dict[str, int]:
    """The slots of each machine that the store shows to be alive."""
    now = time.time()
    leases = [request.lease for request in lifecycle.running(snapshot.requests.values()) if request.lease]
    # A lease is renewed after a third of its length, so one that is half gone has missed a renewal.
    slots = dict(Counter(lease.machine for lease in leases if lease.expires_at - now > settings.lease_seconds / 2))
    for machine, presence in signed_in(snapshot).items():
        if machine in slots:
            slots[machine] = max(slots[machine], presence.slots)
        elif presence.until > now and presence.slots:
            silent = any(lease.machine == machine for lease in leases)
            if not silent and not _ignores_work(presence, snapshot, settings, now):
                slots[machine] = presence.slots
    return slots


def _ignores_work(presence: Presence, snapshot: Snapshot, settings: Settings, now: float) -> bool:
    long_ago = now - max(120, 4 * presence.poll_seconds)
    if max([presence.seen_at, *(request.ended_at or 0 for request in snapshot.requests.values())]) > long_ago:
        return False
    ready = lifecycle.ready(snapshot, settings, presence.gpu)
    return any(max(job.queued_at, job.not_before) < long_ago and presence.takes(job) for job in ready)


def capacity(settings: Settings) -> Capacity | None:
    """Of this process's own executor, if that is known."""
    found = executor_capacity(settings)
    if "worker_memory_gb" in settings.model_fields_set:
        return Capacity(settings.worker_memory_gb, found.gpu if found else settings.executor != "none")
    return found


def capacities(snapshot: Snapshot, settings: Settings) -> list[Capacity]:
    """What a requested model may fit in. The memory of a server that runs no jobs says nothing about it."""
    own = [capacity(settings)] if executor_capacity(settings) else []
    workers = list(signed_in(snapshot).values())
    present = [worker for worker in workers if worker.until > time.time()]
    # While all are stopped, the ones that were here are the best guess at who comes next.
    found = [each for each in (*own, *(w.capacity for w in (present if present or own else workers))) if each]
    if "worker_memory_gb" in settings.model_fields_set:
        return [Capacity(settings.worker_memory_gb, not found or any(each.gpu for each in found))]
    return found or [Capacity(_LARGE_GPU_GB, True)]


def auto_dtype(snapshot: Snapshot, settings: Settings) -> str | None:
    """What "auto" will come to. On a GPU that depends on its make."""
    return None if any(each.gpu for each in capacities(snapshot, settings)) else "float32"


class Register:
    """Keeps one worker signed in."""

    def __init__(self, settings: Settings, table: Table, machine: str) -> None:
        self._settings, self._table, self._machine = settings, table, machine
        self._every = 6 * 3600 if table.remote else max(60, settings.poll_seconds)
        self._last: Presence | None = None

    def sign_in(self, slots: int, held: Capacity | None) -> None:
        """Writes only when there is something new to say, or the last word is getting old."""
        now, last = time.time(), self._last
        stored = signed_in(self._table.latest()).get(self._machine)
        current = stored and stored.until > now and stored.seen_at + self._every > now
        if current and last and (last.slots, last.capacity) == (slots, held):
            return
        presence = Presence(
            slots=slots,
            memory_gb=held.memory_gb if held else None,
            gpu=bool(held and held.gpu),
            poll_seconds=self._settings.poll_seconds,
            seen_at=now,
            until=now + 2 * self._every + 60,
        )
        self._write(presence, "Sign a worker in")

    def sign_out(self) -> None:
        if self._last:
            self._write(self._last.replace(until=time.time()), "Sign a worker out")

    def _write(self, presence: Presence, message: str) -> None:
        def change(edit: Edit) -> None:
            for machine, other in signed_in(edit.base).items():
                if other.until < time.time() - _FORGET_SECONDS:
                    edit.files[f"{_PREFIX}{machine}.json"] = None
            edit.files[f"{_PREFIX}{self._machine}.json"] = presence.to_line()

        self._table.update(message, change, lane="spare")
        self._last = presence
