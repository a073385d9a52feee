"""A store's rows and requests in memory, and optimistic transactions on them."""

import json
import logging
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from submissions.store import card, layout
from submissions.store.base import CommitConflict, Lane, RemoteStore, Store, StoreHead
from submissions.store.batch import CommitBatch, PendingChange, collect_batch
from submissions.store.layout import NO_SHARD, Shard
from submissions.store.records import Request, Row
from submissions.store.snapshot import Edit, StoreSnapshot
from tooluse1.core.errors import InputError, UnavailableError

__all__ = ["Edit", "StoreSnapshot", "StoreTable", "corrupt_raw"]

log = logging.getLogger(__name__)

T = TypeVar("T")

_CONFLICT_SECONDS = 60
_GATHER_SECONDS = 3
_READER_SECONDS = 1


class StoreTable:
    """Caches a store's records for readers, and commits every change to them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.refreshed_at = 0.0
        self.read_only: str | None = None
        """Set to a reason, it refuses every write."""
        self._remote = store if isinstance(store, RemoteStore) else None
        self._snapshot = StoreSnapshot()
        self._fault: UnavailableError | None = None
        self._asked_at = self._committed_at = float("-inf")
        self._reading, self._polling, self._writing = threading.Lock(), threading.Lock(), threading.Lock()
        self._arriving = threading.Condition()
        self._waiting: list[PendingChange] = []
        self._expected = 0
        self.write_fault: str | None = None
        """Why the last commit failed, until one succeeds."""

    @classmethod
    def open(cls, store: Store, *, create: bool = True, seed: bool = False) -> Self:
        """Read a store, first creating it if allowed. `seed` marks a new one as waiting for the bundled results."""
        if isinstance(store, RemoteStore):
            store.ensure(create=create)
        while (marker := store.read(layout.MARKER)) is None:
            head, empty = store.head(), store.is_empty()
            if store.read(layout.MARKER) is not None:
                continue  # Another process has just created it.
            if not empty or not create:
                found = "There is no store in" if empty else f"There are other files, but no {layout.MARKER}, in"
                place = "a new or empty dataset repo" if isinstance(store, RemoteStore) else "an empty folder"
                wanted = f"a store or {place}" if create else "the store"
                raise InputError("not_a_store", f"{found} {store.location}. Set TOOLUSE1_STORE to {wanted}.")
            files = {
                layout.MARKER: b'{"format": %d}\n' % layout.FORMAT,
                layout.CARD: card.render(store.read(layout.CARD)),
            }
            with suppress(CommitConflict):
                store.commit(files | ({layout.SEEDING: b""} if seed else {}), head.revision, "Create the store")
        _check_format(marker, store.location)
        table = cls(store)
        table.refresh()
        return table

    @property
    def remote(self) -> bool:
        """Whether commits are slow and rate-limited."""
        return self._remote is not None

    @property
    def stale(self) -> str | None:
        """Why the snapshot may be out of date, if it may. Asks the store nothing."""
        if fault := self._fault:
            return fault.message
        slow = self._reading.locked() and time.monotonic() - self._asked_at > 10
        return "The store is slow to answer. The board is refreshed as soon as it does." if slow else None

    def refresh(self) -> StoreSnapshot:
        """Read whichever shards have changed."""
        called_at = time.monotonic()
        with self._reading:
            # A read that began while this call waited answers for it too.
            if self._asked_at <= called_at:
                self._asked_at = time.monotonic()
                try:
                    self._catch_up()
                except UnavailableError as error:
                    if self._fault is None and self._snapshot.revision:
                        log.warning("The board is stale. %s", error)
                    self._fault = copy(error)
                    raise
                self._fault, self.refreshed_at = None, time.time()
            elif self._fault:
                raise copy(self._fault)
            return self._snapshot

    def latest(self, max_age: float | None = None) -> StoreSnapshot:
        """For readers: while the store is out of reach, the last snapshot stays up.

        A remote store is asked only when the snapshot is older than `max_age` (by default its `poll_seconds`), and
        then in the background, with the one reader who noticed waiting a moment.
        """
        if self._remote is None:
            with suppress(UnavailableError):
                self.refresh()
            return self._snapshot
        limit = self._remote.poll_seconds if max_age is None else min(max_age, self._remote.poll_seconds)
        if time.monotonic() - self._asked_at >= limit and self._polling.acquire(blocking=False):
            (poll := threading.Thread(target=self._poll, name="store-poll", daemon=True)).start()
            poll.join(0 if self._fault else _READER_SECONDS)
        return self._snapshot

    def update(self, message: str, change: Callable[[Edit], T], lane: Lane = "public") -> T:
        """Commit what `change` does to the newest snapshot. It is called again if another writer got in first.

        Updates that wait at the same time share a commit, so `change` may run on another caller's thread.
        """
        item = PendingChange(message, change, lane)
        with self._arriving:
            self._waiting.append(item)
        try:
            with self._writing:
                while not item.done:
                    self._write()
        finally:
            with self._arriving:
                self._waiting.remove(item)
        if item.error is not None:
            raise item.error
        return item.result

    @contextmanager
    def preparing_update(self) -> Iterator[None]:
        """Wraps the grading before an update, so that a commit to the Hub can wait a little and include it."""
        with self._arriving:
            self._expected += 1
        try:
            yield
        finally:
            with self._arriving:
                self._expected -= 1
                self._arriving.notify_all()

    @contextmanager
    def as_folder(self, snapshot: StoreSnapshot) -> Iterator[str]:
        """A local folder with the card and the shards, for `datasets`, which may serve an old copy of a repo."""
        if self._remote is None:
            yield self.store.location
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            files = {path: shard.with_records([]) for path, shard in snapshot.shards.items()}
            for path, data in (files | {layout.CARD: self._read(layout.CARD, snapshot.revision) or b""}).items():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(data)
            yield folder

    def raw(self, row: Row) -> bytes:
        """A row's raw file, checked against its id."""
        data = self.store.read(layout.raw_path(row))
        if data is None or layout.id_of(data) != row.id:
            raise corrupt_raw(row, missing=data is None)
        return data

    def corpus(self, digest: str) -> bytes:
        """The stored snapshot of a suite's version, checked against its digest."""
        path = layout.corpus_path(digest)
        data = self.store.read(path)
        if data is None or layout.digest_of(data) != digest:
            raise UnavailableError(
                "corrupt_corpus", f"{path} is missing or does not match its digest. The operator has to restore it."
            )
        return data

    def _poll(self) -> None:
        try:
            with suppress(UnavailableError):
                self.refresh()
        finally:
            self._polling.release()

    def _read(self, path: str, revision: str) -> bytes | None:
        return self._remote.read_at(path, revision) if self._remote else self.store.read(path)

    def _catch_up(self) -> None:
        snapshot = self._snapshot
        # A folder is read again until its revision holds still, so that half of another's commit is never served.
        for _ in range(1 if self._remote else 5):
            head = self.store.head()
            if head.revision == snapshot.revision:
                break
            snapshot = self._load(head, snapshot)
        self._snapshot = snapshot

    def _load(self, head: StoreHead, old: StoreSnapshot) -> StoreSnapshot:
        read = partial(self._read, revision=head.revision)
        if (marker := read(layout.MARKER)) is None:
            raise UnavailableError("store_unavailable", f"The store's {layout.MARKER} is gone. Restore the store.")
        try:
            _check_format(marker, "the store")
        except InputError as error:
            raise UnavailableError(error.code, error.message) from None
        due = [path for path, version in head.shards.items() if old.shards.get(path, NO_SHARD).version != version]
        with ThreadPoolExecutor(8) as pool:
            fetched = pool.map(read, due) if self._remote and len(due) > 2 else map(read, due)
            parsed = {
                path: Shard.parse(path, head.shards[path], data or b"", old.shards.get(path))
                for path, data in zip(due, fetched, strict=True)
            }
        shards = {path: parsed.get(path) or old.shards[path] for path in head.shards}
        changed = {path.split("/")[0] for path in (*due, *old.shards.keys() - shards.keys())}
        rows, requests = old.rows, old.requests
        if "results" in changed:
            rows = {r.id: r for shard in shards.values() for _, r in shard.lines if isinstance(r, Row)}
        if "requests" in changed:
            queue = [shard for path, shard in shards.items() if path.startswith("requests/")]
            requests = {r.id: r for shard in queue for _, r in shard.lines if isinstance(r, Request)}
        return StoreSnapshot(head.revision, shards, rows, requests, {path: read(path) or b"" for path in head.state})

    def _write(self) -> None:
        """Commit or fail at least the first of the waiting changes."""
        self._linger()
        deadline, pause = time.monotonic() + _CONFLICT_SECONDS, 0.03
        while True:
            with self._arriving:
                concerned = [item for item in self._waiting if not item.done]
            try:
                if concerned:
                    base = self.refresh()
                    batch = collect_batch(base, concerned, partial(self._admit, revision=base.revision))
                    concerned = batch.members
                    if batch.writers:
                        self._commit(batch)
                break
            except CommitConflict:
                if time.monotonic() < deadline:
                    time.sleep(random.uniform(0, pause))
                    pause = min(1.5 * pause, 0.5) if self._remote else pause
                    continue
                failure: Exception = UnavailableError(
                    "store_busy", "The store is too busy to take this change. Try again."
                )
            except Exception as error:
                failure = error
            for item in concerned:
                item.error = failure
            break
        for item in concerned:
            item.done = True

    def _linger(self) -> None:
        """Wait for a burst of uploads to share one commit, and longer when less of the commit budget is left."""
        with self._arriving:
            if self._remote is None or any(item.lane != "public" and not item.done for item in self._waiting):
                return
            self._arriving.wait_for(lambda: not self._expected, _GATHER_SECONDS)
        with suppress(UnavailableError):
            used = self._remote.admit("public", self._snapshot.revision) if self._fault is None else 0
            time.sleep(max(0.0, self._committed_at + used**2 - time.monotonic()))

    def _admit(self, lane: Lane, revision: str) -> None:
        if self.read_only:
            raise InputError("read_only", self.read_only)
        if self._remote:
            self._remote.admit(lane, revision)

    def _commit(self, batch: CommitBatch) -> None:
        base = batch.edit.base
        files = batch.edit.files | self._shards(batch.edit)
        head = None
        try:
            if self._remote:
                head = self._remote.commit_in(batch.lane, files, base.revision, batch.message)
            else:
                self.store.commit(files, base.revision, batch.message)
        except UnavailableError as error:
            self.write_fault = error.message
            raise
        self._committed_at, self.write_fault = time.monotonic(), None
        # What has been acknowledged must be on the board, even if the store goes down next.
        with suppress(UnavailableError):
            if head is None:
                self.refresh()
                return
            with self._reading:
                if self._snapshot.revision == base.revision:
                    self._snapshot = self._load(head, self._snapshot)

    def _shards(self, edit: Edit) -> dict[str, bytes]:
        grouped: dict[str, list[Row | Request]] = {}
        for record in edit.records:
            grouped.setdefault(layout.shard_path(record), []).append(record)
        files = {path: edit.base.shards.get(path, NO_SHARD).with_records(new) for path, new in grouped.items()}
        if rows := {row.suite: row for row in edit.records if isinstance(row, Row)}:
            held = self._read(layout.CARD, edit.base.revision)
            # `datasets` caches a repo by its revision, so there the card needs no new stamp.
            if not (self._remote and all(card.has_stamp(held, suite) for suite in rows)):
                files[layout.CARD] = card.render(held, {suite: row.to_line() for suite, row in rows.items()})
        return files


def corrupt_raw(row: Row, *, missing: bool) -> UnavailableError:
    """The error for a raw file that is missing or damaged."""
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
