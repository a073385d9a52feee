"""A call that a gateway puts elsewhere is read, and one that it loses is never an abstention."""

import pytest

import tooluse1
from tests.support.chat_server import Raw, completion

SUITE = {"name": "s", "tools": [{"name": "wipe"}], "cases": [{"id": "a", "user": "Hi", "expect": {"calls": []}}]}
CALL = {"type": "function", "function": {"name": "wipe", "arguments": "{}"}}
SAID = {"message": {"role": "assistant", "content": "On it."}, "finish_reason": "tool_calls"}


@pytest.mark.parametrize(
    "answer",
    [
        completion([{"type": "text", "text": "On it."}, {"type": "tool_use", "name": "wipe", "input": {}}]),
        Raw(200, {"choices": [SAID, {"message": {"role": "assistant", "tool_calls": [CALL]}}]}),
    ],
)
def test_a_call_outside_the_first_messages_list_is_read(server, answer):
    server.answer = lambda body, number: answer
    assert tooluse1.evaluate("m", SUITE, base_url=server.url, progress=False).cases[0].reason == "spurious_call"


@pytest.mark.parametrize("answer", [completion("On it.", "tool_calls"), completion("", "UNEXPECTED_TOOL_CALL")])
def test_a_lost_call_is_a_refusal(server, answer):
    server.answer = lambda body, number: answer
    with pytest.raises(tooluse1.UnavailableError) as raised:
        tooluse1.evaluate("m", SUITE, base_url=server.url, progress=False)
    assert raised.value.code == "request_refused"
