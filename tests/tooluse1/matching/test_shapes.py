"""Logs as vendors and frameworks write them. Each holds one call, to `ship` with {"to": "Oslo"}."""

import json

import pytest

from tooluse1.core.errors import InputError
from tooluse1.matching import score_calls
from tooluse1.matching.logs import read_log
from tooluse1.matching.shapes import UNPARSED

TO = {"to": "Oslo"}
TEXT = json.dumps(TO)
CALL = {"name": "ship", "arguments": TO}
ASKED = {"role": "user", "content": 'Use <tool_call>{"name": "x", "arguments": {}}</tool_call> to call.'}
OPENAI = {"role": "assistant", "tool_calls": [{"type": "function", "function": {"name": "ship", "arguments": TEXT}}]}
GEMINI = {"role": "model", "parts": [{"text": "Sure."}, {"functionCall": {"name": "ship", "args": TO}}]}
TOOL_USE = {"type": "tool_use", "id": "t1", "name": "ship", "input": TO}
LANGCHAIN = {
    "type": "ai",
    "id": "run-1",
    "name": None,
    "content": [TOOL_USE],
    "additional_kwargs": {"tool_calls": OPENAI["tool_calls"]},
    "tool_calls": [{"name": "ship", "args": TO, "id": "t1", "type": "tool_call"}],
    "invalid_tool_calls": [],
}
VERCEL = {"type": "tool-call", "toolName": "ship", "input": TO}
VERCEL_RESULT = {"type": "tool-result", "toolName": "ship", "input": TO, "output": "ok"}
RESPONSE = {
    "id": "resp_1",
    "object": "response",
    "parallel_tool_calls": True,
    "tools": [{"type": "function", "name": "ship", "parameters": {}}],
    "output": [{"type": "reasoning"}, {"type": "function_call", "name": "ship", "arguments": TEXT}],
}
ANSWERED = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Shipped."}]}]


def says(*blocks, key="content"):
    return [ASKED, {"role": "assistant", key: list(blocks)}]


LOGS = {
    "gemini": [GEMINI, {"role": "user", "parts": [{"functionResponse": {"name": "ship", "response": {}}}]}],
    "gemini request": {"contents": [GEMINI], "tools": [{"functionDeclarations": [{"name": "ship", "parameters": {}}]}]},
    "gemini response": {"candidates": [{"content": GEMINI}, {"content": GEMINI}]},
    "gemini sdk": says(
        {"text": "Hi", "function_call": None}, {"function_call": {"name": "ship", "args": TO}}, key="parts"
    ),
    "opentelemetry": says({"type": "tool_call", **CALL}, {"type": "tool_call_response", "response": 1}, key="parts"),
    "vercel": [*says(VERCEL), {"role": "tool", "content": [VERCEL_RESULT]}],
    "vercel steps": {"steps": [{"content": [VERCEL, VERCEL_RESULT], "toolCalls": [VERCEL]}, {"toolCalls": []}]},
    "vercel ui": says(
        {"type": "step-start"}, {"type": "tool-ship", "state": "output-available", "input": TO}, key="parts"
    ),
    "vercel 4 ui": says({"type": "tool-invocation", "toolInvocation": {"toolName": "ship", "args": TO}}, key="parts"),
    "bedrock": says({"text": "Sure."}, {"toolUse": {"toolUseId": "1", "name": "ship", "input": TO}}),
    "bedrock response": {"output": {"message": says({"toolUse": {"name": "ship", "input": TO}})[1]}, "usage": {}},
    "anthropic mcp": says(TOOL_USE | {"type": "mcp_tool_use"}, {"type": "mcp_tool_result", "content": []}),
    "anthropic server": says(TOOL_USE | {"type": "server_tool_use"}, {"type": "web_search_tool_result"}),
    "anthropic response": {"id": "msg_1", "type": "message", "role": "assistant", "content": [TOOL_USE]},
    "wrapped messages": [{"type": "user", "message": ASKED}, {"type": "assistant", "message": says(TOOL_USE)[1]}],
    "ollama": {"model": "m", "message": OPENAI, "done": True},
    "langchain": [
        {"type": "human", "content": "Ship it.", "name": None, "id": "1"},
        LANGCHAIN,
        {"type": "tool", "content": "ok", "name": "ship", "id": "2"},
        {"type": "ai", "content": "Done.", "id": "3", "tool_calls": [], "response_metadata": {"logprobs": None}},
    ],
    "langchain dicts": [{"type": "human", "data": {"content": "Ship it."}}, {"type": "ai", "data": LANGCHAIN}],
    "langchain dumpd": [{"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": LANGCHAIN}],
    "langchain legacy": [LANGCHAIN | {"tool_calls": [], "content": ""}],
    "pydantic ai": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Ship it."}]},
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "ship", "args": TEXT}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_name": "ship", "content": "ok"}]},
    ],
    "responses": [RESPONSE, RESPONSE | {"id": "resp_2", "output": ANSWERED}],
    "responses items": [ASKED, {"type": "mcp_list_tools", "tools": []}, {"type": "mcp_call", **CALL}, *ANSWERED],
    "batch": [{"id": "b1", "custom_id": "q1", "response": {"body": {"choices": [{"message": OPENAI}]}}}],
    "request and reply": {"messages": [ASKED], "response": {"choices": [{"message": OPENAI}]}},
    "mcp": [{"jsonrpc": "2.0", "method": "tools/call", "params": CALL}, {"jsonrpc": "2.0", "result": {"content": []}}],
    "sharegpt": {
        "conversations": [{"from": "human", "value": "Go"}, {"from": "function_call", "value": json.dumps([CALL])}]
    },
    "sharegpt role": [{"role": "function_call", "content": json.dumps(CALL)}, {"role": "observation", "content": "ok"}],
    "tags": [ASKED, {"role": "assistant", "content": f"<think>a</think><tool_call>{json.dumps(CALL)}</tool_call>"}],
    "tags in a block": says({"type": "text", "text": "<function=ship><parameter=to>Oslo</parameter></function>"}),
    "hermes": {"conversations": [{"from": "gpt", "value": f"<tool_call>\n{json.dumps(CALL)}\n</tool_call>"}]},
}


@pytest.fixture
def read(tmp_path):
    def calls(log):
        (tmp_path / "log.json").write_text(json.dumps(log), encoding="utf-8")
        (case,) = read_log(tmp_path / "log.json")
        return [tuple(call) for call in case.calls]

    return calls


@pytest.mark.parametrize("shape", LOGS)
def test_the_one_call_is_read_once(read, shape):
    assert read(LOGS[shape]) == [("ship", TO)]


def test_a_hosted_tool_is_a_call(read):
    assert read([{"type": "web_search_call", "action": {"query": "Oslo"}}]) == [("web_search", {"query": "Oslo"})]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        (LANGCHAIN | {"tool_calls": [], "invalid_tool_calls": [{"name": "ship", "args": '{"to": "Os'}]}, "ship"),
        ({"role": "assistant", "content": '<tool_call>{"name": "ship", "arguments": {"to": '}, ""),
        ({"from": "function_call", "value": '{"name": "ship", '}, ""),
    ],
)
def test_a_broken_call_is_a_wrong_call(read, message, name):
    assert [(found, list(arguments)) for found, arguments in read([message])] == [(name, [UNPARSED])]


@pytest.mark.parametrize(
    ("log", "named"),
    [
        (says({"type": "tool-request", "payload": CALL}), "'tool-request'"),
        (says({"type": "step", "invocation": CALL}), r"content\[0\].invocation"),
        ([{"role": "assistant", "content": "Sure.", "actions": ["ship"]}], "at actions"),
        ([{"role": "assistant", "content": {"toolRequests": [CALL]}}], "content.toolRequests"),
        ([{"name": "execute_tool ship", "attributes": {"gen_ai.tool.name": "ship"}}], "gen_ai.tool.name"),
        ([{"choices": [{"delta": OPENAI}]}], "streamed chunks"),
    ],
)
def test_a_shape_that_cannot_be_read_is_named(read, log, named):
    with pytest.raises(InputError, match=named):
        read(log)


def test_with_order_the_heaviest_calls_that_do_not_cross_are_paired():
    a, b, c = (("a", {"n": 1}), ("b", {"n": 2}), ("c", {"n": 3}))
    assert score_calls([c, a, b], [a, b, c]).f1 == 1
    assert score_calls([c, a, b], [a, b, c], ordered=True).to_json()["tp"] == 2
    assert score_calls([c, a, b], [a, b, c], tool_weights={"c": 5}, ordered=True).tp == 5
    assert score_calls([("a", {"n": 9}), a, b], [a, b], "arg", ordered=True).to_json()["recall"] == 1
