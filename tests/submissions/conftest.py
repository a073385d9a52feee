import pytest

from submissions.service import Service
from tests.submissions.helpers import settings_in
from tests.submissions.hub import StandInHub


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
