import html
import json
import re

import pytest

from leaderboard.board.listing import ListedRow
from leaderboard.pages import views
from tests.support.results import corpus_rows, make_results, results_bytes
from tooluse1 import suites
from tooluse1.core.errors import UnavailableError

MARKUP = '<img src=x onerror="alert(1)">{{7*7}}'


def view(client, status=200, **query):
    response = client.get("/_site/view", params=query)
    assert response.status_code == status, response.text
    return response.text


def models(page):
    return re.findall(r'class="model">\s*<a href="\?tab=audit[^>]*>([^<]*)<', page)


def listed(page):
    """How many rows the pager says there are."""
    return int(re.search(r"\d+–\d+ of (\d+)", page)[1])


@pytest.fixture
def rows(service):
    files = [("org/b", 0.0), ("org/C", 0.25), ("other/a", 0.5)]
    return [service.submit(results_bytes(model, wrong=wrong)).row for model, wrong in files]


def test_an_empty_board_invites_and_shows_its_baselines(client):
    page = view(client)
    assert "No standard results yet" in page
    assert "68.1" in page and "31.9" in page
    assert "Nothing to audit yet" in view(client, tab="audit")
    assert "The queue is empty" in view(client, tab="request")


def test_browse_searches_sorts_and_keeps_the_rank(client, rows):
    assert models(view(client)) == ["org/b", "org/C", "other/a"]
    assert models(view(client, sort="model", order="desc")) == ["other/a", "org/C", "org/b"]
    assert models(view(client, sort="date")) == ["other/a", "org/C", "org/b"]
    assert models(view(client, sort="protocol.xml", order="asc")) == ["other/a", "org/C", "org/b"]
    found = view(client, q="c ORG")
    assert models(found) == ["org/C"] and '<td class="rank number">2</td>' in found
    assert "No model matches" in view(client, q="absent")
    assert models(view(client, sort="?", order="?", division="?", p="²")) == ["org/b", "org/C", "other/a"]


def test_other_metrics_are_one_click_away(client, rows):
    some, everything = view(client), view(client, metrics="all")
    for metric in suites.load().metrics:
        assert (f'id="sort-{metric.key}"' in some) == metric.headline
        assert f'id="sort-{metric.key}"' in everything


def test_only_one_page_of_rows_is_sent_and_a_link_finds_its_page(client, rows, monkeypatch):
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    assert models(view(client)) == ["org/b", "org/C"]
    assert models(view(client, p=2)) == models(view(client, p=99)) == ["other/a"]
    assert models(view(client, row=rows[2].id)) == ["other/a"]


def test_open_rows_show_their_settings_and_unranked_rows_their_reason(client, service):
    thinker = service.submit(results_bytes("org/thinker", max_new_tokens=4096)).row
    partial = service.submit(results_bytes("org/partial", protocols=["json"])).row
    assert models(view(client)) == []
    assert "a limit of 4096 tokens" in view(client, row=thinker.id)
    assert partial.unranked_reason in view(client, row=partial.id)


def test_a_caveat_is_shown_wherever_the_score_is(client, service, monkeypatch):
    monkeypatch.setattr(suites.load("tooluse1"), "caveats", lambda options: ["No user was simulated."])
    row = service.submit(results_bytes()).row
    assert "⚠ No user was simulated." in view(client)
    for shown in (
        view(client, tab="audit", id=row.id),
        views.render(
            "uploaded", created=True, line=ListedRow(row, 1), division="standard", row_link="?", displaced=None
        ),
        client.get("/api/v1/boards/tooluse1", params={"format": "csv"}).text,
    ):
        assert "No user was simulated." in shown


def test_the_audit_offers_submissions_made_with_an_earlier_corpus(client, service):
    row = service.submit(results_bytes("org/earlier")).row
    service.table.update("Age a row", lambda edit: edit.put(row.replace(digest="sha256:00")))
    assert row.id in view(client, tab="audit")


def test_each_way_of_passing_has_a_filter(client, service):
    results = make_results()
    calls = next(row["id"] for row in corpus_rows() if row["expect"]["tool"])
    records = {record["protocol"]: record for record in results["records"] if record["case"] == calls}
    records["xml"]["outputs"] = records["json"]["outputs"]
    audit = {"tab": "audit", "id": service.submit(json.dumps(results).encode()).row.id}
    assert 'id="reason-pass_other_syntax"' in view(client, **audit)
    assert listed(view(client, **audit, reason="pass_other_syntax")) == 1


def test_audit_filters_by_outcome_protocol_and_tag(client, service):
    results = make_results()
    russian = {row["id"] for row in corpus_rows() if row["lang"] == "ru" and row["expect"]["tool"]}
    for record in results["records"]:
        if record["case"] in russian and record["protocol"] == "xml":
            record["outputs"] = ["Нет."]
    audit = {"tab": "audit", "id": service.submit(json.dumps(results).encode()).row.id}
    reason = suites.load().grade(min(russian), ["Нет."], "xml").reason
    assert listed(view(client, **audit)) == 564
    assert listed(view(client, **audit, reason="any-failure")) == listed(view(client, **audit, reason=reason)) == 49
    assert listed(view(client, **audit, reason="any-pass", protocol="xml", **{"tag.lang": "ru"})) == 25
    assert "No case matches" in view(client, **audit, reason="any-failure", protocol="json")
    assert "Нет." in view(client, **audit, case=min(russian), **{"in": "xml"})


def test_users_and_models_text_stays_text(client, service):
    results = make_results(MARKUP, dtype=MARKUP, backend=MARKUP)
    results["model"]["revision"] = MARKUP
    results["records"][0]["outputs"] = [json.dumps({"name": MARKUP, "arguments": {}}) + MARKUP + "\ud800\x1b\u202e"]
    audit = {"tab": "audit", "id": service.submit(json.dumps(results).encode()).row.id}
    case = view(client, **audit, case=results["records"][0]["case"])
    assert MARKUP + "\ufffd\\u001b\\u202e" in html.unescape(case)
    pages = [view(client), view(client, q=MARKUP), view(client, tab="audit"), view(client, **audit), case]
    for page in [*pages, view(client, 404, tab=MARKUP), view(client, 404, suite=MARKUP)]:
        assert "<img" not in page and "&lt;img" in page


def test_a_dead_link_says_what_is_missing(client, rows):
    assert "0123456789abcdef" in view(client, 404, tab="audit", id="0123456789abcdef")
    assert "nope" in view(client, 404, tab="audit", id=rows[0].id, case="nope")


def test_a_suite_that_cannot_load_says_why_and_leaves_the_others(client, rows, monkeypatch):
    load = suites.by_name

    def load_all_but_one(name=suites.DEFAULT):
        if name == "remote":
            raise UnavailableError("no_pack", "Its data has not been fetched.")
        return load(name)

    monkeypatch.setattr(suites, "names", lambda: ("tooluse1", "remote"))
    monkeypatch.setattr(suites, "by_name", load_all_but_one)
    page = view(client, 503, suite="remote")
    assert "Its data has not been fetched." in page and 'id="suite-tooluse1"' in page
    assert len(models(view(client))) == 3
    assert client.get("/api/v1/boards/remote").status_code == 503


@pytest.mark.parametrize("name", suites.NAMES)
def test_every_suite_has_a_board_and_an_about_page(client, shared, name):
    assert html.escape(suites.load(name).title) in view(client, suite=name)
    assert suites.load(name).digest in view(client, suite=name, tab="about")


def test_about_warns_and_explains(client):
    page = view(client, tab="about").lower()
    for subject in ("contamination", "limitations", "model-written", *views.TRUST):
        assert subject in page
