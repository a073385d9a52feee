import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Otherwise huggingface_hub asks the live Hub a question of its own, whatever endpoint it is given.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Reference data that lies beside the checkout. CI must have it; elsewhere its tests skip."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def offline_packs(tmp_path_factory):
    """Packs come from beside the checkout, and a fetch goes to a loopback port that we hold and never listen on."""
    packs = SHARED / "packs" if SHARED.is_dir() else tmp_path_factory.mktemp("packs")
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("TOOLUSE1_PACKS", os.environ.get("TOOLUSE1_PACKS") or str(packs))
        patch.setenv("TOOLUSE1_PACK_SOURCE", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.fixture(autouse=True)
def offline_hub(request, offline_packs):
    """A scheduler looks uploads up in the background. Where a test names no stand-in, that goes to the same port."""
    constants = sys.modules.get("huggingface_hub.constants")
    with pytest.MonkeyPatch.context() as patch:
        if constants and not request.node.get_closest_marker("model"):
            closed = os.environ["TOOLUSE1_PACK_SOURCE"]
            patch.setattr(constants, "ENDPOINT", closed)
            # A file's address honours `endpoint=` only if this template starts with the default endpoint.
            patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", closed + "/{repo_id}/resolve/{revision}/{filename}")
        yield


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
