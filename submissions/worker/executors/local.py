"""Running jobs on this machine, one for each GPU: a subprocess to download, and then one that runs the model."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import psutil

from submissions.queue.gpus import Gpu, usable_gpus
from submissions.queue.vetting import half_precision_bytes
from submissions.settings import GB, ServiceSettings
from submissions.store.records import Progress, Request
from submissions.worker.executors.interface import REPLAY_INPUT, Report
from submissions.worker.executors.process import STATUS, StepRunner
from submissions.worker.executors.simulator import proxy_for
from submissions.worker.privacy import download_environment, model_environment
from submissions.worker.weights import DownloadCache
from tooluse1 import suites
from tooluse1.core.suite import Suite

RESULTS = "results.json"
_LIBRARIES_GB = 0.5


class LocalExecutor:
    """The `Executor` for this machine."""

    def __init__(self, settings: ServiceSettings, harness: str = "tooluse1", *, hub_token: str | None = None) -> None:
        """`harness` is the module whose `run` and `verify` are used. `hub_token` replaces this machine's own."""
        self._settings = settings
        self._harness = harness
        self._token = {"HF_TOKEN": hub_token} if hub_token else {}
        self._downloads = DownloadCache(settings)
        self._gpus = usable_gpus()
        self._free: SimpleQueue[Gpu] = SimpleQueue()
        for gpu in self._gpus:
            self._free.put(gpu)
        self.slots = len(self._gpus) or 1

    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        settings, suite = self._settings, suites.by_name(request.suite)
        with self._device(report) as device, self._downloads.pinned(request):
            job = StepRunner(settings, folder, report, deadline=time.monotonic() + settings.job_hours * 3600)
            self._download(job, request, suite)
            environment = model_environment(settings, folder) | device
            flags = ["--status-file", str(folder / STATUS), *self._memory_flags(request)]
            if request.kind == "replay":
                (output := folder / "evidence.json").unlink(missing_ok=True)
                # An upload may spell its model another way, and the cache knows only the vetted id.
                command = [self._harness, "verify", str(folder / REPLAY_INPUT), "--model", request.model]
                command += ["--revision", request.revision, "--output", str(output), *flags]
                job.step("replaying", command, environment, evidence=output)
            else:
                output = folder / RESULTS
                command = [self._harness, "run", "--model", request.model, "--revision", request.revision]
                command += ["--dtype", request.dtype, "--suite", request.suite]
                command += ["--output", str(output), "--resume", *flags, *request.flags]
                with proxy_for(settings, suite) as proxy:
                    job.step("evaluating", command, environment, proxy)
        return output.read_bytes()

    @contextmanager
    def _device(self, report: Report) -> Iterator[dict[str, str]]:
        """The variables that give a job a GPU to itself."""
        if not self._gpus:
            yield {}
            return
        while True:
            with suppress(Empty):
                gpu = self._free.get(timeout=0.5)
                break
            report(Progress(stage="starting"))
        try:
            yield {"CUDA_VISIBLE_DEVICES": gpu.name}
        finally:
            self._free.put(gpu)

    def _download(self, job: StepRunner, request: Request, suite: Suite) -> None:
        missing = self._downloads.missing(request)
        grader_needs_files = type(suite).prefetch is not Suite.prefetch
        if missing or grader_needs_files:
            (file_list := job.folder / "files.json").write_text(json.dumps(missing), encoding="utf-8")
            command = ["submissions.worker.executors.download", request.model, request.revision, request.suite]
            command += [str(job.folder / STATUS), str(file_list)]
            job.step("downloading", command, download_environment(self._settings) | self._token)

    def _memory_flags(self, request: Request) -> list[str]:
        """Have the engine plan within the cap, where it would otherwise plan by the free memory and be killed.

        On a GPU the flag means the card's memory, which the cap is not about.
        """
        cap = self._settings.job_memory_gb
        if self._gpus or cap * GB >= psutil.virtual_memory().available:
            return []
        room = max(cap - _LIBRARIES_GB, cap / 2)
        weights = (half_precision_bytes(request) / GB or room) * (1 if request.dtype in ("bfloat16", "float16") else 2)
        # Half of what the weights leave is the engine's own rule. If they may not fit, it is for the engine to say.
        return ["--memory-gb", f"{(weights + room) / 2 if weights < room else cap:.6g}"]
