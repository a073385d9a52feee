"""The work folder: where a job keeps its checkpoint, and where a result waits until the store has taken it."""

import os
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock

from submissions.store.layout import id_of
from submissions.store.records import Request
from submissions.worker.executors.process import log_tail
from submissions.worker.weights import is_locked
from tooluse1.core.files import write_atomically

_KEEP_SECONDS = 14 * 86_400
_RESULT = "finished.json"


def rented_job() -> str | None:
    """The id of the Hugging Face Job that this worker was rented as. Other schedulers set JOB_ID too."""
    return os.environ.get("JOB_ID") if os.environ.get("TOOLUSE1_RENTED") == "1" else None


class JobFolders:
    """Each job's folder, lock and undelivered result, under the worker's work folder."""

    def __init__(self, work_dir: Path, store: str) -> None:
        self._work_dir, self._jobs, self._store = work_dir, work_dir / "jobs", store
        self._unwritten: dict[str, bytes] = {}

    @cached_property
    def machine(self) -> str:
        """This worker's id in leases. It is random because leases are public, and a host's name may be private."""
        self._jobs.mkdir(parents=True, exist_ok=True)
        if job := rented_job():
            return f"job-{job}"  # So that whoever rented this machine can tell when it is gone.
        path = self._work_dir / "machine"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists() or not path.read_bytes():
                path.write_text(secrets.token_hex(8), encoding="ascii")
            return path.read_text(encoding="ascii")

    def of(self, request: Request) -> Path:
        """A job's folder. A repeated request gets the same one, and another store or seed never does."""
        first_made = request.history[0].at if request.history else request.submitted_at
        made = id_of(f"{self._store!a} {request.submitted_at if request.follow_up else first_made}".encode())
        return self._jobs / f"{request.id}-{made[:8]}"

    def lock(self, request: Request) -> BaseFileLock:
        """Held for as long as the lease, so that a free lock under this machine's lease means a dead worker."""
        return FileLock(self.of(request).with_suffix(".lock"), timeout=0, thread_local=False)

    def is_abandoned(self, request: Request) -> bool:
        """Whether the request is leased to this machine, but no live process holds its lock."""
        if request.lease is None or request.lease.machine != self.machine:
            return False
        return not is_locked(self.of(request).with_suffix(".lock"))

    def keep(self, request: Request, data: bytes) -> None:
        """Save a result until the store has taken it."""
        folder = self.of(request)
        try:
            write_atomically(folder / _RESULT, data)
        except OSError:
            # The disk that is too full for the store may be this one too.
            self._unwritten[folder.name] = data

    def has_result(self, request: Request) -> bool:
        return (folder := self.of(request)).name in self._unwritten or (folder / _RESULT).exists()

    def result(self, request: Request) -> bytes:
        folder = self.of(request)
        return self._unwritten[folder.name] if folder.name in self._unwritten else (folder / _RESULT).read_bytes()

    def log(self, request: Request) -> str:
        """The end of the job's log."""
        return log_tail(self.of(request))

    def clear(self, request: Request) -> None:
        self._unwritten.pop(self.of(request).name, None)
        shutil.rmtree(self.of(request), ignore_errors=True)

    def sweep(self, requests: Iterable[Request]) -> None:
        """Delete the folders of failed jobs after two weeks. A result stays until it is published."""
        finished = {request.id for request in requests if request.state == "finished"}
        for folder in self._jobs.iterdir():
            with suppress(OSError):  # A lock's timeout is one too.
                old = folder.is_dir() and folder.stat().st_mtime < time.time() - _KEEP_SECONDS
                if old and (folder.name[:16] in finished or not (folder / _RESULT).exists()):
                    with FileLock(folder.with_suffix(".lock"), timeout=0):
                        shutil.rmtree(folder)
