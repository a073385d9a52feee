"""For each kind of job: preparing its input, validating its output, and recording that on a row."""

import time
from collections.abc import Callable
from pathlib import Path

from submissions.intake import admission
from submissions.settings import ServiceSettings
from submissions.store.records import Event, Request, Row
from submissions.store.table import Edit, StoreTable
from submissions.trust import fresh, replays
from submissions.worker.executor import REPLAY_INPUT, JobFailed
from submissions.worker.privacy import scrub
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import NATIVE

Publish = Callable[[Edit, Request], Row]


class PermanentFailure(JobFailed):
    """A failure that the worker finds itself, and that no retry would change."""

    def __init__(self, code: str, reason: str, next_step: str = "") -> None:
        super().__init__(code, reason)
        self.failure, self.passing = self.failure.replace(next_step=next_step), False


def prepare(table: StoreTable, request: Request, folder: Path) -> None:
    """Check that the job is still wanted, and put its input in `folder`."""
    if not suites.by_name(request.suite).accepts(request.digest):
        raise JobFailed("suite_changed", f"The suite {request.suite} has changed since this was requested.")
    folder.mkdir(parents=True, exist_ok=True)
    if not request.follow_up:
        return
    if (row := table.latest().row(request.row or "")).withdrawn is not None:
        raise PermanentFailure("withdrawn", "The submission was withdrawn while this waited.")
    if request.kind == "replay":
        (folder / REPLAY_INPUT).write_bytes(table.raw(row))


def validate(table: StoreTable, settings: ServiceSettings, request: Request, data: bytes) -> Publish:
    """Check a job's output. The slow part is done here, and the function returned publishes it in a transaction."""
    examiner = {"evaluate": _evaluation, "replay": _replay, "fresh": _fresh}[request.kind]
    try:
        return examiner(table, settings, request, data)
    except InputError as error:
        raise JobFailed("invalid_result", f"The run's results file was refused. {error.message}") from error


def _evaluation(table: StoreTable, settings: ServiceSettings, request: Request, data: bytes) -> Publish:
    candidate = admission.validate(data, settings.limits, table)
    for name in ("model", "revision", "suite", *(() if request.dtype == "auto" else ("dtype",))):
        if (found := candidate.columns[name]) != getattr(request, name):
            raise JobFailed("invalid_result", f"The run's results file names another {name}: {found!r}.")
    if (NATIVE in candidate.columns["protocol_scores"]) != request.native:
        raise JobFailed("invalid_result", "The run's results file is in the other tool mode.")
    return lambda edit, held: admission.publish(table, edit, candidate, held.submitter, held).row


def _replay(table: StoreTable, settings: ServiceSettings, request: Request, data: bytes) -> Publish:
    evidence = replays.validate(data, request)
    evidence["reason"] = scrub(evidence["reason"], settings)[:1000]

    def publish(edit: Edit, held: Request) -> Row:
        edit.put(row := replays.attach(edit.base.row(held.row or ""), held, evidence))
        return row

    return publish


def _fresh(table: StoreTable, settings: ServiceSettings, request: Request, data: bytes) -> Publish:
    played = fresh.validate(table.latest().row(request.row or ""), data, request.seed or 0, settings.limits)

    def publish(edit: Edit, held: Request) -> Row:
        row = fresh.attach(table, edit, edit.base.row(held.row or ""), played)
        event = Event(at=time.time(), kind="fresh", note=row.fresh["note"], details={"request": held.id})
        edit.put(row := row.replace(history=[*row.history, event]))
        return row

    return publish
