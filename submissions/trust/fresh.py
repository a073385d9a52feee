"""A row's result on fresh cases: the flags of its run, and validating, storing and re-grading its file.

`Row.fresh` holds only figures that follow from the row and the fresh raw file, which is stored like any other.
"""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from submissions.intake import versions
from submissions.intake.admission import STORED_LIMITS
from submissions.store import layout
from submissions.store.records import Row
from submissions.store.table import Edit, StoreTable
from submissions.suite_info import declared
from tooluse1 import backends, suites
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted
from tooluse1.results.credentials import refuse_credentials
from tooluse1.results.grading import Graded, grade_results
from tooluse1.results.reading import DEFAULT_LIMITS, Limits, read_results

OTHER_VERSION = "The row was graded with another version of the public cases than the installed one."
_SEEDS = 2**48
"""Too many to prepare for, and few enough for every JSON reader to hold one exactly."""


@dataclass(frozen=True, slots=True)
class FreshRun:
    """A fresh results file that may be attached to its row."""

    raw: bytes
    graded: Graded


def skip_reason(row: Row) -> str | None:
    """Why the row cannot be run on fresh cases, or None."""
    if declared(row.suite).fresh_version is None:
        return f"{row.suite} has no fresh cases."
    if row.digest != suites.by_name(row.suite).digest:
        return OTHER_VERSION
    if row.tool_mode == "native" and not backends.runs_weights(row.backend):
        return "The row used a server's native tool calls, which the worker cannot repeat."
    return None


def draw_seed() -> int:
    """A secret random seed. Draw it only once the model's commit is pinned."""
    return secrets.randbelow(_SEEDS)


def queued(suite: Suite, seed: int) -> dict[str, Any]:
    """`Row.fresh` while the run waits."""
    return {"state": "queued", "seed": seed, "version": suite.fresh_version}


def skipped(reason: str) -> dict[str, Any]:
    """`Row.fresh` when there will be no run."""
    return {"state": "skipped", "reason": reason}


def run_flags(row: Row, seed: int) -> list[str]:
    """The flags for `tooluse1 run` that repeat the row's settings on fresh cases, so that only the cases differ."""
    flags = ["--variant-seed", str(seed)]
    if row.tool_mode == "native":
        flags.append("--native-tools")
    elif len(row.protocol_scores) == 1:
        flags += ["--protocol", *row.protocol_scores]
    if (limit := row.settings.get("max_new_tokens")) != suites.by_name(row.suite).standard_max_new_tokens:
        flags += ["--max-new-tokens", str(limit)]
    if row.settings.get("thinking"):
        flags.append("--thinking")
    if row.settings.get("do_sample"):
        flags += ["--temperature", str(row.settings.get("temperature") or 1.0)]
    return flags


def validate(row: Row, data: bytes, seed: int, limits: Limits = DEFAULT_LIMITS) -> FreshRun:
    """Grade a fresh file, and refuse it unless it is this row's model and settings on the whole set of `seed`."""
    loaded = read_results(data, limits)
    refuse_credentials(loaded.results)
    played = FreshRun(loaded.raw, grade_results(loaded.results))
    _check(row, played.graded, seed)
    return played


def attach(table: StoreTable, edit: Edit, row: Row, played: FreshRun) -> Row:
    """Add the raw file to the edit, and return the row with its fresh result for the caller to put."""
    row = row.replace(fresh=_derive(table, row, played.graded, layout.id_of(played.raw)))
    path = _path(row)
    if table.store.read(path) != played.raw:
        edit.files[path] = played.raw
    return row


def raw_path(row: Row) -> str | None:
    """Where the row's fresh file is stored, if it has one."""
    return _path(row) if row.fresh.get("state") == "done" else None


def raw(table: StoreTable, row: Row) -> bytes:
    """The row's fresh file, checked against its id."""
    if (path := raw_path(row)) is None:
        raise InputError("not_found", f"Submission {row.id} has no result on fresh cases.")
    data = table.store.read(path)
    if data is None or layout.id_of(data) != row.fresh["raw"]:
        fault = "is missing" if data is None else "does not match its hash"
        raise UnavailableError("corrupt_raw", f"{path} {fault}. The operator can restore it from a backup.")
    return data


def graded(table: StoreTable, row: Row) -> Graded:
    """The row's fresh file, graded. Its `suite` is that set of fresh cases."""
    return grade_results(read_results(raw(table, row), STORED_LIMITS).results)


def regraded(table: StoreTable, row: Row) -> dict[str, Any]:
    """`Row.fresh` as the installed grader computes it, against the row's own verdicts."""
    if row.fresh.get("state") != "done":
        return row.fresh
    found = graded(table, row)
    _check(row, found, row.fresh.get("seed"))
    return _derive(table, row, found, row.fresh["raw"])


def _path(row: Row) -> str:
    name = row.fresh.get("raw")
    # It becomes a path.
    if not (isinstance(name, str) and re.fullmatch("[0-9a-f]{16}", name)):
        raise UnavailableError("corrupt_row", f"The fresh result of {row.id} names no raw file. Restore the row.")
    return layout.raw_path(row.replace(id=name))


def _check(row: Row, found: Graded, seed: int | None) -> None:
    model, settings, played = found.results.model, found.results.settings, found.suite.fresh_set
    if played is None:
        raise InputError("not_fresh", f"The file played the public cases. Run it with --variant-seed {seed}.")
    # An upload may name a branch, or no revision at all; its replay then says which commit was meant.
    commit = (row.replay.get("revision") or row.revision or "").lower()
    wanted: Mapping[str, tuple[Any, Any]] = {
        "suite": (found.suite.name, row.suite),
        "seed": (played.seed, seed),
        "model": (model.id.casefold(), row.model.casefold()),
        "commit": (model.revision, commit if re.fullmatch("[0-9a-f]{40}", commit) else model.revision),
        "tool mode": ("native" if found.results.native else "prompt", row.tool_mode),
        "token limit": (settings.max_new_tokens, row.settings.get("max_new_tokens")),
        "thinking": (found.results.thinking_requested, bool(row.settings.get("thinking"))),
        "sampling": (settings.do_sample, bool(row.settings.get("do_sample"))),
    }
    for what, (given, expected) in wanted.items():
        if given != expected:
            raise InputError(
                "wrong_fresh_file",
                f"The fresh file's {what} is {quoted(given)}, but submission {row.id} needs {quoted(expected)}. "
                "Play the fresh cases again.",
            )
    if absent := [protocol for protocol in row.protocol_scores if protocol not in found.protocols]:
        raise InputError("incomplete", f"The fresh file lacks the {absent[0]} protocol. Run it without --protocol.")
    if not found.complete:
        raise InputError("incomplete", f"{found.unranked_reason} Finish the fresh run with --resume.")


def _derive(table: StoreTable, row: Row, found: Graded, raw_id: str) -> dict[str, Any]:
    from tooluse1.stats.drop import measure

    suite, played = row.view(versions.suite_of(table, row)), found.suite.fresh_set
    assert played is not None
    drop = measure(suite, row.passes(suite), {unit: v.passed for unit, v in found.verdicts.items()})
    kept = {key: value for key, value in row.fresh.items() if key != "reason"}
    return kept | {
        "state": "done",
        "seed": played.seed,
        "version": played.version,
        "raw": raw_id,
        "score": drop.score,
        "public_score": drop.public_score,
        "difference": drop.difference,
        "interval": list(drop.interval),
        "p_value": drop.p_value,
        "marked": drop.marked,
        "note": drop.note,
    }
