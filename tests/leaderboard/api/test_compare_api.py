import shutil
from pathlib import Path

import pytest

from tests.leaderboard.clients import assert_error
from tests.support.results import results_bytes


def test_two_rows_compare_without_their_raw_files(client, service, settings):
    a, b = (service.submit(results_bytes(f"org/{wrong}", wrong=wrong)).row for wrong in (0.4, 0.2))
    xml = service.submit(results_bytes(protocols=["xml"])).row
    shutil.rmtree(Path(settings.store) / "raw")
    found = client.get("/api/v1/compare", params={"a": a.id, "b": b.id}).json()
    assert (found["a"]["id"], found["b"]["model"], found["verdict"]) == (a.id, "org/0.2", "better")
    assert found["difference"] == pytest.approx(b.score - a.score)
    assert 0 < found["interval"][0] < found["difference"] < found["interval"][1]
    assert found["p_value"] < 0.001
    assert len(found["cases"]) == sum((x == "P") != (y == "P") for x, y in zip(a.reasons, b.reasons, strict=True))
    part = client.get("/api/v1/compare", params={"a": a.id, "b": xml.id}).json()
    assert (part["units"], part["only_a"]) == (188, 376)
    assert part["score_a"] == pytest.approx(a.protocol_scores["xml"])


def test_what_cannot_be_compared_is_refused(client, service):
    row = service.submit(results_bytes()).row
    others = {
        "different_suites": row.replace(id="1" * 16, suite="tooltalk"),
        "different_digests": row.replace(id="2" * 16, digest="sha256:0"),
        "corrupt_row": row.replace(id="3" * 16, reasons="P"),
    }
    service.table.update("Add", lambda edit: [edit.put(other) for other in others.values()])
    for code, other in others.items():
        response = client.get("/api/v1/compare", params={"a": row.id, "b": other.id})
        assert_error(response, 503 if code == "corrupt_row" else 400, code)
    assert_error(client.get("/api/v1/compare", params={"a": row.id, "b": "nope"}), 404, "not_found")
    assert_error(client.get("/api/v1/compare", params={"a": row.id}), 400, "invalid_parameter")
