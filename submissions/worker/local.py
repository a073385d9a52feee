"""Running a job on this machine: one subprocess to download, and one to evaluate."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from submissions.records import Progress, Request
from submissions.settings import GB, Settings
from submissions.worker.executor import JobFailed, Report
from submissions.worker.privacy import download_environment, model_environment
from submissions.worker.simulator import Relay, relay_for
from submissions.worker.weights import Downloads
from tooluse1 import suites
from tooluse1.suites.base import Suite

_STATUS, _LOG = "status.json", "job.log"


class LocalExecutor:
    def __init__(self, settings: Settings, harness: str = "tooluse1") -> None:
        """`harness` is the module whose `run` command is used."""
        self._settings = settings
        self._harness = harness
        self._downloads = Downloads(settings)

    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        settings, output, status = self._settings, folder / "results.json", folder / _STATUS
        # The harness takes a model id for a path if such a folder exists, so its working directory is empty.
        (folder / "cwd").mkdir(exist_ok=True)
        job = _Job(settings, folder, report, deadline=time.monotonic() + settings.job_hours * 3600)
        suite = suites.load(request.suite)
        with self._downloads.keeping(request):
            missing = self._downloads.missing(request)
            grader_needs_files = type(suite).prefetch is not Suite.prefetch
            if missing or grader_needs_files:
                (file_list := folder / "files.json").write_text(json.dumps(missing), encoding="utf-8")
                command = ["submissions.worker.download", request.model, request.revision, request.suite]
                command += [str(status), str(file_list)]
                job.step("downloading", command, download_environment(settings))
            command = [self._harness, "run", "--model", request.model, "--revision", request.revision]
            command += ["--dtype", request.dtype, "--suite", request.suite]
            command += ["--output", str(output), "--resume", "--status-file", str(status)]
            with relay_for(settings, suite) as relay:
                job.step("evaluating", command, model_environment(settings, folder), relay)
        return output.read_bytes()


@dataclass(frozen=True, slots=True)
class _Job:
    settings: Settings
    folder: Path
    report: Report
    deadline: float

    def step(self, stage: str, command: list[str], environment: dict[str, str], relay: Relay | None = None) -> None:
        if relay:
            command, environment = command + relay.flags, environment | relay.environment
        (self.folder / _STATUS).unlink(missing_ok=True)
        with (
            (self.folder / _LOG).open("wb") as log,
            subprocess.Popen(
                [sys.executable, "-m", "submissions.worker.tether", *command],
                cwd=self.folder / "cwd",
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C is for the worker, or it would look like the job's own fault.
            ) as process,
        ):
            try:
                self._watch(process, stage)
            finally:
                _kill(process)
        if process.returncode == 0:
            return
        error = self._status().get("error")
        if error and relay and (failure := relay.blame(error["code"], error["message"])):
            raise failure
        if process.returncode == 2:
            # Bad input may be a checkpoint from before an upgrade, which the next attempt must not meet again.
            for path in self.folder.glob("results.*"):
                path.unlink()
        if error:
            raise self._failure(error["code"], error["message"])
        if process.returncode < 0:
            raise self._failure(
                "crashed", f"The job was killed by signal {-process.returncode}, often a sign of too little memory."
            )
        raise self._failure("crashed", f"The job stopped with exit status {process.returncode}.")

    def _watch(self, process: subprocess.Popen[bytes], stage: str) -> None:
        settings = self.settings
        progress = Progress(stage="loading" if stage == "evaluating" else stage)
        while process.poll() is None:
            if (status := self._status()).get("total"):
                progress = Progress(stage=stage, done=status["done"], total=status["total"])
            self.report(progress)
            if time.monotonic() > self.deadline:
                # A slow download is no fault of the model's.
                code = "time_limit" if stage == "evaluating" else "download_failed"
                raise self._failure(code, f"It reached the time limit of {settings.job_hours:g} hours while {stage}.")
            if stage == "evaluating" and _memory(process) > settings.job_memory_gb * GB:
                raise self._failure("out_of_memory", f"It went over the memory cap of {settings.job_memory_gb:.3g} GB.")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)

    def _status(self) -> dict[str, Any]:
        try:
            return json.loads((self.folder / _STATUS).read_bytes())
        except (OSError, ValueError):
            return {}

    def _failure(self, code: str, reason: str) -> JobFailed:
        with (self.folder / _LOG).open("rb") as log:
            log.seek(max(0, log.seek(0, 2) - 2**16))
            return JobFailed(code, reason, log.read().decode(errors="replace"))


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    if process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            return [parent, *parent.children(recursive=True)]
    return []


def _memory(process: subprocess.Popen[bytes]) -> int:
    """Resident memory, less mapped files (the checkpoint), which the system can drop at will."""
    total = 0
    for member in _family(process):
        with suppress(psutil.Error):
            memory = member.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


def _kill(process: subprocess.Popen[bytes]) -> None:
    for member in _family(process):
        with suppress(psutil.Error):
            member.kill()
