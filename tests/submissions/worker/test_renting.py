"""Renting a GPU, through the real client against the stand-in Hub."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from submissions.queue import lifecycle
from submissions.settings import ServiceSettings
from submissions.worker.executor import capacity
from submissions.worker.folders import JobFolders
from submissions.worker.renting import GpuRenter
from tests.submissions.worker.executors.gates import requested
from tests.support.hub.jobs_routes import Jobs
from tests.support.paths import ROOT, STORE_FIXTURES
from tests.support.stores import settings_in, wait_for

STORE = "hf://datasets/org/results"


@pytest.fixture
def jobs(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", hub.add_user("operator", orgs=["org"]))
    monkeypatch.setenv("SPACE_ID", "org/board")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    return Jobs(hub)


@pytest.fixture
def space(open_service, jobs):
    """Each call is a start of the Space."""

    def start(**changes):
        service = open_service(**{"store": STORE, "executor": "hf-jobs"} | changes)
        return service, GpuRenter(service.settings, service.table)

    return start


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by some minutes, from a start that leaves most of the day."""
    real, ahead = time.time, [86_400 - time.time() % 86_400 + 60]
    monkeypatch.setattr(time, "time", lambda: real() + ahead[0])
    return lambda minutes: ahead.append(ahead.pop() + 60 * minutes)


def told(renter):
    renter.tick()
    return renter.status


def claim(service, job, request):
    service.table.refresh()
    return lifecycle.claim(service.table, service.settings, request.id, f"job-{job['id']}", gpu=True)


def test_nothing_is_rented_or_even_asked_until_a_request_waits(space, jobs, hub):
    service, renter = space()
    assert told(renter) == "A GPU (l4x1) is rented whenever requests wait."
    assert not any("/jobs" in path for _, path in hub.calls)
    requested(service, hub, "a")
    assert told(renter) == "A rented GPU (l4x1) is starting."
    requested(service, hub, "b")
    jobs.move(jobs.all[0], "RUNNING")
    assert told(renter) == told(space()[1]) == "A rented GPU (l4x1) is running."
    assert len(jobs.all) == 1


def test_the_job_gets_the_settings_in_the_open_and_the_secrets_as_secrets(space, jobs, hub, monkeypatch, tmp_path):
    simulator = {"user_model": "sim", "user_base_url": "http://127.0.0.1:1/private/v1", "user_api_key": "made-up-key"}
    service, renter = space(job_hours=2, gpu_hours_per_day=3, jobs_flavor="h200", jobs_namespace="org", **simulator)
    requested(service, hub, "a")
    renter.tick()
    (job,) = jobs.all
    secrets = job.pop("secrets")
    assert sorted(secrets) == ["HF_TOKEN", "TOOLUSE1_USER_API_KEY", "TOOLUSE1_USER_BASE_URL"]
    public = json.dumps(job) + repr(hub.repo("org/results").files()) + renter.status
    assert [secret for secret in secrets.values() if secret in public] == []
    assert (job["flavor"], job["timeoutSeconds"], job["owner"]["name"]) == ("h200", 5 * 3600, "org")
    assert job["command"][-5:] == ["python", "-m", "submissions", "worker", "--once"]
    assert job["volumes"] == [{"type": "space", "source": "org/board", "mountPath": "/space", "readOnly": True}]
    there = ServiceSettings.from_env(job["environment"] | secrets)
    assert (there.store, there.executor, there.job_hours, there.gpu_hours_per_day) == (STORE, "local", 2, 3)
    assert there.user_api_key.get_secret_value() == "made-up-key"
    assert there.work_dir != service.settings.work_dir
    for name, value in (job["environment"] | {"JOB_ID": job["id"]}).items():
        monkeypatch.setenv(name, value)
    assert JobFolders(tmp_path, STORE).machine == f"job-{job['id']}"


@pytest.mark.skipif(sys.platform == "win32", reason="A Job is a Linux container")
def test_the_jobs_own_command_ends_the_request_and_the_rental(space, jobs, hub, tmp_path):
    """All but the installing is real. The model has left the Hub, which spares the test from loading one."""
    service, renter = space()
    request = requested(service, hub, "a")
    service.start()
    (job,) = wait_for(lambda: jobs.all)
    service.close()
    del hub.repos["org/a"]
    (programs := tmp_path / "bin").mkdir()
    for name, script in {"pip": f'env > "{tmp_path}/pip.env"', "python": f'exec "{sys.executable}" "$@"'}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (programs / name).chmod(0o755)
    container = {"PATH": f"{programs}:{os.defpath}", "HOME": str(tmp_path / "home"), "JOB_ID": job["id"]}
    command = [part.replace("/space", f'"{ROOT}"') for part in job["command"]]
    jobs.move(job, "RUNNING")
    subprocess.run(command, env=container | job["environment"] | job["secrets"], check=True, timeout=600)
    jobs.move(job, "COMPLETED")

    assert job["secrets"]["HF_TOKEN"] not in (tmp_path / "pip.env").read_text(encoding="utf-8")
    assert service.table.refresh().request(request.id).failure.code == "model_not_found"
    assert job["secrets"]["HF_TOKEN"] not in repr(hub.repo("org/results").files())
    assert "whenever requests wait" in told(renter)
    requested(service, hub, "b")
    assert (told(renter), len(jobs.all)) == ("A rented GPU (l4x1) is starting.", 2)


def test_spaces_that_tick_at_once_rent_one_gpu(space, jobs, hub):
    spaces = [space() for _ in range(3)]
    requested(spaces[0][0], hub, "a")
    jobs.hidden = True
    for service, _ in spaces:
        service.table.refresh()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(told, [renter for _, renter in spaces]))
    assert len(jobs.all) == 1


def test_a_lost_reply_and_a_restart_do_not_rent_twice(space, jobs, hub, wait):
    service, renter = space()
    requested(service, hub, "a")
    jobs.refusal, jobs.hidden = "lost", True
    assert "has not confirmed" in told(renter)
    wait(5)
    assert "has not confirmed" in told(space()[1])
    jobs.hidden = False
    wait(20)
    assert (told(space()[1]), len(jobs.all)) == ("A rented GPU (l4x1) is starting.", 1)


def test_a_job_that_the_listing_lacks_is_followed_by_its_id(space, jobs, hub, wait):
    service, renter = space()
    requested(service, hub, "a")
    jobs.hidden = True
    renter.tick()
    wait(20)
    jobs.move(jobs.all[0], "RUNNING")
    assert (told(renter), len(jobs.all)) == ("A rented GPU (l4x1) is running.", 1)


def test_a_job_that_never_appears_is_replaced_and_cancelled_if_it_comes_late(space, jobs, hub, wait):
    service, renter = space()
    requested(service, hub, "a")
    jobs.refusal, jobs.hidden = "lost", True
    renter.tick()
    wait(11)
    assert told(renter) == "Renting a GPU failed. The Hub never started the Job. The next try is in 2 minutes."
    wait(2)
    jobs.refusal = None
    renter.tick()
    jobs.hidden = False
    renter.tick()
    assert jobs.stages() == ["CANCELED", "SCHEDULING"]


def test_without_credit_the_reason_is_shown_and_the_pauses_grow_across_restarts(space, jobs, hub, wait):
    requested(space()[0], hub, "a")
    jobs.refusal = 402
    for minutes in (2, 4, 8, 16, 32, 60, 60):
        expected = f"(HTTP 402). The operator has to add credit. The next try is in {minutes} minutes."
        assert told(space()[1]).endswith(expected)
        wait(minutes - 1)
        assert told(space()[1]).endswith("in 1 minute.")
        wait(1)
    assert hub.calls.count(("POST", "/api/jobs/me")) == 7
    jobs.refusal = None
    assert told(space()[1]).endswith("is starting.")


@pytest.mark.parametrize(
    ("stage", "said"),
    [("ERROR", "failed (exit code 1 with [hidden])"), ("COMPLETED", "found nothing"), ("CANCELED", "was cancelled")],
)
def test_a_job_that_gets_nothing_done_is_not_repeated_at_once(space, jobs, hub, stage, said):
    service, renter = space()
    requested(service, hub, "a")
    renter.tick()
    jobs.move(jobs.all[0], stage, f"exit code 1 with {os.environ['HF_TOKEN']}")
    assert f"The Job {said}" in told(renter)
    assert ("2 minutes" in told(renter), len(jobs.all)) == (True, 1)


def test_the_request_of_a_dead_job_is_freed_without_waiting_for_its_lease(space, jobs, hub, wait):
    service, renter = space()
    request, elsewhere = requested(service, hub, "a"), requested(service, hub, "b")
    renter.tick()
    claim(service, jobs.all[0], request)
    claim(service, {"id": "other"}, elsewhere)
    jobs.move(jobs.all[0], "ERROR", "Job timeout")
    assert "Job timeout" in told(renter)
    after = service.table.refresh().requests
    assert (after[request.id].state, after[request.id].restarts, after[request.id].attempts) == ("pending", 1, 0)
    assert after[elsewhere.id].state == "running"
    wait(2)
    renter.tick()
    assert jobs.stages() == ["ERROR", "SCHEDULING"]


@pytest.mark.parametrize(("working", "stage"), [(True, "RUNNING"), (False, "CANCELED")])
def test_a_job_that_hangs_is_cancelled_and_anothers_is_left_alone(space, jobs, hub, wait, working, stage):
    service, renter = space(lease_seconds=7200)
    request = requested(service, hub, "a")
    renter.tick()
    jobs.move(jobs.all[0], "RUNNING")
    jobs.all.append(jobs.all[0] | {"id": "training", "labels": {"name": "training"}})
    if working:
        claim(service, jobs.all[0], request)
    wait(29)
    renter.tick()
    assert jobs.stages() == ["RUNNING", "RUNNING"]
    wait(2)
    renter.tick()
    assert jobs.stages() == [stage, "RUNNING"]


def test_time_spent_failing_counts_against_the_days_budget(space, jobs, hub, wait):
    service, renter = space(gpu_hours_per_day=0.25)
    requested(service, hub, "a")
    space(gpu_hours_per_day=0)[1].tick()
    assert jobs.all == []
    renter.tick()
    jobs.move(jobs.all[0], "RUNNING")
    wait(16)
    jobs.move(jobs.all[0], "ERROR")
    wait(120)
    assert ("budget of GPU hours is spent" in told(renter), len(jobs.all)) == (True, 1)
    wait(24 * 60)
    assert (told(renter).endswith("is starting."), len(jobs.all)) == (True, 2)


def test_nothing_is_rented_while_the_jobs_cannot_be_listed(space, jobs, hub):
    service, renter = space(hub_timeout_seconds=60)
    requested(service, hub, "a")
    hub.faults["/api/jobs"] = 403
    assert "let HF_TOKEN manage Jobs" in told(renter)
    assert ("POST", "/api/jobs/me") not in hub.calls


def test_a_setup_that_cannot_work_says_so(space, jobs, hub, monkeypatch, tmp_path):
    monkeypatch.delenv("SPACE_ID")
    assert "TOOLUSE1_STORE" in told(space(store=str(tmp_path / "store"))[1])
    service, renter = space()
    requested(service, hub, "a")
    assert "TOOLUSE1_JOBS_IMAGE" in told(renter)
    space(jobs_image="org/image:1")[1].tick()
    assert (jobs.all[0]["dockerImage"], jobs.all[0]["command"][0]) == ("org/image:1", "python")


def test_a_stored_rental_still_opens(space, jobs, hub, wait):
    stored = (STORE_FIXTURES / "rental.json").read_bytes()
    service, renter = space()
    requested(service, hub, "a")
    hub.repo("org/results").commit({"state/rental.json": stored})
    service.table.refresh()
    assert told(renter).endswith("never started the Job. The next try is in 8 minutes.")


@pytest.mark.parametrize(
    ("flavor", "room"), [("l4x4", (22, True)), ("l40sx1", (44, True)), ("a100x8", (79, True)), ("new-card", None)]
)
def test_a_model_has_to_fit_one_rented_card(tmp_path, flavor, room):
    assert capacity(settings_in(tmp_path, executor="hf-jobs", jobs_flavor=flavor)) == room
