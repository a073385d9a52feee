"""A request's life: pending, running under a lease, then finished or failed. Each step is one commit."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from submissions import intake
from submissions.records import Event, Failure, Lease, Progress, Request, Row
from submissions.settings import Settings
from submissions.store.layout import id_of
from submissions.store.table import Edit, Snapshot, Table
from submissions.vetting import Vetted
from tooluse1.errors import InputError
from tooluse1.results.text import well_formed
from tooluse1.suites.base import Suite


class LeaseLost(Exception):
    """The request is no longer this worker's, so nothing was written."""


def add(table: Table, settings: Settings, vetted: Vetted, suite: Suite, submitter: str) -> tuple[Request, bool]:
    """Queue a model, and say whether that changed anything. A request that failed may be made again."""
    identity = [vetted.model.casefold(), vetted.revision, vetted.dtype, suite.name, suite.digest]
    if settings.user_model and "user_model" in suite.play_options:
        # Another simulator makes another entry, and a model that was run without one must get its chance.
        identity.append(settings.user_model)
    request_id, submitter = id_of(json.dumps(identity).encode()), well_formed(submitter)

    def change(edit: Edit) -> tuple[Request, bool]:
        held = edit.base.requests.get(request_id)
        if held and held.state != "failed":
            return held, False
        events = (event for request in edit.base.requests.values() for event in request.history)
        times = (event.at for event in events if event.details.get("submitter") == submitter)
        intake.check_quota(submitter, times, settings.requests_per_day, "requests")
        now = time.time()
        event = Event(at=now, kind="requested", note="Vetted and queued.", details={"submitter": submitter})
        request = Request(
            id=request_id,
            **asdict(vetted),
            suite=suite.name,
            digest=suite.digest,
            submitter=submitter,
            submitted_at=now,
            queued_at=now,
            history=[*(held.history if held else []), event],
        )
        edit.put(request)
        return request, True

    return table.update(f"Request {request_id}", change)


def retry(table: Table, request_id: str) -> Request:
    def change(edit: Edit) -> Request:
        request = edit.base.request(request_id)
        if request.state != "failed":
            raise InputError(
                "not_failed", f"Request {request_id} is {request.state}. Only a failed one can be retried."
            )
        fresh = {"attempts": 0, "restarts": 0, "failure": None, "queued_at": time.time()}
        return _move(edit, request, "pending", "Queued again by the operator.", not_before=0.0, **fresh)

    return table.update(f"Retry {request_id}", change)


def waiting(snapshot: Snapshot) -> list[Request]:
    pending = (request for request in snapshot.requests.values() if request.state == "pending")
    return sorted(pending, key=lambda request: (request.queued_at, request.id))


def positions(snapshot: Snapshot) -> dict[str, int]:
    return {request.id: position for position, request in enumerate(waiting(snapshot), 1)}


def claim(table: Table, settings: Settings, request_id: str, machine: str) -> Request | None:
    """None if another worker was first."""

    def change(edit: Edit) -> Request | None:
        request, now = edit.base.request(request_id), time.time()
        if request.state != "pending" or request.not_before > now:
            return None
        lease = Lease(machine=machine, token=secrets.token_hex(8), expires_at=now + settings.lease_seconds)
        started = {"lease": lease, "progress": Progress(stage="starting"), "started_at": now, "failure": None}
        return _move(edit, request, "running", "Claimed by a worker.", **started)

    return table.update(f"Claim {request_id}", change)


def renew(table: Table, settings: Settings, claimed: Request, progress: Progress) -> None:
    def change(edit: Edit) -> None:
        request, lease = _leased(edit, claimed)
        edit.put(
            request.replace(progress=progress, lease=lease.replace(expires_at=time.time() + settings.lease_seconds))
        )

    table.update(f"Renew {claimed.id}", change)


def finish(table: Table, claimed: Request, candidate: intake.Candidate) -> Row:
    """Checking the lease, adding the row and finishing the request take effect together."""

    def change(edit: Edit) -> Row:
        request, _ = _leased(edit, claimed)
        row = intake.publish(table, edit, candidate, request.submitter, request).row
        progress = Progress(stage="evaluating", done=len(row.reasons), total=len(row.reasons))
        _move(edit, request, "finished", f"Published as {row.id}.", submission=row.id, progress=progress)
        return row

    return table.update(f"Finish {claimed.id}", change)


def fail(table: Table, settings: Settings, claimed: Request, failure: Failure, *, passing: bool) -> Request:
    """A passing fault is tried again after a pause that doubles; the model's own ends the request."""

    def change(edit: Edit) -> Request:
        request, _ = _leased(edit, claimed)
        request = request.replace(attempts=request.attempts + 1, failure=failure)
        if not passing or request.attempts >= settings.job_attempts:
            return _move(edit, request, "failed", failure.reason)
        not_before = time.time() + settings.retry_seconds * 2 ** min(request.attempts - 1, 10)
        return _move(edit, request, "pending", f"Will be tried again. {failure.reason}", not_before=not_before)

    return table.update(f"Record a fault of {claimed.id}", change)


def release(table: Table, claimed: Request) -> None:
    """Hand a job back, at no cost to it, because its worker is shutting down."""
    note = "Its worker was stopped."
    table.update(f"Release {claimed.id}", lambda edit: _move(edit, _leased(edit, claimed)[0], "pending", note))


def reclaim(table: Table, settings: Settings, orphaned: Callable[[Request], bool]) -> None:
    """Put running requests whose worker is gone back in their place in the queue."""

    def change(edit: Edit) -> None:
        for request in edit.base.requests.values():
            if request.state != "running":
                continue
            if request.lease and request.lease.expires_at > time.time() and not orphaned(request):
                continue
            request = request.replace(restarts=request.restarts + 1)
            if request.restarts <= settings.job_restarts:
                _move(edit, request, "pending", "Its worker died.")
                continue
            failure = Failure(
                code="worker_died",
                reason=f"The worker died {request.restarts} times while running this model.",
                next_step="Ask the operator to check the worker's memory and logs, then request it again.",
            )
            _move(edit, request, "failed", failure.reason, failure=failure)

    table.update("Reclaim abandoned requests", change)


def _leased(edit: Edit, claimed: Request) -> tuple[Request, Lease]:
    request = edit.base.requests.get(claimed.id)
    if not (request and request.lease and claimed.lease and request.lease.token == claimed.lease.token):
        raise LeaseLost
    return request, request.lease


def _move(edit: Edit, request: Request, state: str, note: str, **changes: Any) -> Request:
    now = time.time()
    history = [*request.history, Event(at=now, kind=state, note=note)]
    ended_at = now if state in ("finished", "failed") else None
    moved = request.replace(**{"state": state, "lease": None, "ended_at": ended_at, "history": history} | changes)
    edit.put(moved)
    return moved
