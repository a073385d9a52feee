"""Validating, grading and publishing a results file. Every row is made here, whatever its source."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from submissions.intake import versions
from submissions.intake.lanes import LANES, LARGE_BYTES
from submissions.intake.usage import usage
from submissions.settings import ServiceSettings
from submissions.store import layout
from submissions.store.records import BUNDLED, LOCAL, Event, Request, Row
from submissions.store.table import Edit, StoreTable, corrupt_raw
from submissions.suite_info import declared
from tooluse1 import suites
from tooluse1.client import checks
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.paths import data_dir
from tooluse1.core.scoring import NOT_RUN
from tooluse1.core.suite import Suite
from tooluse1.core.text import well_formed
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import Limits, Loaded, read_results

log = logging.getLogger(__name__)

MAX_NAME = checks.MAX_NAME
_MAX_QUANTIZATION = 48
# A file that was accepted stays readable when an operator lowers the limits.
STORED_LIMITS = Limits(max_bytes=2**40, max_output_bytes=2**40, max_depth=200)


@dataclass(frozen=True, slots=True)
class Accepted:
    """The outcome of an upload."""

    row: Row
    created: bool
    """False when the store already held these bytes."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A validated results file, with the columns of its future row."""

    raw: bytes
    columns: dict[str, Any]
    extra: dict[str, Any] = field(default_factory=dict)


def validate(data: bytes, limits: Limits, table: StoreTable | None = None) -> Candidate:
    """Check and grade a file. With `table`, it may be for an earlier version of its suite with the same prompts."""
    return _candidate(read_results(data, limits), table)


@contextmanager
def validated(file: bytes | Path, limits: Limits, table: StoreTable) -> Iterator[Candidate]:
    """`validate` in the file's turn. A file that is given by its path takes no memory while it waits."""

    def read() -> Loaded:
        return read_results(file.read_bytes() if isinstance(file, Path) else file, limits)

    with ExitStack() as place:
        with table.preparing_update():
            size = file.stat().st_size if isinstance(file, Path) else len(file)
            candidate = _candidate(place.enter_context(LANES.reading(read, size)), table)
        # Small files make way at once, so that many share a commit. Large ones would pile up in memory.
        if len(candidate.raw) <= LARGE_BYTES:
            place.close()
        yield candidate


def _candidate(loaded: Loaded, table: StoreTable | None) -> Candidate:
    results = loaded.results
    if table is not None and results.suite.name in suites.names():
        results = versions.carry_over(table, results, suites.by_name(results.suite.name))
    graded = checks.admit(results)
    return Candidate(loaded.raw, derive_columns(loaded.raw, graded), {"usage": usage(results)})


def regrade(table: StoreTable, row: Row, raw: bytes, suite: Suite | None = None) -> Graded:
    """Grade a stored file against `suite`, or by default the version of the suite that its row has."""
    suite = suite or versions.suite_of(table, row)
    return grade_results(versions.carry_over(table, read_results(raw, STORED_LIMITS).results, suite), suite)


def derive_columns(raw: bytes, graded: Graded) -> dict[str, Any]:
    """Every column that is computed from the file. The others, such as trust, never depend on it."""
    suite, model, settings = graded.suite, graded.results.model, graded.results.settings
    overall = graded.summary.overall
    by_protocol = graded.summary.breakdowns.get("protocol") or {
        protocol: suite.summarise({unit: v for unit, v in graded.verdicts.items() if unit.protocol == protocol}).overall
        for protocol in graded.protocols
    }
    shown = settings.model_dump(include={"do_sample", "temperature", "thinking", "max_new_tokens"})
    if getattr(settings, "native_tools_supported", None) is True:
        shown["native_tools_supported"] = True
    if isinstance(quantization := getattr(settings, "quantization", None), str) and quantization.strip():
        shown["quantization"] = well_formed(quantization.strip()[:_MAX_QUANTIZATION])
    if graded.part_division:
        shown["part_division"] = graded.part_division
    chars = {unit: suite.reasons[verdict.reason].char for unit, verdict in graded.verdicts.items()}
    columns = {
        "id": layout.id_of(raw),
        "suite": suite.name,
        "digest": suite.digest,
        "suite_version": suite.version,
        "grader_version": suite.grader_version,
        "model": model.id,
        "revision": model.revision,
        "dtype": settings.dtype,
        "backend": settings.backend,
        "tool_mode": "native" if graded.results.native else "prompt",
        "user_model": settings.user_model,
        "division": graded.division,
        "unranked_reason": graded.unranked_reason,
        "settings": shown | {"departures": graded.departures},
        "caveats": suite.caveats(settings.play_options),
        "score": overall.score,
        "score_low": overall.interval[0],
        "score_high": overall.interval[1],
        "passed": overall.passed,
        "total": overall.total,
        "claimed_score": graded.claimed_score,
        "truncated_rate": graded.truncated_rate,
        "metrics": overall.metrics,
        "protocol_scores": {protocol: by_protocol[protocol].score for protocol in graded.protocols},
        "reasons": "".join(chars.get(unit, NOT_RUN) for unit in suite.units() if unit.protocol in graded.protocols),
        "size_bytes": len(raw),
    }
    return {name: well_formed(value) if isinstance(value, str) else value for name, value in columns.items()}


def publish(
    table: StoreTable, edit: Edit, candidate: Candidate, submitter: str, request: Request | None = None
) -> Accepted:
    """Add a file and its row to a transaction. `request` is given only for what our own worker produced."""
    now = time.time()
    held = edit.base.rows.get(candidate.columns["id"])
    sender = {"trust": "self-reported", "submitter": well_formed(submitter), "submitted_at": now}
    row = held or Row(**candidate.columns, **sender, extra=candidate.extra)
    if request is not None:
        event = Event(at=now, kind="evaluated", note=f"Produced by this board's worker for request {request.id}.")
        row = row.replace(trust="evaluated", request=request.id, history=[*row.history, event])
        row = row.replace(parameters=request.parameters, license=request.license, withdrawn=None)
    elif held is None:
        how = "Bundled with the leaderboard" if submitter == BUNDLED else "Uploaded"
        if source := candidate.extra.get("source"):
            how = f"Imported by the operator from {source}"
        note = f"{how}, and re-graded with grader {row.grader_version}."
        row = row.replace(history=[Event(at=now, kind="submitted", note=note)])

    stored = table.store.read(layout.raw_path(row))
    if stored is None:
        edit.files[layout.raw_path(row)] = candidate.raw
    elif stored != candidate.raw:
        raise corrupt_raw(row, missing=False)
    versions.store_corpus(table, edit, suites.by_name(row.suite))
    if row is not held:
        edit.put(row)
    return Accepted(row, held is None)


def upload(table: StoreTable, settings: ServiceSettings, data: bytes | Path, submitter: str) -> Accepted:
    """Validate a file, check the submitter's quota, and commit it. Repeating an upload changes nothing."""

    def change(edit: Edit) -> Accepted:
        if candidate.columns["id"] not in edit.base.rows:
            check_upload_quota(edit.base.rows.values(), settings, submitter)
        return publish(table, edit, candidate, submitter)

    with validated(data, settings.limits, table) as candidate:
        return table.update(f"Add {candidate.columns['id']}", change)


def check_upload_quota(rows: Iterable[Row], settings: ServiceSettings, submitter: str, before: int = 0) -> None:
    """Raise if the submitter may not add a row once `before` more of theirs are in."""
    times = [row.submitted_at for row in rows if row.submitter == submitter and row.request is None]
    check_quota(submitter, times + [time.time()] * before, settings.uploads_per_day, "uploads")


def check_quota(submitter: str, times: Iterable[float], limit: int, what: str) -> None:
    """Raise if `limit` or more of `times` lie in the last 24 hours."""
    since = time.time() - 86_400
    if submitter not in (LOCAL, BUNDLED) and sum(at > since for at in times) >= limit:
        raise InputError("quota", f"You have reached the limit of {limit} {what} in 24 hours. Try again later.")


def seed(table: StoreTable, settings: ServiceSettings, *, late: bool = False) -> bool:
    """Add the bundled results that a new store still lacks, and return whether all are in.

    Only a `late` call takes the files of suites that have a pack, since grading them may wait for a download.
    """
    if table.store.read(layout.SEEDING) is None:
        return True
    finished = True
    for path in sorted((data_dir() / "results").glob("*.json")):
        try:
            data = path.read_bytes()
            if layout.id_of(data) in table.latest().rows:
                continue
            if late or declared(read_results(data, settings.limits).results.suite.name).pack is None:
                upload(table, settings, data, BUNDLED)
            else:
                finished = False
        except InputError as error:
            log.warning("The bundled %s is left out. %s", path.name, error)
        except (UnavailableError, OSError) as error:
            log.warning("The bundled %s will be added later. %s", path.name, error)
            finished = False
    if finished:
        table.update("Finish seeding", lambda edit: edit.files.update({layout.SEEDING: None}))
    return finished


def withdraw(table: StoreTable, submission_id: str, reason: str) -> Row:
    """Unlist a row with a public reason. Nothing is deleted."""
    if not (reason := well_formed(reason).strip()):
        raise InputError("invalid_reason", "The reason is blank. It is shown in public, so say why with --reason.")

    def change(edit: Edit) -> Row:
        row = edit.base.row(submission_id)
        if row.withdrawn != reason:
            event = Event(at=time.time(), kind="withdrawn", note=reason)
            row = row.replace(withdrawn=reason, history=[*row.history, event])
            edit.put(row)
        return row

    return table.update(f"Withdraw {submission_id}", change, lane="worker")
