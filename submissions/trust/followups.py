"""Follow-ups for a row: looking up its size and licence, and queueing its replay and its run on fresh cases.

This is a reconciliation loop. What is due is read from the rows on each pass, so no crash forgets it.
"""

import json
import logging
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from submissions.intake.admission import STORED_LIMITS
from submissions.queue import heartbeats
from submissions.queue.clock import is_waiting
from submissions.queue.vetting import DTYPES, VettedModel, describe, is_hub_id, vet
from submissions.settings import ServiceSettings
from submissions.store.layout import id_of
from submissions.store.records import BUNDLED, LOCAL, Event, Request, Row
from submissions.store.table import Edit, StoreSnapshot, StoreTable
from submissions.suite_info import declared
from submissions.trust import fresh
from submissions.trust.lookups import Backoff, Deferred, HubLookups
from tooluse1 import backends, suites
from tooluse1.core.errors import InputError, ToolUseError
from tooluse1.results.reading import read_results
from tooluse1.verify import skip_reason

log = logging.getLogger(__name__)


# The limits of one pass, which is one commit.
_ROWS, _SECONDS = 500, 20
_REMOTE_PAUSE_SECONDS = 300
_SWITCHED_OFF = "This board does not replay uploads."
_OTHER_VERSION = "It was run on another version of the suite than the one that the worker has."
_BUNDLED = "Bundled results are replayed only when the operator asks, with `python -m submissions retry {id}`."


@dataclass(slots=True)
class _RowPlan:
    """What a pass has decided about one row."""

    seen: Row
    looked_up: bool = False
    facts: tuple[int | None, str | None] | None = None
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    jobs: list[Request] = field(default_factory=list)


class FollowUpPlanner:
    """Finds the rows that are due a follow-up, and queues or skips each."""

    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings, self._table = settings, table
        self._passing = threading.Lock()
        self._stopping = threading.Event()
        self._settled: Mapping[str, Row] | None = None
        self._next_pass = 0.0
        self._backoff = Backoff()

    def stop(self) -> None:
        """Cut short a pass that is waiting on the Hub."""
        self._stopping.set()

    def plan(self, *, at_once: bool = False) -> int:
        """Make one pass, and return how many rows it changed. `at_once` ignores the pause between passes."""
        if not self._passing.acquire(blocking=False):
            return 0
        try:
            snapshot, pause = self._table.latest(), _REMOTE_PAUSE_SECONDS * self._table.remote
            if snapshot.rows is self._settled or (is_waiting(self._next_pass, pause) and not at_once):
                return 0
            due = sorted(filter(self._is_due, snapshot.rows.values()), key=lambda row: -row.submitted_at)
            self._settled = None if due else snapshot.rows
            if not (plans := list(self._plan_all(snapshot, due))):
                return 0
            self._next_pass = time.time() + pause
            return self._table.update("Follow up on rows", lambda edit: _apply(edit, plans), lane="worker")
        finally:
            self._passing.release()

    def _is_due(self, row: Row) -> bool:
        return row.withdrawn is None and (_lacks_facts(row) or self._lacks_replay(row) or self._lacks_fresh(row))

    def _lacks_replay(self, row: Row) -> bool:
        if row.trust != "self-reported":
            return False
        reason = row.replay.get("reason")
        if reason == _OTHER_VERSION:
            return _is_current(row)
        wanted_now = {_SWITCHED_OFF: True, _BUNDLED.format(id=row.id): self._settings.replay_bundled}
        return not row.replay or (self._settings.replay_uploads and wanted_now.get(str(reason), False))

    def _lacks_fresh(self, row: Row) -> bool:
        if not (row.checked and self._settings.fresh_cases and _has_fresh_cases(row)):
            return False
        return not row.fresh or (row.fresh.get("reason") == fresh.OTHER_VERSION and _is_current(row))

    def _plan_all(self, snapshot: StoreSnapshot, due: list[Row]) -> Iterator[_RowPlan]:
        hub, planned, deadline = HubLookups(self._backoff), 0, time.monotonic() + _SECONDS
        for row in due:
            if planned == _ROWS or time.monotonic() > deadline or self._stopping.is_set():
                return
            if self._backoff.is_paused(row.id):
                continue
            plan = _RowPlan(row)
            for step in (self._plan_facts, self._plan_replay, self._plan_fresh):
                try:
                    step(plan, snapshot, hub)
                except Deferred:
                    continue
                except Exception as error:  # One row must never hold up the others.
                    unexpected = not isinstance(error, ToolUseError)
                    log.warning("Submission %s will be followed up later. %s", row.id, error, exc_info=unexpected)
                    self._backoff.pause(row.id)
            if plan.looked_up or plan.changes:
                planned += 1
                yield plan

    def _plan_facts(self, plan: _RowPlan, snapshot: StoreSnapshot, hub: HubLookups) -> None:
        row = plan.seen
        if _lacks_facts(row):
            private = row.submitter == LOCAL
            found = hub.ask((row.model, private), lambda: describe(self._settings, row.model, allow_private=private))
            plan.looked_up, plan.facts = True, None if isinstance(found, InputError) else found

    def _plan_replay(self, plan: _RowPlan, snapshot: StoreSnapshot, hub: HubLookups) -> None:
        if not self._lacks_replay(row := plan.seen):
            return
        if (reason := self._never_replayed(row)) is None:
            private = row.submitter == LOCAL

            def check() -> VettedModel:
                workers = heartbeats.capacities(snapshot, self._settings)
                # A replay loads the weights in the worker's own dtype, whichever the file claims.
                return vet(self._settings, row.model, row.revision, "auto", allow_private=private, workers=workers)

            vetted = hub.ask((row.model, private, row.revision), check)
            reason = _first_sentence(vetted.message) if isinstance(vetted, InputError) else self._unfit_file(row)
            if reason is None and isinstance(vetted, VettedModel):
                plan.jobs.append(job := _job("replay", row, asdict(vetted)))
                note = f"Waiting to be replayed against commit {job.revision[:7]}."
                plan.changes["replay"] = {"state": "queued", "reason": note, "request": job.id}
                return
        plan.changes["replay"] = {"state": "skipped", "reason": reason}

    def _never_replayed(self, row: Row) -> str | None:
        """A reason to skip the replay that needs no call to the Hub."""
        if not self._settings.replay_uploads:
            return _SWITCHED_OFF
        asked = self._settings.replay_bundled or any(event.kind == "replay_requested" for event in row.history)
        if row.submitter == BUNDLED and not asked:
            # Otherwise a first start on a laptop would download models and compute for an hour, unasked.
            return _BUNDLED.format(id=row.id)
        if not is_hub_id(row.model):
            return "It names no model on the Hub, so there are no weights to replay it against."
        served_natively = row.tool_mode == "native" and not backends.runs_weights(row.backend)
        doubtful = row.settings.get("do_sample") or row.settings.get("thinking") or served_natively
        if doubtful and (reason := self._unfit_file(row)):
            return reason
        if not suites.by_name(row.suite).accepts(row.digest):
            return _OTHER_VERSION
        return None

    def _unfit_file(self, row: Row) -> str | None:
        return skip_reason(read_results(self._table.raw(row), STORED_LIMITS).results)

    def _plan_fresh(self, plan: _RowPlan, snapshot: StoreSnapshot, hub: HubLookups) -> None:
        if not self._lacks_fresh(row := plan.seen):
            return
        checked_by = snapshot.requests.get(row.request or row.replay.get("request", ""))
        if (reason := fresh.skip_reason(row)) or checked_by is None:
            plan.changes["fresh"] = fresh.skipped(reason or "The store has no record of the job that checked this row.")
            return
        # That job pinned the commit, so the weights cannot have been trained on what is drawn now.
        seed = fresh.draw_seed()
        weights = {name: getattr(checked_by, name) for name in VettedModel.__dataclass_fields__}
        weights["dtype"] = row.dtype if row.dtype in DTYPES else checked_by.dtype
        plan.jobs.append(job := _job("fresh", row, weights).replace(seed=seed, flags=fresh.run_flags(row, seed)))
        plan.changes["fresh"] = fresh.queued(suites.by_name(row.suite), seed) | {"request": job.id}


def retry_follow_ups(table: StoreTable, submission_id: str) -> str:
    """Have a row's skipped replay or fresh cases planned again. Returns a sentence for the operator."""

    def change(edit: Edit) -> str:
        row = edit.base.row(submission_id)
        if row.withdrawn is not None:
            again = f" To evaluate the model again, retry its request, {row.request}." if row.request else ""
            raise InputError("withdrawn", f"Submission {row.id} is withdrawn, so nothing is run for it.{again}")
        if row.checked and row.fresh.get("state") == "skipped":
            edit.put(row.replace(fresh={}))
            return f"Submission {row.id} will be considered for fresh cases again."
        if row.checked or row.replay.get("state") == "queued":
            stands = row.trust if row.checked else "waiting for its replay"
            raise InputError("not_failed", f"Submission {row.id} is {stands}. There is nothing to try again.")
        earlier = {"from": {"trust": row.trust, "replay": row.replay}} if row.replay.get("state") == "done" else {}
        event = Event(at=time.time(), kind="replay_requested", note="The operator asked for a replay.", details=earlier)
        extra = {key: value for key, value in row.extra.items() if key != "hub"}
        edit.put(row.replace(trust="self-reported", replay={}, extra=extra, history=[*row.history, event]))
        return f"Submission {row.id} will be vetted for a replay."

    return table.update(f"Follow up on {submission_id} again", change, lane="worker")


def _apply(edit: Edit, plans: list[_RowPlan]) -> int:
    changed = 0
    for plan in plans:
        # A row that has changed, in another process's pass for instance, is looked at again in the next.
        if (row := edit.base.rows.get(plan.seen.id)) != plan.seen or row is None:
            continue
        if plan.looked_up:
            row = row.replace(extra=row.extra | {"hub": "found" if plan.facts else "absent"})
        if plan.facts:
            row = row.replace(parameters=plan.facts[0], license=plan.facts[1])
        edit.put(row.replace(**plan.changes))
        for job in plan.jobs:
            held = edit.base.requests.get(job.id)
            edit.put(job.replace(history=[*held.history, *job.history]) if held else job)
        changed += 1
    return changed


def _job(kind: str, row: Row, weights: dict[str, Any]) -> Request:
    now = time.time()
    return Request(
        id=id_of(json.dumps([kind, row.id]).encode()),
        kind=kind,
        row=row.id,
        # The harness finds the download by the name that the file gives, however the Hub spells it.
        **weights | {"model": row.model},
        suite=row.suite,
        digest=row.digest,
        submitter=row.submitter,
        submitted_at=now,
        queued_at=now,
        # With no submitter in its details, the event uses up nobody's quota.
        history=[Event(at=now, kind="requested", note=f"Queued by the board for submission {row.id}.")],
    )


def _is_current(row: Row) -> bool:
    """A row that was skipped for its version is due again once `regrade` has carried it over."""
    try:
        return row.digest == suites.by_name(row.suite).digest
    except ToolUseError:
        return False


def _has_fresh_cases(row: Row) -> bool:
    try:
        return declared(row.suite).fresh_version is not None
    except ToolUseError:  # Such as a suite that is no longer installed.
        return False


def _lacks_facts(row: Row) -> bool:
    return "hub" not in row.extra and row.request is None and row.parameters is None and is_hub_id(row.model)


def _first_sentence(refusal: str) -> str:
    """The rest of a refusal is advice for someone who asks for an evaluation."""
    return refusal.partition(". ")[0].removesuffix(".") + "."
