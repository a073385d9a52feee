"""Running jobs on a Ray cluster, one for each GPU.

Ray is imported only by the subprocesses of `cluster_driver`, because it ends a process whose cluster has gone, and this
one may be serving the site.
"""

import importlib.util
import json
import logging
import secrets
import shutil
import subprocess
import threading
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from huggingface_hub import get_token

from submissions.settings import ServiceSettings
from submissions.store.records import Progress, Request
from submissions.worker.executors.interface import JobFailed, JobInterrupted, Report
from submissions.worker.executors.process import child_process, log_tail, read_status
from submissions.worker.privacy import driver_environment, scrub
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError

log = logging.getLogger(__name__)

ORDER, OUTPUT, SECRETS = "order.json", "output.json", "TOOLUSE1_JOB_SECRETS"
"""What a driver is told, what it brings back, and the variable that holds what must not be written to a file."""

_DRIVER = "submissions.worker.executors.cluster_driver"
_CONNECT_SECONDS, _STALE_SECONDS = 120, 15
_SHARED = {"job_hours", "job_memory_gb", "download_budget_gb", "work_dir", "hub_cache", "hub_endpoint"}


class RayExecutor:
    """The `Executor` for a Ray cluster."""

    def __init__(self, settings: ServiceSettings, harness: str = "tooluse1") -> None:
        if importlib.util.find_spec("ray") is None:
            raise InputError(
                "invalid_setting",
                "TOOLUSE1_EXECUTOR=ray needs Ray, which is not installed. Run: pip install 'tooluse1[ray]'",
            )
        # Given "local", Ray would start a cluster of its own for every job.
        if settings.ray_address in (None, "", "local"):
            raise InputError(
                "invalid_setting",
                "TOOLUSE1_EXECUTOR=ray needs RAY_ADDRESS. Set it to the cluster's HOST:PORT, or to auto on one of its "
                "nodes.",
            )
        self._settings = settings
        self._harness = harness
        self._environment = driver_environment(settings) | {"RAY_ADDRESS": str(settings.ray_address)}
        self._watcher = _NodeWatcher(settings, self._environment)
        self._has_had_gpus = False

    @property
    def slots(self) -> int:
        return self._plan()[0]

    def close(self) -> None:
        """Leave the cluster now, not when this object or the process ends."""
        self._watcher.close()

    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        try:
            return self._drive(request, folder, report, token=None)
        except JobFailed as failed:
            # The token may write to the store, so it leaves this machine only for a model that needs it.
            if failed.failure.code not in ("gated", "model_not_found") or not (token := get_token()):
                raise
        return self._drive(request, folder, report, token)

    def _plan(self) -> tuple[int, dict[str, float]]:
        """How many jobs fit, and what each asks Ray for."""
        nodes = self._watcher.nodes()
        if gpus := sum(int(node.get("GPU", 0)) for node in nodes):
            self._has_had_gpus = True
            return gpus, {"num_gpus": 1, "num_cpus": 0}
        cores = [node["CPU"] for node in nodes if node.get("CPU")]
        # A model that was accepted for a GPU would fail on a processor, and take the blame for it.
        if self._has_had_gpus or not cores:
            raise UnavailableError("cluster_unavailable", "The Ray cluster has no GPU now. Jobs wait until one joins.")
        return sum(int(count // min(cores)) for count in cores), {"num_cpus": min(cores)}

    def _resources(self) -> dict[str, float]:
        try:
            return self._plan()[1]
        except UnavailableError as error:
            raise JobInterrupted(error.message) from error

    def _drive(self, request: Request, folder: Path, report: Report, token: str | None) -> bytes:
        """Run one job through a driver subprocess, and relay its progress."""
        settings, private = self._settings, {"hub_token": token}
        if "user_model" in suites.by_name(request.suite).play_options:
            private["user_base_url"] = settings.user_base_url
            private["user_api_key"] = settings.user_api_key.get_secret_value()
        order = {
            "request": request.model_dump(),
            "harness": self._harness,
            "resources": self._resources(),
            # What the operator has not set is for each node to work out.
            "settings": settings.model_dump(mode="json", include=_SHARED & settings.model_fields_set | {"user_model"}),
        }
        # Apart from the job's own log, which is published: Ray's words name private addresses.
        (own := folder / "driver").mkdir(exist_ok=True)
        (own / ORDER).write_text(json.dumps(order), encoding="utf-8")
        # The node keeps the job's time limit. This one is for a GPU that never comes free, or a node that hangs.
        deadline = time.monotonic() + 2 * settings.job_hours * 3600 + _CONNECT_SECONDS
        environment = self._environment | {SECRETS: json.dumps(private)}
        with child_process([_DRIVER, "job", str(own.absolute())], environment, own) as driver:
            while driver.poll() is None:
                progress = read_status(own).get("progress")
                report(Progress.model_validate(progress or {"stage": "starting"}))
                if not progress:
                    self._resources()  # Ray would wait for ever for a GPU that has left.
                if time.monotonic() > deadline:
                    raise JobInterrupted("The Ray cluster did not finish the job in twice its time limit.")
                with suppress(subprocess.TimeoutExpired):
                    driver.wait(0.5)
        status = read_status(own)
        if status.get("finished"):
            return (own / OUTPUT).read_bytes()
        if failure := status.get("failure"):
            raise JobFailed(failure["code"], failure["reason"], failure["log_tail"])
        log.warning("Ray lost request %s. %s", request.id, _log_excerpt(own, settings))
        # If the whole cluster has gone, a stale list of nodes would let the request use up its restarts in a moment.
        self._watcher.close()
        raise JobInterrupted("The cluster's node that ran it was lost.")


class _NodeWatcher:
    """Keeps one driver connected to the cluster, to know its nodes, and starts another when that one dies."""

    def __init__(self, settings: ServiceSettings, environment: dict[str, str]) -> None:
        self._settings = settings
        self._environment = environment
        self._folder = settings.work_dir / "cluster" / secrets.token_hex(8)
        self._lock = threading.RLock()
        self._held = ExitStack()
        self._driver: subprocess.Popen[bytes] | None = None
        self._logged: str | None = None
        weakref.finalize(self, self._held.close)

    def nodes(self) -> list[dict[str, float]]:
        """The resources of each live node."""
        with self._lock:
            if self._driver is None or self._driver.poll() is not None:
                self._driver = self._start()
            deadline = time.monotonic() + _CONNECT_SECONDS
            while self._driver.poll() is None and time.monotonic() < deadline:
                if (status := read_status(self._folder)).get("at", 0) > time.time() - _STALE_SECONDS:
                    self._logged = None
                    return status["nodes"]
                time.sleep(0.1)
            if (words := _log_excerpt(self._folder, self._settings)) != self._logged:
                log.warning("Ray is out of reach. %s", words)
                self._logged = words
            self.close()
        raise UnavailableError(
            "cluster_unavailable", "The Ray cluster is out of reach. The operator has to check it, and RAY_ADDRESS."
        )

    def close(self) -> None:
        with self._lock:
            self._held.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self.close()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._held.callback(shutil.rmtree, self._folder, ignore_errors=True)
            command = [_DRIVER, "watch", str(self._folder)]
            return self._held.enter_context(child_process(command, self._environment, self._folder))
        except OSError as error:
            raise UnavailableError(
                "work_dir_unavailable",
                f"The worker cannot use its folder ({error.strerror}). Set TOOLUSE1_WORK_DIR to a writable one.",
            ) from error


def _log_excerpt(folder: Path, settings: ServiceSettings) -> str:
    return "\n".join(scrub(log_tail(folder), settings).strip().splitlines()[-5:])
