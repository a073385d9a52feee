"""A case is an episode: it yields chat requests, is sent the replies, and returns a verdict.

Running drives episodes against backends; re-grading drives the same episodes against recorded outputs.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tooluse1.core.errors import InputError

Message = dict[str, Any]
"""A chat message in OpenAI's shape."""

Speaker = Literal["model", "user"]
_FIELDS = {"model": "outputs", "user": "user_outputs"}


@dataclass(frozen=True, slots=True)
class ChatRequest:
    """One turn that an episode asks a backend for."""

    messages: Sequence[Message]
    max_new_tokens: int
    """The suite's standard limit for this turn. A run may override it for the model."""
    speaker: Speaker = "model"
    """Who answers: the model under test, or the simulated user."""
    tools: Sequence[Mapping[str, Any]] = ()
    """OpenAI `tools` entries, when the episode is played with native tool calling."""


# Not frozen, nor are the next two: a re-grade builds hundreds, and freezing triples the cost of each.
@dataclass(slots=True)
class Verdict:
    """How one case was graded."""

    passed: bool
    reason: str
    """A key of the suite's `reasons`."""
    explanation: str
    """One plain sentence, such as "called web_search, expected get_weather"."""
    details: dict[str, Any] = field(default_factory=dict)
    """JSON-serialisable facts for the suite's summary and the audit view."""


Episode = Generator[ChatRequest, str | None, Verdict]
"""A reply is the raw text, or None when the prompt outgrew the model's context."""


@dataclass(slots=True)
class Exchange:
    """One request and the output that answered it."""

    request: ChatRequest
    output: str | None


@dataclass(slots=True)
class Transcript:
    """A finished episode: its verdict, and every request and output in order."""

    verdict: Verdict
    exchanges: list[Exchange]
    call_syntax: Any = None
    """That of `PlayOptions`, for views that parse the outputs again."""


def play_recorded(
    episode: Episode, outputs: Sequence[str | None], user_outputs: Sequence[str | None] = ()
) -> Transcript:
    """Drive an episode with recorded outputs, which it must use up exactly."""
    recorded = {"model": outputs, "user": user_outputs}
    used = {"model": 0, "user": 0}
    exchanges = []
    try:
        request = next(episode)
        while True:
            texts, turn = recorded[request.speaker], used[request.speaker]
            if turn == len(texts):
                name = _FIELDS[request.speaker]
                raise InputError("missing_outputs", f'"{name}" holds {turn}, but the case needs at least {turn + 1}')
            used[request.speaker] += 1
            exchanges.append(Exchange(request, texts[turn]))
            request = episode.send(texts[turn])
    except StopIteration as stop:
        verdict: Verdict = stop.value
    if len(exchanges) < len(outputs) + len(user_outputs):
        speaker = "model" if used["model"] < len(outputs) else "user"
        held = len(recorded[speaker])
        raise InputError("surplus_outputs", f'"{_FIELDS[speaker]}" holds {held}, but the case takes {used[speaker]}')
    return Transcript(verdict, exchanges)
