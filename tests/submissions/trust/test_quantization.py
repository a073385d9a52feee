"""Quantised weights are an entry of their own."""

import json

from submissions.trust.audit import audit
from submissions.trust.followups import FollowUpPlanner
from submissions.trust.regrade import regrade_all
from tests.support.hub.models import fake_model_files
from tests.support.jobs import drain
from tests.support.stores import results_file


def upload(service, quantization, **options):
    return service.submit(results_file(settings={"quantization": quantization}, **options), "ann").row


def test_each_quantisation_of_a_served_model_has_its_own_row(service):
    rows = [upload(service, label) for label in ("Q4_K_M", "Q8_0", {"not": "a label"})]
    assert [row.quantization for row in rows] == ["Q4_K_M", "Q8_0", None]
    assert len(service.board().ranked()) == 3


def test_a_claimed_quantisation_earns_no_second_checked_row(service, hub):
    config = {"model_type": "llama", "quantization_config": {"quant_method": "fp8"}}
    sha = hub.add("org/model", fake_model_files() | {"config.json": json.dumps(config).encode()})
    for label in ("fp8", "FP-8", None):
        upload(service, label, revision=sha)
    FollowUpPlanner(service.settings, service.table).plan()
    drain(service)
    [place] = service.board().ranked()
    assert (place.row.trust, place.attempts, place.row.entry[-1]) == ("replayed", 3, "fp8")


def test_a_row_from_before_it_was_recorded_audits_clean_and_gains_it_on_regrade(service):
    row = upload(service, "Q4_K_M")
    released = row.replace(settings={key: value for key, value in row.settings.items() if key != "quantization"})
    service.table.update("As released", lambda edit: edit.put(released))
    assert audit(service.table).problems == []
    regrade_all(service.table)
    assert service.submission(row.id).quantization == "Q4_K_M"
