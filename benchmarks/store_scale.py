"""Cold start, memory and the cost of an upload as a store grows, measured on `python app.py` itself.

Run `python -m benchmarks.store_scale` on Linux. Exits 1 if a target is missed.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from benchmarks.store_data import fill, real_file
from benchmarks.store_rig import STORES, open_table, peak_mb, report, stage, unmet
from submissions.settings import ServiceSettings, variable
from tests.support.hub import Reply, error

START_SECONDS, MEMORY_MB, UPLOAD_RATIO = 10, 1024, 2
GROWTH_SLACK = 1.5
"""What a row adds may be this much higher in the largest store than in the smaller, which is mostly noise."""


@dataclass(slots=True)
class App:
    rows: int
    url: str
    pid: int
    start_seconds: float
    """From the command to the first board."""
    start_cpu: float
    memory_mb: float
    uploads: list[float] = field(default_factory=list)


@contextmanager
def started(kind: str, rows: int) -> Iterator[App]:
    with stage(kind, replay_uploads=True, fresh_cases=True) as (settings, hub):
        # The app's scheduler runs as usual, and finds no pull request and none of the made-up models.
        hub.route("GET", ".*/discussions", lambda call: Reply(200, {"discussions": [], "count": 0, "start": 0}))
        hub.route("GET", "/api/models/.*", lambda call: error(404, "RepoNotFound"))
        fill(open_table(settings), rows)
        with launched(settings, rows) as app:
            yield app


@contextmanager
def launched(settings: ServiceSettings, rows: int) -> Iterator[App]:
    """Start `app.py` as a subprocess on a store of `rows` rows, and measure its start-up time and memory."""
    environment = {name: value for name, value in os.environ.items() if not re.match("GRADIO_|SPACE_|HF_", name)}
    environment |= {variable(name): str(getattr(settings, name)) for name in settings.model_fields_set}
    environment |= {"HF_HOME": str(settings.hub_cache), "HF_HUB_DISABLE_TELEMETRY": "1"}
    began = time.perf_counter()
    command = [sys.executable, str(Path(__file__).parents[1] / "app.py")]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = next(found[0] for line in process.stdout or () if (found := re.search(r"http://[\d.:]+", line)))
            board = httpx.get(f"{url}/api/v1/boards/tooluse1", timeout=120, trust_env=False).raise_for_status()
            seconds, cpu = time.perf_counter() - began, sum(psutil.Process(process.pid).cpu_times()[:2])
            if bool(board.json()["total"]) != bool(rows):
                raise RuntimeError("The app is not serving the store that was filled for it.")
            yield App(rows, url, process.pid, seconds, cpu, peak_mb(process.pid))
        finally:
            process.kill()


def measure(kind: str, sizes: list[int], uploads: int) -> list[App]:
    """The apps take turns at each upload, so that the machine's load falls on all of them alike."""
    with ExitStack() as running, httpx.Client(timeout=120, trust_env=False) as client:
        apps = [running.enter_context(started(kind, rows)) for rows in sizes]
        for number in range(uploads):
            data = real_file(f"org/upload-{number}")
            for app in apps:
                began = time.perf_counter()
                client.post(f"{app.url}/api/v1/submissions", content=data).raise_for_status()
                app.uploads.append(time.perf_counter() - began)
        for app in apps:
            app.memory_mb = peak_mb(app.pid)
        return apps


def misses(app: App, empty: App, smaller: App) -> list[str]:
    checks = {
        f"a cold start under {START_SECONDS} s": app.start_seconds < START_SECONDS,
        f"under {MEMORY_MB} MB": app.memory_mb < MEMORY_MB,
        f"an upload at most {UPLOAD_RATIO}x": _upload(app) <= UPLOAD_RATIO * _upload(empty),
    }
    # The floors are what two starts on one store differ by.
    for name, floor in (("start_cpu", 0.5), ("memory_mb", 20)):
        small, large = (getattr(one, name) - getattr(empty, name) for one in (smaller, app))
        checks[f"linear growth of {name}"] = large <= GROWTH_SLACK * max(small, floor) * app.rows / smaller.rows
    return unmet(checks)


def _upload(app: App) -> float:
    return statistics.median(app.uploads)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--uploads", type=int, default=15)
    parser.add_argument("--stores", nargs="+", choices=STORES, default=STORES)
    options = parser.parse_args()
    held = []
    for kind in options.stores:
        apps = measure(kind, [0, *sorted(options.rows)], options.uploads)
        for app in apps:
            found = (
                f"start {app.start_seconds:.1f} s ({app.start_cpu:.1f} s CPU), {app.memory_mb:.0f} MB, "
                f"upload {1000 * _upload(app):.0f} ms ({_upload(app) / _upload(apps[0]):.2f}x)"
            )
            held.append(report(f"{kind}, {app.rows:,} rows", found, misses(app, apps[0], apps[1])))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
