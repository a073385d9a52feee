import pytest

from submissions.service import Service
from submissions.store import hub_client, open_store
from submissions.store.table import StoreTable
from tests.submissions.store.hub.helpers import LOCATION, Place
from tests.support.hub.models import StandInHub
from tests.support.stores import settings_in


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.delenv("SPACE_ID", raising=False)
    monkeypatch.setattr(hub_client, "_FIRST_PAUSE", 0.001)
    with StandInHub() as running:
        monkeypatch.setenv("HF_TOKEN", running.add_user("operator", orgs=["org"]))
        yield running


@pytest.fixture
def settings(tmp_path, hub):
    return settings_in(tmp_path, store=LOCATION, hub_endpoint=hub.url, hub_timeout_seconds=60)


@pytest.fixture
def open_table(settings):
    """Each call opens the Hub store afresh, as another process would."""
    return lambda **changes: StoreTable.open(open_store(LOCATION, settings.model_copy(update=changes)))


@pytest.fixture(params=["folder", "hub"])
def place(request, tmp_path, hub, settings):
    if request.param == "folder":
        settings = settings.model_copy(update={"store": str(tmp_path / "store")})
    return Place(settings, hub)


@pytest.fixture
def service(place):
    return Service.open(place.settings)
