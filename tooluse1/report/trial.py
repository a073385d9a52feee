"""A case without a results file: what it asks, and how outputs that someone types would fare."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tooluse1.core.episodes import ChatRequest, Exchange, Message, Speaker, Transcript
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import STANDARD_PLAY, Panel, PlayOptions, Suite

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


@dataclass(frozen=True, slots=True)
class Trial:
    turns: list[Turn]
    """If the episode is unfinished, the last of these waits for its text."""
    played: Transcript | None


def posed(suite: Suite, unit: Unit) -> list[Panel]:
    """The panels of a case that no output shapes: its prompt, and what is expected."""
    played = trial(suite, unit, {"model": [None]}, STANDARD_PLAY, finish=True).played
    assert played is not None
    return [panel for panel in suite.present(unit, played) if panel.kind not in ("output", "call", "note")]


def trial(suite: Suite, unit: Unit, texts: Texts, options: PlayOptions, *, finish: bool = False) -> Trial:
    """Play for as long as there are `texts`. With `finish`, the turns after them get empty answers."""
    episode = suite.play(unit.case, unit.protocol, options)
    turns: list[Turn] = []
    exchanges: list[Exchange] = []
    asked: dict[Speaker, list[ChatRequest]] = {"model": [], "user": []}
    try:
        request = next(episode)
        while True:
            earlier, given = asked[request.speaker], texts.get(request.speaker, ())
            waiting = len(earlier) >= len(given)
            text = "" if waiting else given[len(earlier)]
            if not (waiting and finish):
                told = _news(earlier[-1].messages if earlier else (), request.messages)
                if request.speaker == "user":  # The simulator sees the agent in the user's role.
                    told = [Panel("assistant", "Agent", p.text) if p.kind == "user" else p for p in told]
                turns.append(Turn(request.speaker, len(earlier) + 1, told, text))
                if waiting:
                    return Trial(turns, None)
            earlier.append(request)
            exchanges.append(Exchange(request, text))
            request = episode.send(text)
    except StopIteration as stop:
        return Trial(turns, Transcript(stop.value, exchanges))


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
    role, text = message["role"], message.get("content") or ""
    if role == "system":
        return Panel("system", "System prompt", text)
    if role == "tool" or text.startswith("Tool result"):  # Without native tools, a result comes in the user's turn.
        return Panel("tool", "Tool result", text)
    return Panel(role, "User" if role == "user" else "Assistant, earlier", text)


def _shared(a: Sequence[object], b: Sequence[object]) -> int:
    """The length of the start that they share. Bisection compares long texts by the slice, which is quick."""
    return bisect_left(range(1, min(len(a), len(b)) + 1), True, key=lambda end: a[:end] != b[:end])
