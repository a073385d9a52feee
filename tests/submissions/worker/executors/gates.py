"""The tests' side of `gated_harness`."""

import json

import psutil

from tests.support.hub.models import fake_model_files
from tests.support.stores import wait_for

GATED = "tests.submissions.worker.executors.gated_harness"


def requested(service, hub, name):
    hub.add(f"org/{name}", fake_model_files())
    return service.request(f"org/{name}").request


def folder_for(tmp_path, name):
    (folder := tmp_path / "jobs" / name).mkdir(parents=True, exist_ok=True)
    return folder


def started(tmp_path, name, running=None):
    """What the model's process saw, once it has started. `running` is the future that must not end first."""
    note = tmp_path / "gates" / f"{name}.json"
    wait_for(lambda: note.exists() or (running and running.done() and running.result()), 600)
    seen = json.loads(note.read_bytes())
    note.unlink()
    return seen


def open_gate(tmp_path, name):
    (tmp_path / "gates").mkdir(exist_ok=True)
    (tmp_path / "gates" / f"{name}.open").touch()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
