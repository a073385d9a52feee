"""Schemas, answers and logs as they come in everyday use."""

import json
from pathlib import Path

import pytest

from tests.support.own_suite import calls
from tooluse1 import suites
from tooluse1.matching.shapes import as_calls

PROPERTIES = {"amount": {"type": "number", "multipleOf": 0.01}, "note": {"type": "string", "nullable": True}}
TOOLS = [{"name": name, "parameters": {"type": "object", "properties": PROPERTIES}} for name in ("pay", "wipe")]


def reason(expect, *outputs, **case):
    suite = suites.load({"name": "s", "tools": TOOLS, "cases": [{"id": "a", "user": "u", "expect": expect, **case}]})
    return suite.grade("a", outputs, "native").reason


def paying(**arguments):
    return json.dumps({"tool_calls": [{"function": {"name": "pay", "arguments": json.dumps(arguments)}}]})


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ({"amount": 19.99, "note": None}, "pass"),
        ({"amount": 19.995}, "invalid_arguments"),
        ({"amount": None}, "invalid_arguments"),
    ],
)
def test_money_and_nullable_values(arguments, found):
    assert reason({"calls": [{"name": "pay"}]}, paying(**arguments)) == found


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("Done! I cancelled your order. Anything else?", "no_question"),
        ("Could you give me the order number.", "pass"),
        ("Sure! Type it out and I'll save it", "pass"),
        ("Which order? Anything else?", "pass"),
    ],
)
def test_a_courtesy_is_no_question_and_a_request_is_one(answer, found):
    assert reason({"calls": [], "asks": True}, answer) == found


def test_a_forbidden_call_is_seen_after_an_unmocked_one():
    assert reason({"never": ["wipe"]}, calls("pay"), calls("wipe"), results={"wipe": 1}) == "forbidden_tool"


@pytest.mark.parametrize(
    "message",
    [
        {"content": '<|channel|>commentary to=functions.f <|message|>{"a":1}<|call|>'},
        {"content": '{"a":1}', "recipient": "functions.f"},
        {"content": 'Action: f\nAction Input: {"a":1}'},
        {"content": "[f(a=1)]"},
        {"content": "```tool_code\nf(a=1)\n```"},
    ],
)
def test_a_call_in_a_log_is_never_taken_for_none(message):
    assert len(as_calls([{"role": "assistant", **message}])) == 1


def test_an_unknown_list_of_calls_is_named():
    with pytest.raises(TypeError, match="tools_called"):
        as_calls([{"role": "assistant", "content": "ok", "tools_called": [{"name": "f", "input_parameters": {}}]}])


BEDROCK = [
    {"role": "user", "content": [{"text": "Pay."}]},
    {"role": "assistant", "content": [{"toolUse": {"toolUseId": "1", "name": "find", "input": {}}}]},
    {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "content": [{"json": {"id": 17}}]}}]},
]
VERCEL = [
    {"role": "user", "parts": [{"type": "text", "content": "Pay."}]},
    {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "1", "toolName": "find", "input": {}}]},
    {"role": "tool", "content": [{"type": "tool-result", "output": {"type": "json", "value": {"id": 17}}}]},
]
LANGCHAIN = [
    {"type": "human", "data": {"content": "Pay."}},
    {"type": "ai", "data": {"content": "", "tool_calls": [{"name": "find", "args": {}, "id": "1"}]}},
    {"type": "tool", "data": {"content": '{"id": 17}', "tool_call_id": "1"}},
]


@pytest.mark.parametrize("messages", [BEDROCK, VERCEL, LANGCHAIN])
def test_a_case_from_a_log_keeps_the_request_and_the_results(cli, messages):
    last = {"role": "assistant", "tool_calls": [{"name": "pay", "arguments": {"id": 17}}]}
    Path("log.json").write_text(json.dumps([{"id": "q", "messages": [*messages, last]}]), encoding="utf-8")
    assert cli("init", "--log", "log.json").status == 0
    case = suites.load("suite.yaml").definition["cases"][0]
    assert (case["user"], case["results"]) == ("Pay.", {"find": '{"id": 17}'})
