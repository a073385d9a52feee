import pytest

from tests.support.own_suite import calls, one_case
from tooluse1.core.scoring import Unit

SEVEN = ("refund", {"order_id": 7})
STEPS = {"calls": [{"name": "orders"}, {"name": "refund", "arguments": {"order_id": 7}}], "never": ["wipe"]}


def played(suite, *outputs, protocol="native"):
    transcript = suite.transcript(Unit("c", protocol), outputs)
    return transcript.verdict.reason, transcript.exchanges[-1].request.messages


def test_results_go_back_to_the_model_until_nothing_more_is_expected():
    reason, messages = played(one_case(STEPS, results={"orders": [{"order_id": 7}]}), calls("orders"), calls(SEVEN))
    assert reason == "pass"
    assert [message["role"] for message in messages] == ["user", "assistant", "tool"]
    assert messages[-1]["content"] == '[{"order_id": 7}]'


@pytest.mark.parametrize(
    ("outputs", "reason"),
    [
        ([calls("orders"), calls(SEVEN), "Done."], "pass"),
        ([calls("orders"), calls(SEVEN), calls("wipe")], "forbidden_tool"),
        ([calls("orders"), calls("orders")], "wrong_tool"),
        ([calls("orders"), "I give up."], "missing_call"),
        ([calls("orders"), None], "context_overflow"),
    ],
)
def test_a_mocked_last_call_lets_the_episode_run_to_a_reply(outputs, reason):
    assert played(one_case(STEPS, results={"orders": [], "refund": "done"}), *outputs)[0] == reason


def test_errors_sequences_and_rules():
    mock = {"$sequence": [{"$error": "busy"}, {"$when": [{"arguments": {"order_id": 7}, "result": "paid"}]}]}
    suite = one_case({"never": ["wipe"]}, results={"refund": mock})
    _, messages = played(suite, calls(SEVEN), calls(SEVEN, ("refund", {"order_id": 8})), "Done.")
    assert [message["content"] for message in messages if message["role"] == "tool"] == [
        '{"error": "busy"}',
        "paid",
        '{"error": "Nothing matches these arguments."}',
    ]


def test_a_model_that_never_stops_is_stopped():
    suite = one_case({"calls": [], "allow": ["orders"]}, results={"orders": []})
    assert played(suite, *[calls("orders")] * 8)[0] == "endless"


def test_earlier_messages_are_given_in_the_format_of_the_run():
    earlier = [
        {"id": "a", "type": "function", "function": {"name": "orders", "arguments": "{}"}},
        {"id": "b", "type": "function", "function": {"name": "refund", "arguments": '{"order_id": 7}'}},
    ]
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Refund 7."}]},
        {"role": "assistant", "content": None, "refusal": None, "tool_calls": earlier},
        {"role": "tool", "tool_call_id": "b", "content": "paid"},
        {"role": "tool", "tool_call_id": "a", "content": "[]"},
    ]
    suite = one_case({"calls": []}, messages=messages)
    assert played(suite, "Hello.")[1] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Refund 7."},
        {"role": "assistant", "content": None, "tool_calls": earlier},
        messages[4],
        messages[3],
        {"role": "user", "content": "Hi."},
    ]
    prompted = played(suite, "Hello.", protocol="json")[1]
    assert prompted[0]["content"].startswith("Be brief.")
    assert "- refund: Use refund." in prompted[0]["content"]
    assert "Tool result from orders: []\nTool result from refund: paid" in prompted[3]["content"]
    # Many chat templates refuse two turns of one role in a row.
    assert [message["role"] for message in prompted] == ["system", "user", "assistant", "user"]
