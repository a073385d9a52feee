"""A store in a local folder, shared by any number of processes.

A commit of several files is made atomic by a write-ahead journal. The files are staged first, and the commit takes
effect when its journal is renamed into place. If the writer dies after that, the next process finishes moving them.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from submissions.store import layout
from submissions.store.base import CommitConflict, StoreHead
from tooluse1.core.errors import InputError, UnavailableError

_LOCK, _STAGING = ".lock", ".staging"
_NOT_CONTENT = {_LOCK, _STAGING, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".git", ".gitattributes"}


class FolderStore:
    """The `Store` for a local folder."""

    def __init__(self, root: Path) -> None:
        if root.is_file():
            raise InputError("not_a_store", f"{root} is a file. Set TOOLUSE1_STORE to a store or an empty folder.")
        self.root = root
        self.location = str(root)
        self._staging = root / _STAGING
        self._journal = self._staging / "journal.json"

    def head(self) -> StoreHead:
        with self._translated("read"):
            head = self._scan()
            if not self._journal.exists():
                return head
            with self._locked():
                return self._scan()

    def read(self, path: str) -> bytes | None:
        with self._translated("read"):
            try:
                return (self.root / path).read_bytes()
            except FileNotFoundError:
                return None

    def is_empty(self) -> bool:
        with self._translated("read"):
            return not self.root.exists() or all(entry.name in _NOT_CONTENT for entry in self.root.iterdir())

    def paths(self) -> list[str]:
        self.head()  # Finishes a commit whose writer died.
        found, folders = [], [""]
        with self._translated("read"):
            while folders:
                folder = folders.pop()
                for entry in _entries(self.root / folder):
                    if entry.name not in _NOT_CONTENT and entry.is_dir():
                        folders.append(f"{folder}{entry.name}/")
                    elif entry.name not in _NOT_CONTENT:
                        found.append(folder + entry.name)
        return sorted(found)

    def commit(self, files: Mapping[str, bytes | None], parent: str, message: str) -> None:
        with self._translated("written"):
            _make_folder(self.root)
            with self._locked():
                if self._scan().revision != parent:
                    raise CommitConflict
                try:
                    self._stage(files)
                except OSError:
                    if not self._journal.exists():
                        shutil.rmtree(self._staging, ignore_errors=True)
                    raise
                self._apply()

    def _scan(self) -> StoreHead:
        """The revision comes from the files themselves, so a repair or a restore by hand moves it too."""
        versions = {}
        suites = [f"results/{entry.name}/" for entry in _entries(self.root / "results")]
        for folder in ("", "requests/", "state/", *suites):
            for entry in _entries(self.root / folder):
                path = folder + entry.name
                if path == layout.MARKER or layout.is_shard(path) or layout.is_state(path):
                    with suppress(FileNotFoundError):
                        stat = os.stat(entry)  # noqa: PTH116  On Windows, `entry.stat()` may be out of date.
                        versions[path] = f"{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}"
        versions = dict(sorted(versions.items()))
        revision = hashlib.sha256(json.dumps(versions).encode()).hexdigest()
        state = {path: version for path, version in versions.items() if path.startswith("state/")}
        shards = {path: version for path, version in versions.items() if "/" in path and path not in state}
        return StoreHead(revision, shards, state)

    def _stage(self, files: Mapping[str, bytes | None]) -> None:
        _make_folder(self._staging)
        for number, (path, data) in enumerate(files.items()):
            if data is not None:
                target = self.root / path
                _make_folder(target.parent)
                # The file system's clock is coarse, and two versions of a file must never look alike.
                after = target.stat().st_mtime_ns + 1000 if target.exists() else 0
                _write(self._staging / str(number), data, max(time.time_ns(), after))
        draft = self._staging / "draft"
        _write(draft, json.dumps([[path, data is not None] for path, data in files.items()]).encode(), time.time_ns())
        _sync_folder(self._staging)
        draft.replace(self._journal)
        _sync_folder(self._staging)

    def _apply(self) -> None:
        """Safe to repeat: a staged file that is gone has already been moved."""
        for number, (path, written) in enumerate(json.loads(self._journal.read_bytes())):
            staged, target = self._staging / str(number), self.root / path
            if not written:
                target.unlink(missing_ok=True)
            elif staged.exists():
                _replace(staged, target)
            if target.parent.is_dir():
                _sync_folder(target.parent)
        self._journal.unlink()
        _sync_folder(self._staging)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock(self.root / _LOCK).acquire(timeout=30, poll_interval=0.005):
            if self._journal.exists():
                self._apply()
            yield

    @contextmanager
    def _translated(self, verb: str) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            raise UnavailableError("store_busy", "Another process holds the store's lock. Try again.") from error
        except OSError as error:
            # Visitors read this, so it leaves the path out.
            cause = error.strerror or type(error).__name__
            raise UnavailableError(
                "store_unavailable",
                f"The store cannot be {verb} ({cause}). Try again once its disk has room and its folder is accessible.",
            ) from error


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _write(path: Path, data: bytes, modified_ns: int) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.utime(path, ns=(modified_ns, modified_ns))


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a reader has the target open.
    for _ in range(50 if os.name == "nt" else 0):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.02)
    source.replace(target)


def _make_folder(path: Path) -> None:
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync_folder(path.parent)


def _sync_folder(path: Path) -> None:
    if os.name != "nt":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
