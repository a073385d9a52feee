"""The audit: checks each row against its raw files, its trust against its evidence, and what `datasets` reads."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from submissions.store import layout
from submissions.store.records import Request, Row
from submissions.store.table import StoreSnapshot, StoreTable
from submissions.trust import fresh
from submissions.trust.regrade import agree, recheck
from tooluse1 import suites
from tooluse1.core.errors import ToolUseError

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class AuditReport:
    """How many rows were audited, and a sentence for each problem."""

    rows: int
    problems: list[str]


def audit(table: StoreTable) -> AuditReport:
    """Audit a whole store. Nothing is written."""
    # A store in use may change while `datasets` reads it, which is no disagreement.
    for _ in range(5):
        snapshot = table.refresh()
        problems = [*snapshot.problems, *_check_tables(table, snapshot)]
        if table.refresh().rows is snapshot.rows:
            break
    for row in snapshot.rows.values():
        problems += [f"{row.id}: {problem}" for problem in _check_row(table, snapshot, row)]
    problems += _check_corpora(table, snapshot)
    for request in snapshot.requests.values():
        if request.state == "finished" and request.submission not in snapshot.rows:
            problems.append(f"Request {request.id} finished as {request.submission}, which has no row.")
    return AuditReport(len(snapshot.rows), problems)


def _check_corpora(table: StoreTable, snapshot: StoreSnapshot) -> Iterator[str]:
    for name, digest in sorted({(row.suite, row.digest) for row in snapshot.rows.values()}):
        try:
            if suites.by_name(name).snapshot() is None:
                continue
        except ToolUseError:  # Each of its rows has been reported.
            continue
        try:
            table.corpus(digest)
        except ToolUseError as error:
            yield error.message


def _check_row(table: StoreTable, snapshot: StoreSnapshot, row: Row) -> Iterator[str]:
    if lacking := _lacking_evidence(snapshot, row):
        yield f'trust is "{row.trust}", but {lacking}.'
    if not _fresh_was_played(snapshot, row):
        yield "its fresh result is not that of a finished request with its seed."
    try:
        yield from recheck(table, row).differences
        yield from _check_fresh(table, row)
    except ToolUseError as error:
        yield f"cannot be re-graded. {error.message}"


def _check_fresh(table: StoreTable, row: Row) -> list[str]:
    """A sentence for each part of `Row.fresh` that its raw file does not give."""
    try:
        derived = fresh.regraded(table, row)
    except ToolUseError as error:
        return [f"its fresh result cannot be re-graded. {error.message}"]
    return [
        f"fresh.{key} is {row.fresh.get(key)!r}, but the fresh raw file gives {value!r}."
        for key, value in derived.items()
        if not agree(row.fresh.get(key), value)
    ]


def _lacking_evidence(snapshot: StoreSnapshot, row: Row) -> str | None:
    if row.trust == "evaluated":
        produced = _job(snapshot, row, row.request, "evaluate") or _was_run_again(snapshot, row)
        return None if produced else "no finished request produced it"
    replay = row.replay
    verdict = replay.get("verdict") if replay.get("state") == "done" else None
    earned = {"match": "self-reported" if replay.get("uploaded_user_turns") else "replayed", "mismatch": "disputed"}
    if row.trust != earned.get(str(verdict), "self-reported"):
        return f'its replay, whose verdict is "{verdict}", does not give that' if verdict else "the row holds no replay"
    if row.trust == "self-reported":
        return None
    if (job := _job(snapshot, row, replay.get("request"), "replay")) is None:
        return "no finished request replayed it"
    if (str(replay.get("model")).casefold(), replay.get("revision")) != (row.model.casefold(), job.revision):
        return "its replay is of other weights"
    return None


def _was_run_again(snapshot: StoreSnapshot, row: Row) -> bool:
    """The request of a withdrawn row may have moved on. Its history still names the row."""
    job = snapshot.requests.get(str(row.request))
    if job is None or row.withdrawn is None or job.follow_up:
        return False
    return any(event.kind == "finished" and row.id in event.note for event in job.history)


def _fresh_was_played(snapshot: StoreSnapshot, row: Row) -> bool:
    """The seed has to be that of a finished job, since whoever could choose it could prepare for it."""
    if row.fresh.get("state") != "done" or "request" not in row.fresh:
        return True
    job = _job(snapshot, row, row.fresh["request"], "fresh")
    return job is not None and job.seed == row.fresh.get("seed")


def _job(snapshot: StoreSnapshot, row: Row, request_id: object, kind: str) -> Request | None:
    """The request with this id, if it is of this kind and ran this row's model to the end."""
    job = snapshot.requests.get(str(request_id))
    wanted = kind, "finished", row.id, row.model.casefold()
    return job if job and (job.kind, job.state, job.submission, job.model.casefold()) == wanted else None


def _check_tables(table: StoreTable, snapshot: StoreSnapshot) -> Iterator[str]:
    names = sorted({row.suite for row in snapshot.rows.values()} & set(suites.names()))
    if not names:
        return
    import datasets

    datasets.disable_progress_bars()
    for name in names:
        try:
            with table.as_folder(snapshot) as folder, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
                loaded = datasets.load_dataset(folder, name, split="train", cache_dir=cache).to_list()
        except Exception as error:  # It raises many kinds, and each of them is a finding.
            yield f"`datasets` cannot load {name} ({type(error).__name__}). Check its shards and {layout.CARD}."
            continue
        expected = {row.id: json.loads(row.to_line()) for row in snapshot.rows.values() if row.suite == name}
        if sorted(str(found.get("id")) for found in loaded) != sorted(expected):
            yield f"`datasets` reads other rows for {name} ({len(loaded)}) than the board ({len(expected)})."
            continue
        for found in loaded:
            for column, value in expected[found["id"]].items():
                # `datasets` rewords text that looks like a date, such as a revision named after one.
                if not agree(found.get(column), value) and not _DATE.match(str(value)):
                    yield f"{found['id']}: `datasets` reads {column} as {found.get(column)!r}, not {value!r}."
