import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.leaderboard.clients import free_port
from tests.support.hub.models import fake_model_files
from tests.support.paths import ROOT
from tests.support.results import results_bytes
from tests.support.stores import wait_for


@pytest.fixture
def environment(tmp_path, hub):
    return os.environ | {
        "TOOLUSE1_STORE": str(tmp_path / "store"),
        "TOOLUSE1_WORK_DIR": str(tmp_path / "work"),
        "TOOLUSE1_SEED_RESULTS": "0",
        "TOOLUSE1_EXECUTOR": "none",
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
        "HF_ENDPOINT": hub.url,
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(free_port()),
    }


def refusal(environment):
    done = subprocess.run(
        [sys.executable, "-m", "leaderboard"], env=environment, cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("GRADIO_SERVER_PORT", "http"), ("TOOLUSE1_WRITE_TOKEN", "short"), ("TOOLUSE1_POLL_SECONDS", "often")],
)
def test_a_bad_setting_is_named(environment, name, value):
    assert name in refusal(environment | {name: value})


def test_a_taken_port_is_named(environment):
    with socket.create_server(("127.0.0.1", int(environment["GRADIO_SERVER_PORT"]))):
        assert environment["GRADIO_SERVER_PORT"] in refusal(environment)


def test_a_newer_store_is_refused(environment, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "store.json").write_text('{"format": 99}', encoding="utf-8")
    assert "99" in refusal(environment)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot deliver these signals to one process")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_app_serves_without_torch_and_stops_cleanly(environment, hub, tmp_path, stop):
    hub.add("org/model", fake_model_files())
    log = tmp_path / "stderr"
    command = [sys.executable, "-X", "importtime", "app.py"]
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, stderr=errors, text=True) as app,
    ):
        try:
            url = f"http://127.0.0.1:{environment['GRADIO_SERVER_PORT']}/"
            assert url in app.stdout.readline()
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.get("/").status_code == 200
                row = client.post("/api/v1/submissions", content=results_bytes()).json()
                assert client.post("/api/v1/requests", json={"model": "org/model"}).status_code == 201
                assert client.get("/_site/view", params={"tab": "audit", "id": row["id"]}).status_code == 200
                assert client.get("/api/v1/nothing").json()["error"] == "not_found"
                assert "/api/v1/submissions" in client.get("/openapi.json").json()["paths"]
                for path in ("upload", "call/upload", "run/request", "queue/join"):
                    refused = client.post(f"/gradio_api/{path}", json={"data": []}, headers={"host": "rebound.example"})
                    assert refused.json()["error"] == "read_only"
            app.send_signal(stop)
            assert app.wait(60) == 0
        finally:
            app.kill()
    stderr = log.read_text(encoding="utf-8")
    imported = {line.rpartition("|")[2].strip() for line in stderr.splitlines()}
    assert "gradio" in imported and not imported & {"torch", "transformers"}
    assert "Traceback" not in stderr


def test_an_app_that_starts_while_the_hub_is_down_says_why_and_comes_up_with_it(environment, hub):
    environment |= {"TOOLUSE1_STORE": "hf://datasets/org/board", "TOOLUSE1_POLL_SECONDS": "1"}
    hub.faults["/"] = 503
    url = f"http://127.0.0.1:{environment['GRADIO_SERVER_PORT']}/"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "app.py"], env=environment, cwd=ROOT, **pipes) as app,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):

        def health():
            assert app.poll() is None
            with suppress(httpx.ConnectError):
                return client.get("/healthz")

        try:
            assert (found := wait_for(health)).status_code == 503 and found.json()["store_reachable"] is False
            assert "HTTP 503" in client.get("/?tab=upload").text
            refused = client.post("/api/v1/submissions", content=results_bytes())
            assert (refused.status_code, refused.json()["error"]) == (503, "hub_unreachable")
            assert refused.headers["Retry-After"].isdecimal()
            hub.faults.clear()
            assert url in app.stdout.readline()
            assert client.post("/api/v1/submissions", content=results_bytes()).status_code == 201
        finally:
            app.kill()
        assert "will be tried until it can" in app.stderr.read()
