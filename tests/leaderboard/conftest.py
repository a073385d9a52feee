import pytest

from submissions.service import Service
from tests.leaderboard.clients import client_for
from tests.support.hub.models import StandInHub
from tests.support.stores import settings_in


@pytest.fixture(scope="module")
def hub():
    with StandInHub() as hub:
        yield hub


@pytest.fixture
def settings(tmp_path, hub):
    return settings_in(tmp_path, hub_endpoint=hub.url)


@pytest.fixture
def service(settings):
    service = Service.open(settings)
    yield service
    service.close()


@pytest.fixture
def client(service):
    return client_for(service)
