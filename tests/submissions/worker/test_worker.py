import os
import time

import pytest

from submissions.queue import lifecycle
from submissions.store.records import Progress
from submissions.trust.audit import audit
from submissions.worker.executor import JobFailed
from submissions.worker.jobs import Worker
from tests.support.hub.models import fake_model_files
from tests.support.stores import results_file, wait_for
from tooluse1.core.errors import InputError, UnavailableError


class Killed(BaseException):
    pass


class Scripted:
    """Each run takes the next step: something to raise, or to call with the job. Then it returns a right file."""

    def __init__(self, *steps):
        self.steps, self.runs = list(steps), 0

    def run(self, request, folder, report):
        self.runs += 1
        step = self.steps.pop(0) if self.steps else lambda *_: None
        if isinstance(step, BaseException):
            raise step
        return step(folder, report) or results_file(request.model, revision=request.revision)


@pytest.fixture
def job(service, hub):
    hub.add("org/model", fake_model_files(), cardData={"license": "mit"})
    return service.request("org/model", submitter="ann").request


def drain(service, executor):
    return Worker(service.settings, service.table, executor).drain()


def test_a_result_is_published_as_evaluated(service, job):
    [done] = drain(service, Scripted())
    row = service.submission(done.submission)
    assert (row.trust, row.submitter, row.request, row.license) == ("evaluated", "ann", job.id, "mit")
    assert [event.kind for event in done.history] == ["requested", "running", "finished"]
    assert not service.request("org/model").created
    assert drain(service, Scripted()) == []
    assert audit(service.table).problems == []
    assert not [path for path in (service.settings.work_dir / "jobs").iterdir() if path.is_dir()]


def test_uploading_the_same_bytes_first_does_not_block_the_worker(service, job):
    uploaded = service.submit(results_file(job.model, revision=job.revision)).row
    drain(service, Scripted())
    assert [(p.row.id, p.row.trust) for p in service.board().ranked()] == [(uploaded.id, "evaluated")]


@pytest.mark.parametrize(
    ("fault", "runs", "code"),
    [
        (JobFailed("hub_unreachable", "Down."), 3, "hub_unreachable"),
        (KeyError("bug"), 3, "worker_error"),
        (JobFailed("weights_mismatch", "Wrong."), 1, "weights_mismatch"),
        (lambda *_: b"{", 1, "invalid_result"),
        (lambda *_: results_file("org/other"), 1, "invalid_result"),
    ],
)
def test_attempts(service, job, fault, runs, code):
    executor = Scripted(*[fault] * 5)
    failed = drain(service, executor)[-1]
    assert (executor.runs, failed.state, failed.failure.code) == (runs, "failed", code)
    assert service.board().ranked() == []


def test_a_passing_fault_waits_while_others_run(open_service, job):
    service = open_service(retry_seconds=3600)
    service.request("org/model", dtype="float32")
    executor = Scripted(JobFailed("crashed", "."), JobFailed("time_limit", "."))
    assert [request.state for request in drain(service, executor)] == ["pending", "failed"]


AGAIN = [lambda service, job: service.request(job.model), lambda service, job: lifecycle.retry(service.table, job.id)]


@pytest.mark.parametrize("again", AGAIN)
def test_a_failed_request_resumes_from_its_checkpoint(service, job, again):
    def run_out_of_time(folder, _):
        (folder / "checkpoint").touch()
        raise JobFailed("time_limit", "Too slow.")

    assert drain(service, Scripted(run_out_of_time))[0].state == "failed"
    again(service, job)
    [done] = drain(service, Scripted(lambda folder, _: (folder / "checkpoint").unlink()))
    assert (done.state, done.attempts) == ("finished", 0)


def test_a_refused_file_is_not_offered_again_and_old_leftovers_go(service, job):
    old, recent = (service.settings.work_dir / "jobs" / name for name in ("old", "recent"))
    for folder in (old, recent):
        folder.mkdir(parents=True)
    os.utime(old, (0, 0))
    assert drain(service, Scripted(lambda *_: b"{"))[0].state == "failed"
    lifecycle.retry(service.table, job.id)
    assert drain(service, Scripted())[0].state == "finished"
    assert (old.exists(), recent.exists()) == (False, True)


@pytest.mark.parametrize("again", AGAIN)
def test_a_failed_request_can_run_again(service, job, again):
    with pytest.raises(InputError, match="is pending"):
        lifecycle.retry(service.table, job.id)
    drain(service, Scripted(JobFailed("gated", "No.")))
    again(service, job)
    [done] = drain(service, Scripted())
    assert (done.id, done.state, done.attempts, done.failure) == (job.id, "finished", 0, None)


def test_progress_is_visible_and_a_live_job_is_not_reclaimed(open_service, job):
    service, other, seen = open_service(progress_seconds=1e-9), open_service(), []

    def step(_, report):
        seen.append(other.request_status(job.id).request)
        report(Progress(stage="evaluating", done=5, total=564))
        seen.extend([other.request_status(job.id).request, drain(other, Scripted())])

    drain(service, Scripted(step))
    assert (seen[1].state, seen[1].progress.done, seen[2]) == ("running", 5, [])
    assert seen[1].lease.expires_at > seen[0].lease.expires_at


def test_a_restart_reclaims_at_once_keeps_the_checkpoint_and_costs_no_attempt(service, open_service, job, tmp_path):
    def die(folder, _):
        (folder / "checkpoint").touch()
        raise Killed

    with pytest.raises(Killed):
        drain(service, Scripted(die))
    assert drain(open_service(work_dir=tmp_path / "other-machine"), Scripted()) == []
    [done] = drain(open_service(), Scripted(lambda folder, _: (folder / "checkpoint").unlink()))
    assert (done.state, done.attempts, done.restarts) == ("finished", 0, 1)


def test_a_model_that_keeps_killing_its_worker_ends(open_service, job):
    service = open_service(job_restarts=0)
    with pytest.raises(Killed):
        drain(service, Scripted(Killed()))
    assert drain(service, Scripted()) == []
    assert service.request_status(job.id).request.failure.code == "worker_died"


def test_a_worker_whose_lease_ran_out_publishes_nothing(open_service, job, tmp_path):
    slow, other = open_service(lease_seconds=0.001), open_service(work_dir=tmp_path / "other-machine")

    def stall(*_):
        time.sleep(0.01)
        drain(other, Scripted())
        return results_file(job.model, revision=job.revision, right=4)

    [done] = drain(slow, Scripted(stall))
    assert list(slow.table.latest().rows) == [done.submission]


def test_a_result_that_the_store_refused_is_not_computed_again(service, job):
    def refuse(*_):
        raise UnavailableError("store_unavailable", "Full.")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(UnavailableError):
        drain(service, executor := Scripted(lambda *_: patch.setattr(service.table.store, "commit", refuse)))
    assert (drain(service, executor)[0].state, executor.runs) == ("finished", 1)


def test_a_request_wakes_the_scheduler_and_closing_hands_the_job_back(open_service, hub, monkeypatch):
    def run_until_stopped(_, report):
        wait_for(lambda: report(Progress(stage="loading")))

    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: Scripted(run_until_stopped))
    service = open_service(executor="local", poll_seconds=3600)
    service.start()
    wait_for(lambda: service.health().last_tick)
    hub.add("org/model", fake_model_files())
    job = service.request("org/model").request
    wait_for(lambda: service.health().running)
    service.close()
    request = service.request_status(job.id).request
    assert (request.state, request.attempts, request.restarts) == ("pending", 0, 0)
