"""Apps and workers as processes that a trial may kill. They fork from a server that has done the imports."""

import json
import logging
import multiprocessing
import os
import random
import secrets
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

import httpx
import uvicorn
from huggingface_hub import constants

from benchmarks.store_data import small_file
from leaderboard.api import build_api
from submissions.service import Service
from submissions.settings import ServiceSettings
from submissions.store import open_store
from submissions.store.records import Progress, Request
from submissions.store.table import StoreTable
from submissions.worker.executor import Report
from submissions.worker.jobs import Worker
from tests.support.hub import Hub
from tooluse1.core.errors import UnavailableError

STORES = ("folder", "hub")
REPO = "trial/board"
_STEPS = {"os.rename", "os.remove", "os.utime", "socket.connect"}


@contextmanager
def stage(kind: str, **changes: Any) -> Iterator[tuple[ServiceSettings, Hub]]:
    """Settings for a new store that reach nothing but a temporary folder and a stand-in Hub.

    The commit budget is lifted, because a trial packs days of commits into minutes.
    """
    # Otherwise the client asks the live Hub a question of its own, here and in each child.
    os.environ["HF_HUB_DISABLE_TELEMETRY"], constants.HF_HUB_DISABLE_TELEMETRY = "1", True
    with tempfile.TemporaryDirectory() as name, Hub() as hub:
        folder = Path(name)
        values = {
            "store": f"hf://datasets/{REPO}" if kind == "hub" else str(folder / "store"),
            "hub_endpoint": hub.url,
            "work_dir": folder / "work",
            "hub_cache": folder / "cache",
            "commits_per_hour": 10**6,
            "executor": "none",
        } | dict.fromkeys(("seed_results", "replay_uploads", "fresh_cases"), False)
        yield ServiceSettings.model_validate(values | changes), hub


def open_table(settings: ServiceSettings) -> StoreTable:
    return StoreTable.open(open_store(settings.store, settings))


class Child:
    """Runs `target(pipe, *arguments)`."""

    # Starting a process polls all the others, and of two threads that read one exit status, the second records 255.
    _polling = threading.Lock()

    def __init__(self, target: Callable[..., None], *arguments: Any) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "submissions.store.hub", "httpcore2", "uvicorn.protocols.http.auto"])
        self._pipe, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=target, args=(theirs, *arguments), daemon=True)
        with self._polling:
            self.process.start()
        theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def hear(self) -> Any:
        """What it sends next, or None if it dies first."""
        with suppress(EOFError):
            return self._pipe.recv()
        return None

    def wait(self, seconds: float | None = None) -> None:
        if wait([self.process.sentinel], seconds):
            with self._polling:
                self.process.join()

    def kill(self) -> None:
        self.process.kill()
        self.wait()


def serve(pipe: Connection, settings: ServiceSettings, fuse: int = 0, max_file_bytes: int | None = None) -> None:
    """The HTTP API over the real service. Sends its address."""
    logging.disable(logging.WARNING)
    api = build_api(Service.open(settings))
    listener = socket.create_server(("127.0.0.1", 0))
    if max_file_bytes is not None:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
    _light(fuse)
    pipe.send(f"http://127.0.0.1:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(api, log_level="critical", ws="none", lifespan="off")).run([listener])


def work(pipe: Connection, settings: ServiceSettings, fuse: int = 0) -> None:
    """The real worker, with a job that needs no model."""
    logging.disable(logging.WARNING)
    worker = Worker(settings, open_table(settings), _Scripted())
    _light(fuse)
    pipe.send(True)
    while True:
        with suppress(UnavailableError):
            worker.drain()
        time.sleep(0.1)


class _Scripted:
    def run(self, request: Request, folder: Path, report: Report) -> bytes:
        for done in range(3):
            report(Progress(stage="evaluating", done=done, total=3))
            time.sleep(random.uniform(0, 0.04))
        # No two runs give the same file, so a job that is published twice leaves two rows.
        return json.dumps(
            json.loads(small_file(request.model, request.revision)) | {"run": secrets.token_hex()}
        ).encode()


def _light(fuse: int) -> None:
    """Die by SIGKILL just before the `fuse`th rename, deletion or call, where a timer would seldom strike."""

    def count(event: str, _: object) -> None:
        nonlocal fuse
        if event in _STEPS and (fuse := fuse - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    if fuse:
        sys.addaudithook(count)


def post(client: httpx.Client, url: str, body: Iterable[bytes] | bytes) -> httpx.Response:
    if not isinstance(body, bytes):
        return client.post(url, content=body)
    # In pieces, because httpx copies the rest of a body after each write, and that would be timed as the app's.
    pieces = (body[start : start + 2**16] for start in range(0, len(body), 2**16))
    return client.post(url, content=pieces, headers={"Content-Length": str(len(body))})


def peak_mb(pid: int) -> float:
    """The most memory that a process has held. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text(encoding="ascii")
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def unmet(checks: dict[str, bool]) -> list[str]:
    return [f"Expected: {name}." for name, held in checks.items() if not held]


def report(title: str, found: object, faults: list[str]) -> bool:
    print(f"{'FAIL' if faults else 'ok  '} {title}: {found}", *faults, sep="\n     ", flush=True)
    return not faults
