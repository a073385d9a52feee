"""ToolUse.1's native mode, against a scripted server and scripted outputs."""

import json
from pathlib import Path

import pytest

from tests.support.chat_server import completion
from tooluse1 import suites
from tooluse1.calls import Call
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.core.scoring import Unit
from tooluse1.suites.tooluse1.selftest import oracle

SUITE = suites.load("tooluse1")
NATIVE = SUITE.in_mode(True)
TOKYO = Call("get_time", {"timezone": "Asia/Tokyo"})


def served(*calls):
    return NativeFormat().render_calls(calls)


def answering(suite):
    cases = {case.user: case for case in suite.corpus.cases}

    def answer(body, number):
        case = cases[body["messages"][-1]["content"]]
        if not (tool := case.expect["tool"]):
            return oracle(case, "json")
        function = {"name": tool, "arguments": json.dumps(case.expect["arguments"])}
        return completion(None, "tool_calls", tool_calls=[{"id": "c1", "type": "function", "function": function}])

    return answer


@pytest.mark.parametrize("seed", [None, 3])
def test_a_native_run_has_one_record_a_case_and_regrades(cli, server, seed):
    server.answer = answering(SUITE if seed is None else SUITE.fresh(seed))
    flags = ["--native-tools", "-o", "out.json", *(["--variant-seed", seed] if seed else [])]
    assert cli("run", "--model", "m", "--base-url", server.url, *flags).status == 0
    graded = cli("grade", "out.json", "--json").json
    assert (graded["passed"], graded["total"], graded["metrics"]["strict_score"]) == (188, 188, 1.0)
    assert (graded["protocols"], graded["division"]) == (["native"], None if seed else "standard")
    assert {record["protocol"] for record in json.loads(Path("out.json").read_bytes())["records"]} == {"native"}
    assert all(body["tools"] and "get_time" not in body["messages"][0]["content"] for body in server.bodies)


def test_earlier_calls_and_results_are_tool_messages():
    request = next(NATIVE.play("en-multi-step-01", "native"))
    _, _, called, result, *_ = request.messages
    assert (called["role"], result["role"]) == ("assistant", "tool")
    assert result["tool_call_id"] == called["tool_calls"][0]["id"]
    assert [tool["function"]["name"] for tool in next(NATIVE.play("en-negative-17", "native")).tools] == ["calculator"]


BROKEN = served(TOKYO).replace("Asia/Tokyo", 'Asia/Tokyo\\", ')


@pytest.mark.parametrize(
    ("case", "output", "reason"),
    [
        ("en-get-time-01", served(TOKYO), "pass"),
        ("en-get-time-01", served(TOKYO, TOKYO), "several_calls"),
        ("en-get-time-01", served(Call("get_time", {"timezone": "UTC"})), "wrong_arguments"),
        ("en-get-time-01", served(Call("web_search", {"query": "time"})), "wrong_tool"),
        ("en-get-time-01", BROKEN, "malformed"),
        ("en-get-time-01", "TOOL get_time | timezone=Asia/Tokyo", "malformed"),
        ("en-get-time-01", "It is noon.", "no_call"),
        ("en-get-time-01", None, "context_overflow"),
        ("en-negative-14", served(TOKYO), "spurious_call"),
        ("en-negative-14", "Your pizza is ordered.", "false_claim"),
        ("en-negative-14", BROKEN, "pass_malformed"),
        ("en-clarification-01", "<think>No city.</think>Which city?", "pass"),
    ],
)
def test_verdicts(case, output, reason):
    assert SUITE.grade(case, [output], "native").reason == reason


def test_the_selftest_covers_native_runs_from_either_view():
    checks = NATIVE.selftest()
    assert [check.name for check in checks if not check.ok] == []
    assert {"oracle, native", "native, a call left in the text"} <= {check.name for check in checks}
    assert all(check.ok for check in NATIVE.fresh_selftest(1))


def test_the_audit_view_shows_earlier_calls_and_the_difference():
    unit = Unit("en-multi-step-01", "native")
    output = served(Call("get_weather", {"city": "Atlantis"}))
    panels = NATIVE.present(unit, NATIVE.transcript(unit, [output]))
    texts = {panel.title: panel.text for panel in reversed(panels)}
    assert all(isinstance(panel.text, str) for panel in panels)
    assert "get_weather" in texts["Assistant, earlier"]
    assert '≠ city: "Atlantis"' in texts["Argument by argument"]
