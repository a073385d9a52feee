"""A case is an episode: it yields chat requests, is sent the replies, and returns a verdict.

Running drives episodes against backends; re-grading drives the same episodes against recorded outputs.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tooluse1.errors import InputError

Message = dict[str, Any]
"""A chat message in OpenAI's shape."""

Speaker = Literal["model", "user"]


@dataclass(frozen=True, slots=True)
class ChatRequest:
    messages: Sequence[Message]
    max_new_tokens: int
    """The suite's standard limit for this turn. A run may override it for the model."""
    speaker: Speaker = "model"
    """Who answers: the model under test, or the simulated user."""
    tools: Sequence[Mapping[str, Any]] = ()
    """OpenAI `tools` entries, when the episode is played with native tool calling."""


@dataclass(frozen=True, slots=True)
class Verdict:
    passed: bool
    reason: str
    """A key of the suite's `reasons`."""
    explanation: str
    """One plain sentence, such as "called web_search, expected get_weather"."""
    details: dict[str, Any] = field(default_factory=dict)
    """JSON-serialisable facts for the suite's summary and the audit view."""


Episode = Generator[ChatRequest, str | None, Verdict]
"""A reply is the raw text, or None when the prompt outgrew the model's context."""


@dataclass(frozen=True, slots=True)
class Exchange:
    request: ChatRequest
    output: str | None


@dataclass(frozen=True, slots=True)
class Replay:
    verdict: Verdict
    exchanges: list[Exchange]


def replay(episode: Episode, outputs: Sequence[str | None], user_outputs: Sequence[str | None] = ()) -> Replay:
    """Drive an episode with recorded outputs, which it must use up exactly."""
    recorded = {"model": ("outputs", outputs), "user": ("user_outputs", user_outputs)}
    used = dict.fromkeys(recorded, 0)
    exchanges = []
    try:
        request = next(episode)
        while True:
            name, texts = recorded[request.speaker]
            turn = used[request.speaker]
            if turn == len(texts):
                raise InputError("missing_outputs", f'"{name}" holds {turn}, but the case needs at least {turn + 1}')
            used[request.speaker] += 1
            exchanges.append(Exchange(request, texts[turn]))
            request = episode.send(texts[turn])
    except StopIteration as stop:
        verdict: Verdict = stop.value
    for speaker, (name, texts) in recorded.items():
        if used[speaker] < len(texts):
            raise InputError("surplus_outputs", f'"{name}" holds {len(texts)}, but the case takes {used[speaker]}')
    return Replay(verdict, exchanges)
