import re

from tests.support.chat_server import OK, ask, completion, error, in_turn
from tooluse1.calls import Call, NativeFormat
from tooluse1.calls.formats import served
from tooluse1.core.episodes import ChatRequest

FORMAT = NativeFormat()
USER = {"role": "user", "content": "Go"}
NAMES = ["geo.area", "geo_area", "geo area", "x" * 70 + "a", "x" * 70 + "b", "查询", "天气", "3d.print"]


def request(*history, names=("find",)):
    return ChatRequest([USER, *history], 64, tools=[{"type": "function", "function": {"name": name}} for name in names])


def call(name, **more):
    return {"id": "c-1", "type": "function", "function": {"name": name, "arguments": '{"n":1}'}, **more}


def test_forbidden_names_are_mapped_there_and_back(server, connect):
    def answer(body, number):
        return completion(None, "tool_calls", tool_calls=[call(tool["function"]["name"]) for tool in body["tools"]])

    server.answer = answer
    history = FORMAT.exchange([Call("geo.area", {}), Call("not offered!", {})], ["1", "2"], 1)
    reply = ask(connect(), request=request(*history, names=NAMES))
    assert [found.name for found in FORMAT.parse(reply.text).calls] == NAMES
    (body,) = server.bodies
    sent = [entry["function"]["name"] for entry in body["tools"] + body["messages"][1]["tool_calls"]]
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII) for name in sent)
    assert (len(set(sent)), sent[1], sent[-2]) == (len(NAMES) + 1, "geo_area", sent[0])
    assert history[0]["tool_calls"][0]["function"]["name"] == "geo.area"


def test_calls_are_recorded_as_they_came_and_their_signatures_go_back(server, connect):
    signed = call("find", extra_content={"google": {"thought_signature": "c2ln"}})
    details = [{"type": "reasoning.encrypted", "data": "c2ln"}]
    server.answer = in_turn(
        completion("Looking.", tool_calls=[signed]), completion(None, tool_calls=[signed], reasoning_details=details)
    )
    backend = connect()
    direct, routed = (ask(backend, request=request()).text for _ in range(2))
    assert served.split(direct) == ("Looking.", [signed])
    ask(backend, request=request(*FORMAT.exchange(FORMAT.parse(routed).calls, ["found"], 1)))
    _, assistant, result = server.bodies[-1]["messages"]
    assert assistant["tool_calls"] == [signed | {"function": {"name": "find", "arguments": '{"n": 1}'}}]
    assert (assistant["reasoning_details"], result["tool_call_id"]) == (details, "c-1")


def test_a_call_that_the_suite_wrote_gets_a_placeholder_where_a_signature_is_required(server, connect):
    def answer(body, number):
        signed = "extra_content" in body["messages"][1]["tool_calls"][0]
        return "ok" if signed else error(400, "Function call is missing a thought_signature in functionCall parts.")

    server.answer = answer
    assert ask(connect(concurrency=1), 2, request(*FORMAT.exchange([Call("find", {})], ["1"], 1))) == [OK, OK]
    assert len(server.bodies) == 3
