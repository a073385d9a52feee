import html
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from leaderboard.pages import views
from submissions.intake import admission
from submissions.trust.regrade import regrade_all
from tests.support.evidence import (
    CALL_CASE,
    HOSTILE,
    disputed,
    encoded,
    failing,
    listed,
    memorised,
    put,
    talk,
    view,
    words,
)
from tests.support.results import make_results, results_bytes
from tooluse1 import suites


def add(service, results):
    return service.submit(encoded(results)).row


def test_a_finding_leads_to_its_cases(client, service):
    row = add(service, failing(lambda row, protocol: protocol == "xml" and row["lang"] == "ru"))
    page = view(client, tab="audit", id=row.id)
    assert "Loses 39 points in xml" in page and "finding=protocol-xml" in page
    assert listed(view(client, tab="audit", id=row.id, finding="protocol-xml")) == 74
    assert "No case matches" in view(client, tab="audit", id=row.id, finding="gone")


def test_replay_evidence_says_where_and_by_how_much(client, service):
    row = disputed(service, add(service, make_results()), HOSTILE[:60] + "\ud800")
    page = view(client, tab="audit", id=row.id)
    for fact in (
        "2 of 564 records",
        "7.25 logits",
        f"{CALL_CASE} in xml",
        "after 12 characters",
        "longer than the token",
    ):
        assert fact in words(page)
    assert "<img" not in page and "&lt;img" in page
    assert "diverges by 7.25" in view(client, tab="audit", id=row.id, case=CALL_CASE, **{"in": "xml"})
    assert "diverges" not in view(client, tab="audit", id=row.id, case=CALL_CASE, **{"in": "json"})


@pytest.mark.parametrize(
    ("replay", "shown"),
    [
        ({}, "No worker has considered it"),
        ({"state": "queued"}, "in the queue"),
        ({"state": "skipped", "reason": "The repo is gated."}, "not replayed. The repo is gated."),
        ({"state": "done", "verdict": "inconclusive", "reason": "No weights.", "largest_gap": None}, "No weights."),
    ],
)
def test_each_state_of_a_replay_is_explained(client, service, replay, shown):
    row = put(service, add(service, make_results()).replace(replay=replay))
    assert shown in words(view(client, tab="audit", id=row.id))


def test_fresh_cases_are_audited_like_any_others(client, service):
    row = memorised(service)
    text = words(view(client, tab="audit", id=row.id))
    assert row.fresh["note"] in text and "Seed 7," in text
    fresh = {"tab": "audit", "id": row.id, "set": "fresh"}
    page = view(client, **fresh, reason="any-failure")
    assert listed(page) == round(564 * (1 - row.fresh["score"]))
    assert "--variant-seed 7" in page and "fresh/raw" in page
    asked = suites.load().fresh(7).cases[CALL_CASE].title
    assert asked in words(view(client, **fresh, case=CALL_CASE))
    assert asked in words(view(client, **fresh | {"tab": "grade"}, case=CALL_CASE))
    assert "no result on fresh cases" in view(client, 404, **fresh | {"id": add(service, make_results()).id})


def test_regrade_now_finds_a_wrong_row_and_history_keeps_both_grades(client, service):
    row = add(service, make_results())
    assert "Every stored figure and verdict agrees" in view(client, tab="audit", id=row.id, regrade=1)
    stale = put(service, row.replace(grader_version="0.9", score=563 / 564, passed=563, reasons="n" + row.reasons[1:]))
    flip = f"now passes {CALL_CASE} in json No call → Correct"
    now = words(view(client, tab="audit", id=row.id, regrade=1))
    assert "does not agree" in now and flip in now
    assert service.submission(row.id) == stale
    regrade_all(service.table)
    history = words(view(client, tab="audit", id=row.id))
    assert re.search("99.8 563 passed, grader 0.9, digest .{8} → 100.0 564 passed", history) and flip in history


def test_attempts_and_a_withdrawal_are_shown(client, service):
    first, second = (add(service, make_results(wrong=wrong)) for wrong in (0.5, 0.1))
    page = view(client, tab="audit", id=second.id)
    assert "2 attempts" in page and f"a={second.id}&amp;b={first.id}" in page
    admission.withdraw(service.table, first.id, HOSTILE)
    page = view(client, tab="audit", id=first.id)
    assert f"Withdrawn: {HOSTILE}" in words(page) and "<img" not in page
    assert first.id in view(client, tab="audit") and first.id not in view(client, tab="compare")


def test_a_row_of_a_version_that_is_not_installed_stays_readable(client, service, tooltalk):
    row = put(service, add(service, talk()).replace(digest="sha256:00", suite_version="0.9"))
    text = words(view(client, tab="audit", id=row.id))
    assert "It scored 100.0" in text and "Its cases cannot be shown" in text


def test_a_comparison_gives_the_api_s_figures_and_both_outputs(client, service):
    a = add(service, failing(lambda row, _: row["category"] == "translate", "A's words.", "org/a"))
    b = add(service, failing(lambda row, protocol: (row["id"], protocol) == (CALL_CASE, "xml"), HOSTILE, HOSTILE))
    pair = {"tab": "compare", "a": a.id, "b": b.id}
    api = client.get("/api/v1/compare", params={"a": a.id, "b": b.id}).json()
    page = view(client, **pair)
    assert f"B minus A is +{100 * api['difference']:.1f} points" in words(page)
    assert "B is better than A" in page and "● +100.0" in page and "<img" not in page
    assert "B is worse than A" in view(client, tab="compare", a=b.id, b=a.id)
    assert (listed(page), listed(view(client, **pair, passed="b", protocol="xml"))) == (40, 13)
    only_a = words(view(client, **pair, passed="a"))
    assert HOSTILE in only_a and "348" in only_a and "A's words." not in only_a
    both = words(view(client, **pair, case=CALL_CASE, **{"in": "xml"}))
    assert "Passed: Correct" in both and "Failed: No call" in both


def test_comparisons_that_cannot_be_made_say_why(client, service, tooltalk):
    whole, other = add(service, make_results()), add(service, talk())
    json_only, xml_only = (add(service, make_results(protocols=[name])) for name in ("json", "xml"))
    assert "exactly the same cases" in view(client, tab="compare", a=whole.id, b=whole.id)
    assert "The 376 that only one of them ran" in view(client, tab="compare", a=whole.id, b=xml_only.id)
    assert "Passed" in view(client, tab="compare", a=whole.id, b=xml_only.id, case=CALL_CASE)
    assert "no case in common" in view(client, 404, tab="compare", a=json_only.id, b=xml_only.id)
    assert "Choose two of one suite" in view(client, 404, tab="compare", a=whole.id, b=other.id)
    assert other.id not in view(client, tab="compare", a=whole.id)
    assert "Nothing to compare it with yet" in words(view(client, tab="compare", a=other.id))


def test_the_cases_that_nobody_passes_and_why(client, service, monkeypatch):
    assert "No submission to count yet" in view(client, tab="cases", show="unsolved")
    for model, output in (("org/a", "No."), ("org/b", '{"name": "get_time", "arguments": {}}')):
        row = add(service, failing(lambda row, _: row["id"] == CALL_CASE, output, model))
    put(service, row.replace(trust="replayed"))
    add(service, failing(lambda row, _: row["id"] == CALL_CASE, "No.", "org/c", protocols=["xml"]))
    disputed(service, add(service, make_results("org/forged")))
    monkeypatch.setattr(service.table, "raw", None)  # These pages never open a raw file.
    page = view(client, tab="cases", show="unsolved")
    assert listed(page) == 1 and "0 of 7 No call 4 times" in words(page)
    case = {"tab": "cases", "case": CALL_CASE}
    text = words(view(client, **case))
    assert "Nobody passes it" in text and "No call 4 Wrong tool 3" in text and text.count("not run") == 2
    assert listed(view(client, **case, reason="wrong_tool")) == listed(view(client, **case, checked=1)) == 1
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    assert view(client, **case).count("not run") + view(client, **case, p=2).count("not run") == 2
    assert "3–3 of 3" in view(client, **case, p=2)


def test_an_unchecked_perfect_file_cannot_hide_a_case_from_the_checked_list(client, service):
    put(service, add(service, failing(lambda row, _: row["id"] == CALL_CASE)).replace(trust="evaluated"))
    service.submit(results_bytes("org/typed"))
    assert "Somebody passes every one" in view(client, tab="cases", show="unsolved")
    assert listed(view(client, tab="cases", show="unsolved", checked=1)) == 1


def test_a_dispute_opens_prefilled_on_the_dataset_repo(client, service):
    assert "whoever runs the board" in view(client, tab="cases", case=CALL_CASE)
    service.settings = service.settings.model_copy(update={"store": "hf://datasets/org/results", "hub_endpoint": None})
    page = view(client, tab="cases", case="ru-calculator-01")
    address = urlsplit(html.unescape(re.search('id="open-dispute" href="([^"]*)"', page)[1]))
    assert address[:3] == ("https", "huggingface.co", "/datasets/org/results/discussions/new")
    fields = {name: value for name, [value] in parse_qs(address.query).items()}
    suite = suites.load()
    assert fields["title"] == "Dispute: tooluse1 case ru-calculator-01"
    for fact in (suite.digest, suite.cases["ru-calculator-01"].title, '"calculator"', "7860/?tab=cases&suite=tooluse1"):
        assert fact in fields["description"]


@pytest.mark.parametrize("name", suites.NAMES)
def test_each_kind_of_case_has_a_page_that_shows_no_output(client, shared, name):
    suite = suites.load(name)
    for case in {json.dumps(dict(case.tags)): case for case in suite.cases.values()}.values():
        page = view(client, tab="cases", suite=name, case=case.id)
        assert "panel expected" in page
        assert not re.search("panel output|outgrew|not matched", page), case.id
