"""Choosing a model: filters, plots, the overview and their downloads."""

import csv
import html
import io
import random
import re

import numpy as np
import pytest

from benchmarks.store_data import fill
from leaderboard.board import formatting, plot_layout, ranking
from submissions.service import Service
from tests.leaderboard.clients import assert_error, client_for
from tests.leaderboard.entries import add, change, field, shown, view
from tests.support.results import corpus_rows, results_bytes
from tests.support.stores import settings_in
from tooluse1 import suites
from tooluse1.core.errors import UnavailableError

BOARD = "/api/v1/boards/tooluse1"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    service = Service.open(settings_in(tmp_path_factory.mktemp("field")))
    return service, client_for(service), field(service)


def listed(client, path=BOARD, **params):
    response = client.get(path, params=params)
    assert response.status_code == 200, response.text
    return response.json()["rows"]


def names(rows):
    return [row["model"].removeprefix("org/") for row in rows]


@pytest.mark.parametrize(
    "chosen",
    [{"tag.lang": "ru"}, {"protocol": "xml"}, {"tag.category": "negative"}, {"tag.lang": "en", "protocol": "plain"}],
)
def test_filtered_figures_are_those_of_grading_the_same_cases_and_open_no_raw_file(filled, chosen, monkeypatch):
    service, client, rows = filled
    graded = {row.id: service.graded(row.id) for row in rows.values()}
    monkeypatch.setattr(service.table, "raw", lambda row: pytest.fail("a raw file was read"))
    suite, found = suites.load(), listed(client, **chosen)

    def wanted(unit):
        tags = {f"tag.{axis}": value for axis, value in suite.cases[unit.case].tags.items()}
        return chosen.items() <= (tags | {"protocol": unit.protocol}).items()

    assert len(found) == 5
    for row in found:
        summary = suite.summarise({unit: v for unit, v in graded[row["id"]].verdicts.items() if wanted(unit)})
        true = summary.overall
        assert (row["score"], row["score_low"], row["score_high"]) == pytest.approx((true.score, *true.interval))
        assert (row["passed"], row["total"]) == (true.passed, true.total)
        assert {"invocation", "spurious_calls"} <= row["metrics"].keys()
        assert row["metrics"] == pytest.approx({key: true.metrics[key] for key in row["metrics"]})
        assert row["protocol_scores"] == pytest.approx({k: v.score for k, v in summary.breakdowns["protocol"].items()})
        assert row["rank"] == 1 + sum(other["score"] > row["score"] + 1e-9 for other in found)
        assert row["rank_best"] <= row["rank"] <= row["rank_worst"]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"size": "1B"}, {"careful"}),
        ({"size": "1001m"}, {"careful", "eager", "restricted"}),
        ({"size": "3", "license": "open"}, {"careful", "eager", "english"}),
        ({"license": "GEMMA"}, {"restricted"}),
        ({"trust": "evaluated"}, {"large", "careful"}),
        ({"spurious": "0", "size": "3B", "license": "open"}, {"english", "careful"}),
        ({"spurious": "0", "protocol": "json", "checked": "1"}, {"large", "careful", "eager"}),
        ({"spurious": "50", "tag.category": "calculator"}, set()),
        ({"license": "unheard-of", "lang": "ru"}, set()),
    ],
)
def test_filters_on_models_agree_between_page_and_api(filled, params, expected):
    _, client, _ = filled
    found = listed(client, **params)
    assert set(names(found)) == expected
    assert shown(view(client, **params)) == [row["model"] for row in found]
    assert not found or found[0]["rank"] == 1
    assert ("<figure" in view(client, **params, view="plots")) == bool(found)


def test_downloads_hold_the_view_in_its_order(filled):
    _, client, _ = filled
    page = view(client, **{"tag.lang": "ru"}, size="3B", q="e", sort="invocation", order="asc")
    address = {
        kind: html.unescape(re.search(f'id="download-{kind}" href="([^"]*)"', page)[1]) for kind in ("csv", "json")
    }
    table = list(csv.DictReader(io.StringIO(client.get(address["csv"]).text)))
    rows = client.get(address["json"]).json()["rows"]
    assert [row["model"] for row in table] == [row["model"] for row in rows] == shown(page)
    assert rows[0]["model"] == "org/english" and len(rows) == 4
    assert [float(row["score"]) for row in table] == [row["score"] for row in rows]
    assert all(f"<b>{formatting.percent(row['score'])}</b>" in page for row in rows)


def test_baselines_follow_the_chosen_cases(filled):
    russian = [case for case in corpus_rows() if case["lang"] == "ru"]
    share = sum(bool(case["expect"]["tool"]) for case in russian) / len(russian)
    page = view(filled[1], **{"tag.lang": "ru"})
    assert (
        re.search(r'Always call \(ceiling\).*?<td class="score number">≤ ([\d.]+)', page, re.S)[1]
        == formatting.percent(share)
        != "68.1"
    )


@pytest.mark.parametrize(
    "params",
    [
        {"size": "nan"},
        {"size": "-1"},
        {"trust": "x"},
        {"protocol": "yaml"},
        {"lang": "fr"},
        {"tag.x": "y"},
        {"spurious": "101"},
    ],
)
def test_a_filter_that_cannot_be_honoured_is_refused_not_ignored(filled, params):
    assert_error(filled[1].get(BOARD, params=params), 400, "invalid_parameter")
    assert "Back to the ranking" in view(filled[1], 404, **params)


def test_slices_of_all_lists_join_up_and_partial_rows_are_left_out_of_other_protocols(client, service):
    for model, settings in (("a", {}), ("b", {"thinking": True}), ("c", {"protocols": ["json"]})):
        service.submit(results_bytes(model, **settings))
    for offset in range(4):
        assert names(listed(client, division="all", offset=offset, limit=2)) == ["a", "b", "c"][offset:][:2]
    assert names(listed(client, division="unranked", protocol="json")) == ["c"]
    assert listed(client, division="unranked", protocol="xml") == []
    assert_error(client.get(BOARD, params={"sort": "call_f1", "lang": "ru"}), 400, "invalid_parameter")


def test_a_kept_answer_never_outlives_a_change(client, service):
    row = add(service, "org/a")
    assert listed(client, lang="ru")[0]["trust"] == "self-reported"
    change(service, row, trust="disputed")
    assert listed(client, lang="ru") == [] and names(listed(client, division="disputed")) == ["a"]
    assert 'id="division-disputed"' in view(client)


def test_the_row_shows_its_fresh_score_attempts_and_setup(client, service):
    add(service, "org/a", lambda case, _: case["lang"] == "ru", user_model="org/user", tool_mode="native")
    fresh = {"state": "done", "score": 0.625, "difference": -0.375, "marked": True, "note": "Lower."}
    row = add(service, "org/a", user_model="org/user", tool_mode="native", trust="replayed", fresh=fresh)
    page = view(client)
    for words in ("62.5", "▼", "−37.5", "one of 2 attempts", "native tools", "user: org/user"):
        assert words in page
    assert "−37.5 on fresh cases" in view(client, protocol="xml")
    found = client.get(f"/api/v1/submissions/{row.id}", params={"ranges": 1}).json()
    assert (found["fresh"], found["attempts"], found["rank_best"], found["rank_worst"]) == (fresh, 2, 1, 1)
    assert client.get(f"/api/v1/submissions/{row.id}/regrade").json()["score"] == 1


def test_regrading_now_notices_a_wrong_row(client, service):
    row = add(service, "org/a", lambda case, _: case["lang"] == "ru")
    address = f"/api/v1/submissions/{row.id}/regrade"
    assert client.get(address).json()["agrees"]
    change(service, row, score=1.0)
    assert not client.get(address).json()["agrees"]
    assert_error(client.get(f"/api/v1/submissions/{row.id}/fresh/raw"), 404, "not_found")


def test_another_digest_has_a_board_of_its_own(client, service, shared):
    suite = suites.load("tooltalk")
    columns = {"suite": suite.name, "protocol_scores": {"json": 1.0}, "metrics": {}}
    row = add(service, "org/old")
    change(service, row, **columns, id="0" * 16, digest="sha256:00", suite_version="0.9", reasons="SS")
    assert "digest=sha256%3A00" in view(client, suite="tooltalk")
    page = view(client, suite="tooltalk", digest="sha256:00")
    assert shown(page) == ["org/old"] and "another version" in page
    [old] = listed(client, "/api/v1/boards/tooltalk", digest="sha256:00")
    assert (old["rank"], old["rank_best"], old["clustered_low"]) == (1, None, None)
    assert "<figure" in view(client, suite="tooltalk", digest="sha256:00", view="plots")
    assert_error(client.get(BOARD, params={"digest": "sha256:11"}), 404, "not_found")


def test_the_overview_sets_suites_side_by_side_and_prefers_checked_rows(client, service, shared):
    assert "No standard results yet" in view(client, tab="overview")
    add(service, "org/a", settings={"dtype": "float16"})
    checked = add(service, "Org/A", lambda case, _: case["lang"] == "ru", trust="evaluated")
    other = add(service, "org/b", lambda case, protocol: protocol == "xml")
    suite = suites.load("tooltalk")
    talk = {"suite": suite.name, "digest": suite.digest, "protocol_scores": {"json": 0.5}, "metrics": {}}
    change(service, checked, **talk, id="1" * 16, reasons="S" * 28 + "f" * 50, score=28 / 78)
    rows = listed(client, "/api/v1/overview")
    assert [{name: row["id"] for name, row in model["suites"].items()} for model in rows] == [
        {"tooluse1": other.id},
        {"tooluse1": checked.id, "tooltalk": "1" * 16},
    ]
    assert set(rows[0]) == {"model", "parameters", "license", "suites"}
    table = list(csv.DictReader(io.StringIO(client.get("/api/v1/overview?format=csv&sort=tooltalk").text)))
    assert [(row["model"], row["tooltalk_rank"]) for row in table] == [("Org/A", "1"), ("org/b", "")]
    assert "35.9" in view(client, tab="overview") and "org/b" not in view(client, tab="overview", checked=1)

    easy = view(client, suite="tooltalk", **{"tag.subset": "easy"})
    assert "<b>100.0</b>" in easy and '<td class="score number">92.9' in easy and "arXiv:2311.10775" in easy


def test_the_last_board_stays_up_marked_stale(client, service, monkeypatch):
    add(service, "org/a")
    assert 'id="stale"' not in view(client) and client.get(BOARD).json()["stale"] is None

    def down():
        raise UnavailableError("store_unavailable", "The disk is gone.")

    monkeypatch.setattr(service.table.store, "head", down)
    page = view(client)
    assert shown(page) == ["org/a"] and "The disk is gone." in page
    assert "The disk is gone." in client.get(BOARD).json()["stale"]


def test_the_plots_name_their_frontiers(filled):
    page = view(filled[1], view="plots")

    def frontier(key):
        return re.findall(r">org/(\w+)</a>:", re.search(f'<details id="frontier-{key}">.*?</details>', page, re.S)[0])

    assert frontier("size")[0] == "careful" and frontier("size")[-1] == "large" and "english" not in frontier("size")
    assert frontier("spurious_calls") == frontier("tokens") == frontier("seconds") == ["large"]
    assert page.count("</b> Never call (ceiling)") == 4 and not re.search(r"call[^<]*\)</text>", page)


def test_the_frontier_is_exactly_what_nothing_beats():
    choose = random.Random(0)
    for _ in range(200):
        points = [(choose.randrange(6), choose.randrange(6)) for _ in range(choose.randint(1, 12))]
        best = {p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)}
        assert [points[i] for i in plot_layout.pareto_frontier(*np.array(points, float).T)] == sorted(best)


def test_a_large_board_sends_little(client, service, monkeypatch):
    fill(service.table, 1500)
    assert len(shown(view(client))) == 50
    assert max(len(view(client, **query)) for query in ({}, {"view": "plots"}, {"tab": "overview"})) < 120_000
    monkeypatch.setattr(ranking, "RANGE_PAIRS", 0)
    assert [row["rank_best"] is not None for row in listed(client, limit=150)] == [True] * 100 + [False] * 50
    assert listed(client, offset=149, limit=1)[0]["rank_best"]


@pytest.mark.parametrize(
    ("parameters", "written"),
    [(134_515_008, "135M"), (1_711_376_384, "1.7B"), (999_900_000, "1.0B"), (9_960_000_000, "10B"), (None, "–")],
)
def test_sizes_are_written_as_in_model_names(parameters, written):
    assert formatting.size(parameters) == written
