"""The trial in which an app and two workers are killed, over and over, during uploads and jobs."""

import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from benchmarks.store_data import small_file
from benchmarks.store_rig import Child, open_table, serve, stage, work
from submissions.queue import lifecycle
from submissions.queue.vetting import VettedModel
from submissions.settings import ServiceSettings
from submissions.store.records import LOCAL
from submissions.store.table import StoreTable
from submissions.trust.audit import audit
from tooluse1 import suites

_LONGEST_LIFE, _LONGEST_FUSE = 0.8, 30


def kills(kind: str, count: int = 200, seed: int = 0) -> tuple[dict[str, int], list[str]]:
    """Half of the kills come from a timer, and half at a random step of a write."""
    quick = {"lease_seconds": 2, "progress_seconds": 0.05, "poll_seconds": 0.1, "job_restarts": 10**6}
    with stage(kind, **quick) as (settings, _), ThreadPoolExecutor(3) as pool:
        trial = _Trial(settings, open_table(settings))
        roles = [pool.submit(trial.app, random.Random(seed), count - 2 * (count // 3))]
        roles += [pool.submit(trial.worker, random.Random(f"{seed}{name}"), count // 3, name) for name in "ab"]
        for role in roles:
            role.result()
        trial.finish()
        return trial.verdict()


class _Trial:
    def __init__(self, settings: ServiceSettings, table: StoreTable) -> None:
        self._settings, self._table = settings, table
        self._deaths: list[tuple[str, int | None]] = []
        self._acknowledged: dict[str, bytes] = {}
        self._requests: list[str] = []
        self._requesting = threading.Lock()
        self._faults: list[str] = []

    def app(self, choose: random.Random, lives: int) -> None:
        number = 0
        with httpx.Client(timeout=120, trust_env=False) as client:
            for _ in range(lives):
                fuse = choose.choice([0, choose.randint(1, _LONGEST_FUSE)])
                with Child(serve, self._settings, fuse) as child:
                    url = child.hear()
                    with suppress(httpx.TransportError):
                        client.get(f"{url}/healthz")  # So that the timer runs while it serves.
                    timer = threading.Timer(60 if fuse else choose.uniform(0, _LONGEST_LIFE), child.process.kill)
                    timer.start()
                    with suppress(httpx.TransportError):
                        while url:
                            reply = client.post(
                                f"{url}/api/v1/submissions", content=(data := small_file(f"u/{number}"))
                            )
                            if not reply.is_success:
                                self._faults.append(f"An upload got {reply.status_code}: {reply.text}")
                                break
                            self._acknowledged[reply.json()["id"]], number = data, number + 1
                    timer.cancel()
                    timer.join()
                self._deaths.append(("app", child.process.exitcode))
                number += choose.choice([0, 1])  # Some senders try again, and some give up.

    def worker(self, choose: random.Random, lives: int, name: str) -> None:
        disk = 0
        for _ in range(lives):
            self._top_up()
            disk += choose.random() < 0.2  # A Space comes back without its disk, and then only the lease helps.
            fuse = choose.choice([0, choose.randint(1, 2 * _LONGEST_FUSE)])
            with Child(work, self._on(f"{name}{disk}"), fuse) as child:
                child.hear()
                child.wait(choose.uniform(0, _LONGEST_LIFE) + (2 if fuse else 0))
            self._deaths.append(("worker", child.process.exitcode))

    def finish(self) -> None:
        """One worker on a new machine has to be able to finish whatever the others left."""
        deadline = time.monotonic() + 240
        with Child(work, self._on("last").model_copy(update={"lease_seconds": 600})):
            while self._open_requests() and time.monotonic() < deadline:
                time.sleep(0.2)

    def verdict(self) -> tuple[dict[str, int], list[str]]:
        table = open_table(self._settings)
        snapshot, faults = table.refresh(), self._faults
        faults += [f"A {role} ended by itself ({code})." for role, code in self._deaths if code != -signal.SIGKILL]
        for name, data in self._acknowledged.items():
            if name not in snapshot.rows or table.raw(snapshot.rows[name]) != data:
                faults.append(f"The acknowledged upload {name} is lost.")
        published = Counter(row.request for row in snapshot.rows.values())
        for name in self._requests:
            if (state := snapshot.request(name).state) != "finished" or published[name] != 1:
                faults.append(f"Request {name} is {state}, with {published[name]} rows.")
        found = {
            "app kills": sum(role == "app" for role, _ in self._deaths),
            "worker kills": sum(role == "worker" for role, _ in self._deaths),
            "uploads acknowledged": len(self._acknowledged),
            "stored without a reply": published[None] - len(self._acknowledged),
            "jobs": len(self._requests),
            "jobs restarted": sum(request.restarts for request in snapshot.requests.values()),
        }
        return found, faults + audit(table).problems

    def _on(self, disk: str) -> ServiceSettings:
        return self._settings.model_copy(update={"work_dir": self._settings.work_dir / disk})

    def _open_requests(self) -> list[str]:
        return [r.state for r in self._table.refresh().requests.values() if r.state in ("pending", "running")]

    def _top_up(self) -> None:
        with self._requesting:
            for _ in range(4 - self._open_requests().count("pending")):
                vetted = VettedModel(f"job/{len(self._requests)}", "0" * 40, "auto", [], None, None)
                self._requests.append(lifecycle.add(self._table, self._settings, vetted, suites.load(), LOCAL)[0].id)
