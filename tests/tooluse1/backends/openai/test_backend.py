import socket
import threading
import time
from email.utils import formatdate

import pytest

from tests.support.chat_server import HANG, OK, REQUEST, Raw, ask, completion, error, in_turn
from tooluse1.backends.openai.names import public_name
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError, ToolUseError, UnavailableError
from tooluse1.core.retry import retry_after
from tooluse1.parse import extract


def test_the_request_is_greedy_with_thinking_off(server, connect):
    ask(connect(server.url + "/chat/completions/", api_key="key\n"))
    assert server.bodies == [
        {
            "model": "m",
            "messages": REQUEST.messages,
            "temperature": 0,
            "max_tokens": 256,
            "chat_template_kwargs": {"enable_thinking": False, "thinking": False},
            "reasoning_effort": "none",
        }
    ]
    assert (server.paths, server.headers[0]["Authorization"]) == (["/v1/chat/completions"], "Bearer key")


def test_requests_overlap_up_to_the_concurrency(server, connect):
    together = threading.Barrier(4, timeout=60)
    server.answer = lambda body, number: (together.wait(), "ok")[1]
    assert ask(connect(concurrency=4), 8) == [OK] * 8
    assert len(server.bodies) == 8


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "slow down"),
        error(500, "oops"),
        Raw(502, b"<html>Bad gateway</html>"),
        Raw(200, completion().body, cut=True),
        Raw(200, b'{"choices": [{"mess'),
        Raw(200, {"choices": []}),
        Raw(200, {"choices": [{"message": {"content": 7}}]}),
        Raw(200, {"error": {"message": "upstream", "code": 502}}),
        completion("", "abort"),
    ],
)
def test_a_fault_is_retried_and_never_becomes_an_output(server, connect, fault):
    server.answer = in_turn(fault, fault, "ok", fault)
    backend = connect()
    assert ask(backend) == OK
    assert isinstance(ask(backend), Failure)


def test_a_timeout_is_a_failure(server, connect):
    server.answer = in_turn(HANG)
    assert ask(connect(timeout=0.05)).code == "timeout"


def test_retry_after_is_waited_for(server, connect, monkeypatch):
    server.answer = in_turn(error(429, "wait", {"Retry-After": "0.2"}), "ok")
    backend, waits = connect(), []
    monkeypatch.setattr(backend._closed, "wait", lambda seconds: waits.append(seconds) or time.sleep(seconds))
    assert ask(backend) == OK
    assert waits[0] == 0.2


def test_retry_after_in_each_form(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert retry_after({"retry-after": formatdate(1e9 + 30, usegmt=True)}) == 30
    assert retry_after({"retry-after": formatdate(1e9 - 30, usegmt=True)}) == 0
    assert [retry_after({"retry-after": value}) for value in ("soon", "nan", "")] == [None] * 3


def test_a_reasoning_model_teaches_each_difference_once(server, connect):
    def answer(body, number):
        for name in ("chat_template_kwargs", "reasoning_effort"):
            if name in body:
                return error(400, f"Unknown parameter: '{name}'.", param=name)
        if "max_tokens" in body:
            return error(400, "No.", param="max_tokens", code="unsupported_parameter")
        if "temperature" in body:
            return error(400, "No.", param="temperature", code="unsupported_value")
        return completion("ok", usage={"completion_tokens_details": {"reasoning_tokens": 64}})

    server.answer = answer
    backend = connect(concurrency=4)
    assert ask(backend, 20) == [OK] * 20
    assert server.bodies[-1] == {"model": "m", "messages": REQUEST.messages, "max_completion_tokens": 256}
    assert len(server.bodies) <= 20 + 4 * 4
    assert backend.observed == {"do_sample": True, "temperature": None, "thinking": True}


@pytest.mark.parametrize(
    ("refusal", "switch_kept"),
    [
        (Raw(422, {"detail": "Unexpected fields in the request: {'reasoning_effort'}"}), True),
        (Raw(400, {"detail": [{"loc": ["body", "reasoning_effort"], "msg": "no", "input": "temperature"}]}), True),
        (error(400, "Bad request"), False),
    ],
)
def test_a_refused_switch_is_dropped(server, connect, refusal, switch_kept):
    server.answer = lambda body, number: refusal if "reasoning_effort" in body else "ok"
    backend = connect(concurrency=1)
    assert ask(backend, 2) == [OK, OK]
    assert (len(server.bodies), "chat_template_kwargs" in server.bodies[-1], backend.observed) == (3, switch_kept, {})


def test_one_refused_prompt_does_not_turn_thinking_back_on(server, connect):
    server.answer = in_turn(error(400, "Filtered"), error(400, "Filtered"), "ok")
    backend = connect(concurrency=1)
    assert ask(backend, 2) == [OK, OK]
    assert (server.bodies[-1]["reasoning_effort"], backend.observed) == ("none", {})


@pytest.mark.parametrize("status", [400, 500])
def test_a_late_system_message_is_resent_as_the_assistants(server, connect, status):
    server.answer = in_turn(error(status, "System message must be at the beginning."), "ok")
    chat = ChatRequest([*REQUEST.messages, {"role": "system", "content": "Mine"}], 8)
    assert ask(connect(), request=chat) == OK
    assert [message["role"] for message in server.bodies[1]["messages"]] == ["system", "user", "assistant"]


def test_a_refused_system_role_is_folded_and_recorded(server, connect):
    server.answer = in_turn(error(400, "System role not supported"), "ok")
    backend = connect()
    assert (ask(backend), backend.observed) == (OK, {"system_role": "folded"})
    assert server.bodies[1]["messages"] == [{"role": "user", "content": "Be brief.\n\nHi"}]


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (completion(None), Reply("", "stop")),
        (completion(None, refusal="No."), Reply("No.", "stop")),
        (completion([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]), Reply("ab", "stop")),
        (completion("a", reasoning="hm"), Reply("a", "stop", reasoning="hm")),
        (completion(None, "length", reasoning_content="hm"), Reply("", "length", reasoning="hm")),
        (completion("a", usage={"prompt_tokens": 9, "completion_tokens": 1}), Reply("a", "stop", None, None, 9, 1)),
        (Raw(400, {"detail": "The prompt has 9 tokens, but the model takes at most 8"}), Reply(None, "context")),
        (error(400, "Too long", code="context_length_exceeded"), Reply(None, "context")),
        (error(400, "Too long", type="exceed_context_size_error"), Reply(None, "context")),
        (Raw(400, {"message": "This model's maximum context length is 8 tokens."}), Reply(None, "context")),
        (error(400, "The input (9 tokens) is longer than the model's context length (8)."), Reply(None, "context")),
    ],
)
def test_replies(server, connect, answer, reply):
    server.answer = in_turn(answer)
    assert ask(connect()) == reply


def test_a_prompt_that_fits_is_not_lost_to_the_token_limit(server, connect):
    message = "maximum context length is 1000 tokens. However, you requested 1156 (900 in the messages, 256 in the..."
    server.answer = in_turn(error(400, message), "ok")
    assert (ask(connect()), server.bodies[1]["max_tokens"]) == (OK, 100)


def test_tool_calls_reach_the_extractor(server, connect):
    call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Тверь"}'}}
    broken = {"function": {"name": "get_weather", "arguments": '{"city": '}}
    server.answer = in_turn(
        completion("Checking.", tool_calls=[call, call]),
        completion(None, function_call=call["function"]),
        completion(None, tool_calls=[broken]),
    )
    backend = connect()
    two, legacy, malformed = (extract(ask(backend).text) for _ in range(3))
    assert [(c.name, c.arguments) for c in (*two.calls, *legacy.calls)] == [("get_weather", {"city": "Тверь"})] * 3
    assert (two.prose.strip(), bool(malformed.calls), malformed.malformed) == ("Checking.", False, True)


@pytest.mark.parametrize(
    ("answer", "kind", "code"),
    [
        (error(401, "Incorrect API key: my-own-key"), InputError, "unauthorized"),
        (error(404, "The model `m` does not exist"), InputError, "model_not_found"),
        (Raw(400, {"detail": "Server is pinned to 'other'; requested 'm'."}), InputError, "model_not_found"),
        (Raw(404, {"detail": "Not Found"}), InputError, "wrong_url"),
        (Raw(200, b"<html>", {"Content-Type": "text/html"}), InputError, "wrong_url"),
        (error(429, "Pay", code="insufficient_quota"), UnavailableError, "quota"),
        (Raw(402, {"error": "Spent"}), UnavailableError, "quota"),
        (error(429, "Tomorrow", {"Retry-After": "86400"}), UnavailableError, "rate_limited"),
    ],
)
def test_a_hopeless_answer_stops_the_run_at_once(server, connect, answer, kind, code):
    server.answer = in_turn(answer)
    with pytest.raises(kind) as caught:
        ask(connect(api_key="my-own-key", concurrency=1), 5)
    assert (caught.value.code, len(server.bodies)) == (code, 1)
    assert "my-own-key" not in caught.value.message


def test_a_server_that_only_fails_stops_the_run(server, connect):
    server.answer = in_turn(error(500, "oops"))
    with pytest.raises(UnavailableError, match="8 requests in a row"):
        ask(connect(concurrency=1), 100)
    assert len(server.bodies) == 8 * 3


def test_nothing_listening(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ToolUseError, match=r"Cannot connect to http://127\.0\.0\.1"):
            ask(connect(f"http://me:password@127.0.0.1:{reserved.getsockname()[1]}/v1"))


@pytest.mark.parametrize(
    ("extra", "recorded"),
    [
        ({"top_k": 1, "repetition_penalty": 1.0, "reasoning": {"enabled": False}}, {}),
        ({"temperature": 0.5}, {"do_sample": True, "temperature": 0.5}),
        ({"temperature": None}, {"do_sample": True, "temperature": None}),
        ({"max_completion_tokens": 999}, {"max_new_tokens": 999}),
        ({"reasoning_effort": "high"}, {"thinking": True}),
        ({"chat_template_kwargs": {"enable_thinking": True}}, {"thinking": True}),
        ({"repetition_penalty": 1.1, "stop": ["\n"]}, {"decoding_overrides": ["repetition_penalty", "stop"]}),
    ],
)
def test_extra_body_is_sent_and_its_effect_recorded(server, connect, extra, recorded):
    backend = connect(extra_body=extra)
    ask(backend)
    greedy = {"backend": "openai", "do_sample": False, "temperature": 0, "thinking": False, "extra_body": extra}
    assert backend.settings() == greedy | recorded
    assert {name: server.bodies[0].get(name) for name in extra} == extra


def test_thinking_and_temperature_are_sent(server, connect):
    ask(connect(decoding=Decoding(0.6, thinking=True)))
    assert (server.bodies[0]["temperature"], server.bodies[0]["chat_template_kwargs"]["enable_thinking"]) == (0.6, True)


def test_a_served_path_is_not_published():
    names = ["/srv/me/tuned/", "C:\\me\\tuned", "./tuned", "me/x.gguf", "org/model:cheapest"]
    assert [*map(public_name, names)] == ["local/tuned"] * 3 + ["local/x.gguf", "org/model:cheapest"]
