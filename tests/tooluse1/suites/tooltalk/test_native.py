"""ToolTalk with a local model's own call syntax, and with calls that a server parsed."""

import json

from tooluse1.calls import CallSyntax
from tooluse1.calls.formats import served
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import PlayOptions

SYNTAX = CallSyntax(shape="name_json", open="[CALL]", name_close="[ARGS]")
LOCAL = PlayOptions(native_tools=True, call_syntax=SYNTAX)


def script(conversation):
    return [
        output
        for turn in conversation.turns
        for output in (*(f"[CALL]{step.tool}[ARGS]{json.dumps(step.arguments)}" for step in turn.gold), "Done.")
    ]


def test_the_ground_truth_in_a_models_own_syntax_succeeds_and_is_shown(tooltalk):
    for name, conversation in tooltalk.data.conversations.items():
        played = tooltalk.transcript(Unit(name, "json"), script(conversation), options=LOCAL)
        assert played.verdict.passed, name
    calls = [panel for panel in tooltalk.present(Unit(name, "json"), played) if panel.kind == "call"]
    assert len(calls) == played.verdict.details["ground_truths"]


def test_a_broken_call_fails_and_the_turn_goes_on(tooltalk):
    episode = tooltalk.play(next(iter(tooltalk.cases)), "json", LOCAL)
    next(episode)
    *_, call, result = episode.send('[CALL]AddAlarm[ARGS]{"time": ').messages
    assert call["tool_calls"][0]["function"]["name"] == "AddAlarm" and json.loads(result["content"])["exception"]


def test_a_servers_parallel_calls_go_back_in_one_message_with_their_ids_and_signature(tooltalk):
    function = {"name": "CurrentWeather", "arguments": '{"location": "Oslo"}'}
    sent = [
        {"id": "a", "type": "function", "function": function, "extra_content": {"google": {"thought_signature": "s"}}},
        {"id": "b", "type": "function", "function": function},
    ]
    episode = tooltalk.play(next(iter(tooltalk.cases)), "json", PlayOptions(native_tools=True))
    next(episode)
    *_, call, first, second = episode.send(served.join("", sent)).messages
    assert (call["tool_calls"], first["tool_call_id"], second["tool_call_id"]) == (sent, "a", "b")
