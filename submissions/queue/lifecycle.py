"""A request's state machine: pending, running under a lease, then finished or failed. Each step is one commit."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict
from typing import Any

from submissions.intake import admission
from submissions.queue import budget, fair_share, native
from submissions.queue.vetting import VettedModel
from submissions.settings import ServiceSettings
from submissions.store.layout import id_of
from submissions.store.records import KINDS, Event, JobFailure, Lease, Progress, Request, Row
from submissions.store.table import Edit, StoreSnapshot, StoreTable
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite
from tooluse1.core.text import well_formed


class LeaseLost(Exception):
    """The request is no longer this worker's, so nothing was written."""


def add(
    table: StoreTable,
    settings: ServiceSettings,
    vetted: VettedModel,
    suite: Suite,
    submitter: str,
    *,
    auto_dtype: str | None = None,
) -> tuple[Request, bool]:
    """Queue a model, and return its request with whether it is new.

    A request may be made again if it failed or its row was withdrawn.
    `auto_dtype` is what "auto" will resolve to on the worker, if that is known.
    """

    def id_for(dtype: str) -> str:
        identity = [vetted.model.casefold(), vetted.revision, dtype, suite.name, suite.digest]
        if settings.user_model and "user_model" in suite.play_options:
            # Another simulator makes another entry, and a model that was run without one must get its chance.
            identity.append(settings.user_model)
        return id_of(json.dumps(identity).encode())

    request_id, submitter = id_for(vetted.dtype), well_formed(submitter)
    wanted = auto_dtype if vetted.dtype == "auto" else vetted.dtype

    def asked(edit: Edit) -> Event:
        events = (event for request in edit.base.requests.values() for event in request.history)
        times = (event.at for event in events if event.details.get("submitter") == submitter)
        admission.check_quota(submitter, times, settings.requests_per_day, "requests")
        return Event(at=time.time(), kind="requested", note="Vetted and queued.", details={"submitter": submitter})

    def complete(edit: Edit, held: Request) -> tuple[Request, bool]:
        """The request that is held or, if its native run is missing, that run."""
        if (row := edit.base.rows.get(held.submission or "")) is None:
            return held, False
        # An earlier release did not find out whether the template takes tools.
        untried = held.template_names_tools is None and held.native_request is None and vetted.template_names_tools
        if not native.is_due(edit.base, held, bool(untried or row.settings.get("native_tools_supported"))):
            return held, False
        second = native.request_for(edit.base, held, row.dtype, asked(edit))
        edit.put(held.replace(native_request=second.id))
        edit.put(second := second.replace(submitter=submitter, queued_at=time.time(), files=vetted.files))
        return second, True

    def change(edit: Edit) -> tuple[Request, bool]:
        held = edit.base.requests.get(request_id)
        if held and not edit.base.may_run_again(held):
            return complete(edit, held)
        # "auto" and the dtype that it comes to are one evaluation under two names.
        for dtype in ("auto", wanted) if wanted else ():
            if (other := edit.base.requests.get(id_for(dtype))) and not edit.base.may_run_again(other):
                row = edit.base.rows.get(other.submission or "")
                if wanted == (row.dtype if row else auto_dtype if dtype == "auto" else dtype):
                    return complete(edit, other)
        now, event = time.time(), asked(edit)
        request = Request(
            id=request_id,
            **asdict(vetted),
            suite=suite.name,
            digest=suite.digest,
            submitter=submitter,
            submitted_at=now,
            queued_at=now,
            # The prompted run comes first, since every template allows it.
            flags=["--protocol", suite.in_mode(False).protocols[0]] if suite.native_by_default else [],
            history=[*(held.history if held else []), event],
        )
        edit.put(request)
        return request, True

    return table.update(f"Request {request_id}", change)


def retry(table: StoreTable, request_id: str) -> Request:
    """Put a request that failed, or whose row was withdrawn, back in the queue with its attempts reset."""

    def change(edit: Edit) -> Request:
        request = edit.base.request(request_id)
        if not edit.base.may_run_again(request):
            raise InputError(
                "not_failed",
                f"Request {request_id} is {request.state}. Only a failed one can be retried, or one whose row was "
                "withdrawn.",
            )
        note = "Queued again by the operator."
        _update_row(edit, request, "queued", note)
        anew = {"attempts": 0, "restarts": 0, "failure": None, "queued_at": time.time(), "not_before": 0.0}
        return _transition(edit, request.replace(**anew, submission=None, progress=None), "pending", note)

    return table.update(f"Retry {request_id}", change, lane="worker")


def waiting(snapshot: StoreSnapshot) -> list[Request]:
    """Pending requests in the order they will run. Submitters take turns, and follow-ups come last."""
    return fair_share.order(snapshot.requests.values())


def positions(snapshot: StoreSnapshot) -> dict[str, int]:
    """Each pending request's position by its id, from 1."""
    return {request.id: position for position, request in enumerate(waiting(snapshot), 1)}


def ready(snapshot: StoreSnapshot, settings: ServiceSettings, gpu: bool = True) -> list[Request]:
    """The requests that a worker could claim now, in order. Unknown kinds and suites are left for other workers."""
    now, installed = time.time(), suites.names()
    affordable = {
        follow_up: not gpu or budget.seconds_left(snapshot, settings, follow_up=follow_up) != 0
        for follow_up in (False, True)
    }
    known = (request for request in waiting(snapshot) if request.kind in KINDS and request.suite in installed)
    return [request for request in known if not request.is_paused(now) and affordable[request.follow_up]]


def claim(
    table: StoreTable, settings: ServiceSettings, request_id: str, machine: str, *, gpu: bool = False
) -> Request | None:
    """Take a lease, or return None if another worker was first. With `gpu`, the run counts against the budget."""

    def change(edit: Edit) -> Request | None:
        request, now = edit.base.request(request_id), time.time()
        if request.state != "pending" or request.is_paused(now):
            return None
        lease = Lease(machine=machine, token=secrets.token_hex(8), expires_at=now + settings.lease_seconds)
        started = {"lease": lease, "progress": Progress(stage="starting"), "started_at": now, "failure": None}
        return _transition(edit, request, "running", "Claimed by a worker.", {"gpu": True} if gpu else {}, **started)

    return table.update(f"Claim {request_id}", change, lane="worker")


def renew(table: StoreTable, settings: ServiceSettings, claimed: Request, progress: Progress) -> None:
    """Extend one lease and store its progress, or raise `LeaseLost`."""
    if renew_all(table, settings, [(claimed, progress)]):
        raise LeaseLost


def renew_all(table: StoreTable, settings: ServiceSettings, jobs: Collection[tuple[Request, Progress]]) -> set[str]:
    """Renew a worker's leases in one commit, and return the ids of the requests that are no longer its own."""

    def change(edit: Edit) -> set[str]:
        lost, expires_at = set(), time.time() + settings.lease_seconds
        for claimed, progress in jobs:
            try:
                request, lease = _leased(edit, claimed)
                edit.put(request.replace(progress=progress, lease=lease.replace(expires_at=expires_at)))
            except LeaseLost:
                lost.add(claimed.id)
        return lost

    return table.update(f"Renew {' '.join(claimed.id for claimed, _ in jobs)}", change, lane="worker")


def finish(table: StoreTable, claimed: Request, candidate: admission.Candidate) -> Row:
    """Publish an evaluation's results and finish its request."""
    return finish_with(
        table, claimed, lambda edit, request: admission.publish(table, edit, candidate, request.submitter, request).row
    )


def finish_with(table: StoreTable, claimed: Request, publish: Callable[[Edit, Request], Row]) -> Row:
    """Check the lease, call `publish` and finish the request, all in one transaction."""

    def change(edit: Edit) -> Row:
        request, _ = _leased(edit, claimed)
        row = publish(edit, request)
        stage = "replaying" if request.kind == "replay" else "evaluating"
        progress = Progress(stage=stage, done=len(row.reasons), total=len(row.reasons))
        note = f"Recorded on {row.id}." if request.follow_up else f"Published as {row.id}."
        # In this transaction, so that no crash comes between a request's two rows.
        if not request.follow_up and native.is_due(edit.base, request, "native_tools_supported" in row.settings):
            # With no submitter in its details, the event uses up nobody's quota.
            event = Event(at=time.time(), kind="requested", note=f"The native run of request {request.id}.")
            edit.put(second := native.request_for(edit.base, request, row.dtype, event))
            request = request.replace(native_request=second.id)
        _transition(edit, request, "finished", note, submission=row.id, progress=progress)
        return row

    return table.update(f"Finish {claimed.id}", change, lane="worker")


def fail(
    table: StoreTable, settings: ServiceSettings, claimed: Request, failure: JobFailure, *, transient: bool
) -> Request:
    """Record a failure. A transient one is retried with exponential backoff, and any other ends the request."""

    def change(edit: Edit) -> Request:
        request, _ = _leased(edit, claimed)
        request = request.replace(attempts=request.attempts + 1, failure=failure)
        pause = settings.retry_seconds
        if transient and request.attempts >= settings.job_attempts and _retries_without_limit(request, failure):
            pause = max(pause, 60)
        elif not transient or request.attempts >= settings.job_attempts:
            return _end(edit, request, failure)
        not_before = time.time() + pause * 2 ** min(request.attempts - 1, 10)
        return _transition(edit, request, "pending", f"Will be tried again. {failure.reason}", not_before=not_before)

    return table.update(f"Record a fault of {claimed.id}", change, lane="worker")


def release(table: StoreTable, claimed: Request) -> None:
    """Return a job to the queue because its worker is shutting down. That uses up no attempt or restart."""
    note = "Its worker was stopped."
    table.update(
        f"Release {claimed.id}",
        lambda edit: _transition(edit, _leased(edit, claimed)[0], "pending", note),
        lane="worker",
    )


def interrupt(table: StoreTable, settings: ServiceSettings, claimed: Request, note: str, log_tail: str = "") -> None:
    """Return a job to the queue because the node that ran it is gone. That uses up a restart."""
    table.update(
        f"Restart {claimed.id}",
        lambda edit: _restart(edit, settings, _leased(edit, claimed)[0], note, log_tail),
        lane="worker",
    )


def reclaim(
    table: StoreTable,
    settings: ServiceSettings,
    orphaned: Callable[[Request], bool],
    *,
    expired: Callable[[Request], bool] | None = None,
    log_tail: Callable[[Request], str] = lambda _: "",
) -> None:
    """Put running requests whose worker is gone back in their place in the queue."""

    def change(edit: Edit) -> None:
        for request in running(edit.base.requests.values()):
            if (expired or has_expired)(request) or orphaned(request):
                # A lease is renewed after a third of its length, so a live worker would have spoken by then.
                heard = request.lease.expires_at - settings.lease_seconds * 2 / 3 if request.lease else 0.0
                details = {"ran_until": min(time.time(), heard)}
                _restart(edit, settings, request, "Its worker died.", log_tail(request), details)

    table.update("Reclaim abandoned requests", change, lane="worker")


def running(requests: Iterable[Request]) -> list[Request]:
    return [request for request in requests if request.state == "running"]


def has_expired(request: Request) -> bool:
    return request.lease is None or request.lease.expires_at <= time.time()


def _retries_without_limit(request: Request, failure: JobFailure) -> bool:
    """Nobody requests a follow-up again, so it is retried for as long as the Hub is down."""
    return request.follow_up and failure.code == "hub_unreachable"


def _restart(
    edit: Edit,
    settings: ServiceSettings,
    request: Request,
    note: str,
    log_tail: str,
    details: dict[str, Any] | None = None,
) -> None:
    request = request.replace(restarts=request.restarts + 1)
    if request.restarts <= settings.job_restarts:
        _transition(edit, request, "pending", note, details)
        return
    failure = JobFailure(
        code="worker_died",
        reason=f"The worker died {request.restarts} times while running this model.",
        next_step="Ask the operator to check the worker's memory and logs, then request it again.",
        log_tail=log_tail,
    )
    _end(edit, request, failure, details)


def _end(edit: Edit, request: Request, failure: JobFailure, details: dict[str, Any] | None = None) -> Request:
    if request.follow_up:
        again = f"The operator can try again with `python -m submissions retry {request.id}`."
        failure = failure.replace(next_step=again)
        what = "The replay" if request.kind == "replay" else "The run on fresh cases"
        _update_row(edit, request, "skipped", f"{what} could not be finished. {failure.reason}")
    return _transition(edit, request, "failed", failure.reason, details, failure=failure)


def _update_row(edit: Edit, request: Request, state: str, reason: str) -> None:
    """Show a follow-up's state on its row. Trust is unchanged, since an unfinished job proves nothing."""
    row = edit.base.rows.get(request.row or "")
    if row and request.kind in ("replay", "fresh") and (held := getattr(row, request.kind)).get("state") != "done":
        edit.put(row.replace(**{request.kind: held | {"state": state, "reason": reason}}))


def _leased(edit: Edit, claimed: Request) -> tuple[Request, Lease]:
    request = edit.base.requests.get(claimed.id)
    if not (request and request.lease and claimed.lease and request.lease.token == claimed.lease.token):
        raise LeaseLost
    return request, request.lease


def _transition(
    edit: Edit, request: Request, state: str, note: str, details: dict[str, Any] | None = None, **changes: Any
) -> Request:
    now = time.time()
    history = [*request.history, Event(at=now, kind=state, note=note, details=details or {})]
    ended_at = now if state in ("finished", "failed") else None
    moved = request.replace(**{"state": state, "lease": None, "ended_at": ended_at, "history": history} | changes)
    edit.put(moved)
    return moved
