"""The real commands and a tiny random model, against the stand-in Hub."""

import json
import os
import subprocess
import sys

from submissions.queue.heartbeats import registered
from submissions.trust.audit import audit
from tests.support.hub.models import tiny_model_files
from tests.support.paths import ROOT
from tests.support.stores import wait_for

STALLING_WORKER = """
from submissions.service import Service
from submissions.worker.jobs import Worker
from submissions.worker.executors.local import LocalExecutor
service = Service.open()
executor = LocalExecutor(service.settings, "tests.submissions.worker.stalling_harness")
Worker(service.settings, service.table, executor).drain()
"""


def environment_of(service, hub):
    settings = service.settings
    hubs = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(settings.hub_cache)}
    own = {"TOOLUSE1_STORE": settings.store, "TOOLUSE1_WORK_DIR": str(settings.work_dir), "TOOLUSE1_EXECUTOR": "local"}
    return os.environ | hubs | own | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


def test_a_killed_job_resumes_and_uploads_are_replayed(service, hub):
    settings, environment = service.settings, environment_of(service, hub)

    def work(**variables):
        command = [sys.executable, "-m", "submissions", "worker", "--once"]
        done = subprocess.run(command, env=environment | variables, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert [q.request.failure for q in service.requests(follow_ups=True) if q.request.failure] == []
        return done.stdout

    hub.add("org/tiny", tiny_model_files())
    job = service.request("org/tiny").request
    with subprocess.Popen([sys.executable, "-c", STALLING_WORKER], env=environment, cwd=ROOT) as worker:
        try:
            wait_for(lambda: worker.poll() is not None or list(settings.work_dir.glob("jobs/*/stalled")), 600)
        finally:
            worker.kill()
    assert work() == f"{job.id} finished: org/tiny\n"
    done = service.request_status(job.id).request
    row, file = service.submission(done.submission), json.loads(service.raw(done.submission))
    assert (done.restarts, done.attempts, file["timings"]["resumes"]) == (1, 0, 1)
    assert (row.trust, row.fresh["state"], row.fresh["marked"]) == ("evaluated", "done", False)

    honest = service.submit(json.dumps(file).encode(), "ann").row
    file["records"][0]["outputs"] = ["word"]
    edited = service.submit(json.dumps(file).encode(), "bob").row
    assert work(TOOLUSE1_FRESH_CASES="0") == "No request is ready to run.\n"
    honest, edited = service.submission(honest.id), service.submission(edited.id)
    assert (honest.trust, edited.trust) == ("replayed", "disputed"), (honest.replay, edited.replay)
    assert [found["case"] for found in edited.replay["divergences"]] == [file["records"][0]["case"]]
    assert audit(service.table).problems == []


def test_a_standalone_worker_on_the_hub_is_seen_by_the_site_until_it_is_stopped(open_service, hub):
    site = open_service(store="hf://datasets/org/board", poll_seconds=0.5)
    command = [sys.executable, "-m", "submissions", "worker"]
    with subprocess.Popen(command, env=environment_of(site, hub), cwd=ROOT) as worker:
        try:
            wait_for(lambda: worker.poll() is not None or site.health().workers_alive)
            assert site.outlook().notice == "1 worker is alive."
        finally:
            worker.terminate()
    assert worker.returncode == 0
    assert [presence.slots for presence in registered(site.table.refresh()).values()] == [1]
    assert site.health().workers_alive == 0
