"""Supervising a job's subprocesses: progress, the time limit, the memory cap and clean-up."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from submissions.settings import GB, ServiceSettings
from submissions.store.records import Progress
from submissions.worker.executors.interface import JobFailed, Report
from submissions.worker.executors.simulator import SimulatorProxy

STATUS, LOG = "status.json", "job.log"


@dataclass(frozen=True, slots=True)
class StepRunner:
    """Runs the steps of one job, each as a subprocess, under one deadline."""

    settings: ServiceSettings
    folder: Path
    report: Report
    deadline: float

    def step(
        self,
        stage: str,
        command: list[str],
        environment: dict[str, str],
        proxy: SimulatorProxy | None = None,
        evidence: Path | None = None,
    ) -> None:
        """Run `command`, or raise `JobFailed`. A command that writes `evidence` has succeeded even with status 1."""
        if proxy:
            command, environment = command + proxy.flags, environment | proxy.environment
        with child_process(command, environment, self.folder) as process:
            self._watch(process, stage)
        if process.returncode == 0 or (process.returncode == 1 and evidence and evidence.exists()):
            return
        error = read_status(self.folder).get("error")
        if error and proxy and (failure := proxy.failure_for(error["code"], error["message"])):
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
        settings, runs_model = self.settings, stage != "downloading"
        progress = Progress(stage="loading" if runs_model else stage)
        while process.poll() is None:
            if (status := read_status(self.folder)).get("total"):
                progress = Progress(stage=stage, done=status["done"], total=status["total"])
            self.report(progress)
            if time.monotonic() > self.deadline:
                # A slow download is no fault of the model's.
                code = "time_limit" if runs_model else "download_failed"
                raise self._failure(code, f"It reached the time limit of {settings.job_hours:g} hours while {stage}.")
            if runs_model and _memory(process) > settings.job_memory_gb * GB:
                raise self._failure("out_of_memory", f"It went over the memory cap of {settings.job_memory_gb:.3g} GB.")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)

    def _failure(self, code: str, reason: str) -> JobFailed:
        return JobFailed(code, reason, log_tail(self.folder))


@contextmanager
def child_process(command: list[str], environment: dict[str, str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Start `python -m COMMAND` with its log in `folder`. It is killed when this block or this process ends."""
    # The harness takes a model id for a path if such a folder exists, so its working directory is empty.
    (folder / "cwd").mkdir(exist_ok=True)
    (folder / STATUS).unlink(missing_ok=True)
    with (
        (folder / LOG).open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", "submissions.worker.executors.watchdog", *command],
            cwd=folder / "cwd",
            env=environment,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for the worker, or it would look like the job's own fault.
        ) as process,
    ):
        try:
            yield process
        finally:
            for member in _process_tree(process):
                with suppress(psutil.Error):
                    member.kill()


def read_status(folder: Path) -> dict[str, Any]:
    """The status file that a subprocess keeps in `folder`. Empty if it is absent or half written."""
    try:
        return json.loads((folder / STATUS).read_bytes())
    except (OSError, ValueError):
        return {}


def log_tail(folder: Path) -> str:
    """The last 64 KB of the log in `folder`."""
    with suppress(OSError), (folder / LOG).open("rb") as log:
        log.seek(max(0, log.seek(0, 2) - 2**16))
        return log.read().decode(errors="replace")
    return ""


def _process_tree(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    if process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            return [parent, *parent.children(recursive=True)]
    return []


def _memory(process: subprocess.Popen[bytes]) -> int:
    """Resident memory, less mapped files (the checkpoint), which the system can drop at will."""
    total = 0
    for member in _process_tree(process):
        with suppress(psutil.Error):
            memory = member.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total
