"""The figures and the evidence that pages give for one row."""

import json

import pytest

from tests.leaderboard.entries import add, change, view
from tests.support.evidence import disputed, memorised, words
from tooluse1.report.formatting import percent
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results


def test_every_page_shows_the_interval_that_is_clustered_by_case(client, service):
    row = add(service, "org/model", lambda case, protocol: case["id"].endswith(("1", "2")))
    low, high = service.graded(row.id).clustered_interval
    assert low < row.score_low - 0.01
    for query in ({}, {"view": "plots"}, {"tab": "overview"}, {"tab": "audit", "id": row.id}):
        text = words(view(client, **query))
        assert f"{percent(low)}–{percent(high)}" in text and "clustered by case" in text
        assert f"{percent(row.score_low)}–{percent(row.score_high)}" not in text
    card = client.get(f"/api/v1/submissions/{row.id}/eval-results.yaml").text
    assert f"{percent(low)} to {percent(high)} (clustered by case)" in card
    standing = client.get("/api/v1/overview").json()["rows"][0]["suites"]["tooluse1"]
    assert (standing["clustered_low"], standing["clustered_high"]) == pytest.approx((low, high), abs=1e-5)


def test_the_raw_file_of_the_fresh_cases_gives_their_score(client, service):
    row = memorised(service)
    answer = client.get(f"/api/v1/submissions/{row.id}/fresh/raw")
    assert f"{row.id}.fresh.json" in answer.headers["content-disposition"]
    assert json.loads(answer.content)["suite"]["twins"]["seed"] == 7
    score = grade_results(read_results(answer.content).results).summary.overall.score
    assert score == pytest.approx(row.fresh["score"]) and score < row.score


@pytest.mark.parametrize("absent", [("tolerance",), ("largest_gap",), ("tolerance", "largest_gap")])
def test_evidence_may_lack_its_figures(client, service, absent):
    row = disputed(service, add(service, "org/model"))
    change(service, row, replay=row.replay | dict.fromkeys(absent))
    text = words(view(client, tab="audit", id=row.id))
    assert "longer than the token limit" in text and "numerical noise" not in text
    assert ("7.25 logits" in text) == ("largest_gap" not in absent)


def test_a_replayed_row_shows_the_commit_that_was_replayed(client, service):
    row = add(service, "org/model", trust="replayed", revision="main", replay={"revision": "c0ffee1" + "0" * 33})
    assert "c0ffee1" in view(client)
    assert "commit c0ffee1" in client.get(f"/api/v1/submissions/{row.id}/eval-results.yaml").text
