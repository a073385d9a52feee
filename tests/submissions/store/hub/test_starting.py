"""Processes that start at a bad moment, and replicas."""

import pytest

from benchmarks.store_data import small_file
from submissions import service as service_module
from submissions.service import Service
from submissions.store import layout
from submissions.worker.privacy import scrub
from tests.submissions.store.hub.helpers import REPO
from tests.support.hub.models import fake_model_files
from tooluse1.core.errors import UnavailableError


@pytest.mark.parametrize("fault", [503, 429, "drop"])
def test_a_start_outlasts_an_outage(settings, hub, fault):
    hub.faults["/"], reasons = fault, []

    def waiting(error):
        reasons.append(error.message)
        if len(reasons) == 2:
            hub.faults.clear()

    service = Service.open_when_reachable(settings.model_copy(update={"poll_seconds": 0.01}), waiting)
    assert len(reasons) == 2 and service.health().store_reachable


def test_a_refused_token_is_not_waited_for(settings, open_table, monkeypatch):
    open_table()
    monkeypatch.setenv("HF_TOKEN", "hf_revoked")
    with pytest.raises(UnavailableError, match="HF_TOKEN"):
        Service.open_when_reachable(settings, pytest.fail)


def test_a_spent_budget_does_not_stop_a_start_that_has_seeding_to_finish(settings, hub, monkeypatch, tmp_path):
    monkeypatch.setattr("submissions.intake.admission.data_dir", lambda: tmp_path)
    service = Service.open(settings.model_copy(update={"seed_results": True, "commits_per_hour": 2}))
    assert service.health().store_reachable and layout.SEEDING in hub.repo(REPO).files()
    Service.open(settings.model_copy(update={"seed_results": True}))
    assert layout.SEEDING not in hub.repo(REPO).files()


def test_a_replica_knows_what_another_has_just_acknowledged(settings, hub, monkeypatch):
    monkeypatch.setattr(service_module, "_RECENT_SECONDS", 0)
    monkeypatch.setattr("submissions.store.table._READER_SECONDS", 120)
    one, other = (Service.open(settings.model_copy(update={"poll_seconds": 3600})) for _ in range(2))
    row = one.submit(small_file("org/a")).row
    assert other.submission(row.id) == row
    hub.add("org/model", fake_model_files())
    request = one.request("org/model").request
    assert other.request_status(request.id).request == request


def test_a_token_that_the_hub_rejects_is_named_at_vetting(settings, hub):
    service = Service.open(settings)
    hub.faults["/api/models/"] = 403
    with pytest.raises(UnavailableError, match="check HF_TOKEN"):
        service.request("org/model")


def test_a_spaces_owner_is_not_taken_for_a_secret(settings, monkeypatch):
    monkeypatch.setenv("SPACE_AUTHOR_NAME", "example-lab")
    monkeypatch.setenv("PROXY_AUTHORIZATION", "made-up")
    assert scrub("example-lab/model made-up", settings) == "example-lab/model [hidden]"
