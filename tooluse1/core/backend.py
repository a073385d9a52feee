"""The `Backend` interface, between the runner and whatever produces text, and how a backend is declared."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from tooluse1.core.episodes import ChatRequest, Speaker
from tooluse1.core.options import Options


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answer to one chat request."""

    text: str | None
    """None when the prompt outgrew the model's context, or the server refused it."""
    finish_reason: str
    """"stop", "length", "context", one from `refusals.finish_reason`, or whatever a server said."""
    token_ids: list[int] | None = None
    """The generated ids, with the stop token if there was one."""
    reasoning: str | None = None
    """Thoughts that a server returned apart from the text."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that got no answer, retries included. It has no verdict, and leaves the run resumable."""

    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Decoding:
    """How the model chooses its tokens."""

    temperature: float = 0.0
    """0 is greedy."""
    thinking: bool = False


class Backend(Protocol):
    """Takes any number of requests at any time and answers them in any order, so batching stays inside it.

    A fault that would hit every request (a wrong key, unloadable weights) is raised as a `ToolUseError`.
    """

    def submit(self, ticket: int, request: ChatRequest) -> None:
        """Queue a request and return at once."""

    def collect(self) -> list[tuple[int, Reply | Failure]]:
        """Do, or wait for, a little work, and return the tickets that finished: possibly none."""

    def identity(self) -> dict[str, Any]:
        """The results file's `model` object: `id`, and `revision` where there is one."""

    def settings(self) -> dict[str, Any]:
        """Entries for the file's `settings` that decide the outputs. A resumed run must have the same."""

    def environment(self) -> dict[str, Any]:
        """Entries for the file's `environment`: hardware, library versions and counters. These may differ on resume."""

    def close(self) -> None: ...


class SequentialBackend(ABC):
    """A `Backend` that answers one request at a time. A subclass writes only `reply`.

    Args:
        model: The model's name in the results file.

    >>> class Silent(SequentialBackend):
    ...     def reply(self, request):
    ...         return Reply("I would rather not.", "stop")
    >>> import tooluse1
    >>> tooluse1.evaluate(Silent("example/silent"), subset="calculator", progress=False).score
    0.0
    """

    def __init__(self, model: str) -> None:
        self.model = model
        self._queue: deque[tuple[int, ChatRequest]] = deque()

    @abstractmethod
    def reply(self, request: ChatRequest) -> Reply | Failure: ...

    def submit(self, ticket: int, request: ChatRequest) -> None:
        self._queue.append((ticket, request))

    def collect(self) -> list[tuple[int, Reply | Failure]]:
        ticket, request = self._queue.popleft()
        return [(ticket, self.reply(request))]

    def identity(self) -> dict[str, Any]:
        return {"id": self.model}

    def settings(self) -> dict[str, Any]:
        return {}

    def environment(self) -> dict[str, Any]:
        return {}

    def close(self) -> None:
        self._queue.clear()


@dataclass(frozen=True, slots=True)
class OpenRequest:
    """What a backend is asked to open."""

    model: Any
    """The value of `--model`. A backend that `runs_weights` may also be given a model in memory."""
    options: Any
    """An instance of the backend's own `options`."""
    decoding: Decoding
    notify: Callable[[str], None]
    """Shows the user a notice."""
    role: Speaker = "model"
    tokenizer: Any = None
    resumed: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """What `settings` gave in the run that is being resumed, so that an automatic choice can be made again."""
    native_tools: bool = field(default=False, kw_only=True)
    """Whether requests will carry `tools`. A backend that returns raw text then gives `call_syntax` in `settings`."""


@dataclass(frozen=True, slots=True)
class BackendSpec:
    """A backend's declaration: how to open it, which options it takes, and what it can do.

    A board imports this to read its capabilities, so heavy imports belong inside `open`.
    """

    open: Callable[[OpenRequest], Backend]
    options: type[Options] = Options
    model_only: tuple[str, ...] = ()
    """The options that describe the model under test, which a simulated user on this backend is not given."""
    native_tools: bool = False
    """Whether it passes a request's `tools` to the model."""
    runs_weights: bool = False
    """Whether it runs a checkpoint's own weights and chat template, so that `verify` may hold a file to them."""
