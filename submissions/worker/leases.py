"""Renewing a worker's own leases, and reclaiming those of dead workers."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from submissions.queue import lifecycle
from submissions.queue.clock import is_waiting
from submissions.settings import ServiceSettings
from submissions.store.records import Progress, Request
from submissions.store.table import StoreTable
from tooluse1.core.errors import UnavailableError


@dataclass(slots=True)
class HeldLease:
    """A lease that this worker holds, with its job's live and last stored progress."""

    claimed: Request
    gpu: bool
    progress: Progress
    stored: Progress | None
    renewed_at: float
    lost: bool = False


class LeaseRenewer:
    """Renews all of a worker's leases in one commit, however many jobs it runs."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings, self._table = settings, table
        self._held: dict[str, HeldLease] = {}
        self._renewing = threading.Lock()
        self._next_try = 0.0

    def hold(self, claimed: Request, gpu: bool) -> HeldLease:
        progress = claimed.progress or Progress(stage="starting")
        held = self._held[claimed.id] = HeldLease(claimed, gpu, progress, claimed.progress, time.time())
        return held

    def drop(self, held: HeldLease) -> None:
        del self._held[held.claimed.id]

    def progress(self) -> dict[str, Progress]:
        """Each job's live progress, which can be minutes ahead of a Hub store's."""
        return {request_id: held.progress for request_id, held in self._held.copy().items()}

    def report(self, held: HeldLease, progress: Progress) -> None:
        """Record progress, and renew the leases when due. Raises `LeaseLost` once another worker has the job."""
        held.progress, settings = progress, self._settings
        age = abs(time.time() - held.renewed_at)  # The clock may have been set back.
        news = progress != held.stored and age >= settings.progress_seconds and not self._table.remote
        if (news or age >= settings.lease_seconds / 3) and not self._is_paused():
            self._renew()
        if held.lost:
            self._take_back(held)

    def _is_paused(self) -> bool:
        return is_waiting(self._next_try, _pause(self._settings))

    def _renew(self) -> None:
        if not self._renewing.acquire(blocking=False):
            return
        try:
            jobs = [(held, held.claimed, held.progress) for held in self._held.copy().values() if not held.lost]
            lost = lifecycle.renew_all(self._table, self._settings, [job[1:] for job in jobs])
            for held, claimed, progress in jobs:
                held.stored, held.renewed_at, held.lost = progress, time.time(), claimed.id in lost
        except UnavailableError:
            self._next_try = time.time() + _pause(self._settings)
        finally:
            self._renewing.release()

    def _take_back(self, held: HeldLease) -> None:
        """A lease that ran out during an outage is no reason to start again, if nobody else has taken the job."""
        if self._is_paused() or held.claimed.lease is None:
            return
        try:
            again = lifecycle.claim(
                self._table, self._settings, held.claimed.id, held.claimed.lease.machine, gpu=held.gpu
            )
        except UnavailableError:
            self._next_try = time.time() + _pause(self._settings)
            return
        if again is None:
            raise lifecycle.LeaseLost
        held.claimed, held.lost = again, False


class LeaseReclaimer:
    """Returns abandoned jobs to the queue. After an outage of the store, live workers get time to renew first."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings, self._table = settings, table
        self._down = False
        self._spare_until = 0.0

    def run(
        self,
        orphaned: Callable[[Request], bool] = lambda _: False,
        spared: Callable[[Request], bool] = lambda _: False,
        log_tail: Callable[[Request], str] = lambda _: "",
    ) -> None:
        """Reclaim the requests that are `orphaned`, and those whose lease has expired unless they are `spared`."""

        def expired(request: Request) -> bool:
            sparing = is_waiting(self._spare_until, 4 * _pause(self._settings))
            return lifecycle.has_expired(request) and not sparing and not spared(request)

        was_down, self._down = self._down, True
        snapshot = self._table.refresh()
        self._down = False
        if was_down:
            self._spare_until = time.time() + 4 * _pause(self._settings)
        if any(expired(request) or orphaned(request) for request in lifecycle.running(snapshot.requests.values())):
            # It is found again at the next tick, and other work need not wait for that.
            with suppress(UnavailableError):
                lifecycle.reclaim(self._table, self._settings, orphaned, expired=expired, log_tail=log_tail)


def _pause(settings: ServiceSettings) -> float:
    """Between two tries at a store that is out of reach."""
    return min(60, settings.lease_seconds / 30)
