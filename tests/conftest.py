import json
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A loopback port that we hold and never listen on.
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
NOWHERE = f"http://127.0.0.1:{_closed.getsockname()[1]}"
# Kept in the environment, because xdist's workers inherit the HF_ENDPOINT that is set below.
LIVE_HUB = os.environ.setdefault("TESTS_LIVE_HUB", os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/"))


def aim_hub_at(endpoint):
    """Where a call that names no stand-in goes: from subprocesses, from later imports and from what is loaded."""
    os.environ["HF_ENDPOINT"] = endpoint
    if constants := sys.modules.get("huggingface_hub.constants"):
        constants.ENDPOINT = endpoint
        # A file's address honours `endpoint=` only if this template starts with the default endpoint.
        constants.HUGGINGFACE_CO_URL_TEMPLATE = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    for module, name in (("huggingface_hub.hf_api", "api"), ("transformers.utils.hub", "_hf_api")):
        if shared_client := getattr(sys.modules.get(module), name, None):
            shared_client.endpoint = endpoint


aim_hub_at(NOWHERE)
# A shell starts a background job with SIGINT ignored, and the processes that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
# These libraries report their use to hosts of their own, whatever endpoint they are given.
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "GRADIO_ANALYTICS_ENABLED": "False"}


@pytest.fixture(scope="session")
def shared():
    """Reference data that lies beside the checkout. Without it, its tests skip."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def offline_packs():
    """GitHub's packs come from beside the checkout, and their fetch goes nowhere. A wheel comes through pip, once."""
    packs = Path(__file__).resolve().parents[1] / "build" / "packs"
    packs.mkdir(parents=True, exist_ok=True)
    for pack in SHARED.glob("packs/*"):
        with suppress(FileExistsError):
            (packs / pack.name).symlink_to(pack)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOOLUSE1_PACKS", os.environ.get("TOOLUSE1_PACKS") or str(packs))
        patch.setenv("TOOLUSE1_PACK_SOURCE", NOWHERE)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Only a test marked `model` gets the live Hub, and its fixtures of every scope with it."""
    if item.get_closest_marker("model"):
        aim_hub_at(LIVE_HUB)
    try:
        return (yield)
    finally:
        aim_hub_at(NOWHERE)


def pytest_unconfigure():
    _closed.close()


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def server():
    from tests.support.chat_server import StandIn

    stand_in = StandIn()
    yield stand_in
    stand_in.close()


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, in an empty folder."""
    from tooluse1.cli import main

    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def page():
    from playwright.sync_api import expect, sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser.new_page()
        browser.close()


@pytest.fixture(autouse=True)
def _no_real_account(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "TOOLUSE1_USER_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def tooltalk(shared, monkeypatch):
    """Any two texts count as similar, so that no model is loaded."""
    from tooluse1 import suites

    suite = suites.load("tooltalk")
    monkeypatch.setattr(suite._scorer, "_similarity", lambda predicted, expected: 0.95)
    return suite
