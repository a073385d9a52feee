"""Prompted and native rows side by side, on every page and route."""

import csv
import io
import json

import pytest

from submissions.service import Service
from tests.leaderboard.clients import assert_error, client_for
from tests.leaderboard.entries import shown
from tests.support.evidence import CALL_CASE, encoded, failing, view, words
from tests.support.hub.models import fake_model_files
from tests.support.results import corpus_rows, render_call, right_output
from tests.support.stores import settings_in
from tooluse1 import suites
from tooluse1.results.prompts import prompt_frames

BOARD = "/api/v1/boards/tooluse1"


def prompted(model, **settings):
    return failing(lambda row, protocol: row["category"] == "translate", model=model, **settings)


def native(model, **settings):
    return failing(lambda row, protocol: row["lang"] == "ru", model=model, protocols=["native"], **settings)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    service = Service.open(settings_in(tmp_path_factory.mktemp("modes")))
    runs = {
        "prompted": prompted("org/both", native_tools_supported=True),
        "native": native("org/both"),
        "hinted": prompted("org/hinted", native_tools_supported=True),
        "plain": prompted("org/plain"),
        "sampled": native("org/sampled", do_sample=True),
    }
    yield client_for(service), {name: service.submit(encoded(run)).row for name, run in runs.items()}
    service.close()


def test_the_modes_are_ranked_apart_and_the_route_is_prompted_unless_told(board):
    client, rows = board
    assert client.get(BOARD).json() == client.get(BOARD, params={"mode": "prompted"}).json()
    assert {row["tool_mode"] for row in client.get(BOARD, params={"division": "all"}).json()["rows"]} == {"prompt"}
    [row] = client.get(BOARD, params={"mode": "native"}).json()["rows"]
    assert (row["id"], row["rank"], row["total"]) == (rows["native"].id, 1, 188) and row["clustered_low"] > 0
    assert client.get(BOARD, params={"mode": "native", "lang": "en"}).json()["rows"][0]["score"] == 1
    assert_error(client.get(BOARD, params={"mode": "both"}), 400, "invalid_parameter")
    table = client.get(BOARD, params={"mode": "native", "format": "csv"})
    [line] = csv.DictReader(io.StringIO(table.text))
    assert float(line["score_native"]) == row["score"] and "tooluse1-native.csv" in table.headers["content-disposition"]


def test_the_switch_counts_both_and_a_row_link_finds_its_mode(board):
    client, rows = board
    assert "Prompted 3 Native 1" in words(view(client))
    assert shown(view(client, mode="native", protocol="xml", sort="protocol.xml")) == ["org/both"]
    assert shown(view(client, row=rows["sampled"].id)) == ["org/sampled"]
    assert "mode=native" in view(client, mode="native").partition('id="download-csv"')[2][:200]
    assert "plot-spurious_calls" in view(client, mode="native", view="plots")


def test_a_model_page_has_both_scores_or_says_how_to_get_the_other(board):
    client, rows = board
    pages = {name: words(view(client, tab="audit", id=row.id)) for name, row in rows.items()}
    difference = 100 * (rows["prompted"].score - rows["native"].score)
    for name in ("prompted", "native"):
        assert f"Native minus prompted −{difference:.1f}" in pages[name] and "also has a native" not in pages[name]
        assert f"Number 1 in the standard division of ToolUse.1, {name}" in pages[name]
    assert "also has a native score" in pages["hinted"] and "--native-tools" in pages["hinted"]
    assert "--native-tools" not in pages["plain"]


def test_a_native_case_shows_the_tools_and_the_parser(board):
    client, rows = board
    with_history = next(row["id"] for row in corpus_rows() if row["category"] == "multi_step")
    for case in (CALL_CASE, with_history):
        page = words(view(client, tab="audit", id=rows["native"].id, case=case))
        assert "Tools, as sent" in page and '"type": "function"' in page and "The server parsed the output" in page
        assert "Tools, as sent" in view(client, tab="cases", case=case, mode="native")
        assert "Passed" in view(client, tab="grade", id=rows["native"].id, case=case)
    assert "Tools, as sent" not in view(client, tab="audit", id=rows["prompted"].id, case=CALL_CASE)
    assert shown(view(client, tab="cases", case=CALL_CASE, mode="native")) == ["org/both", "org/sampled"]
    assert len(shown(view(client, tab="cases", case=CALL_CASE))) == 3


def test_the_modes_compare_by_case_in_either_order(board):
    client, rows = board
    for a, b, side in (("prompted", "native", "b"), ("native", "prompted", "a")):
        pair = {"a": rows[a].id, "b": rows[b].id}
        found = client.get("/api/v1/compare", params=pair | {"protocol": "xml", "tag.lang": "ru"}).json()
        assert (found["native"], found[f"score_{side}"], found["only_a"], found["only_b"]) == (side, 0, 0, 0)
        assert "paired by case" in view(client, tab="compare", **pair)
        page = view(client, tab="compare", **pair, case=found["cases"][0]["case"], **{"in": "xml"})
        assert "Passed:" in page and "Failed:" in page and "in=native" in page


def test_the_grading_box_takes_a_native_output(board):
    case = next(row for row in corpus_rows() if row["id"] == CALL_CASE)
    asked = {"tab": "grade", "case": CALL_CASE, "in": "native"}
    assert "Passed:" in view(board[0], **asked, **{"model-1": right_output(case, "native")})
    assert "Failed:" in view(board[0], **asked, **{"model-1": render_call("web_search", {"query": "it"}, "native")})


def test_the_overview_and_the_badge_name_the_mode(board):
    client, rows = board

    def standings(**query):
        [model] = client.get("/api/v1/overview", params={"q": "both", **query}).json()["rows"]
        return {name: standing["id"] for name, standing in model["suites"].items()}

    assert (standings(), standings(mode="native")) == (
        {"tooluse1": rows["prompted"].id},
        {"tooluse1": rows["native"].id},
    )
    assert standings(mode="all") == {"tooluse1": rows["prompted"].id, "tooluse1/native": rows["native"].id}
    assert rows["native"].id in view(client, tab="overview", sort="tooluse1/native")
    address = f"/api/v1/submissions/{rows['native'].id}"
    assert "native tools" in client.get(f"{address}/badge.svg").text
    assert "task_id: tooluse1-native" in client.get(f"{address}/eval-results.yaml").text


def test_the_commands_tell_of_a_native_score_only_where_there_is_one(cli, tmp_path):
    runs = {"hinted": prompted("org/m", native_tools_supported=True), "plain": prompted("org/m")}
    runs["native"] = native("org/m", native_tools_supported=True)
    for name, run in runs.items():
        (tmp_path / f"{name}.json").write_bytes(encoded(run))
        said = [cli("grade", f"{name}.json").out, cli("report", f"{name}.json").out]
        said.append((tmp_path / f"{name}.html").read_text(encoding="utf-8"))
        assert ["--native-tools --output native.json" in " ".join(text.split()) for text in said] == [
            name == "hinted"
        ] * 3
    assert "Tools, as sent" in said[2]


def test_a_request_shows_both_of_its_rows(client, service, hub):
    hub.add("org/two", fake_model_files())
    first = service.request("org/two").request.replace(state="finished", submission="a" * 16, native_request="1" * 16)
    second = first.replace(id="1" * 16, native=True, native_request=None, state="failed", submission=None)
    for request in (first, second):
        service.table.update("Change a request", lambda edit, request=request: edit.put(request))
    assert "See the prompted result Its native run failed" in words(view(client, tab="request"))
    service.table.update("Finish", lambda edit: edit.put(second.replace(state="finished", submission="b" * 16)))
    line = view(client, tab="request").partition(f'id="state-{first.id}"')[2].partition("</td>")[0]
    assert "a" * 16 in line and "b" * 16 in line


def test_a_local_run_shows_its_prompt_and_its_syntax(client, service):
    run = native("org/local", call_syntax={"shape": "name_json", "open": "[CALL]", "name_close": "[ARGS]"})
    request = next(suites.load().in_mode(True).play(CALL_CASE, "native"))
    run["prompt_frames"] = prompt_frames([request], lambda asked: f"<user>{asked.messages[-1]['content']}</user>")
    row = service.submit(encoded(run)).row
    page = words(view(client, tab="audit", id=row.id, case=CALL_CASE))
    assert f"<user>{request.messages[-1]['content']}</user>" in page and 'open: "[CALL]"' in page
    case = next(case for case in corpus_rows() if case["id"] == CALL_CASE)
    output = f"[CALL]calculator[ARGS]{json.dumps(case['expect']['arguments'])}"
    assert "Passed:" in view(client, tab="grade", id=row.id, case=CALL_CASE, **{"model-1": output})
