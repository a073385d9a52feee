"""Evicting the worker's downloads, least recently used first, to keep them under a disk budget.

They go into the ordinary Hub cache, so nothing that is already there is fetched twice. A note is made of the files that
were absent before each download, and only those are ever deleted.
"""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from submissions.settings import GB, ServiceSettings
from submissions.store.layout import id_of
from submissions.store.records import Request
from tooluse1.core.files import write_atomically


class DownloadCache:
    """The part of the Hub cache that this machine's workers downloaded."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._cache = settings.hub_cache
        self._notes = settings.work_dir / "downloads"
        self._budget = settings.download_budget_gb * GB

    def snapshot(self, request: Request) -> Path:
        return self._cache / f"models--{request.model.replace('/', '--')}" / "snapshots" / request.revision

    def missing(self, request: Request) -> list[str]:
        """The request's files that are not in the cache."""
        return [name for name in request.files if not (self.snapshot(request) / name).exists()]

    @contextmanager
    def pinned(self, request: Request) -> Iterator[None]:
        """Make room for a model, and keep every worker on this machine from evicting it meanwhile."""
        self._notes.mkdir(parents=True, exist_ok=True)
        snapshot = self.snapshot(request)
        note = self._notes / f"{id_of(bytes(snapshot))}.json"
        try:
            with ExitStack() as held:
                # Pinned under the lock, or another job could find the pin not yet locked and delete it as a dead one.
                with FileLock(self._notes / "lock"):
                    missing = self.missing(request)
                    coming = (2 * (request.parameters or 0) or request.weight_bytes or 0) if missing else 0
                    pin = note.with_suffix(f".{secrets.token_hex(4)}-{coming}.pin")
                    held.enter_context(FileLock(pin))
                    if ours := sorted({*_read(note)[1], *missing}):
                        write_atomically(note, json.dumps([str(snapshot), ours]).encode(), durable=False)
                self._evict(own=pin)
                yield
        finally:
            with suppress(OSError):  # Tidying up must not cost a finished result.
                self._evict()

    def _evict(self, own: Path | None = None) -> None:
        """Least recently used first. A download that is under way counts at the size that it will have."""
        with FileLock(self._notes / "lock"):
            notes = sorted(self._notes.glob("*.json"), key=lambda note: note.stat().st_mtime_ns)
            pins = {note: self._pins(note) for note in notes}
            sizes = {note: max([_size(*_read(note)), *pins[note].values()]) for note in notes}
            # Revisions share blobs and folders, which another job may be about to link to.
            busy = {_read(note)[0].parent for note in notes if pins[note].keys() - {own}}
            for note in notes:
                snapshot, names = _read(note)
                if not pins[note] and snapshot.parent not in busy and sum(sizes.values()) > self._budget:
                    _delete(snapshot, names)
                    note.unlink()
                    del sizes[note]

    def _pins(self, note: Path) -> dict[Path, int]:
        """Each live job's pin on a model, with the bytes that it expects to download."""
        live = {}
        for pin in self._notes.glob(f"{note.stem}.*.pin"):
            if is_locked(pin):
                live[pin] = int(pin.stem.partition("-")[2] or 0)
            else:
                pin.unlink(missing_ok=True)
        return live


def is_locked(path: Path) -> bool:
    """Whether a live process holds this lock. The system frees the locks of a dead one."""
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def _read(note: Path) -> tuple[Path, list[str]]:
    try:
        snapshot, names = json.loads(note.read_bytes())
    except (FileNotFoundError, ValueError):
        return Path(), []
    return Path(snapshot), names


def _size(snapshot: Path, names: list[str]) -> int:
    return sum(path.stat().st_size for name in names if (path := snapshot / name).exists())


def _delete(snapshot: Path, names: list[str]) -> None:
    if not names:
        return
    repo = snapshot.parent.parent
    blobs = {path.resolve() for name in names if (path := snapshot / name).is_symlink()}
    for name in names:
        (snapshot / name).unlink(missing_ok=True)
    # Revisions share the blobs of equal files.
    for blob in blobs - {path.resolve() for path in snapshot.parent.rglob("*")}:
        if blob.parent == (repo / "blobs").resolve():
            blob.unlink(missing_ok=True)
    for folder in (snapshot, repo):
        if not any(path.is_symlink() or path.is_file() for path in folder.rglob("*")):
            shutil.rmtree(folder, ignore_errors=True)
