"""A user's suite through the commands, from Python, and on a board."""

import json
import os
from pathlib import Path

import pytest

import tooluse1
from submissions.service import Service
from submissions.worker.privacy import model_environment
from tests.leaderboard.clients import client_for
from tests.support.chat_server import completion, in_turn
from tests.support.own_suite import SHOP, Clerk, definition
from tests.support.stores import settings_in
from tooluse1 import suites
from tooluse1.client.checks import check_files
from tooluse1.results import carried, reading


def evaluate(suite=None, model=None, **settings):
    return tooluse1.evaluate(model or Clerk(), suite or definition(), progress=False, **settings)


def test_from_dicts_with_breakdowns_by_tool_and_tag():
    clerk = Clerk(order_id=8)
    run = evaluate(model=clerk)
    assert [(case.protocol, case.reason) for case in run.cases] == [
        ("native", "wrong_value"),
        ("native", "pass"),
        ("native", "wrong_value"),
    ]
    assert [tool["function"]["name"] for tool in clerk.requests[0].tools] == ["refund", "orders", "wipe"]
    totals = {axis: {value: row.total for value, row in rows.items()} for axis, rows in run.breakdowns.items()}
    assert totals == {
        "tool": {"refund": 2, "(no call)": 1, "orders": 1},
        "area": {"orders": 2, "chat": 1, "history": 1},
    }
    assert [case.case for case in evaluate(subset="orders").cases] == ["refund", "last"]
    assert {case.protocol for case in evaluate(protocol="json").cases} == {"json"}


def test_the_results_file_needs_nothing_else(cli):
    Path("desk.json").write_text(json.dumps(definition()), encoding="utf-8")
    evaluate(Path("desk.json").absolute(), output="a.json")
    evaluate("desk.json", Clerk(order_id=8), output="b.json")
    evaluate("desk.json", output="part.json", limit=1)
    Path("desk.json").unlink()
    assert "desk.json" not in Path("a.json").read_text(encoding="utf-8")
    assert cli("grade", "a.json", "--json").json["score"] == 1
    assert cli("compare", "a.json", "b.json").status == 0
    assert cli("verify", "a.json", "--json").json["verdict"] == "inconclusive"
    assert cli("report", "b.json", "-o", "b.html").status == 0
    assert "order_id: 8, expected 7" in Path("b.html").read_text(encoding="utf-8")
    clerk = Clerk()
    assert tooluse1.evaluate(clerk, output="part.json", resume=True, progress=False).complete
    assert len(clerk.requests) == 3
    with pytest.raises(tooluse1.InputError, match="Cannot resume"):
        evaluate(definition(system="Edited."), output="part.json", resume=True)


def test_a_server_is_sent_the_tools_and_the_default_output_is_named_after_the_file(cli, server):
    flags = ["--model", "m", "--base-url", server.url, "--suite", SHOP, "--limit", 2, "--concurrency", 1]
    call = {"id": "1", "type": "function", "function": {"name": "search_products", "arguments": '{"query": "Teapots"}'}}
    server.answer = in_turn(completion(None, "tool_calls", tool_calls=[call]))
    ran = cli("run", *flags, "--json").json
    assert (ran["passed"], Path(ran["output"])) == (1, Path("results/m.suite.json"))
    assert len(server.bodies[0]["tools"]) == 12


def test_an_edited_definition_is_refused(tmp_path):
    file = evaluate(model=Clerk(order_id=8)).save(tmp_path / "run.json")
    file.write_bytes(file.read_bytes().replace(b'"arguments": {"order_id": 7}', b'"arguments": {"order_id": 8}'))
    with pytest.raises(tooluse1.InputError, match="does not fit its digest"):
        tooluse1.load_results(file)


@pytest.mark.parametrize("name", ["run.json", "run.json.gz"])
def test_a_definition_does_not_count_against_the_size_of_ones_own_file(tmp_path, monkeypatch, name):
    small = reading.Limits(max_bytes=2000)
    monkeypatch.setattr(carried, "read_file", lambda path, limits=small: reading.read_file(path, limits))
    assert tooluse1.load_results(evaluate().save(tmp_path / name)).score == 1


def test_made_up_passwords_may_be_submitted_and_keys_may_not(tmp_path):
    def file_with(value):
        suite = definition(cases=[definition()["cases"][1] | {"results": {"orders": {"password": value}}}])
        return [evaluate(suite).save(tmp_path / "run.json")]

    assert check_files(file_with("hunter2"))[0].graded.complete
    with pytest.raises(tooluse1.InputError, match=r"credential in suite\.definition"):
        check_files(file_with("hf_" + "a1" * 17))


def test_a_board_grades_only_by_the_suites_that_it_lists(tmp_path, monkeypatch):
    def post(run):
        return client.post("/api/v1/submissions", content=run.save(tmp_path / "run.json").read_bytes())

    settings = settings_in(tmp_path)
    service = Service.open(settings)
    client = client_for(service)
    assert post(evaluate()).json()["error"] == "unknown_suite"

    (tmp_path / "desk.json").write_text(json.dumps(definition()), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOOLUSE1_SUITES", f"desk.json,{SHOP}")
    assert suites.names()[-2:] == ("desk", "shop")
    assert model_environment(settings, tmp_path)["TOOLUSE1_SUITES"] == f"{tmp_path / 'desk.json'}{os.pathsep}{SHOP}"
    easier = json.loads(json.dumps(definition()).replace('"order_id": 7', '"order_id": 8'))
    assert post(evaluate(easier, Clerk(order_id=8))).json()["error"] == "wrong_digest"
    assert post(evaluate(model=Clerk(order_id=8))).json()["score"] == pytest.approx(1 / 3)
    [row] = client.get("/api/v1/boards/desk?tag.tool=refund").json()["rows"]
    assert (row["model"], row["rank"], row["score"]) == ("example/clerk", 1, 0)
    assert client.get("/api/v1/boards/desk.json").status_code == 404
    service.close()


def test_rows_carry_over_a_corrected_expectation_but_not_a_new_prompt():
    suite, cases = suites.load(definition()), definition()["cases"]
    earlier = suite.at_version(suite.digest, suite.version, suite.snapshot)
    assert earlier.digest == suite.digest
    assert suites.load(definition(cases=[cases[0] | {"expect": {"calls": []}}, *cases[1:]])).asks_the_same(earlier)
    assert not suites.load(definition(system="Edited.")).asks_the_same(earlier)


def test_the_example_passes_its_selftest(cli):
    result = cli("selftest", "--suite", SHOP, "--json").json
    assert [(check["actual"], check["note"]) for check in result["checks"]] == [(1, ""), (1, ""), (0.2, ""), (0, "")]
    assert result["ok"]
