"""The local executor with several GPUs, and with each kind of job."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest

from submissions.queue import gpus
from submissions.queue.gpus import visible_gpus
from submissions.worker.executor import REPLAY_INPUT, JobFailed, capacity, open_executor, slots
from submissions.worker.executors.local import LocalExecutor
from submissions.worker.privacy import model_environment
from submissions.worker.weights import DownloadCache
from tests.submissions.worker.executors.gates import GATED, folder_for, open_gate, requested, started
from tests.submissions.worker.executors.test_local import SCRIPTED, cached_request, fill
from tests.support.hub.models import fake_model_files
from tests.support.stores import settings_in, wait_for

THREE_CARDS = "printf '0, GPU-aa11, 24576\\n1, GPU-bb22, 81920\\n2, GPU-cc33, [N/A]\\n'"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sets what nvidia-smi does, and CUDA_VISIBLE_DEVICES. None is for neither."""

    def set_up(script, visible, usable=True):
        if usable:
            monkeypatch.setattr(gpus, "_torch_runs_on", lambda name: True)
        (programs := tmp_path / "bin").mkdir()
        monkeypatch.setenv("PATH", str(programs))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        if visible is not None:
            monkeypatch.setitem(os.environ, "CUDA_VISIBLE_DEVICES", visible)
        if script:
            if sys.platform == "win32":
                pytest.skip("The stand-in for nvidia-smi is a shell script")
            (programs / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
            (programs / "nvidia-smi").chmod(0o755)

    return set_up


@pytest.mark.parametrize(
    ("script", "visible", "names"),
    [
        (THREE_CARDS, None, ["GPU-aa11", "GPU-bb22", "GPU-cc33"]),
        (THREE_CARDS, "2, 0", ["2", "0"]),
        (THREE_CARDS, "GPU-bb", ["GPU-bb"]),
        (THREE_CARDS, "MIG-1a,MIG-2b", ["MIG-1a", "MIG-2b"]),
        (THREE_CARDS, "1,1", ["1"]),
        (THREE_CARDS, "1,7,0", ["1"]),
        (THREE_CARDS, "0,-1,1", ["0"]),
        (THREE_CARDS, "", []),
        (THREE_CARDS, "NoDevFiles", []),
        ("echo 'Driver/library version mismatch'; exit 18", None, []),
        (None, None, []),
        (None, "0,1", ["0", "1"]),
    ],
)
def test_the_visible_gpus_are_those_that_cuda_would_show(machine, tmp_path, script, visible, names):
    machine(script, visible)
    assert [gpu.name for gpu in visible_gpus()] == names
    assert slots(open_executor(settings_in(tmp_path, executor="local"))) == max(1, len(names))


@pytest.mark.parametrize(
    ("visible", "room"), [("0,1", (24, True)), ("1", (80, True)), ("2", (7, True)), ("", (7, False))]
)
def test_a_model_has_to_fit_the_smallest_card(machine, tmp_path, visible, room):
    machine(THREE_CARDS, visible)
    assert capacity(settings_in(tmp_path, executor="local", worker_memory_gb=7)) == room


@pytest.mark.parametrize("build", ["2.13.0+cpu", "2.13.0+cu130"])
def test_cards_that_torch_cannot_use_are_not_counted(machine, tmp_path, monkeypatch, build):
    machine(THREE_CARDS, None, usable=False)  # No real GPU has these names.
    monkeypatch.setattr(gpus, "version", lambda name: build)
    monkeypatch.setattr(gpus, "_torch_runs_on", cache(gpus._torch_runs_on.__wrapped__))
    settings = settings_in(tmp_path, executor="local", worker_memory_gb=7)
    assert (capacity(settings), slots(open_executor(settings))) == ((7, False), 1)


def test_an_executor_with_only_run_has_one_slot(tmp_path):
    class Plain:
        def run(self, request, folder, report):
            return b""

    assert slots(Plain()) == 1
    assert [open_executor(settings_in(tmp_path, executor=name)) for name in ("none", "hf-jobs")] == [None, None]


def test_each_job_has_a_gpu_to_itself_and_a_third_waits_for_one(machine, open_service, hub, tmp_path):
    machine(None, "3,5")
    service = open_service(job_memory_gb=1)
    executor, stages = LocalExecutor(service.settings, GATED), {name: [] for name in "abc"}
    with ThreadPoolExecutor(3) as pool, ExitStack() as stack:

        def start(name):
            stack.callback(open_gate, tmp_path, name)
            request = cached_request(service, hub, f"org/{name}")
            return pool.submit(executor.run, request, folder_for(tmp_path, name), stages[name].append)

        a, b = (started(tmp_path, name, start(name)) for name in "ab")
        third = start("c")
        assert wait_for(lambda: stages["c"])[0].stage == "starting"
        open_gate(tmp_path, "b")
        c = started(tmp_path, "c", third)
    assert [seen["environment"]["CUDA_VISIBLE_DEVICES"] for seen in (a, b, c)] == ["3", "5", "5"]
    assert "--memory-gb" not in a["argv"]


def test_downloads_under_way_count_in_full_and_keep_their_repos_other_revisions(open_service, hub):
    service = open_service(download_budget_gb=5000 / 2**30)
    downloads = DownloadCache(service.settings)
    shared, old, b = (requested(service, hub, name).replace(parameters=1000) for name in ("a", "old", "b"))
    a = shared.replace(revision="0" * 40)
    for request in (shared, old):
        with downloads.pinned(request.replace(parameters=1)):
            fill(downloads, request)
    with downloads.pinned(a):
        assert (downloads.missing(shared), downloads.missing(old)) == ([], [])
        with downloads.pinned(b):
            assert (downloads.missing(shared), len(downloads.missing(old))) == ([], len(fake_model_files()))


def test_jobs_that_start_and_end_together_never_evict_each_other(open_service, hub):
    service = open_service(download_budget_gb=1e-9)
    requests = [requested(service, hub, name) for name in "abcd"]

    def run(request):
        downloads, lost = DownloadCache(service.settings), []
        for _ in range(5):
            with downloads.pinned(request):
                fill(downloads, request)
                with downloads.pinned(request):
                    pass
                lost += downloads.missing(request)
        return lost

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, requests)) == [[]] * 4


@pytest.mark.parametrize(
    ("cap", "parameters", "dtype", "planned"),
    [
        (1.5, 2**26, "auto", "0.625"),
        (1.5, 2**26, "bfloat16", "0.5625"),
        (1.5, 2**29, "auto", "1.5"),
        (1e5, 1, "auto", None),
    ],
)
def test_on_a_processor_the_engine_plans_within_the_cap(
    machine, open_service, hub, tmp_path, monkeypatch, cap, parameters, dtype, planned
):
    machine(None, None)
    service = open_service(job_memory_gb=cap)
    request = cached_request(service, hub, "org/tells").replace(parameters=parameters, dtype=dtype)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=16 * 2**30))
    argv = json.loads(LocalExecutor(service.settings, SCRIPTED).run(request, tmp_path, lambda _: None))["argv"]
    assert dict(pairwise(argv)).get("--memory-gb") == planned


def test_a_fresh_job_is_a_run_with_the_requests_flags(service, hub, tmp_path):
    flags = ["--variant-seed", "7", "--thinking"]
    request = cached_request(service, hub, "org/tells").replace(kind="fresh", flags=flags)
    argv = json.loads(LocalExecutor(service.settings, SCRIPTED).run(request, tmp_path, lambda _: None))["argv"]
    assert (argv[0], argv[-3:]) == ("run", flags)


def test_a_mismatch_is_a_finished_replay_and_old_evidence_is_not(service, hub, tmp_path):
    request = cached_request(service, hub, "org/model").replace(kind="replay")
    executor, upload = LocalExecutor(service.settings, GATED), {"model": {"id": "ORG/Model"}}
    (tmp_path / REPLAY_INPUT).write_text(json.dumps(upload), encoding="utf-8")
    evidence = json.loads(executor.run(request, tmp_path, lambda _: None))
    assert (evidence["verdict"], evidence["upload"]) == ("mismatch", upload)
    assert evidence["argv"][2:6] == ["--model", "org/model", "--revision", request.revision]
    assert evidence["environment"]["HF_HUB_OFFLINE"] == "1"

    (tmp_path / REPLAY_INPUT).write_text('{"unloadable": true}', encoding="utf-8")
    with pytest.raises(JobFailed, match="out_of_memory"):
        executor.run(request, tmp_path, lambda _: None)


def test_a_secret_under_a_harmless_name_stays_out_too(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_INDEX", "https://me:made-up@127.0.0.1/simple")
    monkeypatch.setenv("TORCH_HOME", "/models")
    environment = model_environment(settings_in(tmp_path), tmp_path)
    assert ("TORCH_INDEX" in environment, environment["TORCH_HOME"]) == (False, "/models")
