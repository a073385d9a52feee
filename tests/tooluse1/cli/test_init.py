import json
import shlex
import socket
import sys
import threading
from pathlib import Path

import pytest
import uvicorn

from tests.conftest import NOWHERE
from tests.support import mcp_server
from tests.support.own_suite import SHOP, TOOLS, tool
from tooluse1 import suites


def cases_of(path="suite.yaml"):
    return {case["id"]: case for case in suites.load(path).definition["cases"]}


def write(name, *values):
    Path(name).write_text("".join(json.dumps(value) + "\n" for value in values), encoding="utf-8")


def test_a_tools_file_gives_a_suite_that_runs_as_it_is(cli):
    made = cli("init", SHOP.with_name("tools.json"), "-o", "evals/shop.yaml", "--json").json
    assert (made["tools"], made["cases"], made["warnings"]) == (12, 13, [])
    assert cli("selftest", "--suite", "evals/shop.yaml").status == 0
    cases = cases_of("evals/shop.yaml")
    assert cases["cancel_order"]["user"] == "Cancel an order that has not shipped yet: order_id is 12."
    assert cases["cancel_order"]["expect"]["calls"] == [{"name": "cancel_order", "arguments": {"order_id": 12}}]
    assert cases["check_stock"]["expect"]["calls"] == [{"name": "check_stock"}]
    assert json.loads(Path("evals/suite.schema.json").read_bytes()) == cli("init", "--schema").json


def test_nothing_is_overwritten(cli):
    write("tools.json", TOOLS)
    Path("suite.yaml").write_text("mine", encoding="utf-8")
    refused = cli("init", "tools.json")
    assert (refused.status, "already exists" in refused.err) == (2, True)
    assert Path("suite.yaml").read_text(encoding="utf-8") == "mine"


def test_text_stays_text(cli):
    awkward = ["1e3", "no", "007", "a #b", "x: y\n- z", "null", "\u2028\x85", "😀", "<<"]
    write("tools.json", [tool(text, [text], **{text: {"const": text}}) for text in awkward if text.strip()])
    assert cli("init", "tools.json").status == 0
    expected = [case["expect"]["calls"] for case in cases_of().values()][:-1]
    assert expected == [[{"name": text, "arguments": {text: text}}] for text in awkward if text.strip()]


def check_rooms():
    arguments = {"place": {"city": "sample-city", "floor": 12}, "size": "small"}
    assert cases_of()["book_room"]["expect"]["calls"] == [{"name": "book_room", "arguments": arguments}]
    assert [entry["function"]["name"] for entry in suites.load("suite.yaml").spec.tools] == ["book_room", "list_rooms"]
    assert not Path("called").exists()


def test_an_mcp_server_over_stdio(cli):
    assert cli("init", "--mcp", shlex.join([sys.executable, mcp_server.__file__])).status == 0
    check_rooms()


def test_an_mcp_server_over_http(cli):
    inner = mcp_server.make_server().streamable_http_app()

    async def guarded(scope, receive, send):
        if scope["type"] != "http" or (b"authorization", b"Bearer right") in scope["headers"]:
            return await inner(scope, receive, send)
        await send({"type": "http.response.start", "status": 401})
        await send({"type": "http.response.body"})

    with socket.create_server(("127.0.0.1", 0)) as listening:
        server = uvicorn.Server(uvicorn.Config(guarded, log_config=None))
        thread = threading.Thread(target=server.run, args=([listening],))
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        thread.start()
        try:
            token = ["--header", "Authorization: Bearer right"]
            assert "status 401. Give --header" in cli("init", "--mcp", f"{url}/mcp").err
            assert "often /mcp" in cli("init", "--mcp", url, *token).err
            assert cli("init", "--mcp", f"{url}/mcp", *token).status == 0
        finally:
            server.should_exit = True
            thread.join()
    check_rooms()


@pytest.mark.parametrize(
    ("server", "words"),
    [
        (f"{NOWHERE}/mcp", "cannot be reached"),
        ("./no-such-server", "cannot be started"),
        (shlex.join([sys.executable, "-c", "raise SystemExit('no API key')"]), "It wrote: no API key"),
    ],
    ids=["unreachable", "missing", "failing"],
)
def test_a_server_that_fails_leaves_nothing(cli, server, words):
    failed = cli("init", "--mcp", server)
    assert failed.status != 0
    assert words in failed.err
    assert not list(Path().iterdir())


def openai_call(call_id, name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}


OPENAI = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Refund the last one."},
    openai_call("a", "orders"),
    {"role": "tool", "tool_call_id": "a", "content": "[7]"},
    openai_call("b", "refund", order_id=7),
    {"role": "tool", "tool_call_id": "b", "content": "paid"},
    {"role": "assistant", "content": "Done."},
    {"role": "user", "content": "Another."},
    {"role": "assistant", "content": "Which?"},
]
ANTHROPIC = [
    *OPENAI[:2],
    {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "orders", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "[7]"}]},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "b", "name": "refund", "input": {"order_id": 7}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "b", "content": "paid"}]},
    *OPENAI[6:],
]
RESPONSES = [
    *OPENAI[:2],
    {"type": "function_call", "call_id": "a", "name": "orders", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "a", "output": "[7]"},
    {"type": "function_call", "call_id": "b", "name": "refund", "arguments": '{"order_id": 7}'},
    {"type": "function_call_output", "call_id": "b", "output": "paid"},
    *OPENAI[6:],
]
SHAREGPT = [
    {"from": speaker, "value": text}
    for speaker, text in [
        ("system", "Be brief."),
        ("human", "Refund the last one."),
        ("function_call", '{"name": "orders", "arguments": {}}'),
        ("observation", "[7]"),
        ("gpt", '<tool_call>{"name": "refund", "arguments": {"order_id": 7}}</tool_call>'),
        ("tool", "paid"),
        ("gpt", "Done."),
        ("human", "Another."),
        ("gpt", "Which?"),
    ]
]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC, RESPONSES, SHAREGPT])
def test_a_log_gives_a_case_for_each_turn(cli, messages):
    write("log.jsonl", {"id": "chat", "tools": TOOLS, "messages": messages})
    assert cli("init", "--log", "log.jsonl").status == 0
    first, second = cases_of().values()
    assert suites.load("suite.yaml").spec.system == "Be brief."
    assert first == {
        "id": "chat-1",
        "user": "Refund the last one.",
        "tags": {"status": "review"},
        "results": {"orders": "[7]", "refund": "paid"},
        "expect": {"calls": [{"name": "orders"}, {"name": "refund", "arguments": {"order_id": 7}}], "ordered": True},
    }
    assert [message["role"] for message in second["messages"]] == ["user", *["assistant", "tool"] * 2, "assistant"]
    assert (second["user"], second["expect"]) == ("Another.", {"calls": [], "asks": True})


def test_logged_calls_that_break_the_schema_are_commented_out(cli):
    good = {"id": "good", "calls": [{"name": "refund", "arguments": {"order_id": 7, "value": {"$gt": 1}}}]}
    write("log.jsonl", good, {"id": "bad", "prompt": "Hi", "calls": [["refund", {"order_id": "7"}]]})
    write("tools.json", TOOLS)
    made = cli("init", "tools.json", "--log", "log.jsonl")
    assert "bad is commented out" in made.err
    assert "Fill in each TODO" in made.err
    assert [case["expect"]["calls"][0]["arguments"] for case in cases_of().values()] == [
        {"order_id": 7, "value": {"$exactly": {"$gt": 1}}}
    ]
    assert cli("init", "--log", "log.jsonl", "-o", "guessed.yaml", "--json").json["cases"] == 2
