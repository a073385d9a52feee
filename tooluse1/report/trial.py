"""A case without a results file: what it asks, and how outputs that someone types would fare."""

import json
import math
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from tooluse1.core.episodes import ChatRequest, Exchange, Message, Speaker, Transcript
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import STANDARD_PLAY, Panel, PlayOptions, Suite
from tooluse1.report.panels import with_native

Texts = Mapping[Speaker, Sequence[str | None]]

_LONG = 2000


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Speaker
    number: int
    """Counts this speaker's turns, from 1."""
    told: list[Panel]
    """What its prompt holds that this speaker's last one did not."""
    text: str | None
    stage: int = 0
    """For the model, how many of the user's turns have come since its first."""


@dataclass(frozen=True, slots=True)
class Trial:
    turns: list[Turn]
    """If the episode is unfinished, the last of these waits for its text."""
    played: Transcript | None
    unused: Sequence[Turn] = ()
    """The texts that the episode did not ask for, numbered on from each speaker's last turn."""


def posed(suite: Suite, unit: Unit) -> list[Panel]:
    """The panels of a case that no output shapes: its prompt, and what is expected."""
    options = replace(STANDARD_PLAY, native_tools=suite.is_native)
    played = trial(suite, unit, {"model": [None]}, options, finish=True).played
    assert played is not None
    return [
        panel
        for panel in with_native(suite.present(unit, played), played)
        if panel.kind not in ("output", "call", "note")
    ]


def trial(
    suite: Suite, unit: Unit, texts: Texts, options: PlayOptions, *, finish: bool = False, stages: Sequence[int] = ()
) -> Trial:
    """Play for as long as there are `texts`. With `finish`, the turns after them get empty answers.

    `stages` has the `Turn.stage` that each of the model's texts was written for. A text then keeps to its stage when
    an edit changes how many outputs an earlier one takes, and a gap before it gets an empty answer.
    """
    episode = suite.play(unit.case, unit.protocol, options)
    turns: list[Turn] = []
    exchanges: list[Exchange] = []
    asked: dict[Speaker, list[ChatRequest]] = {"model": [], "user": []}
    left = {
        speaker: _queued(speaker, texts.get(speaker, ()), stages if speaker == "model" else ()) for speaker in asked
    }
    passed_over: list[Turn] = []
    stage = 0

    def ended(played: Transcript | None) -> Trial:
        numbers = {speaker: count(1 + sum(turn.speaker == speaker for turn in turns)) for speaker in asked}
        rest = (*passed_over, *left["model"], *left["user"])
        return Trial(turns, played, [replace(turn, number=next(numbers[turn.speaker])) for turn in rest])

    try:
        request = next(episode)
        while True:
            speaker = request.speaker
            earlier, given = asked[speaker], left[speaker]
            told = _news(earlier[-1].messages if earlier else (), request.messages) if given or not finish else []
            if speaker == "user":  # The simulator sees the agent in the user's role.
                told = [Panel("assistant", "Agent", p.text) if p.kind == "user" else p for p in told]
            elif earlier and any(panel.kind == "user" for panel in told):
                stage += 1
            while given and 0 <= given[0].stage < stage:
                passed_over.append(given.popleft())
            waiting = not given
            text = given.popleft().text if given and given[0].stage <= stage else ""
            if not (waiting and finish):
                turns.append(Turn(speaker, len(earlier) + 1, told, text, stage))
                if waiting:
                    return ended(None)
            earlier.append(request)
            exchanges.append(Exchange(request, text))
            request = episode.send(text)
    except StopIteration as stop:
        return ended(Transcript(stop.value, exchanges, options.call_syntax))


def _queued(speaker: Speaker, texts: Sequence[str | None], stages: Sequence[int]) -> deque[Turn]:
    """Texts in the order of play. One whose stage is not known has -1, and answers whatever is asked next."""
    if len(stages) != len(texts):
        return deque(Turn(speaker, 0, [], text, -1) for text in texts)
    staged = (Turn(speaker, 0, [], text, stage) for text, stage in zip(texts, stages, strict=True))
    return deque(sorted(staged, key=lambda turn: turn.stage if turn.stage >= 0 else math.inf))


def _news(before: Sequence[Message], now: Sequence[Message]) -> list[Panel]:
    same = _shared(before, now)
    if before and len(before) == len(now) == same + 1 and before[-1]["role"] == now[-1]["role"] == "user":
        # A rollout keeps its whole history in one message, which grows.
        old, new = before[-1]["content"], now[-1]["content"]
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        return [Panel("tool", "Added to the prompt", new[start : len(new) - end].strip())]
    fresh = list(now[same:])
    # From the speaker's own last words on; a turn that starts from the ground truth repeats the calls before them.
    own = [i for i, message in enumerate(fresh) if before and message["role"] in ("assistant", "system")]
    return [shown for message in fresh[own[-1] + 1 if own else 0 :] for shown in _folded(_panel(message))]


def _folded(panel: Panel) -> list[Panel]:
    """A rollout's first prompt lists the APIs, and only its last paragraph is the conversation."""
    if panel.kind != "user" or len(panel.text) <= _LONG:
        return [panel]
    ending = panel.text.strip().rpartition("\n\n")[2]
    return [Panel("system", "The whole message", panel.text), Panel("user", "It ends with", ending[-_LONG:])]


def _panel(message: Message) -> Panel:
    calls = (json.dumps(call.get("function"), ensure_ascii=False) for call in message.get("tool_calls") or ())
    role, text = message["role"], "\n".join(filter(None, [message.get("content"), *calls]))
    if role == "system":
        return Panel("system", "System prompt", text)
    if role == "tool" or text.startswith("Tool result"):  # Without native tools, a result comes in the user's turn.
        return Panel("tool", "Tool result", text)
    return Panel(role, "User" if role == "user" else "Assistant, earlier", text)


def _shared(a: Sequence[object], b: Sequence[object]) -> int:
    """The length of the start that they share. Bisection compares long texts by the slice, which is quick."""
    return bisect_left(range(1, min(len(a), len(b)) + 1), True, key=lambda end: a[:end] != b[:end])
