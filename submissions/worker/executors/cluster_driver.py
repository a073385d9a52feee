"""The Ray driver: `watch FOLDER` keeps a list of the cluster's nodes there, and `job FOLDER` runs one job.

A job's FOLDER lies inside the worker's folder for it. Its actor belongs to this process, and ends when this is killed.
"""

import json
import logging
import os
import re
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from submissions.worker.executors.cluster import ORDER, OUTPUT, SECRETS
from submissions.worker.executors.cluster_node import CHECKPOINT, NodeJob
from submissions.worker.executors.interface import REPLAY_INPUT
from submissions.worker.executors.process import LOG, STATUS
from tooluse1.core.files import write_atomically

_POLL_SECONDS = 0.5


def _connect() -> Any:
    address = os.environ["RAY_ADDRESS"]
    # Ray would try for minutes where nothing listens.
    if found := re.fullmatch(r"(?:ray://)?\[?([^/]+?)\]?:([0-9]+)", address):
        try:
            socket.create_connection((found[1], int(found[2])), timeout=20).close()
        except OSError as error:
            sys.exit(f"Nothing answers at RAY_ADDRESS: {error}.")
    import ray

    # Ray puts the driver's folder on each node's import path, which lets nodes that share a checkout find it.
    os.chdir(Path(__file__).parents[3])
    ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    return ray


def _write(path: Path, data: bytes) -> None:
    for _ in range(20):
        with suppress(PermissionError):  # Windows, while the file is being read.
            return write_atomically(path, data, durable=False)
        time.sleep(0.05)
    write_atomically(path, data, durable=False)


def _write_status(folder: Path, **status: Any) -> None:
    _write(folder / STATUS, json.dumps(status).encode())


def watch(folder: Path) -> None:
    ray = _connect()
    while True:
        _write_status(folder, nodes=[node["Resources"] for node in ray.nodes() if node["Alive"]], at=time.time())
        time.sleep(2)


def job(folder: Path) -> None:
    private = json.loads(os.environ.pop(SECRETS))
    order = json.loads((folder / ORDER).read_bytes())
    files = {name: path.read_bytes() for name in (REPLAY_INPUT, CHECKPOINT) if (path := folder.parent / name).exists()}
    ray = _connect()
    try:
        actor = ray.remote(NodeJob).options(**order["resources"]).remote()
        # Secrets go as a method's argument. Ray stores those of a constructor, and logs a runtime environment.
        ray.get(actor.start.remote(order, private, files))
        while _save_update(folder, ray.get(actor.poll.remote())):
            time.sleep(_POLL_SECONDS)
    except ray.exceptions.RayError as error:
        if isinstance(error, ray.exceptions.OutOfMemoryError):
            reason = "Ray stopped the job because its node ran out of memory."
        elif isinstance(error, ray.exceptions.RayTaskError) or getattr(error, "actor_init_failed", False):
            reason = "The cluster's node could not start the job. It needs the same version of tooluse1 as the worker."
        else:
            raise
        last_line = re.sub(r"ip=[^\s,)]+", "ip=[address]", str(error).strip().splitlines()[-1])
        _write_status(folder, failure={"code": "worker_error", "reason": reason, "log_tail": last_line})


def _save_update(folder: Path, update: dict[str, Any]) -> bool:
    """Store what the node has sent, and return whether the job is still running."""
    if update.get("checkpoint"):
        _write(folder.parent / CHECKPOINT, update["checkpoint"])
    elif "checkpoint" in update:
        (folder.parent / CHECKPOINT).unlink(missing_ok=True)
    if "log" in update:
        _write(folder.parent / LOG, update["log"].encode())
    if "output" in update:
        _write(folder / OUTPUT, update["output"])
        _write_status(folder, finished=True)
    elif "failure" in update:
        _write_status(folder, failure=update["failure"])
    else:
        _write_status(folder, progress=update["progress"])
        return True
    return False


if __name__ == "__main__":
    {"watch": watch, "job": job}[sys.argv[1]](Path(sys.argv[2]))
