"""Re-grading stored files: one row without writing (`recheck`), or the whole store (`regrade_all`)."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from submissions.intake import admission, versions
from submissions.intake.usage import usage
from submissions.store.records import Event, Row
from submissions.store.table import Edit, StoreTable
from submissions.trust import fresh
from tooluse1 import suites
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.suite import Suite

ROWS_PER_COMMIT = 1000
"""A commit rewrites every shard, so there are few. A re-grade that is cut short keeps those that it made."""

_GRADE = ("digest", "grader_version", "score", "passed")


@dataclass(frozen=True, slots=True)
class Recheck:
    """What a row's raw file scores now, and how that differs from the stored row."""

    score: float
    passed: int
    total: int
    grader_version: str
    differences: list[str]
    """A sentence for each stored figure that the raw file does not give."""
    flipped: list[dict[str, Any]]
    agrees: bool
    sentence: str


def recheck(table: StoreTable, row: Row) -> Recheck:
    """Recompute a row from its raw file. Nothing is written, and no earlier grade is reused."""
    raw = table.raw(row)
    graded = admission.regrade(table, row, raw)
    columns = admission.derive_columns(raw, graded)
    if row.quantization is None:  # An earlier release did not record it, and `regrade` adds it.
        columns["settings"].pop("quantization", None)
    differences = [_difference(name, getattr(row, name), columns[name]) for name in _changed(row, columns)]
    if "usage" in row.extra and not agree(row.extra["usage"], used := usage(graded.results)):
        differences.append(_difference("usage", row.extra["usage"], used))
    overall, grader = graded.summary.overall, graded.suite.grader_version
    found = f"The raw file scores {overall.score:.1%} ({overall.passed} of {overall.total}) with grader {grader}"
    if not differences:
        sentence = f"{found}. Every stored figure and verdict agrees."
    else:
        cause = "Tell the operator" if grader == row.grader_version else "The operator has yet to re-grade the board"
        sentence = (
            f"{found}. The stored row, at {row.score:.1%} with grader {row.grader_version}, does not agree. {cause}."
        )
    flipped = flips(row, graded.suite, columns["reasons"])
    return Recheck(
        overall.score, overall.passed, overall.total, grader, differences, flipped, not differences, sentence
    )


def flips(row: Row, suite: Suite, reasons: str) -> list[dict[str, Any]]:
    """The evaluations that pass in `reasons` (one character each) and fail in the row, or the other way round."""
    codes = {reason.char: code for code, reason in suite.reasons.items()}
    passing = {reason.char for reason in suite.reasons.values() if reason.passed}
    units = [unit for unit in row.view(suite).units() if unit.protocol in row.protocol_scores]
    if not len(units) == len(row.reasons) == len(reasons):
        return []
    return [
        {**unit._asdict(), "passed": new in passing, "from": codes.get(old, old), "to": codes[new]}
        for unit, old, new in zip(units, row.reasons, reasons, strict=True)
        if (old in passing) != (new in passing)
    ]


def agree(stored: Any, derived: Any) -> bool:
    """Whether two JSON values are equal, allowing for floats that differ between platforms in the last digits."""
    if isinstance(stored, dict) and isinstance(derived, dict):
        return stored.keys() == derived.keys() and all(agree(stored[key], derived[key]) for key in stored)
    if isinstance(stored, list) and isinstance(derived, list):
        return len(stored) == len(derived) and all(map(agree, stored, derived))
    if isinstance(stored, float) and isinstance(derived, float):
        return abs(stored - derived) <= 1e-9 * max(1.0, abs(derived))
    return bool(stored == derived)


def _changed(row: Row, columns: Mapping[str, Any]) -> list[str]:
    return [name for name, value in columns.items() if not agree(getattr(row, name), value)]


def _difference(column: str, stored: Any, derived: Any) -> str:
    if column == "reasons":
        differing = sum(a != b for a, b in zip(stored, derived, strict=False)) + abs(len(stored) - len(derived))
        return f"reasons differ from the raw file's in {differing} of {len(derived)} records."
    remedy = " `python -m submissions regrade` brings the row up to date." if column == "grader_version" else ""
    return f"{column} is {stored!r}, but the raw file gives {derived!r}.{remedy}"


@dataclass(slots=True)
class RegradeReport:
    """The outcome of `regrade_all`."""

    rows: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """Rows "regraded", those of them "carried" over, and evaluations "flipped"."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [
            *self.notes,
            *self.problems,
            f"Submissions: {self.rows}. Given a new grade: {self.counts['regraded']}. "
            f"Carried over to the installed version: {self.counts['carried']}. "
            f"Verdicts flipped: {self.counts['flipped']}. Problems: {len(self.problems) or 'none'}.",
        ]


@dataclass(frozen=True, slots=True)
class _Grade:
    before: Row
    suite: Suite
    columns: dict[str, Any]
    usage: dict[str, float | None]
    fresh: dict[str, Any]


def regrade_all(table: StoreTable) -> RegradeReport:
    """Grade every raw file with the installed graders, and store what changed beside what it was."""
    rows = list(table.refresh().rows.values())
    done = RegradeReport(len(rows))
    waiting: list[_Grade] = []

    @cache
    def carries_over(name: str, digest: str) -> bool:
        return versions.carries_over(table, digest, suites.by_name(name))

    def commit() -> None:
        if waiting:
            change = partial(_store, table, tuple(waiting))
            done.counts += table.update(f"Re-grade {len(waiting)} submissions", change, lane="worker")
            waiting.clear()

    for row in rows:
        try:
            suite = suites.by_name(row.suite) if carries_over(row.suite, row.digest) else versions.suite_of(table, row)
            grade = _grade(table, row, suite, done.problems)
        except Exception as error:  # A grader's own fault on one file must not cost the others their grades either.
            if isinstance(error, InputError) and error.code == "other_version":
                done.notes.append(f"{row.id}: left as it is. {error.message}")
                continue
            if isinstance(error, UnavailableError):
                table.refresh()  # Raises if the whole store is out of reach, and not just this file.
            cause = error.message if isinstance(error, ToolUseError) else f"The grader failed with {error!r}."
            done.problems.append(f"{row.id}: cannot be re-graded, and keeps its grade. {cause}")
            continue
        if _applied(row, grade, grade.fresh) is not row:
            waiting.append(grade)
        if len(waiting) >= ROWS_PER_COMMIT:
            commit()
    commit()
    return done


def _grade(table: StoreTable, row: Row, suite: Suite, problems: list[str]) -> _Grade:
    raw = table.raw(row)
    graded = admission.regrade(table, row, raw, suite)
    columns = admission.derive_columns(raw, graded)
    try:
        renewed = fresh.regraded(table, row.replace(**columns))
    except ToolUseError as error:
        problems.append(f"{row.id}: its fresh result cannot be re-graded, and stays as it is. {error.message}")
        renewed = row.fresh
    return _Grade(row, suite, columns, usage(graded.results), renewed)


def _store(table: StoreTable, grades: tuple[_Grade, ...], edit: Edit) -> Counter[str]:
    """Apply each grade to the row as it is now, which may have been withdrawn or replayed in the meantime."""
    counts: Counter[str] = Counter()
    used: dict[str, Suite] = {}
    for grade in grades:
        row = edit.base.rows.get(grade.before.id)
        if row is None or row.digest not in (grade.before.digest, grade.suite.digest):
            continue
        renewed = grade.fresh
        if row.fresh != grade.before.fresh:
            renewed = row.fresh
            with suppress(ToolUseError):
                renewed = fresh.regraded(table, row.replace(**grade.columns))
        if (new := _applied(row, grade, renewed)) is row:
            continue
        edit.put(new)
        used[grade.suite.digest] = grade.suite
        if len(new.history) > len(row.history):
            flipped = new.history[-1].details["flipped"]
            counts.update(regraded=1, carried=int(new.digest != row.digest), flipped=len(flipped))
    for suite in used.values():
        versions.store_corpus(table, edit, suite)
    return counts


def _applied(row: Row, grade: _Grade, renewed: dict[str, Any]) -> Row:
    """The row with this grade; the same object if it has it already."""
    if not agree(row.extra.get("usage"), grade.usage):
        row = row.replace(extra=row.extra | {"usage": grade.usage})
    changed, fresh_changed = _changed(row, grade.columns), not agree(row.fresh, renewed)
    if not changed and not fresh_changed:
        return row
    new = row.replace(**grade.columns, fresh=renewed)
    flipped = flips(row, grade.suite, new.reasons)
    details = {
        "from": {name: getattr(row, name) for name in (*_GRADE, "reasons", "suite_version")},
        "to": {name: getattr(new, name) for name in _GRADE},
        "flipped": flipped,
        "changed": changed,
    }
    if fresh_changed:
        details["fresh_from"] = row.fresh
    how = f"Re-graded with grader {new.grader_version}"
    if new.digest != row.digest:
        how = f"Carried over to version {new.suite_version}, which has the same prompts"
    gained = sum(flip["passed"] for flip in flipped)
    note = (
        f"{how}: the score went from {row.score:.1%} to {new.score:.1%}, "
        f"with {gained} more passed and {len(flipped) - gained} more failed."
        if flipped
        else f"{how}: no verdict flipped, and the score is {new.score:.1%}."
    )
    return new.replace(history=[*row.history, Event(at=time.time(), kind="regraded", note=note, details=details)])
