import time

import pytest

from tests.submissions.conftest import hub, open_service, root, service  # noqa: F401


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
