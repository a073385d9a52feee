"""Copying one store into another, which is also the backup.

Files go first and rows after them, so the destination is a sound store at every moment, and a copy that is cut
short goes on from where it stopped. Nothing that the destination holds is deleted.
"""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from submissions.settings import ServiceSettings
from submissions.store import card, layout, open_store
from submissions.store.base import RemoteStore, RetryLater, Store
from submissions.store.records import Request, Row
from submissions.store.table import Edit, StoreSnapshot, StoreTable
from tooluse1.core.errors import InputError

log = logging.getLogger(__name__)

_MOST_FILES, _MOST_BYTES = 100, 64 * 2**20
_READ_AT_ONCE = 8
_NAMED_BY_CONTENT = re.compile(r"raw/.*/([0-9a-f]{16})\.json|corpora/([0-9a-f]{64})\.jsonl")


@dataclass(slots=True)
class CopyReport:
    """How much a copy wrote, and a sentence for each thing that it could not copy."""

    files: int = 0
    rows: int = 0
    requests: int = 0
    kept: list[str] = field(default_factory=list)
    """What differs, and was left as the destination has it."""
    problems: list[str] = field(default_factory=list)


def copy(
    source: Annotated[str, typer.Argument(metavar="SRC", help="A folder, or hf://datasets/ORG/NAME.")],
    destination: Annotated[str, typer.Argument(metavar="DST", help="The same; created if it is new.")],
    private: Annotated[bool, typer.Option("--private", help="Create a new dataset repo as private.")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Skip the hashes of the files that DST already has.")] = False,
) -> None:
    """Copy a store, or bring a backup up to date. Nothing in DST is deleted."""
    settings = ServiceSettings.from_env()
    origin, target = (open_store(location, settings, waits_out_limits=True) for location in (source, destination))
    copied = copy_store(origin, target, private=private, quick=quick)
    for line in (*copied.kept, *copied.problems):
        print(line)
    print(
        f"Copied to {target.location}. Submissions: {copied.rows}. Requests: {copied.requests}. "
        f"Files: {copied.files}. Problems: {len(copied.problems) or 'none'}."
    )
    raise typer.Exit(1 if copied.problems else 0)


def copy_store(origin: Store, target: Store, *, private: bool = False, quick: bool = False) -> CopyReport:
    """Copy whatever `target` lacks, and read it back.

    `private` creates a new dataset repo as private. `quick` skips the hashes of files that `target` already has.
    """
    _refuse_overlap(origin, target)
    # Raw files are listed after the rows are read, so that no row is without its own, even in a store in use.
    snapshot = StoreTable.open(origin, create=False).refresh()
    paths = [path for path in origin.paths() if _is_copied(path)]
    if isinstance(target, RemoteStore):
        target.ensure(create=True, private=private)
    table = StoreTable.open(target)
    copied = CopyReport(problems=[f"In the source, {problem}" for problem in snapshot.problems])

    held = set(target.paths())
    for path in paths:
        if path in held and not _NAMED_BY_CONTENT.fullmatch(path) and origin.read(path) != target.read(path):
            copied.kept.append(f"{path} differs, and is left as the destination has it.")
    for path, data in _read(target, [path for path in paths if path in held and not quick]):
        if not _is_sound(path, data):
            copied.problems.append(f"{path} in the destination does not match its hash. Delete it, and copy again.")
    for files in _batches(origin, [path for path in paths if path not in held], copied):
        _write(table, f"Copy {len(files)} files", _adding(target, files))
        copied.files += len(files)
        log.info("Files copied: %d.", copied.files)
        for path, data in _read(target, list(files)):
            if data == files[path]:
                held.add(path)
            else:
                copied.problems.append(f"{path} reads back differently from the destination. Delete it there.")
    _copy_records(snapshot, origin.read(layout.CARD), table, held, copied)
    return copied


def _copy_records(
    source: StoreSnapshot, source_card: bytes | None, table: StoreTable, held: set[str], copied: CopyReport
) -> None:
    # A row whose raw file is damaged is still the record of a submission, and the source lists it too.
    for row in source.rows.values():
        if layout.raw_path(row) not in held:
            copied.problems.append(f"Submission {row.id} is copied without its raw file. Restore that in the source.")
    if source_card and not table.refresh().rows and table.store.read(layout.CARD) == card.render() != source_card:
        _write(table, "Copy the card", lambda edit: edit.files.update({layout.CARD: source_card}))
    written: list[Row | Request] = []
    kept: list[str] = []

    def change(edit: Edit) -> None:
        kept.clear()
        edit.records += _newer(source.rows, edit.base.rows, kept) + _newer(source.requests, edit.base.requests, kept)
        written[:] = edit.records

    _write(table, "Copy rows and requests", change)
    copied.kept += kept
    # A new table, so that what is compared comes from the destination and not from memory.
    if isinstance(table.store, RemoteStore):
        table.store.forget()
    found = StoreTable(table.store).refresh()
    for record in written:
        stored = (found.rows if isinstance(record, Row) else found.requests).get(record.id)
        if stored is None or (stored != record and not _continues(stored, record)):
            copied.problems.append(f"{record.id} reads back differently from the destination. Copy again.")
    copied.rows = sum(isinstance(record, Row) for record in written)
    copied.requests = len(written) - copied.rows


def _newer(
    source: Mapping[str, Row | Request], target: Mapping[str, Row | Request], kept: list[str]
) -> list[Row | Request]:
    records = []
    for name, record in source.items():
        if (held := target.get(name)) is None or (held != record and _continues(record, held)):
            records.append(record)
        elif held != record:
            kind = "Submission" if isinstance(record, Row) else "Request"
            kept.append(f"{kind} {name} has changed in the destination, and is left as it is there.")
    return records


def _continues(later: Row | Request, earlier: Row | Request) -> bool:
    """Whether `later` is a later state of `earlier`, so that replacing it loses nothing."""
    if later.history[: len(earlier.history)] != earlier.history:
        return False
    if len(later.history) > len(earlier.history):
        return True
    if isinstance(later, Request) and isinstance(earlier, Request):
        return bool(later.lease and earlier.lease and later.lease.expires_at > earlier.lease.expires_at)
    return _fills_in(later.model_dump(), earlier.model_dump())


def _fills_in(later: Any, earlier: Any) -> bool:
    """Whether `later` only adds to `earlier`. Some changes leave no event, such as a licence that was looked up."""
    if isinstance(later, dict) and isinstance(earlier, dict):
        waited = earlier.get("state") == "queued" and later.get("state") in ("skipped", "done")
        return waited or all(key in later and _fills_in(later[key], value) for key, value in earlier.items())
    return earlier is None or earlier == later


def _batches(origin: Store, paths: list[str], copied: CopyReport) -> Iterator[dict[str, bytes]]:
    files: dict[str, bytes] = {}
    for path, data in _read(origin, paths):
        if data is None or not _is_sound(path, data):
            copied.problems.append(f"{path} in the source is damaged or gone, and is not copied.")
            continue
        files[path] = data
        if len(files) >= _MOST_FILES or sum(map(len, files.values())) >= _MOST_BYTES:
            yield files
            files = {}
    if files:
        yield files


def _read(store: Store, paths: list[str]) -> Iterator[tuple[str, bytes | None]]:
    with ThreadPoolExecutor(_READ_AT_ONCE) as pool:
        for start in range(0, len(paths), _READ_AT_ONCE):
            some = paths[start : start + _READ_AT_ONCE]
            yield from zip(some, pool.map(store.read, some), strict=True)


def _adding(target: Store, files: dict[str, bytes]) -> Callable[[Edit], None]:
    """A file that has appeared since the listing is left alone, unless its name says that it is the same."""
    return lambda edit: edit.files.update(
        {path: data for path, data in files.items() if _NAMED_BY_CONTENT.fullmatch(path) or target.read(path) is None}
    )


def _write(table: StoreTable, message: str, change: Callable[[Edit], None]) -> None:
    while True:
        try:
            return table.update(message, change)
        except RetryLater as later:
            if later.code != "commit_budget":
                raise
            log.info("This hour's commits are used up. The copy goes on in %d seconds.", later.retry_after)
            time.sleep(later.retry_after)


def _is_copied(path: str) -> bool:
    """Shards are merged record by record, and `state/` describes the processes of one store."""
    own = path in (layout.MARKER, layout.CARD, layout.SEEDING) or layout.is_shard(path) or layout.is_state(path)
    # On Windows these would lead out of the destination.
    return not (own or path.startswith(".") or "\\" in path or ":" in path or ".." in path.split("/"))


def _is_sound(path: str, data: bytes | None) -> bool:
    if data is None or not (named := _NAMED_BY_CONTENT.fullmatch(path)):
        return data is not None
    return layout.id_of(data) == named[1] if named[1] else layout.digest_of(data) == f"sha256:{named[2]}"


def _refuse_overlap(origin: Store, target: Store) -> None:
    if isinstance(origin, RemoteStore) or isinstance(target, RemoteStore):
        overlap = origin.location.casefold() == target.location.casefold()
    else:
        overlap = Path(target.location).is_relative_to(origin.location)
    if overlap:
        raise InputError("same_store", "DST is SRC, or lies inside it. Name another folder or dataset repo.")
