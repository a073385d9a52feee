"""How fast the site is on a large board: the first view and the filters in Chromium, then many readers at once.

python -m benchmarks.site [--rows 10000] [--readers 50] [--seconds 30] [--store folder|hub] [--no-browser]
"""

import argparse
import gc
import http.client
import itertools
import json
import logging
import shutil
import socket
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.store_data import fill, real_file
from benchmarks.store_rig import STORES, Child, open_table, report, stage, unmet
from submissions.queue import lifecycle
from submissions.queue.vetting import VettedModel
from submissions.service import Service
from submissions.settings import ServiceSettings
from submissions.store.records import LOCAL, Progress, Request
from submissions.worker.executor import Report
from submissions.worker.jobs import Worker
from tooluse1 import suites

BOARD = "/api/v1/boards/tooluse1"
# Each adds to the ones before it, so that no answer has been computed before.
FILTERS = (("tag.lang", "ru"), ("protocol", "xml"), ("spurious", "25"), ("size", "3B"), ("license", "open"))


@dataclass(frozen=True, slots=True)
class Site:
    port: int
    process: psutil.Process

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))


@dataclass(frozen=True, slots=True)
class Browsing:
    first_view_seconds: float
    """From an empty browser cache, and a server that has shown nothing yet, until the table is drawn and works."""
    filter_seconds: dict[str, float]
    plots_seconds: float
    page_seconds: dict[str, float]
    """The server's answer for the other pages that read every row."""
    largest_view_kb: float
    form_seconds: float
    """From a click on Upload until Gradio has drawn its form."""


@dataclass(frozen=True, slots=True)
class Reading:
    answers: int
    errors: int
    rows_published: int
    """By jobs that ended meanwhile. Each one makes the board start afresh."""
    median_ms: float
    p95_ms: float
    worst_ms: float
    server_cpu_ms_per_answer: float


class _ModelFree:
    """Reports progress for a while, then hands in a complete run."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        for done in range(10):
            report(Progress(stage="evaluating", done=done, total=10))
            time.sleep(self._seconds / 10)
        results = json.loads(real_file(request.model))
        results["model"]["revision"] = request.revision
        return json.dumps(results).encode()


def _serve(pipe: Connection, settings: ServiceSettings, job_seconds: float) -> None:
    """The whole site. Once told to, its worker runs one job after another."""
    from leaderboard.settings import SiteSettings
    from leaderboard.web.site import launch

    logging.disable(logging.WARNING)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    service = Service.open(settings)
    launch(service, SiteSettings(port=port))
    gc.freeze()  # As `leaderboard.web.server` does.
    pipe.send(port)
    while not service.requests():
        time.sleep(0.5)
    worker = Worker(settings, service.table, _ModelFree(job_seconds))
    for number in itertools.count(1):
        worker.drain()
        _request(service, number)


def _request(service: Service, number: int) -> None:
    vetted = VettedModel(f"trial/job-{number}", "a" * 40, "float32", [], 10**8, "mit")
    lifecycle.add(service.table, service.settings, vetted, suites.load(), LOCAL)


@contextmanager
def served(rows: int, store: str = "folder", job_seconds: float = 5) -> Iterator[tuple[Site, ServiceSettings]]:
    with stage(store, progress_seconds=0.5, poll_seconds=1) as (settings, _):
        fill(open_table(settings), rows)
        with Child(_serve, settings, job_seconds) as child:
            yield Site(child.hear(), psutil.Process(child.process.pid)), settings


def browse(site: Site) -> Browsing:
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        raise SystemExit("Chromium is not on PATH. Install it, or pass --no-browser.")
    options: dict[str, Any] = {"executable_path": path, "args": ["--disable-gpu", "--disable-quic"]}
    with sync_playwright() as playwright, closing(playwright.chromium.launch(**options)) as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        # A visitor's browser has finished starting, and this makes sure that ours has.
        page.set_content("<p>Ready</p>")
        page.screenshot()
        page.wait_for_timeout(2000)
        page.goto(f"http://127.0.0.1:{site.port}/", wait_until="domcontentloaded")
        painted = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        first = page.evaluate(painted)
        _require_rows(page)

        def choose(selector: str, value: str) -> float:
            """Timed in the page, from the input event to the frame after the new view is drawn."""
            script = """(control, value) => new Promise((done) => {
                const start = performance.now();
                const drawn = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
                new MutationObserver(drawn).observe(document.getElementById("site-main"), { childList: true });
                Object.assign(control, control.type === "radio" ? { checked: true } : { value });
                control.dispatchEvent(new Event("input", { bubbles: true }));
            })"""
            seconds = page.eval_on_selector(selector, script, value) / 1000
            _require_rows(page)
            return round(seconds, 3)

        plots = choose("#view-plots", "")
        choose("#view-table", "")
        filters = {name: choose(f"[name='{name}']", value) for name, value in FILTERS}
        views = "performance.getEntriesByType('resource').filter(e => e.name.includes('_site/view'))"
        sizes = page.evaluate(f"{views}.map(e => e.decodedBodySize)")
        start = time.perf_counter()
        page.click("#to-upload")
        page.frame_locator("#upload-frame").locator("button.primary").wait_for()
        form = time.perf_counter() - start
    others = {}
    for query in ("tab=overview", "tab=cases", f"tab=cases&case={next(iter(suites.load().cases))}"):
        answer = httpx.get(f"http://127.0.0.1:{site.port}/_site/view?{query}", timeout=120, trust_env=False)
        others[query] = round(answer.raise_for_status().elapsed.total_seconds(), 3)
    return Browsing(round(first / 1000, 2), filters, plots, others, round(max(sizes) / 1024), round(form, 2))


def _require_rows(page: Any) -> None:
    if not page.locator("#ranking .model a, .plot .dot").count():
        raise SystemExit(f"{page.url} shows no rows, so its time means nothing. Try more --rows.")


def read(site: Site, settings: ServiceSettings, readers: int, seconds: float) -> Reading:
    """Every reader asks again as soon as it is answered: for `seconds`, and until a job has published a row."""
    done = threading.Event()

    def reader() -> list[tuple[float, bool]]:
        answers = []
        while not done.is_set():
            with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=120)) as connection:
                while not done.is_set():
                    start = time.perf_counter()
                    try:
                        connection.request("GET", BOARD)
                        response = connection.getresponse()
                        good = b'"rows":[{' in response.read() and response.status == 200
                    except (OSError, http.client.HTTPException):
                        good = False
                    answers.append((1000 * (time.perf_counter() - start), good))
                    if not good:
                        break
        return answers

    def published() -> int:
        address = f"http://127.0.0.1:{site.port}/api/v1/requests?state=finished&limit=0"
        return httpx.get(address, timeout=120, trust_env=False).json()["total"]

    _request(Service.open(settings), 0)
    cpu, deadline = site.cpu_seconds(), time.monotonic() + seconds + 300
    with ThreadPoolExecutor(readers) as pool:
        futures = [pool.submit(reader) for _ in range(readers)]
        try:
            time.sleep(seconds)
            while not (jobs := published()) and time.monotonic() < deadline:
                time.sleep(0.5)
        finally:
            done.set()
    times, good = zip(*(answer for future in futures for answer in future.result()), strict=True)
    figures = statistics.median(times), np.percentile(times, 95), max(times)
    cost = 1000 * (site.cpu_seconds() - cpu) / len(times)
    return Reading(len(times), good.count(False), jobs, *(round(float(ms), 1) for ms in (*figures, cost)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--store", choices=STORES, default="folder")
    parser.add_argument("--no-browser", action="store_true")
    arguments = parser.parse_args()
    held = True
    with served(arguments.rows, arguments.store) as (site, settings):
        if not arguments.no_browser:
            seen = browse(site)
            checks = {
                "the first view within 3 s": seen.first_view_seconds < 3,
                "every filter within 0.5 s": max(seen.filter_seconds.values()) < 0.5,
            }
            held &= report(f"Chromium, {arguments.rows} rows", seen, unmet(checks))
        found = read(site, settings, arguments.readers, arguments.seconds)
        checks = {
            "no errors": not found.errors,
            "a job that publishes": found.rows_published > 0,
            "p95 under 200 ms": found.p95_ms < 200,
        }
        held &= report(f"{arguments.readers} readers, {arguments.rows} rows", found, unmet(checks))
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
