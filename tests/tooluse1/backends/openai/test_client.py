"""What each kind of server reply comes to. The inputs follow the shapes that real servers send."""

import json

import pytest

from tests.support.chat_server import OK, Raw, ask, completion, error, in_turn
from tooluse1.backends.openai.dialect import Dialect, Variant
from tooluse1.backends.openai.names import same_model
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError

OTHER = ChatRequest([{"role": "user", "content": "Another"}], 256)


def choice(**fields):
    return Raw(200, {"choices": [{"index": 0, **fields}]})


def only_for_hi(answer):
    return lambda body, number: answer if body["messages"][-1]["content"].endswith("Hi") else "ok"


def routed(status, cause):
    return error(status, "Provider returned error", code=status, metadata={"raw": json.dumps({"error": cause})})


FAULTS = [
    completion("", "network_error"),
    completion("Half an ans", "insufficient_system_resource"),
    completion("", "engine_restarted"),
    choice(message={"content": "Half"}, finish_reason="stop", error={"code": 502, "message": "Upstream gone"}),
    choice(message={"content": ""}, finish_reason="stop", native_finish_reason="error"),
    error(400, "CUDA out of memory"),
    error(500, "Context size has been exceeded."),
    error(500, "context deadline exceeded"),
    error(413, "Request too large on tokens per minute", code="rate_limit_exceeded"),
    error(503, "The safety service did not answer"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_with_any_status_is_retried_and_never_scored(server, connect, fault):
    server.answer = in_turn(fault, "ok")
    backend = connect()
    assert ask(backend) == OK
    server.answer = only_for_hi(fault)
    assert ask(backend, request=OTHER) == OK
    assert isinstance(ask(backend), Failure)


def test_an_unknown_finish_reason_is_accepted_once_it_recurs_with_text(server, connect):
    server.answer = in_turn(completion("ok", "COMPLETE"))
    assert ask(connect(concurrency=1), 3) == [Reply("ok", "COMPLETE")] * 3
    assert len(server.bodies) == 4


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(400, "No.", code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}), "filter"),
        (completion(None, "content_filter"), "filter"),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "filter"),
        (error(403, "Your input was flagged", metadata={"reasons": ["violence"]}), "filter"),
        (choice(finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL"), "parser"),
        (error(500, "error parsing tool call: raw='set a timeout', err=invalid character 's'"), "parser"),
        (error(500, "The model produced output that does not match the expected peg-native format"), "parser"),
        (
            error(400, "Could not finish the message because max_tokens or model output limit was reached."),
            "output_limit",
        ),
        (choice(finish_reason="length"), "output_limit"),
        (choice(finish_reason="stop"), "other"),
        (Raw(200, {"usage": {"prompt_tokens": 9}}), "other"),
        (error(422, "Diese Anfrage ist nicht erlaubt"), "other"),
    ],
)
def test_a_request_that_is_refused_every_time_has_its_answer(server, connect, answer, cause):
    server.answer = only_for_hi(answer)
    backend = connect()
    assert (ask(backend), ask(backend, request=OTHER)) == (Reply(None, f"refused:{cause}"), OK)
    assert backend.observed == {}
    server.answer = in_turn(*[answer] * (len(server.bodies) + 2), "ok")
    assert ask(backend) == OK


def test_an_output_that_is_not_valid_text_is_still_an_output(server, connect):
    server.answer = in_turn(error(500, "Failed to parse input at pos 0: a\ufffd\nb"))
    assert ask(connect()).text == "a\ufffd\nb"


def test_an_unexplained_error_for_every_request_is_no_refusal(server, connect):
    server.answer = in_turn("ok", error(400, "Account suspended"))
    backend = connect()
    assert (ask(backend, request=OTHER), ask(backend).code) == (OK, "request_refused")


@pytest.mark.parametrize("wrap", [lambda cause: Raw(400, {"error": cause}), lambda cause: routed(400, cause)])
def test_an_error_that_carries_the_output_is_that_output(server, connect, wrap):
    server.answer = in_turn(wrap({"code": "tool_use_failed", "failed_generation": '{"name": "f", "arguments": {}}'}))
    assert ask(connect()).text == '{"name": "f", "arguments": {}}'


@pytest.mark.parametrize(
    "answer",
    [
        Raw(400, {"error": "Trying to keep the first 5000 tokens when context the overflows."}),
        routed(400, {"message": "Too long", "code": "context_length_exceeded"}),
        Raw(200, {"error": {"code": 400, "message": "Input is too long for requested model."}}),
        Raw(400, [{"error": {"message": "The input token count (9) exceeds the maximum number of tokens allowed"}}]),
    ],
)
def test_a_prompt_that_never_fits_has_no_output(server, connect, answer):
    server.answer = in_turn(answer)
    assert ask(connect()) == Reply(None, "context")
    assert [body["max_tokens"] for body in server.bodies] == [256, 1]


@pytest.mark.parametrize(
    "message", ["Context overflow.", "maximum context length is 1000, with at least {} input tokens"]
)
@pytest.mark.parametrize(("room", "needed"), [(100, 30), (100, 100), (100, 500), (1, 9), (255, 500)])
def test_a_prompt_that_fits_gets_all_the_room_that_is_left(server, connect, message, room, needed):
    def answer(body, number):
        limit = body["max_tokens"]
        if limit > room:
            return error(400, message.format(1001 - limit))
        return completion("x" * min(limit, needed), "length" if needed > limit else "stop")

    server.answer = answer
    assert ask(connect()) == Reply("x" * min(room, needed), "length" if needed > room else "stop")
    assert len(server.bodies) <= 11


@pytest.mark.parametrize("message", ["Developer instruction is not enabled for models/x", "Bad request"])
def test_a_refused_system_message_is_folded_whatever_the_wording(server, connect, message):
    refusal = Raw(400, [{"error": {"code": 400, "message": message}}])
    server.answer = lambda body, number: refusal if body["messages"][0]["role"] == "system" else "ok"
    backend = connect()
    assert (ask(backend, 20), backend.observed) == ([OK] * 20, {"system_role": "folded"})
    assert server.bodies[-1]["reasoning_effort"] == "none"


def test_a_request_still_trying_variants_keeps_the_thinking_switch_that_another_proved():
    dialect = Dialect("m", Decoding(), {}, print)
    dialect.adopt(Variant(folded=True))
    assert dialect.body(OTHER, 8, Variant(bare=True))["reasoning_effort"] == "none"
    dialect.adopt(Variant(bare=True))
    assert dialect.dropped == []


@pytest.mark.parametrize(
    ("answer", "thoughts", "thinking"),
    [
        (completion([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "ok"}]), "hm", True),
        (completion([{"type": "reasoning", "text": "hm"}, {"type": "text", "text": "ok"}]), "hm", True),
        (completion("ok", reasoning_details=[{"type": "reasoning.summary", "summary": "hm"}]), "hm", True),
        (completion("ok", reasoning_content="<think>\n</think>"), None, False),
        (completion("ok", usage={"completion_tokens_details": {"reasoning_tokens": 2}}, reasoning="\n"), None, False),
    ],
)
def test_thoughts_are_kept_apart_wherever_they_come(server, connect, answer, thoughts, thinking):
    server.answer = in_turn(answer)
    backend = connect()
    assert (ask(backend), "thinking" in backend.observed) == (Reply("ok", "stop", reasoning=thoughts), thinking)


@pytest.mark.parametrize(
    "answer",
    [
        completion("a", "stop", {"completion_tokens": 256}),
        completion("a", "MAX_TOKENS"),
        completion("a", "model_length"),
    ],
)
def test_an_output_at_the_limit_is_cut(server, connect, answer):
    server.answer = in_turn(answer)
    assert ask(connect()).finish_reason == "length"


def test_other_served_names_are_recorded_with_one_warning_each(server, connect):
    names, said = ["m", "m-2026-01-31", "/srv/me/other.gguf", "/srv/me/other.gguf"], []
    server.answer = lambda body, number: Raw(200, completion().body | {"model": names[number - 1]})
    backend = connect(notify=said.append, concurrency=1)
    ask(backend, 4)
    assert backend.observed == {"served_models": ["local/other.gguf", "m", "m-2026-01-31"]}
    assert ["local/other.gguf" in line for line in said] == [True]


def test_which_names_are_one_model():
    assert same_model("org/Model:cheapest", "model") and same_model("org/model", "org/model@main")
    assert not same_model("qwen3:8b", "qwen3:4b")


def test_a_server_without_tool_calling_stops_a_native_run(server, connect):
    server.answer = in_turn(error(500, "tools param requires --jinja flag"))
    with pytest.raises(InputError, match="takes no tools"):
        ask(connect(), request=ChatRequest(OTHER.messages, 8, tools=[{"function": {"name": "f"}}]))
