"""A real cluster of two nodes on loopback, each with a pretend GPU."""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import pytest

from submissions.worker.executor import REPLAY_INPUT, JobFailed, open_executor, slots
from submissions.worker.executors.cluster import RayExecutor
from submissions.worker.executors.cluster_node import CHECKPOINT
from submissions.worker.executors.process import child_process, log_tail
from submissions.worker.jobs import Worker
from tests.submissions.worker.executors.gates import GATED, folder_for, is_gone, open_gate, requested, started
from tests.submissions.worker.executors.test_local import cached_request
from tests.support.paths import ROOT
from tests.support.stores import settings_in, wait_for
from tooluse1.core.errors import InputError, UnavailableError

ON_LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray to 127.0.0.1.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_agent_register_timeout_ms": "600000",
}


class Cluster:
    def __init__(self, stack, tmp_path):
        self._stack, self._tmp_path = stack, tmp_path
        # Ray's sockets need a short path.
        self.temp = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
        self.nodes = {}
        self.address = self._add("head")
        self._add("second", self.address)

    def _add(self, name, *head):
        (folder := self._tmp_path / name).mkdir()
        kept = {key: value for key, value in os.environ.items() if key not in ("HF_TOKEN", "CUDA_VISIBLE_DEVICES")}
        own = {"PYTHONPATH": str(ROOT), "TOOLUSE1_WORK_DIR": str(folder / "work"), "LC_NODE": name}
        node = self._stack.enter_context(
            child_process(["tests.submissions.worker.executors.ray_node", self.temp, *head], kept | own, folder)
        )
        self.nodes[name] = node
        wait_for(lambda: (folder / "address").exists() or node.poll() is not None, 600)
        assert node.poll() is None, log_tail(folder)
        return (folder / "address").read_text(encoding="utf-8")

    def kill(self, name):
        """Parents first, so that none lives to report the end of its child."""
        node = psutil.Process(self.nodes[name].pid)
        for member in [node, *node.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


@pytest.fixture
def cluster(tmp_path, monkeypatch, hub):
    pytest.importorskip("ray")
    if sys.platform != "linux":
        pytest.skip("Ray runs several nodes only on Linux")
    for name, value in (ON_LOOPBACK | {"HF_HOME": str(tmp_path / "hf")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", raising=False)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def test_two_nodes_share_the_jobs_and_one_dies_mid_job(cluster, open_service, hub, tmp_path, monkeypatch):
    """One story, because starting a cluster is what costs."""
    token = hub.add_user("operator")
    monkeypatch.setenv("HF_TOKEN", token)
    service = open_service(executor="ray", ray_address=cluster.address, progress_seconds=0.01, fresh_cases=False)
    requests = {"open": cached_request(service, hub, "org/open"), "gated": requested(service, hub, "gated")}
    hub.repos["org/gated"].info["gated"] = "manual"
    hub.repos["org/gated"].readers.add("operator")

    def stored(name):
        return service.table.refresh().request(requests[name].id)

    with closing(RayExecutor(service.settings, GATED)) as executor, ThreadPoolExecutor(2) as pool, ExitStack() as stack:

        def take_next():
            worker = Worker(service.settings, service.table, executor)
            stack.callback(worker.stop)
            return worker, pool.submit(worker.run_next)

        wait_for(lambda: slots(executor) == 2)
        workers, runs, seen = {}, {}, {}
        for name in requests:
            workers[name], runs[name] = take_next()
            seen[name] = started(tmp_path, name, runs[name])
        on = {seen[name]["environment"]["LC_NODE"]: name for name in requests}
        victim, survivor = on["second"], on["head"]
        assert [one["environment"]["CUDA_VISIBLE_DEVICES"] for one in seen.values()] == ["0", "0"]
        assert token not in json.dumps(seen)

        wait_for(lambda: stored(victim).progress.done == 1)
        wait_for(lambda: list(service.settings.work_dir.glob(f"jobs/{requests[victim].id}*/{CHECKPOINT}")))
        wait_for(
            lambda: (
                b"at work" in next(service.settings.work_dir.glob(f"jobs/{requests[victim].id}*/job.log")).read_bytes()
            )
        )
        cluster.kill("second")
        lost = runs[victim].result(600)
        assert (lost.state, lost.restarts, lost.attempts) == ("pending", 1, 0)
        assert wait_for(lambda: slots(executor) == 1)
        assert stored(survivor).state == "running"

        _, again = take_next()
        wait_for(lambda: stored(victim).state == "running")
        workers[survivor].stop()
        assert (runs[survivor].result(600).state, stored(survivor).restarts) == ("pending", 0)
        assert wait_for(lambda: is_gone(seen[survivor]["pid"]))

        resumed = started(tmp_path, victim, again)
        assert (resumed["checkpoint"], resumed["environment"]["LC_NODE"]) == ("a reply\n", "head")
        open_gate(tmp_path, victim)
        finished = again.result(600)
        assert (finished.state, finished.restarts, finished.attempts) == ("finished", 1, 0)
        assert service.submission(finished.submission).trust == "evaluated"

        folder = folder_for(tmp_path, "replay")
        (folder / REPLAY_INPUT).write_text('{"unloadable": true}', encoding="utf-8")
        with pytest.raises(JobFailed) as failed:
            executor.run(requests["open"].replace(kind="replay"), folder, lambda _: None)
        failure = failed.value.failure
        assert (failure.code, failure.reason, failed.value.passing) == ("out_of_memory", "Full.", False)
        assert failure.log_tail.startswith("loading in .../node/")

        cluster.kill("head")
        executor.close()
        with pytest.raises(UnavailableError, match="out of reach"):
            slots(executor)

    written = [path for root in (Path(cluster.temp), tmp_path) for path in root.rglob("*") if path.is_file()]
    assert any(path.name == "raylet.out" for path in written)
    assert [path for path in written if token.encode() in path.read_bytes()] == []


def test_without_ray_or_an_address_the_error_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: object())
    with pytest.raises(InputError, match="needs RAY_ADDRESS"):
        open_executor(settings_in(tmp_path, executor="ray"))
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'tooluse1\[ray\]'"):
        open_executor(settings_in(tmp_path, executor="ray", ray_address="127.0.0.1:1"))


def test_slots_follow_the_cluster_and_a_gpus_job_never_falls_back_to_a_processor(tmp_path, monkeypatch):
    pytest.importorskip("ray")
    nodes = [{"CPU": 0.0}, {"CPU": 4.0}, {"CPU": 4.0}]
    monkeypatch.setattr("submissions.worker.executors.cluster._NodeWatcher.nodes", lambda _: nodes)
    executor = open_executor(settings_in(tmp_path, executor="ray", ray_address="127.0.0.1:1"))
    assert slots(executor) == 2
    nodes.append({"CPU": 2.0, "GPU": 8.0})
    assert slots(executor) == 8
    nodes.pop()
    with pytest.raises(UnavailableError, match="no GPU now"):
        slots(executor)
