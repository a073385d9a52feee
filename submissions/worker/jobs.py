"""Taking requests from the queue and seeing each one to its end."""

import logging
import secrets
import shutil
import threading
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from submissions import intake, queue
from submissions.records import Progress, Request
from submissions.settings import Settings
from submissions.store.layout import id_of
from submissions.store.table import Table
from submissions.worker.executor import Executor, JobFailed, Report
from submissions.worker.privacy import scrub
from submissions.worker.weights import is_locked
from tooluse1 import suites
from tooluse1.errors import InputError, ToolUseError, UnavailableError

log = logging.getLogger(__name__)

_KEEP_SECONDS = 14 * 86_400


class _Stopping(Exception):
    pass


class Worker:
    def __init__(self, settings: Settings, table: Table, executor: Executor) -> None:
        self._settings = settings
        self._table = table
        self._executor = executor
        self._stopping = threading.Event()

    def drain(self) -> list[Request]:
        """Run requests, one at a time, until none is ready. Returns each as it stands after its run."""
        ran = []
        while not self._stopping.is_set() and (request := self.run_next()):
            ran.append(request)
        return ran

    def stop(self) -> None:
        self._stopping.set()

    def run_next(self) -> Request | None:
        try:
            queue.reclaim(self._table, self._settings, self._orphaned)
            for request in queue.waiting(self._table.refresh()):
                if request.kind != "evaluate" or request.suite not in suites.NAMES:
                    continue  # Left for a newer worker.
                # Held for as long as the lease, so that a free lock under this machine's lease means a dead worker.
                with suppress(Timeout), FileLock(self._folder(request).with_suffix(".lock"), timeout=0):
                    if claimed := queue.claim(self._table, self._settings, request.id, self._machine):
                        return self._see_through(claimed)
        except OSError as error:
            raise UnavailableError(
                "work_dir_unavailable",
                f"The worker cannot use {self._settings.work_dir} ({error.strerror}). Free some space there, or set "
                "TOOLUSE1_WORK_DIR to a writable folder.",
            ) from error
        return None

    def _see_through(self, claimed: Request) -> Request:
        log.info("Evaluating %s on %s (request %s).", claimed.model, claimed.suite, claimed.id)
        try:
            try:
                row = queue.finish(self._table, claimed, self._evaluate(claimed))
                log.info("%s scored %.3f (submission %s).", claimed.model, row.score, row.id)
            except JobFailed as failed:
                reason, tail = (
                    scrub(text, self._settings) for text in (failed.failure.reason, failed.failure.log_tail)
                )
                tail = "\n".join(tail.strip().split("\n")[-30:])[-3000:]
                failure = failed.failure.replace(reason=reason[:1000], log_tail=tail)
                log.warning("Request %s: %s", claimed.id, failure.reason)
                queue.fail(self._table, self._settings, claimed, failure, passing=failed.passing)
            except _Stopping:
                queue.release(self._table, claimed)
            except KeyboardInterrupt:
                queue.release(self._table, claimed)
                raise
        except queue.LeaseLost:
            log.warning("Request %s is no longer this worker's, so its run is dropped.", claimed.id)
        request = self._table.latest().requests.get(claimed.id, claimed)
        # Hours of outputs outlast any other failure, so that the next run of this request resumes.
        if request.state == "finished" or (request.failure and request.failure.code == "invalid_result"):
            shutil.rmtree(self._folder(claimed), ignore_errors=True)
        self._sweep()
        return request

    def _sweep(self) -> None:
        """Delete what failed jobs left, once nobody has come back for it."""
        for folder in (self._settings.work_dir / "jobs").iterdir():
            with suppress(OSError):  # A lock's timeout is one too.
                if folder.is_dir() and folder.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    with FileLock(folder.with_suffix(".lock"), timeout=0):
                        shutil.rmtree(folder)

    def _evaluate(self, request: Request) -> intake.Candidate:
        folder = self._folder(request)
        # A result that the store could not take waits here, and is not computed again.
        kept = folder / "finished.json"
        try:
            if suites.load(request.suite).digest != request.digest:
                raise JobFailed("suite_changed", f"The suite {request.suite} has changed since this was requested.")
            if kept.exists():
                return self._examine(request, kept.read_bytes())
            folder.mkdir(parents=True, exist_ok=True)
            data = self._executor.run(request, folder, self._reporter(request))
            with suppress(OSError):
                (draft := folder / "finished.draft").write_bytes(data)
                draft.replace(kept)
            return self._examine(request, data)
        except (JobFailed, queue.LeaseLost, _Stopping):
            raise
        except ToolUseError as error:
            raise JobFailed(error.code, error.message) from error
        except Exception as error:
            # Whatever went wrong, the request must not be left running with no reason.
            log.exception("The worker failed on request %s.", request.id)
            raise JobFailed("worker_error", f"The worker failed: {type(error).__name__}: {error}") from error

    def _examine(self, request: Request, data: bytes) -> intake.Candidate:
        try:
            candidate = intake.examine(data, self._settings.limits)
        except InputError as error:
            raise JobFailed("invalid_result", f"The run's results file was refused. {error.message}") from error
        for name in ("model", "revision", "suite", *(() if request.dtype == "auto" else ("dtype",))):
            if (found := candidate.columns[name]) != getattr(request, name):
                raise JobFailed("invalid_result", f"The run's results file names another {name}: {found!r}.")
        return candidate

    def _reporter(self, claimed: Request) -> Report:
        """Progress is stored when it changes, but not too often, and every store of it renews the lease."""
        stored, stored_at = claimed.progress, time.monotonic()

        def report(progress: Progress) -> None:
            nonlocal stored, stored_at
            if self._stopping.is_set():
                raise _Stopping
            age = time.monotonic() - stored_at
            if age >= self._settings.lease_seconds / 3 or (
                progress != stored and age >= self._settings.progress_seconds
            ):
                # The job goes on while the store is out of reach.
                with suppress(UnavailableError):
                    queue.renew(self._table, self._settings, claimed, progress)
                    stored, stored_at = progress, time.monotonic()

        return report

    def _orphaned(self, request: Request) -> bool:
        if request.lease is None or request.lease.machine != self._machine:
            return False
        return not is_locked(self._folder(request).with_suffix(".lock"))

    def _folder(self, request: Request) -> Path:
        """The same when a failed request is made again, but never shared with another store's."""
        first_made = request.history[0].at if request.history else request.submitted_at
        made = id_of(f"{self._table.store.location!a} {first_made}".encode())
        return self._settings.work_dir / "jobs" / f"{request.id}-{made[:8]}"

    @cached_property
    def _machine(self) -> str:
        """Names the work folder. It is random because leases are public, and a host's name may not be."""
        path = self._settings.work_dir / "machine"
        (self._settings.work_dir / "jobs").mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists() or not path.read_bytes():
                path.write_text(secrets.token_hex(8), encoding="ascii")
            return path.read_text(encoding="ascii")
