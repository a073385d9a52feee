import pytest

from submissions.service import Service
from tests.leaderboard.clients import client_for
from tests.submissions.helpers import settings_in
from tooluse1 import suites


@pytest.fixture
def service(tmp_path):
    opened = Service.open(settings_in(tmp_path))
    yield opened
    opened.close()


@pytest.fixture
def client(service):
    """A visitor who may not write."""
    return client_for(service, host="0.0.0.0")


@pytest.fixture
def tooltalk(shared, monkeypatch):
    """Any two texts count as similar, so that no model is loaded."""
    suite = suites.load("tooltalk")
    monkeypatch.setattr(suite._scorer, "_similarity", lambda predicted, expected: 0.95)
    return suite
