"""The interface between the runner and whatever produces text."""

from dataclasses import dataclass
from typing import Any, Protocol

from tooluse1.core.episodes import ChatRequest


@dataclass(frozen=True, slots=True)
class Reply:
    text: str | None
    """None when the prompt outgrew the model's context."""
    finish_reason: str
    """"stop", "length", "context", or whatever a server said."""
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
