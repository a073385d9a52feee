"""A store's rows and requests in memory, and the one way to change them."""

import json
import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self, TypeVar

from submissions.records import Request, Row
from submissions.store import card, layout
from submissions.store.base import Conflict, Head, Store
from submissions.store.layout import NO_SHARD, Shard
from tooluse1.corpus import digest_of
from tooluse1.errors import InputError, UnavailableError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Snapshot:
    revision: str = ""
    shards: Mapping[str, Shard] = field(default_factory=dict)
    rows: Mapping[str, Row] = field(default_factory=dict)
    """The same object from one snapshot to the next, until a row changes."""
    requests: Mapping[str, Request] = field(default_factory=dict)

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(problem for shard in self.shards.values() for problem in shard.problems)

    def row(self, submission_id: str) -> Row:
        if submission_id not in self.rows:
            raise InputError("not_found", f"There is no submission {submission_id[:40]!r}. Check the id.")
        return self.rows[submission_id]

    def request(self, request_id: str) -> Request:
        if request_id not in self.requests:
            raise InputError("not_found", f"There is no request {request_id[:40]!r}. Check the id.")
        return self.requests[request_id]


@dataclass(slots=True)
class Edit:
    """Changes to a snapshot, which take effect together or not at all."""

    base: Snapshot
    files: dict[str, bytes | None] = field(default_factory=dict)
    records: list[Row | Request] = field(default_factory=list)

    def put(self, record: Row | Request) -> None:
        self.records.append(record)


class Table:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.refreshed_at = 0.0
        self._snapshot = Snapshot()
        self._reading = threading.Lock()
        self._writing = threading.Lock()

    @classmethod
    def open(cls, store: Store, *, create: bool = True, seed: bool = False) -> Self:
        """`seed` marks a store that this call creates as waiting for the bundled results."""
        while (marker := store.read(layout.MARKER)) is None:
            head, empty = store.head(), store.is_empty()
            if store.read(layout.MARKER) is not None:
                continue  # Another process has just created it.
            if not empty or not create:
                found = "There is no store in" if empty else f"There are other files, but no {layout.MARKER}, in"
                wanted = "a store or an empty folder" if create else "the store"
                raise InputError("not_a_store", f"{found} {store.location}. Set TOOLUSE1_STORE to {wanted}.")
            files = {layout.MARKER: b'{"format": %d}\n' % layout.FORMAT, layout.CARD: card.render()}
            with suppress(Conflict):
                store.commit(files | ({layout.SEEDING: b""} if seed else {}), head.revision, "Create the store")
        _check_format(marker, store.location)
        table = cls(store)
        table.refresh()
        return table

    def refresh(self) -> Snapshot:
        """Read whichever shards have changed."""
        with self._reading:
            snapshot = self._snapshot
            # Reading again until the revision holds still keeps half of another's commit from being served.
            for _ in range(5):
                head = self.store.head()
                if head.revision == snapshot.revision:
                    break
                snapshot = self._load(head, snapshot)
            self._snapshot, self.refreshed_at = snapshot, time.time()
            return snapshot

    def latest(self) -> Snapshot:
        """For readers: while the store is out of reach, the last snapshot stays up."""
        with suppress(UnavailableError):
            self.refresh()
        return self._snapshot

    def update(self, message: str, change: Callable[[Edit], T]) -> T:
        """Commit what `change` does to the newest snapshot. It is called again if another writer got in first."""
        deadline = time.monotonic() + 60
        with self._writing:
            while time.monotonic() < deadline:
                edit = Edit(self.refresh())
                result = change(edit)
                try:
                    if files := edit.files | self._shards(edit):
                        self.store.commit(files, edit.base.revision, message)
                    return result
                except Conflict:
                    time.sleep(random.uniform(0, 0.03))
        raise UnavailableError("store_busy", "The store is too busy to take this change. Try again.")

    def raw(self, row: Row) -> bytes:
        data = self.store.read(layout.raw_path(row))
        if data is None or layout.id_of(data) != row.id:
            raise corrupt_raw(row, missing=data is None)
        return data

    def corpus(self, digest: str) -> bytes:
        path = layout.corpus_path(digest)
        data = self.store.read(path)
        if data is None or digest_of(data) != digest:
            raise UnavailableError(
                "corrupt_corpus", f"{path} is missing or does not match its digest. The operator has to restore it."
            )
        return data

    def _load(self, head: Head, old: Snapshot) -> Snapshot:
        if (marker := self.store.read(layout.MARKER)) is None:
            raise UnavailableError("store_unavailable", f"The store's {layout.MARKER} is gone. Restore the store.")
        try:
            _check_format(marker, "the store")
        except InputError as error:
            raise UnavailableError(error.code, error.message) from None
        shards = {}
        for path, version in head.shards.items():
            shard = old.shards.get(path)
            if shard is None or shard.version != version:
                shard = Shard.parse(path, version, self.store.read(path) or b"", shard)
            shards[path] = shard
        changed = {
            path.split("/")[0] for path in {*shards, *old.shards} if shards.get(path) is not old.shards.get(path)
        }
        rows, requests = old.rows, old.requests
        if "results" in changed:
            rows = {r.id: r for shard in shards.values() for _, r in shard.lines if isinstance(r, Row)}
        if "requests" in changed:
            queue = [shard for path, shard in shards.items() if path.startswith("requests/")]
            requests = {r.id: r for shard in queue for _, r in shard.lines if isinstance(r, Request)}
        return Snapshot(head.revision, shards, rows, requests)

    def _shards(self, edit: Edit) -> dict[str, bytes]:
        grouped: dict[str, list[Row | Request]] = {}
        for record in edit.records:
            grouped.setdefault(layout.shard_path(record), []).append(record)
        files = {path: edit.base.shards.get(path, NO_SHARD).with_records(new) for path, new in grouped.items()}
        if changed := {row.suite: row.to_line() for row in edit.records if isinstance(row, Row)}:
            files[layout.CARD] = card.render(self.store.read(layout.CARD), changed)
        return files


def corrupt_raw(row: Row, *, missing: bool) -> UnavailableError:
    fault, remedy = ("is missing", "upload") if missing else ("does not match its hash", "move it away and upload")
    return UnavailableError(
        "corrupt_raw",
        f"{layout.raw_path(row)} {fault}. The operator can restore it from a backup, or {remedy} the original again.",
    )


def _check_format(marker: bytes, location: str) -> None:
    try:
        found = json.loads(marker)["format"]
    except (ValueError, LookupError, TypeError):
        found = None
    if type(found) is not int or found < 1:
        raise InputError("not_a_store", f"{layout.MARKER} in {location} names no format. Restore it from a backup.")
    if found > layout.FORMAT:
        raise InputError(
            "newer_format",
            f"The format of {location} is {found}, newer than this version reads ({layout.FORMAT}). Upgrade tooluse1.",
        )
