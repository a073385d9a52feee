"""Driving many episodes at once. Every request goes to its backend as soon as it exists."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from tooluse1.core import refusals
from tooluse1.core.backend import Backend, Failure, Reply
from tooluse1.core.episodes import ChatRequest, Episode, Speaker
from tooluse1.core.scoring import Unit
from tooluse1.core.text import well_formed
from tooluse1.runner.state import Turns

# Not the model's doing, so it is never scored.
_USER_REFUSED = Failure("request_refused", "The simulated user's server refuses this chat. Try another --user-model.")


@dataclass(slots=True)
class _Playing:
    unit: Unit
    episode: Episode
    turns: Turns
    used: Counter[Speaker] = field(default_factory=Counter)
    speaker: Speaker = "model"
    """Whose reply it waits for."""


class Driver:
    def __init__(
        self,
        backends: Mapping[Speaker, Backend],
        on_reply: Callable[[Unit, Speaker, Reply], None],
        max_new_tokens: int | None = None,
    ) -> None:
        """`on_reply` is called before a reply joins its episode's turns. `max_new_tokens` applies to the model only."""
        self._backends = backends
        self._on_reply = on_reply
        self._max_new_tokens = max_new_tokens
        self._tickets = count()
        self._waiting: dict[int, _Playing] = {}
        self.finished: set[Unit] = set()
        self.failures: dict[Unit, Failure] = {}

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def waiting(self) -> int:
        """How many episodes wait for a reply."""
        return len(self._waiting)

    def start(self, unit: Unit, episode: Episode, turns: Turns) -> None:
        """Play an episode as far as the replies in `turns` go. Its new replies are added to `turns`."""
        self._advance(_Playing(unit, episode, turns), None)

    def step(self) -> None:
        """Collect once from each backend that owes a reply."""
        speakers = {playing.speaker for playing in self._waiting.values()}
        owing = {id(backend): backend for speaker, backend in self._backends.items() if speaker in speakers}
        for backend in owing.values():
            answered = []
            # The whole batch is saved before any episode goes on, since grading can be slow or fail.
            for ticket, answer in backend.collect():
                playing = self._waiting.pop(ticket)
                if playing.speaker == "user" and isinstance(answer, Reply) and refusals.cause_of(answer.finish_reason):
                    self.failures[playing.unit] = _USER_REFUSED
                    continue
                if isinstance(answer, Failure):
                    self.failures[playing.unit] = answer
                    continue
                reply = replace(
                    answer,
                    text=answer.text and well_formed(answer.text),
                    reasoning=answer.reasoning and well_formed(answer.reasoning),
                    finish_reason=well_formed(answer.finish_reason),
                )
                self._on_reply(playing.unit, playing.speaker, reply)
                playing.turns[playing.speaker].append(reply)
                playing.used[playing.speaker] += 1
                answered.append((playing, reply.text))
            for playing, text in answered:
                self._advance(playing, text)

    def _advance(self, playing: _Playing, text: str | None) -> None:
        try:
            request = playing.episode.send(text)
            while (turn := playing.used[request.speaker]) < len(playing.turns[request.speaker]):
                playing.used[request.speaker] += 1
                request = playing.episode.send(playing.turns[request.speaker][turn].text)
        except StopIteration:
            self.finished.add(playing.unit)
            for speaker, replies in playing.turns.items():
                del replies[playing.used[speaker] :]  # A checkpoint may hold a reply twice.
        else:
            self._submit(playing, request)

    def _submit(self, playing: _Playing, request: ChatRequest) -> None:
        # A backend may hold a request for long or edit it, and a suite may reuse its messages.
        request = replace(request, messages=[dict(message) for message in request.messages])
        if request.speaker == "model" and self._max_new_tokens:
            request = replace(request, max_new_tokens=self._max_new_tokens)
        playing.speaker = request.speaker
        ticket = next(self._tickets)
        self._waiting[ticket] = playing
        self._backends[request.speaker].submit(ticket, request)
