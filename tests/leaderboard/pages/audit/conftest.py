import pytest

from submissions.service import Service
from tests.leaderboard.clients import client_for
from tests.support.stores import settings_in


@pytest.fixture
def service(tmp_path):
    opened = Service.open(settings_in(tmp_path))
    yield opened
    opened.close()


@pytest.fixture
def client(service):
    """A visitor who may not write."""
    return client_for(service, host="0.0.0.0")
