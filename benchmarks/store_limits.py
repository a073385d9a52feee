"""How soon, and in how little memory, the board refuses what is over each of its limits.

Run `python -m benchmarks.store_limits` on Linux. Exits 1 if a target is missed. Each upload goes to a new app.
"""

import gzip
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

import httpx
import psutil

from benchmarks.store_data import small_file
from benchmarks.store_rig import Child, open_table, peak_mb, post, report, serve, stage, unmet
from submissions.service import Service
from submissions.settings import ServiceSettings
from tests.support.hub import Hub, Reply
from tooluse1.core.errors import InputError

SECONDS, MEMORY_MB = 1, 200
_GIB = 2**30


@dataclass(frozen=True, slots=True)
class Refusal:
    name: str
    expected: str
    code: str
    seconds: float
    cpu_seconds: float
    memory_mb: float
    """Above what the process held before."""


def uploads(limit: int) -> dict[str, tuple[str, Callable[[], Iterable[bytes] | bytes]]]:
    """Each oversized body with the error that it has to get. `limit` is the largest file allowed."""
    sound, room = small_file("org/model"), limit - 2**16

    def with_output(size: int) -> bytes:
        return sound.replace(b"No.", b"a" * size, 1)

    def with_field(value: bytes) -> bytes:
        return sound[:-1] + b', "extra": ' + value + b"}"

    def bomb() -> bytes:
        return gzip.compress(bytes(2**24)) * (4 * _GIB // 2**24)

    return {
        "a file one byte too large": ("too_large", lambda: sound.ljust(limit + 1)),
        "a body of no declared length": ("too_large", lambda: (bytes(2**16) for _ in range(2 * limit // 2**16))),
        "a gzip of 4 GB": ("too_large", bomb),
        "a gzip of a gzip of 4 GB": ("too_large", lambda: gzip.compress(bomb())),
        "an output one byte too large": (
            "too_large",
            partial(with_output, ServiceSettings().limits.max_output_bytes + 1),
        ),
        "an output that fills the file": ("too_large", lambda: gzip.compress(with_output(room), 1)),
        "65 levels of nesting": ("too_deep", partial(with_field, b"[" * 64 + b"]" * 64)),
        "a million levels of nesting": ("too_deep", lambda: with_field(b"[" * min(10**6, room))),
        "65 levels at the end of a full file": (
            "too_deep",
            lambda: gzip.compress(with_field(b"[" + b"1000," * (room // 5) + b"[" * 64 + b"]" * 65), 1),
        ),
    }


def refusals(*, apart: bool = True, **changes: object) -> Iterator[Refusal]:
    """`apart` starts an app for each, so that no refusal hides under the peak memory of an earlier one."""
    limits = {"uploads_per_day": 1, "requests_per_day": 1, "worker_memory_gb": 16} | changes
    with stage("folder", **limits) as (settings, hub), httpx.Client(timeout=120, trust_env=False) as client:
        table = open_table(settings)
        posts = [("submissions", name, *case) for name, case in uploads(settings.max_file_bytes).items()]
        for model, code in _add_models(hub).items():
            posts.append(("requests", f"a request for {model}", code, json.dumps({"model": model}).encode))
        for group in [[one] for one in posts] if apart else [posts]:
            with Child(serve, settings) as app:
                client.get(f"{(url := app.hear())}/api/v1/boards/tooluse1")
                for route, name, expected, make in group:
                    body, costs = make(), _meter(app.process.pid or 0)
                    reply = post(client, f"{url}/api/v1/{route}", body)
                    code = reply.json()["error"] if reply.is_client_error else f"HTTP {reply.status_code}"
                    yield Refusal(name, expected, code, *costs())
        if (snapshot := table.refresh()).rows or snapshot.requests:
            raise RuntimeError("Something that was over a limit has been stored.")
        with Child(_over_quota, settings) as child:
            yield from child.hear()


def _meter(pid: int) -> Callable[[], tuple[float, float, float]]:
    def read() -> tuple[float, float, float]:
        return time.perf_counter(), sum(psutil.Process(pid).cpu_times()[:2]), peak_mb(pid)

    def since() -> tuple[float, float, float]:
        seconds, cpu, memory = (now - then for now, then in zip(read(), before, strict=True))
        return seconds, cpu, memory

    before = read()
    return since


def _over_quota(pipe: Connection, settings: ServiceSettings) -> None:
    """Through the service, since only a Space has signed-in users."""
    service, found = Service.open(settings), []
    service.submit(small_file("org/first"), "ann")
    service.request("org/sound", submitter="ann")
    attempts: dict[str, Callable[[], object]] = {
        "an upload over the day's quota": partial(service.submit, small_file("org/second"), "ann"),
        "a request over the day's quota": partial(service.request, "org/sound", dtype="float32", submitter="ann"),
    }
    for name, attempt in attempts.items():
        costs, code = _meter(os.getpid()), "accepted"
        try:
            attempt()
        except InputError as error:
            code = error.code
        found.append(Refusal(name, "quota", code, *costs()))
    pipe.send(found)


def _add_models(hub: Hub) -> dict[str, str]:
    """A sound model, and one that breaks each rule. Returns the error that each of those has to get."""
    sound = {
        "config.json": b'{"model_type": "llama"}',
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
        "model.safetensors": b"weights",
    }
    models = {
        "sound": sound,
        "no_safetensors": {name.replace("safetensors", "bin"): data for name, data in sound.items()},
        "no_chat_template": sound | {"tokenizer_config.json": b"{}"},
        "remote_code": sound | {"config.json": b'{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'},
        "model_too_large": sound,
        "gated": sound,
    }
    for name, files in models.items():
        total = 10**12 if name == "model_too_large" else 10**6
        info = {"id": f"org/{name}", "sha": "a" * 40, "safetensors": {"total": total, "parameters": {"BF16": total}}}
        siblings = [{"rfilename": path, "size": len(data)} for path, data in files.items()]
        replies = {f"/api/models/org/{name}": Reply(200, {**info, "siblings": siblings})}
        for path, data in files.items():
            denied = Reply(403, b"", {"X-Error-Code": "GatedRepo"})
            replies[f"/org/{name}/resolve/\\w+/{path}"] = denied if name == "gated" else Reply(200, data)
        for pattern, reply in replies.items():
            hub.route("GET", pattern, partial(lambda reply, call: reply, reply))
    return {f"org/{name}": name for name in models if name != "sound"}


def main() -> int:
    held = []
    for refusal in refusals():
        checks = {
            f"the error {refusal.expected}": refusal.code == refusal.expected,
            f"within {SECONDS} s": refusal.seconds < SECONDS,
            f"within {MEMORY_MB} MB": refusal.memory_mb < MEMORY_MB,
        }
        found = f"{refusal.seconds:.2f} s ({refusal.cpu_seconds:.2f} s CPU), {refusal.memory_mb:.0f} MB"
        held.append(report(refusal.name, f"{refusal.code}, {found}", unmet(checks)))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
