"""Concurrent requests with retries. A request ends as a reply, as a failure, or by stopping the run."""

import heapq
import queue
import random
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from tooluse1.backends.openai.client import Client, Retry
from tooluse1.backends.openai.dialect import Dialect
from tooluse1.backends.openai.endpoint import Endpoint
from tooluse1.backends.openai.names import public_name
from tooluse1.backends.openai.signs import Signs
from tooluse1.core import refusals
from tooluse1.core.backend import Decoding, Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError, UnavailableError

DEFAULT_CONCURRENCY = 8
_CONTROL = ChatRequest([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say OK."}], 16)
"""Shows whether a server that has only refused so far answers anything."""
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
    refusals: int = 3
    """So many refusals in a row show that a request is refused every time."""

    @classmethod
    def waiting(cls, timeout: float | None) -> "RetryPolicy":
        return cls(timeout) if timeout else cls()


class OpenAIBackend:
    """A `Backend` over an OpenAI-compatible server.

    `patience` is its retry policy. A `dialect` replaces `decoding` and `extra_body`. `weights` are the settings that
    describe the served weights, such as their quantisation.
    """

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
        dialect: Dialect | None = None,
        weights: Mapping[str, str] | None = None,
    ) -> None:
        self._model, self._concurrency, self._notify = model, concurrency, notify
        self._declared = dict(weights or {})
        self._policy = patience or RetryPolicy()
        self._dialect = dialect or Dialect(model, decoding or Decoding(), extra_body or {}, notify)
        self._endpoint = Endpoint(base_url, api_key, self._policy.timeout, self._dialect.route)
        self._signs = Signs(model, self._endpoint, self._say_once)
        self._client = Client(model, self._endpoint, self._dialect, self._signs)
        if render := getattr(self._dialect, "render", None):
            self.render = render  # The runner keeps the prompts of a backend that writes them itself.
        self._pending: list[tuple[int, int, ChatRequest]] = []
        self._answers: queue.SimpleQueue[tuple[int, Reply | Failure | Exception]] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._fatal: Exception | None = None
        self._in_flight = self._failures_in_a_row = self._retries = 0
        self._paused_until = 0.0
        self._said: set[str] = set()

    @property
    def observed(self) -> dict[str, Any]:
        found = self._signs.observed | self._dialect.observed
        return {name: value for name, value in found.items() if name not in self._declared}

    def identity(self) -> dict[str, Any]:
        return {"id": public_name(self._model)}

    def settings(self) -> dict[str, Any]:
        return {"backend": "openai", **self._dialect.settings(), **self._declared}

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
        tolerated = max(self._policy.failures_in_a_row, 2 * self._concurrency if self._client.proven else 0)
        if isinstance(answer, Failure) and self._failures_in_a_row >= tolerated:
            kind = InputError if answer.code == "request_refused" and not self._client.proven else UnavailableError
            message = f"{self._failures_in_a_row} requests in a row failed, so the run stopped. {answer.message}"
            self._fatal = self._fatal or kind(answer.code, message)

    def _work(self, ticket: int, request: ChatRequest) -> None:
        try:
            self._answers.put((ticket, self._ask(request)))
        except Exception as error:  # Raised again by `collect`, in the caller's thread.
            self._answers.put((ticket, error))

    def _ask(self, request: ChatRequest) -> Reply | Failure:
        if objection := self._dialect.objection(request):
            return objection
        policy, attempt, refused = self._policy, 0, 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not self._closed.wait(pause):
                pass
            answer = self._client.attempt(request)
            if not isinstance(answer, Retry):
                return answer
            attempt += 1
            failure, refused = answer.failure, refused + 1 if answer.cause else 0
            if answer.cause and refused >= policy.refusals:
                return self._refused(answer, answer.cause)
            if failure.code == "unreachable" and not self._client.proven and attempt == 2:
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
            if self._client.proven or failure.code != "unreachable":
                self._say_once(failure.code, f"{failure.message} Retrying.")
            if self._closed.wait(wait):
                return failure

    def _refused(self, retry: Retry, cause: str) -> Reply | Failure:
        """An error that came each time is the server's answer, provided that it is about this request alone."""
        if cause == "other" and isinstance(self._client.attempt(self._client.last_answered or _CONTROL), Retry):
            return retry.failure
        self._say_once(cause, f"Warning: a request is refused each time, which fails its case. {retry.failure.message}")
        return Reply(None, refusals.finish_reason(cause))

    def _say_once(self, topic: str, message: str) -> None:
        if topic not in self._said and not self._closed.is_set():
            self._said.add(topic)
            self._notify(message)
