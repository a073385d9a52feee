"""Renting a GPU only while requests wait.

A rental is committed to the store before its Job is asked for, and the Job carries the rental's id as a label. So of
two Spaces only one rents, and after a restart or a lost reply the Job is found again, not started again.
"""

import logging
import math
import secrets
import threading
import time
from contextlib import suppress

from huggingface_hub import JobInfo

from submissions.queue import budget, lifecycle
from submissions.settings import ServiceSettings
from submissions.store.hub_client import HubRefusal, TransientError, status_of
from submissions.store.records import StoredRecord
from submissions.store.table import Edit, StoreSnapshot, StoreTable
from submissions.worker.hub_jobs import ACTIVE, RENTAL_LABEL, HubJobs
from submissions.worker.privacy import scrub
from tooluse1.core.errors import UnavailableError

log = logging.getLogger(__name__)

_STATE = "state/rental.json"
_UNCONFIRMED_SECONDS = 600
_IDLE_SECONDS = 1800
_FIRST_PAUSE, _LONGEST_PAUSE = 120, 3600
_REMEDIES = {
    401: "check HF_TOKEN",
    402: "add credit",
    403: "let HF_TOKEN manage Jobs, and check TOOLUSE1_JOBS_NAMESPACE",
    404: "check TOOLUSE1_JOBS_NAMESPACE",
}


class _Rental(StoredRecord):
    id: str | None = None
    """Of the rental whose end has not been seen yet."""
    at: float = 0.0
    failures: int = 0
    """In a row."""
    reason: str = ""
    not_before: float = 0.0
    day: int = 0
    seconds: float = 0.0
    """For how long Jobs ran on that day. Unlike the requests' own hours, it includes starting up and failing to."""


class GpuRenter:
    """Scales from zero: starts a Hugging Face Job when requests wait, and cancels one that is idle."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings = settings
        self._table = table
        self._jobs = HubJobs(settings)
        self._ticking = threading.Lock()
        self.status = self._resting = f"A GPU ({settings.jobs_flavor}) is rented whenever requests wait."
        """What is going on, in a sentence or two for the public."""

    def tick(self) -> None:
        """Start, supervise or settle a rental, and update `status`."""
        if not self._ticking.acquire(blocking=False):
            return
        before = self.status
        try:
            missing_setup = self._jobs.missing_setup()
            self.status = f"No GPU can be rented. {missing_setup}" if missing_setup else self._advance()
        except HubRefusal as error:
            self.status = f"No GPU can be rented. {_refusal(error.status)}"
        except UnavailableError as error:
            self.status = f"No GPU can be rented just now. {error.message}"
        finally:
            self._ticking.release()
        if self.status != before:
            log.info("%s", self.status)

    def _advance(self) -> str:
        snapshot = self._table.latest()
        rental = _read(snapshot)
        if rental.id is None and (reason := self._reason_to_wait(snapshot, rental)):
            return reason
        if active := self._jobs.active():
            return self._supervise(active, rental)
        if rental.id is not None:
            job = self._jobs.find(rental.id)
            if job and job.status.stage in ACTIVE:
                return self._supervise([job], rental)
            if job is None and time.time() < rental.at + _UNCONFIRMED_SECONDS:
                return self._unconfirmed
            self._replace(rental, self._settled(rental, job))
        return self._rent()

    def _reason_to_wait(self, snapshot: StoreSnapshot, rental: _Rental) -> str | None:
        hours, now = self._settings.gpu_hours_per_day, time.time()
        if not lifecycle.ready(snapshot, self._settings):
            return self._resting
        if hours is not None and rental.day == now // budget.DAY and rental.seconds >= hours * 3600:
            return "Today's budget of GPU hours is spent. Renting goes on at midnight UTC."
        if now < rental.not_before:
            minutes = math.ceil((rental.not_before - now) / 60)
            return f"Renting a GPU failed. {rental.reason} The next try is in {minutes} minute{'s' * (minutes > 1)}."
        return None

    def _rent(self) -> str:
        snapshot = self._table.refresh()
        last = _read(snapshot)
        if reason := self._reason_to_wait(snapshot, last):
            return reason
        rental = last.replace(id=secrets.token_hex(8), at=time.time())
        if last.id is not None or not self._replace(last, rental):
            return self._unconfirmed
        try:
            job = self._jobs.start(str(rental.id))
        except Exception as error:
            status = 429 if isinstance(error, TransientError) and str(error) == "HTTP 429" else status_of(error)
            log.warning("Asking for a Job failed. %s", scrub(f"{type(error).__name__}: {error}", self._settings))
            if status is None or not 400 <= status < 500:
                return self._unconfirmed
            self._replace(rental, failed := _failed(rental, _refusal(status)))
            return self._reason_to_wait(snapshot, failed) or self._resting
        log.info("Rented a GPU: %s", job.url)
        return self._describe(job)

    def _supervise(self, active: list[JobInfo], rental: _Rental) -> str:
        """Cancel a Job that costs money for nothing: a duplicate, or one that hangs."""
        requests = self._table.refresh().requests.values()
        working = {request.lease.machine for request in lifecycle.running(requests) if request.lease}
        moved = max((request.history[-1].at for request in requests if request.history), default=0.0)
        active.sort(key=lambda job: (_machine(job) not in working, (job.labels or {}).get(RENTAL_LABEL) != rental.id))
        for job in active:
            began = job.started_at or job.created_at
            idle = (
                job.status.stage == "RUNNING" and began and time.time() > max(moved, began.timestamp()) + _IDLE_SECONDS
            )
            if _machine(job) not in working and (idle or job is not active[0]):
                log.warning("Cancelling %s, which has no request.", job.url)
                self._jobs.cancel(job)
        return self._describe(active[0])

    def _settled(self, rental: _Rental, job: JobInfo | None) -> _Rental:
        if job is None:
            return _failed(rental, "The Hub never started the Job.")
        machine, now = _machine(job), time.time()
        lifecycle.reclaim(
            self._table, self._settings, lambda held: held.lease is not None and held.lease.machine == machine
        )
        if job.started_at:
            midnight = now - now % budget.DAY
            ran = (job.finished_at.timestamp() if job.finished_at else now) - max(job.started_at.timestamp(), midnight)
            earlier = rental.seconds if rental.day == now // budget.DAY else 0.0
            rental = rental.replace(day=int(now // budget.DAY), seconds=earlier + max(0.0, ran))
        tried = [r for r in self._table.refresh().requests.values() if (r.started_at or 0) >= rental.at]
        completed = job.status.stage == "COMPLETED"
        if any(completed or request.ended_at for request in tried):
            return rental.replace(id=None, failures=0, reason="", not_before=0.0)
        log.warning("The Job got nothing done. Its log is at %s", job.url)
        if completed:
            ending = "found nothing that it could run"
        elif job.status.stage == "ERROR":
            message = " ".join(scrub(str(job.status.message or "no reason given"), self._settings).split())
            ending = f"failed ({message[:200].rstrip('.')})"
        else:
            ending = "was cancelled"
        return _failed(rental, f"The Job {ending}. The operator can read its log.")

    def _replace(self, old: _Rental, new: _Rental) -> bool:
        """Compare and swap the stored rental. False if another Space was first."""

        def change(edit: Edit) -> bool:
            if (stored := _read(edit.base)) == old:
                edit.files[_STATE] = new.to_line() + b"\n"
            return stored in (old, new)

        return self._table.update("Rent a GPU" if new.id else "Record the end of a rental", change, lane="worker")

    def _describe(self, job: JobInfo) -> str:
        doing = "running" if job.status.stage == "RUNNING" else "starting"
        return f"A rented GPU ({job.flavor or self._settings.jobs_flavor}) is {doing}."

    @property
    def _unconfirmed(self) -> str:
        return f"A GPU ({self._settings.jobs_flavor}) has been asked for, and the Hub has not confirmed it yet."


def _read(snapshot: StoreSnapshot) -> _Rental:
    # A damaged record loses nothing that matters, since the Hub is asked for active Jobs before each rental.
    with suppress(ValueError):
        return _Rental.from_line(snapshot.state.get(_STATE, b"{}"))
    return _Rental()


def _failed(rental: _Rental, reason: str) -> _Rental:
    pause = min(_FIRST_PAUSE * 2 ** min(rental.failures, 10), _LONGEST_PAUSE)
    return rental.replace(id=None, failures=rental.failures + 1, reason=reason, not_before=time.time() + pause)


def _refusal(status: int | None) -> str:
    if status == 429:
        return "The Hub is limiting this board's calls (HTTP 429)."
    remedy = _REMEDIES.get(status or 0, "check TOOLUSE1_JOBS_FLAVOR and TOOLUSE1_JOBS_IMAGE")
    return f"The Hub refused (HTTP {status}). The operator has to {remedy}."


def _machine(job: JobInfo) -> str:
    """What the worker in a Job calls itself in its leases."""
    return f"job-{job.id}"
