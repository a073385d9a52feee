import time

import pytest

from submissions.service import Service
from tests.support.hub.models import StandInHub
from tests.support.stores import settings_in


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    with StandInHub() as running:
        yield running


@pytest.fixture
def open_service(tmp_path, hub):
    """Each call opens the same store afresh, as another process would."""
    opened = []

    def open_(**changes):
        opened.append(Service.open(settings_in(tmp_path, hub_endpoint=hub.url, **changes)))
        return opened[-1]

    yield open_
    for service in opened:
        service.close()


@pytest.fixture
def service(open_service):
    return open_service()


@pytest.fixture
def root(tmp_path):
    return tmp_path / "store"


class Clock:
    """Stands still unless it is moved, but for a tick at each reading that keeps events in order."""

    def __init__(self, now):
        self.now = now

    def __call__(self):
        self.now += 1e-4
        return self.now

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    """At 01:00 UTC, tomorrow."""
    monkeypatch.setattr(time, "time", simulated := Clock((time.time() // 86_400 + 1) * 86_400 + 3600))
    return simulated
