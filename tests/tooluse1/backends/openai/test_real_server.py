"""The openai backend against `transformers serve`."""

import json
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from tooluse1.backends.openai import OpenAIBackend
from tooluse1.core.backend import Reply
from tooluse1.core.episodes import ChatRequest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    flags = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, *flags]
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    if process.poll() is not None or httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False):
                        break
                time.sleep(0.5)
            assert process.poll() is None, log.read_text(encoding="utf-8", errors="replace")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_a_short_run(cli, url):
    flags = ["--protocol", "json", "--limit", 2, "--max-new-tokens", 4, "--json"]
    finished = cli("run", "--model", MODEL, "--base-url", url, *flags)
    assert finished.status == 0, finished.err
    file = json.loads(Path(finished.json["output"]).read_bytes())
    assert (len(file["records"]), file["settings"]["do_sample"]) == (2, False)
    assert all(record["outputs"][0] and record["completion_tokens"][0] <= 4 for record in file["records"])
    assert file["summary"]["truncated_rate"] > 0


def test_a_native_request_is_answered(cli, url):
    flags = ["--native-tools", "--limit", 1, "--max-new-tokens", 4, "--json"]
    finished = cli("run", "--model", MODEL, "--base-url", url, *flags)
    assert finished.status == 0, finished.err
    file = json.loads(Path(finished.json["output"]).read_bytes())
    assert (file["records"][0]["protocol"], "Warning" in finished.err) == ("native", False)


def test_another_model_name(cli, url):
    finished = cli("run", "--model", "other", "--base-url", url, "--json")
    assert (finished.status, finished.json["error"]) == (2, "model_not_found")


def test_an_overlong_prompt(url):
    with closing(OpenAIBackend(MODEL, url)) as backend:
        backend.submit(0, ChatRequest([{"role": "user", "content": "word " * 9000}], 4))
        while not (answers := backend.collect()):
            pass
    assert answers == [(0, Reply(None, "context"))]
