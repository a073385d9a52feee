"""One attempt at a request: sending it in a form that the server takes, and judging what comes back."""

import threading
from collections import Counter
from dataclasses import dataclass, replace

import httpx

from tooluse1.backends.openai import responses
from tooluse1.backends.openai.dialect import Dialect, Variant
from tooluse1.backends.openai.endpoint import Endpoint, read_json
from tooluse1.backends.openai.errors import ServerError, read_error, refusal_cause
from tooluse1.backends.openai.room import RoomSearch
from tooluse1.backends.openai.signs import Signs
from tooluse1.core.backend import Failure, Reply
from tooluse1.core.episodes import ChatRequest
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.retry import retry_after


@dataclass(frozen=True, slots=True)
class Retry:
    """An attempt that gave no output."""

    failure: Failure
    wait: float | None = None
    cause: str | None = None
    """Set when the server may be refusing this request for its content: a key of `core.refusals.CAUSES`."""


class Client:
    def __init__(self, model: str, endpoint: Endpoint, dialect: Dialect, signs: Signs) -> None:
        self._model, self._endpoint, self._dialect, self._signs = model, endpoint, dialect, signs
        self._lock = threading.Lock()
        self._odd_endings: Counter[tuple[str, int]] = Counter()
        self._endings = set(responses.ORDINARY_ENDINGS)
        self.last_answered: ChatRequest | None = None

    @property
    def proven(self) -> bool:
        """Whether the server has answered any request."""
        return self.last_answered is not None

    def attempt(self, request: ChatRequest) -> Reply | Retry:
        """One try, sent again at once each time that an error shows how to put it."""
        dialect = self._dialect
        search, variant = RoomSearch(dialect.limit(request)), Variant()
        variants = iter(dialect.variants(request))
        while True:
            body = dialect.body(request, search.limit, variant)
            try:
                response, content = self._endpoint.post(body)
            except httpx.HTTPError as error:
                return Retry(self._endpoint.failure(error))
            answer = self._read(request, "tools" in body, response, content)
            if isinstance(answer, Retry):
                return answer
            if isinstance(answer, Reply):
                dialect.adopt(variant)
                self.last_answered = request
                if (answer.completion_tokens or 0) >= search.limit:
                    answer = replace(answer, finish_reason="length")
                if not search.answered(answer):
                    return search.best
            elif answer.overflow:
                if not search.refused(answer.room):
                    return search.best
            elif answer.cause == "output_limit" and search.limit < dialect.limit(request):
                if not search.answered(Reply("", "length")):
                    return search.best
            else:
                self._stop_if_hopeless(answer, request)
                # Some servers report a chat template's objection as their own fault.
                if not answer.cause and (answer.status in (400, 422) or (answer.status == 500 and answer.about_roles)):
                    dialect.learn(answer, body)
                    if dialect.body(request, search.limit, variant) != body:
                        continue
                    unexplained = answer.status != 500 and not answer.transient and not self.proven
                    if unexplained and (other := next(variants, None)):
                        variant = other
                        continue
                return self._retry(answer, response)

    def _read(
        self, request: ChatRequest, parses_calls: bool, response: httpx.Response, content: bytes
    ) -> Reply | Retry | ServerError:
        data = read_json(content)
        choice = responses.first_choice(data)
        nested = choice.get("error") or (data.get("error") if isinstance(data, dict) else None)
        if nested or not response.is_success:
            said = nested if response.is_success else data or content.decode(errors="replace")
            error = read_error(response.status_code, said)
            output = error.output or (None if parses_calls else error.garbled_output)
            return Reply(output, "stop") if output else error
        if not self.proven and "html" in response.headers.get("content-type", ""):
            address = self._endpoint.address
            raise InputError("wrong_url", f"{address} serves a web page. A base URL usually ends in /v1.")
        ending = responses.ending(choice)
        ended = Failure("server_error", f"The server ended a reply with: {self._endpoint.quote(ending)}.")
        if (cause := refusal_cause(ending)) or responses.failed(ending):
            return Retry(ended, cause=cause)
        if isinstance(data, dict) and data.keys() & {"choices", "usage"} and self._dialect.is_empty(choice):
            cause = "output_limit" if ending == "length" else "other"
            return Retry(Failure("bad_reply", "The server's reply holds no message."), cause=cause)
        if (reply := self._dialect.read(data, request)) is None:
            return Retry(Failure("bad_reply", "The server's reply was cut short, or is not a completion."))
        if responses.lost_call(reply):
            return Retry(Failure("bad_reply", "The server's reply ends in a call, but holds none."), cause="parser")
        if not self._ended_well(reply, request):
            return Retry(ended)
        if reply.reasoning or responses.thought_unseen(data):
            self._dialect.saw_thinking()
        self._signs.note(request, reply, data)
        return reply

    def _ended_well(self, reply: Reply, request: ChatRequest) -> bool:
        """An unknown finish reason is taken for a failure, until one request has ended with it twice, with text."""
        ending = reply.finish_reason.lower()
        with self._lock:
            if ending not in self._endings and reply.text:
                key = ending, hash(repr(request.messages))
                self._odd_endings[key] += 1
                if self._odd_endings[key] > 1:
                    self._endings.add(ending)
            return ending in self._endings

    def _retry(self, error: ServerError, response: httpx.Response) -> Retry:
        said = f"The server answered {error.status}: {self._endpoint.quote(error.message)}."
        if error.cause or (400 <= error.status < 500 and not error.transient):
            return Retry(Failure("request_refused", said), cause=error.cause or "other")
        code = "rate_limited" if error.status == 429 else "server_error"
        return Retry(Failure(code, said), retry_after(response.headers))

    def _stop_if_hopeless(self, error: ServerError, request: ChatRequest) -> None:
        address, status = self._endpoint.address, error.status
        said = f"({status}: {self._endpoint.quote(error.message)})"
        if error.cause and status != 401:
            return
        if error.out_of_credit:
            raise UnavailableError("quota", f"The account at {address} is out of quota or credit {said}. Top it up.")
        if status == 401 or (status == 403 and not self.proven):
            problem = "refused the API key" if self._endpoint.has_key else "wants an API key"
            raise InputError(
                "unauthorized",
                f"{address} {problem} {said}. Set OPENAI_API_KEY, or TOOLUSE1_USER_API_KEY for a simulated user.",
            )
        if request.tools and error.no_tools:
            raise InputError(
                "no_native_tools", f"{address} takes no tools {said}. Turn its tool calling on, or run prompted."
            )
        if error.unknown_model:
            raise InputError(
                "model_not_found", f"{address} has no model {self._model!r} {said}. Use the name that it serves."
            )
        if status in (404, 405) or 300 <= status < 400:
            kind = UnavailableError if self.proven else InputError
            route = self._dialect.route.replace("/", "-")
            raise kind("wrong_url", f"{address} has no {route} API {said}. A base URL usually ends in /v1.")
