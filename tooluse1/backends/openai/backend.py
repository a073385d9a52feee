"""Concurrent requests with retries. A request ends as a reply, as a failure, or by stopping the run."""

import heapq
import queue
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import httpx

from tooluse1.backends.openai.dialect import Dialect
from tooluse1.backends.openai.endpoint import Endpoint
from tooluse1.backends.openai.responses import Refusal, read_json, read_refusal, read_reply, thought_unseen
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.retry import retry_after

DEFAULT_CONCURRENCY = 8
# About 4,096 tokens, which is Ollama's context on most machines.
_OLLAMA_CONTEXT_BYTES = 12_000
_JITTER = random.Random()  # Its own, so that the caller's random state is left alone.


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    """Timeouts, attempts and exponential backoff for requests to a server."""

    timeout: float = 300.0
    attempts: int = 6
    rate_limited_attempts: int = 12
    first_wait: float = 0.5
    """Doubles with each attempt, up to a minute."""
    longest_wait: float = 600.0
    """A server that asks for more stops the run."""
    failures_in_a_row: int = 8
    """So many failed requests, or twice the concurrency if that is more, stop the run."""


@dataclass(frozen=True, slots=True)
class _Retry:
    failure: Failure
    wait: float | None = None


def public_name(model: str) -> str:
    """Servers name a model that they loaded from disk by its path, which does not belong in a results file."""
    is_path = re.match(r"[/~\\]|\.\.?[/\\]|[A-Za-z]:[/\\]", model) or "\\" in model or model.endswith((".gguf", "/"))
    return f"local/{PureWindowsPath(model).name or 'model'}" if is_path else model


class OpenAIBackend:
    """A `Backend` over a chat-completions server. `patience` is its retry policy."""

    def __init__(
        self,
        model: str,
        base_url: str,
        *,
        api_key: str | None = None,
        decoding: Decoding | None = None,
        extra_body: Mapping[str, Any] | None = None,
        concurrency: int = DEFAULT_CONCURRENCY,
        patience: RetryPolicy | None = None,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._model, self._concurrency, self._notify = model, concurrency, notify
        self._policy = patience or RetryPolicy()
        self._dialect = Dialect(model, decoding or Decoding(), extra_body or {}, notify)
        self._endpoint = Endpoint(base_url, api_key, self._policy.timeout)
        self._pending: list[tuple[int, int, ChatRequest]] = []
        self._answers: queue.SimpleQueue[tuple[int, Reply | Failure | Exception]] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._fatal: Exception | None = None
        self._in_flight = self._failures_in_a_row = self._retries = 0
        self._paused_until = 0.0
        self._proven = False
        self._said: set[str] = set()

    @property
    def observed(self) -> dict[str, Any]:
        return dict(self._dialect.observed)

    def identity(self) -> dict[str, Any]:
        return {"id": public_name(self._model)}

    def settings(self) -> dict[str, Any]:
        return {"backend": "openai", **self._dialect.settings()}

    def environment(self) -> dict[str, Any]:
        return {
            "httpx": httpx.__version__,
            "concurrency": self._concurrency,
            "retries": self._retries,
            "refused_fields": sorted(self._dialect.dropped),
        }

    def submit(self, ticket: int, request: ChatRequest) -> None:
        # Longest chats first: episodes under way finish, while their prefix is still in the server's cache.
        heapq.heappush(self._pending, (-len(request.messages), ticket, request))

    def collect(self) -> list[tuple[int, Reply | Failure]]:
        if self._fatal:
            raise self._fatal
        # Requests start only here, once the caller has saved the last answers, so a kill loses `concurrency` at most.
        while self._pending and self._in_flight < self._concurrency:
            _, ticket, request = heapq.heappop(self._pending)
            self._in_flight += 1
            # A daemon, so that Ctrl-C does not wait for a slow server.
            threading.Thread(target=self._work, args=(ticket, request), daemon=True).start()
        answers: list[tuple[int, Reply | Failure]] = []
        while True:
            try:
                ticket, answer = self._answers.get(timeout=0 if answers or self._fatal else 0.05)
            except queue.Empty:
                return answers
            self._in_flight -= 1
            if isinstance(answer, Exception):
                self._fatal = self._fatal or answer
            else:
                answers.append((ticket, answer))
                self._count(answer)

    def close(self) -> None:
        self._closed.set()
        self._endpoint.close()

    def _count(self, answer: Reply | Failure) -> None:
        self._failures_in_a_row = self._failures_in_a_row + 1 if isinstance(answer, Failure) else 0
        tolerated = max(self._policy.failures_in_a_row, 2 * self._concurrency if self._proven else 0)
        if isinstance(answer, Failure) and self._failures_in_a_row >= tolerated:
            kind = InputError if answer.code == "request_refused" and not self._proven else UnavailableError
            message = f"{self._failures_in_a_row} requests in a row failed, so the run stopped. {answer.message}"
            self._fatal = self._fatal or kind(answer.code, message)

    def _work(self, ticket: int, request: ChatRequest) -> None:
        try:
            self._answers.put((ticket, self._ask(request)))
        except Exception as error:  # Raised again by `collect`, in the caller's thread.
            self._answers.put((ticket, error))

    def _ask(self, request: ChatRequest) -> Reply | Failure:
        policy, attempt = self._policy, 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not self._closed.wait(pause):
                pass
            answer = self._attempt(request)
            if not isinstance(answer, _Retry):
                return answer
            attempt += 1
            failure = answer.failure
            if failure.code == "unreachable" and not self._proven and attempt == 2:
                raise UnavailableError(failure.code, failure.message)
            limited = failure.code == "rate_limited"
            if attempt >= (policy.rate_limited_attempts if limited else policy.attempts):
                return failure
            wait = min(policy.first_wait * 2 ** (attempt - 1), 60.0) * _JITTER.uniform(0.75, 1.0)
            if answer.wait is not None:
                if answer.wait > policy.longest_wait:
                    raise UnavailableError(failure.code, f"{failure.message} It asks to wait {answer.wait:.0f} s.")
                # The request to wait is about the client, so every thread honours it.
                self._paused_until = max(self._paused_until, time.monotonic() + answer.wait)
                wait = max(answer.wait, min(wait, policy.first_wait))
            self._retries += 1
            if self._proven or failure.code != "unreachable":
                self._say_once(failure.code, f"{failure.message} Retrying.")
            if self._closed.wait(wait):
                return failure

    def _attempt(self, request: ChatRequest) -> Reply | Failure | _Retry:
        """One try, sent again at once each time that a refusal shows how to put it."""
        endpoint, room, bare = self._endpoint, None, False
        while True:
            body = self._dialect.body(request, room, bare=bare)
            try:
                response, content = endpoint.post(body)
            except httpx.HTTPError as error:
                return _Retry(self._network_failure(error))
            data = read_json(content)
            if response.is_success and (reply := read_reply(data, request)):
                if bare:
                    self._dialect.stay_bare()
                self._note_success(request, reply, data)
                return reply
            if response.is_success and not (isinstance(data, dict) and data.get("error")):
                if not self._proven and "html" in response.headers.get("content-type", ""):
                    raise InputError(
                        "wrong_url", f"{endpoint.address} serves a web page. A base URL usually ends in /v1."
                    )
                return _Retry(Failure("bad_reply", "The server's reply was cut short, or is not a chat completion."))
            refusal = read_refusal(response.status_code, content)
            if refusal.overflow:
                if room or not (room := refusal.room):
                    return Reply(None, "context")
                continue
            self._stop_if_hopeless(refusal)
            # Some servers report a chat template's objection as their own fault.
            if refusal.status in (400, 422) or (refusal.status == 500 and refusal.about_roles):
                self._dialect.learn(refusal, body["messages"])
                if refusal.status != 500 and not self._proven and self._dialect.body(request, room, bare=bare) == body:
                    bare = True  # Some servers refuse an unknown field without naming it.
                if self._dialect.body(request, room, bare=bare) != body:
                    continue
            said = f"The server answered {refusal.status}: {endpoint.quote(refusal.message)}."
            if refusal.status in (200, 408, 409, 429) or refusal.status >= 500:
                code = "rate_limited" if refusal.status == 429 else "server_error"
                return _Retry(Failure(code, said), retry_after(response.headers))
            return Failure("request_refused", said)

    def _network_failure(self, error: httpx.HTTPError) -> Failure:
        endpoint = self._endpoint
        reason = endpoint.quote(str(error))
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return Failure(
                "unreachable",
                f"Cannot connect to {endpoint.address}: {reason}. Check the URL, and that the server is up.",
            )
        if isinstance(error, httpx.TimeoutException):
            return Failure(
                "timeout",
                f"The server timed out after {self._policy.timeout:g} s. Raise --timeout, or lower --concurrency.",
            )
        return Failure("connection_lost", f"The connection broke: {reason}.")

    def _stop_if_hopeless(self, refusal: Refusal) -> None:
        address, status = self._endpoint.address, refusal.status
        said = f"({status}: {self._endpoint.quote(refusal.message)})"
        if refusal.out_of_credit:
            raise UnavailableError("quota", f"The account at {address} is out of quota or credit {said}. Top it up.")
        if status == 401 or (status == 403 and not self._proven):
            problem = "refused the API key" if self._endpoint.has_key else "wants an API key"
            raise InputError(
                "unauthorized",
                f"{address} {problem} {said}. Set OPENAI_API_KEY, or TOOLUSE1_USER_API_KEY for a simulated user.",
            )
        if refusal.unknown_model:
            raise InputError(
                "model_not_found", f"{address} has no model {self._model!r} {said}. Use the name that it serves."
            )
        if status in (404, 405) or 300 <= status < 400:
            kind = UnavailableError if self._proven else InputError
            raise kind("wrong_url", f"{address} has no chat-completions API {said}. A base URL usually ends in /v1.")

    def _note_success(self, request: ChatRequest, reply: Reply, data: dict[str, Any]) -> None:
        self._proven = True
        if reply.reasoning or thought_unseen(data):
            self._dialect.saw_thinking()
        if data.get("system_fingerprint") == "fp_ollama":
            size = sum(len(str(part).encode(errors="replace")) for part in (*request.messages, *request.tools))
            if size > _OLLAMA_CONTEXT_BYTES:
                self._say_once(
                    "ollama",
                    "Warning: Ollama silently shortens prompts that outgrow its context, often 4,096 tokens, and these "
                    "are long. Start it with a larger OLLAMA_CONTEXT_LENGTH if you have not.",
                )

    def _say_once(self, topic: str, message: str) -> None:
        if topic not in self._said and not self._closed.is_set():
            self._said.add(topic)
            self._notify(message)
