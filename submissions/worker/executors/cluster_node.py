"""The part of a job that runs on a cluster's node, as a Ray actor: the local executor, on the GPU that Ray shows it."""

import os
import secrets
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from submissions.settings import ServiceSettings, variable
from submissions.store.records import Progress, Request
from submissions.worker.executors.interface import JobFailed
from submissions.worker.executors.local import RESULTS, LocalExecutor
from submissions.worker.executors.process import log_tail
from submissions.worker.privacy import scrub
from submissions.worker.weights import is_locked
from tooluse1.core.errors import ToolUseError

CHECKPOINT = f"{RESULTS}.checkpoint"
"""It is copied to the worker as it grows, so that a job outlives its node."""

_NODES_OWN = ("work_dir", "hub_cache", "job_memory_gb", "download_budget_gb")
_COPIED_BYTES_PER_SECOND = 2**19


class NodeJob:
    """The Ray actor that runs one job. The driver calls `start` once, and then `poll` until the job ends."""

    def __init__(self) -> None:
        self._progress = Progress(stage="starting")
        self._settings = ServiceSettings()
        self._folder: Path | None = None
        self._log = ""
        self._copied_size = -1
        self._next_copy = 0.0

    def start(self, order: dict[str, Any], private: dict[str, str | None], files: dict[str, bytes]) -> None:
        self._ending = ThreadPoolExecutor(1).submit(self._run, order, private, files)

    def poll(self) -> dict[str, Any]:
        """The "output", the "failure" or the "progress", and the "log" and the "checkpoint" if they have changed."""
        if self._ending.done():
            return self._ending.result()
        update: dict[str, Any] = {"progress": self._progress.model_dump()}
        if self._folder and (log := log_tail(self._folder)) != self._log:
            self._log, update["log"] = log, scrub(log, self._settings)
        if self._folder and time.monotonic() >= self._next_copy:
            with suppress(OSError):
                if (checkpoint := self._folder / CHECKPOINT).stat().st_size != self._copied_size:
                    update["checkpoint"] = checkpoint.read_bytes()
                    self._copied_size = len(update["checkpoint"])
                    self._next_copy = time.monotonic() + self._copied_size / _COPIED_BYTES_PER_SECOND
        return update

    def _run(self, order: dict[str, Any], private: dict[str, str | None], files: dict[str, bytes]) -> dict[str, Any]:
        settings, token = self._settings, private.pop("hub_token")
        try:
            own = {name: value for name in _NODES_OWN if (value := os.environ.get(variable(name), "").strip())}
            self._settings = settings = ServiceSettings.model_validate(order["settings"] | own | private)
            executor = LocalExecutor(settings, order["harness"], hub_token=token)
            return self._in_scratch(settings, executor, Request.model_validate(order["request"]), files)
        except ToolUseError as error:
            return _failure(settings, error.code, error.message)
        except Exception as error:
            # Raised, it would be written to Ray's logs unscrubbed.
            return _failure(settings, "worker_error", f"The cluster's node failed: {type(error).__name__}: {error}")

    def _in_scratch(
        self, settings: ServiceSettings, executor: LocalExecutor, request: Request, files: dict[str, bytes]
    ) -> dict[str, Any]:
        (root := settings.work_dir / "node").mkdir(parents=True, exist_ok=True)
        folder = root / secrets.token_hex(8)
        with FileLock(folder.with_suffix(".lock")):
            for left in root.iterdir():
                # A job that is cancelled gets no time to tidy up.
                if left.is_dir() and not is_locked(left.with_suffix(".lock")):
                    _remove(left)
            folder.mkdir()
            for name, data in files.items():
                (folder / name).write_bytes(data)
            self._folder, checkpoint = folder, folder / CHECKPOINT
            try:
                ending: dict[str, Any] = {"output": executor.run(request, folder, self._report)}
            except JobFailed as failed:
                ending = _failure(settings, failed.failure.code, failed.failure.reason, failed.failure.log_tail)
            ending["log"] = scrub(log_tail(folder), settings)
            ending["checkpoint"] = checkpoint.read_bytes() if checkpoint.exists() else b""
        _remove(folder)
        return ending

    def _report(self, progress: Progress) -> None:
        self._progress = progress


def _failure(settings: ServiceSettings, code: str, reason: str, tail: str = "") -> dict[str, Any]:
    """Scrubbed here, since the worker knows neither this node's folders nor its secrets."""
    return {"failure": {"code": code, "reason": scrub(reason, settings), "log_tail": scrub(tail, settings)}}


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
