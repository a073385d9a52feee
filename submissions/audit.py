"""Recomputing a store: every row from its raw file, and the table as `datasets` reads it."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from submissions import intake
from submissions.records import Row
from submissions.store import layout
from submissions.store.table import Snapshot, Table
from tooluse1 import suites
from tooluse1.errors import ToolUseError

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Audit:
    rows: int
    problems: list[str]


def audit(table: Table) -> Audit:
    # A store in use may change while `datasets` reads it, which is no disagreement.
    for _ in range(5):
        snapshot = table.refresh()
        problems = [*snapshot.problems, *_check_tables(table, snapshot)]
        if table.refresh().rows is snapshot.rows:
            break
    for row in snapshot.rows.values():
        try:
            problems += [f"{row.id}: {problem}" for problem in _check_row(table, snapshot, row)]
        except ToolUseError as error:
            problems.append(f"{row.id}: cannot be re-graded. {error.message}")
    for digest in sorted({row.digest for row in snapshot.rows.values() if row.suite == "tooluse1"}):
        try:
            table.corpus(digest)
        except ToolUseError as error:
            problems.append(error.message)
    for request in snapshot.requests.values():
        if request.state == "finished" and request.submission not in snapshot.rows:
            problems.append(f"Request {request.id} finished as {request.submission}, which has no row.")
    return Audit(len(snapshot.rows), problems)


def _check_row(table: Table, snapshot: Snapshot, row: Row) -> Iterator[str]:
    raw = table.raw(row)
    for column, value in intake.derive(raw, intake.regrade(table, row, raw)).items():
        if not _agree(stored := getattr(row, column), value):
            yield _difference(column, stored, value)
    if row.trust == "evaluated":
        request = snapshot.requests.get(row.request or "")
        if request is None or request.submission != row.id:
            yield 'trust is "evaluated", but no finished request produced it.'
    elif row.trust != "self-reported" and not row.replay:
        yield f'trust is "{row.trust}", but the row holds no replay.'


def _agree(stored: Any, derived: Any) -> bool:
    """Floats may differ in the last digit between platforms."""
    if isinstance(stored, dict) and isinstance(derived, dict):
        return stored.keys() == derived.keys() and all(_agree(stored[key], derived[key]) for key in stored)
    if isinstance(stored, float) and isinstance(derived, float):
        return abs(stored - derived) <= 1e-9 * max(1.0, abs(derived))
    return bool(stored == derived)


def _difference(column: str, stored: Any, derived: Any) -> str:
    if column == "reasons":
        differing = sum(a != b for a, b in zip(stored, derived, strict=False)) + abs(len(stored) - len(derived))
        return f"reasons differ from the raw file's in {differing} of {len(derived)} records."
    return f"{column} is {stored!r}, but the raw file gives {derived!r}."


def _check_tables(table: Table, snapshot: Snapshot) -> Iterator[str]:
    names = sorted({row.suite for row in snapshot.rows.values()} & set(suites.NAMES))
    if not names:
        return
    import datasets

    datasets.disable_progress_bars()
    for name in names:
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
                loaded = datasets.load_dataset(table.store.location, name, split="train", cache_dir=cache).to_list()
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
                if not _agree(found.get(column), value) and not _DATE.match(str(value)):
                    yield f"{found['id']}: `datasets` reads {column} as {found.get(column)!r}, not {value!r}."
