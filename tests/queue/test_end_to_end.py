"""The real commands and a tiny random model, against the stand-in Hub."""

import json
import os
import subprocess
import sys
from pathlib import Path

from submissions.audit import audit
from tests.submissions.helpers import wait_for
from tests.submissions.hub import tiny_model_files

ROOT = Path(__file__).parents[2]
STALLING_WORKER = """
from submissions.service import Service
from submissions.worker.jobs import Worker
from submissions.worker.local import LocalExecutor
service = Service.open()
Worker(service.settings, service.table, LocalExecutor(service.settings, "tests.queue.stalling_harness")).drain()
"""


def test_a_killed_job_resumes_and_uploads_are_replayed(service, hub):
    settings = service.settings
    environment = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(settings.hub_cache), "OMP_NUM_THREADS": "1"}
    environment |= {"TOOLUSE1_STORE": settings.store, "TOOLUSE1_WORK_DIR": str(settings.work_dir)}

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
