"""Real subprocesses, against the stand-in Hub."""

import json
import subprocess
import sys

import psutil
import pytest

from submissions.trust.audit import audit
from submissions.worker.executors.local import LocalExecutor
from submissions.worker.jobs import Worker
from submissions.worker.privacy import download_environment
from submissions.worker.weights import DownloadCache
from tests.support.hub.models import fake_model_files, tiny_model_files
from tests.support.paths import ROOT
from tests.support.stores import wait_for

SCRIPTED = "tests.submissions.worker.executors.scripted_harness"


def cached_request(service, hub, name):
    hub.add(name, fake_model_files())
    request = service.request(name).request
    fill(DownloadCache(service.settings), request)
    return request


def fill(downloads, request, names=None):
    snapshot = downloads.snapshot(request)
    snapshot.mkdir(parents=True, exist_ok=True)
    for name in names or request.files:
        (snapshot / name).write_bytes(fake_model_files()[name])


def run_next(service):
    return Worker(service.settings, service.table, LocalExecutor(service.settings, SCRIPTED)).run_next()


def test_the_model_runs_offline_with_no_secret_and_its_download_is_evicted(open_service, hub, tmp_path, monkeypatch):
    for name in ("HF_TOKEN", "TOOLUSE1_WRITE_TOKEN", "OPENAI_API_KEY", "ANY_NAME"):
        monkeypatch.setenv(name, "made-up-secret")
    service = open_service(download_budget_gb=1e-9)
    sha = hub.add("org/tells", fake_model_files() | {"pytorch_model.bin": b"x"})
    request = service.request("org/tells").request
    seen = json.loads(LocalExecutor(service.settings, SCRIPTED).run(request, tmp_path, lambda _: None))
    assert "made-up-secret" not in json.dumps(seen)
    assert (seen["environment"]["HF_HUB_OFFLINE"], seen["cwd"]) == ("1", [])
    assert seen["argv"][:5] == ["run", "--model", "org/tells", "--revision", sha]
    assert ("GET", f"/org/tells/resolve/{sha}/model.safetensors") in hub.calls
    assert not any("pytorch_model" in path for _, path in hub.calls)
    assert not (tmp_path / "hub-cache/models--org--tells").exists()


def test_a_gated_model_is_downloaded_with_the_operators_token_and_run_without(service, hub, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", token := hub.add_user("operator"))
    hub.add("org/tells", fake_model_files(), gated="manual")
    (readers := hub.repos["org/tells"].readers).add("operator")
    request = service.request("org/tells").request

    readers.clear()
    failed = run_next(service)
    assert (failed.state, failed.attempts, failed.failure.code) == ("failed", 1, "gated")
    assert "request access" in failed.failure.next_step and token not in failed.model_dump_json()

    readers.add("operator")
    seen = LocalExecutor(service.settings, SCRIPTED).run(request, tmp_path, lambda _: None)
    assert DownloadCache(service.settings).missing(request) == []
    assert json.loads(seen)["argv"][0] == "run" and token.encode() not in seen


def test_a_download_gets_the_hubs_token_and_no_other_secret(service, monkeypatch):
    for name in ("HF_TOKEN", "HTTPS_PROXY", "TOOLUSE1_WRITE_TOKEN", "TOOLUSE1_USER_API_KEY", "TOOLUSE1_USER_BASE_URL"):
        monkeypatch.setenv(name, "made-up")
    given = {name for name, value in download_environment(service.settings).items() if value == "made-up"}
    assert given == {"HF_TOKEN", "HTTPS_PROXY"}


def test_eviction_takes_the_oldest_and_spares_what_is_in_use_or_was_there(open_service, hub):
    service = open_service(download_budget_gb=3000 / 2**30)
    downloads, requests = DownloadCache(service.settings), []
    for name in "abcde":
        hub.add(f"org/{name}", fake_model_files())
        requests.append(service.request(f"org/{name}").request)
    earlier, partly, in_use, older, newer = requests
    fill(downloads, earlier)
    fill(downloads, partly, ["config.json"])
    for request in (earlier, partly):
        with downloads.pinned(request):
            fill(downloads, request)
    with downloads.pinned(in_use):
        fill(downloads, in_use)
        for request in (older, newer):
            with DownloadCache(service.settings).pinned(request):
                fill(downloads, request)
    assert [len(downloads.missing(request)) for request in requests] == [0, 2, 0, 3, 0]


def test_a_failure_has_a_reason_a_next_step_and_a_scrubbed_log(service, hub, tmp_path):
    cached_request(service, hub, "org/mismatched")
    failed = run_next(service)
    failure = failed.failure
    assert (failed.state, failure.code, failure.reason) == ("failed", "weights_mismatch", "2 missing.")
    assert "config.json" in failure.next_step
    assert failure.log_tail.endswith("with [hidden] from [address]\nlast line")
    assert tmp_path.name not in failure.log_tail


@pytest.mark.parametrize(
    ("name", "limits", "ending"),
    [
        ("crashes", {}, ("pending", "crashed")),
        ("sleeps", {"job_hours": 1e-4}, ("failed", "time_limit")),
        ("greedy", {"job_memory_gb": 0.1}, ("failed", "out_of_memory")),
    ],
)
def test_limits_and_crashes(open_service, hub, name, limits, ending):
    service = open_service(**limits)
    cached_request(service, hub, f"org/{name}")
    request = run_next(service)
    assert (request.state, request.failure.code) == ending


def test_a_model_gated_after_its_request_fails_with_that_reason(service, hub):
    hub.add("org/model", fake_model_files())
    service.request("org/model")
    hub.repos["org/model"].info["gated"] = "manual"
    assert run_next(service).failure.code == "gated"


def test_a_job_shows_progress_and_dies_with_its_worker(open_service, hub):
    service = open_service(progress_seconds=0.01)
    request = cached_request(service, hub, "org/sleeps")
    script = f"""
import sys
from submissions.service import Service, ServiceSettings
from tests.submissions.worker.executors.test_local import run_next
run_next(Service.open(ServiceSettings.model_validate_json({service.settings.model_dump_json()!r})))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as worker:
        try:
            wait_for(lambda: getattr(service.request_status(request.id).request.progress, "done", 0) == 7)
            job = psutil.Process(int(next(service.settings.work_dir.glob("jobs/*/pid")).read_bytes()))
        finally:
            worker.kill()

    def gone():
        try:
            return job.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(gone, 60)


def test_a_tiny_model_from_request_to_audited_row(open_service, hub, tmp_path, monkeypatch):
    (tmp_path / "org/tiny").mkdir(parents=True)  # An id is never a path, even where such a folder exists.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    sha = hub.add("org/tiny", tiny_model_files())
    service = open_service(executor="local", job_attempts=1)
    service.start()
    request = service.request("org/tiny").request
    wait_for(lambda: service.request_status(request.id).request.ended_at, 600)
    ended = service.request_status(request.id).request
    assert (ended.state, ended.failure) == ("finished", None)
    row = service.submission(ended.submission)
    assert (row.model, row.revision, row.trust, row.division) == ("org/tiny", sha, "evaluated", "standard")
    assert (row.total, row.truncated_rate) == (564, 0)
    assert str(tmp_path).encode() not in service.raw(row.id)
    assert audit(service.table).problems == []


def test_a_graders_own_model_is_fetched_before_the_run_goes_offline(service, hub, tmp_path, shared):
    from tooluse1.suites.tooltalk.encoder import MODEL

    request = cached_request(service, hub, "org/tells").replace(suite="tooltalk")
    LocalExecutor(service.settings, SCRIPTED).run(request, tmp_path, lambda _: None)
    assert any(MODEL in path for _, path in hub.calls)
