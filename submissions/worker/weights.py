"""Keeping the worker's downloads under a disk budget.

They go into the ordinary Hub cache, so nothing that is already there is fetched twice. A note is made of the files
that were absent before each download, and only those are ever deleted.
"""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from submissions.records import Request
from submissions.settings import GB, Settings
from submissions.store.layout import id_of


class Downloads:
    def __init__(self, settings: Settings) -> None:
        self._cache = settings.hub_cache
        self._notes = settings.work_dir / "downloads"
        self._budget = settings.download_budget_gb * GB

    def snapshot(self, request: Request) -> Path:
        return self._cache / f"models--{request.model.replace('/', '--')}" / "snapshots" / request.revision

    def missing(self, request: Request) -> list[str]:
        return [name for name in request.files if not (self.snapshot(request) / name).exists()]

    @contextmanager
    def keeping(self, request: Request) -> Iterator[None]:
        """Make room for a model, and keep every worker on this machine from evicting it meanwhile."""
        self._notes.mkdir(parents=True, exist_ok=True)
        snapshot = self.snapshot(request)
        note = self._notes / f"{id_of(bytes(snapshot))}.json"
        try:
            with FileLock(note.with_suffix(f".{secrets.token_hex(4)}.pin")):
                with FileLock(self._notes / "lock"):
                    missing = self.missing(request)
                    if ours := sorted({*_read(note)[1], *missing}):
                        draft = note.with_suffix(".draft")
                        draft.write_text(json.dumps([str(snapshot), ours]), encoding="utf-8")
                        draft.replace(note)
                self._evict(room=2 * (request.parameters or 0) if missing else 0)
                yield
        finally:
            with suppress(OSError):  # Tidying up must not cost a finished result.
                self._evict(room=0)

    def _evict(self, room: int) -> None:
        """Least recently used first."""
        with FileLock(self._notes / "lock"):
            notes = sorted(self._notes.glob("*.json"), key=lambda note: note.stat().st_mtime_ns)
            sizes = {note: _size(*_read(note)) for note in notes}
            for note in notes:
                if not self._in_use(note) and sum(sizes.values()) + room > self._budget:
                    _delete(*_read(note))
                    note.unlink()
                    del sizes[note]

    def _in_use(self, note: Path) -> bool:
        for pin in self._notes.glob(f"{note.stem}.*.pin"):
            if is_locked(pin):
                return True
            pin.unlink(missing_ok=True)
        return False


def is_locked(path: Path) -> bool:
    """The system frees a dead process's locks, so this tells a live owner from a dead one."""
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
