"""Whether greedy decoding can have written one output.

A text has many tokenisations, and a model does not always write the one that its tokenizer would. So the recorded ids,
or the tokenizer's, are only a draft: where the model prefers another token that also spells the text, that is followed.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

from tooluse1.verify.spelling import BROKEN, Speller

# Tokens judged at a time. A draft is wasted from its first wrong token on.
_LEAST_WINDOW, _FIRST_WINDOW, _MOST_WINDOW = 6, 32, 64
_SEARCH_PASSES = 8
_QUOTED = 60

NARROW = 1 / 8
"""The share of the tolerance within which two tokens are nearly tied, and to which `narrowing` holds an exact file."""

Cause = Literal["token", "stop", "too_long", "context"]


@dataclass(frozen=True, slots=True)
class Choice:
    """The model's view of one position, in logits below its best token."""

    gap: float
    """Of the drafted token."""
    tolerance: float
    rivals: dict[int, float]
    """The best tokens with their gaps, best first."""

    @property
    def crowded(self) -> bool:
        """Whether the tolerance takes in every rival, so that it rules little out."""
        return len(self.rivals) > 1 and max(self.rivals.values()) <= self.tolerance

    @property
    def tied(self) -> bool:
        return sum(gap <= NARROW * self.tolerance for gap in self.rivals.values()) > 1


@dataclass(frozen=True, slots=True)
class Gap:
    """The place where an output is furthest from what the model would write."""

    cause: Cause
    gap: float | None
    """None where no token is at fault: the output outruns its limit, or is wrong about the context's length."""
    tolerance: float | None = None
    offset: int = 0
    before: str = ""
    recorded: str = ""
    preferred: str = ""

    @property
    def excess(self) -> float:
        """The gap in tolerances: above 1 is no rounding error."""
        return float("inf") if self.gap is None else self.gap / max(self.tolerance or 0.0, 1e-9)


@dataclass(frozen=True, slots=True)
class Followed:
    worst: Gap
    exhaustive: bool
    """Whether every other tokenisation was ruled out."""
    tokens: int = 0
    crowded: int = 0
    """How many of the tokens stand where the model's choice is `crowded`."""
    ties: int = 0
    """How many of the tokens stand where the model's choice is `tied`."""
    upsets: int = 0
    """How many are not the model's very first choice. With none, nothing rests on the tolerance."""


@dataclass(frozen=True, slots=True)
class _Step:
    at: int
    gap: float
    choice: Choice

    @property
    def excess(self) -> float:
        return self.gap / max(self.choice.tolerance, 1e-9)


@dataclass(frozen=True, slots=True)
class _Path:
    tokens: list[int]
    worst: _Step | None = None
    crowded: int = 0
    ties: int = 0
    upsets: int = 0

    def after(self, token: int | None, gap: float, choice: Choice) -> "_Path":
        step = _Step(len(self.tokens), gap, choice)
        worst = self.worst if self.worst and self.worst.excess >= step.excess else step
        tokens, upset = self.tokens if token is None else [*self.tokens, token], token != next(iter(choice.rivals))
        return _Path(tokens, worst, self.crowded + choice.crowded, self.ties + choice.tied, self.upsets + upset)


Ask = tuple[list[int], int]
"""An output's tokens, and the index from which they are to be judged."""


class Follower:
    def __init__(self, speller: Speller, text: str, claimed_ids: object, limit: int, slack: float = 1.0) -> None:
        """Where no tokenisation stays within the tolerance, one within `slack` tolerances is looked for."""
        self._slack = slack
        self._speller = speller
        self._text = text
        self._limit = limit
        self._line = speller.accept(text, claimed_ids) or []
        """The tokens so far and the draft after them."""
        self._claimed = bool(self._line)
        self._window = limit if self._claimed else _FIRST_WINDOW
        self._choices: dict[int, Choice] = {}
        self._exhaustive = True

    def follow(self) -> Generator[Ask, list[Choice], Followed]:
        """Where the model cannot have gone on, go on regardless, since a later gap may be larger."""
        path = yield from self._search()
        while not self._stopped(path.tokens) and len(path.tokens) < self._limit:
            drafted, choice = yield from self._look(path.tokens)
            token, gap = self._closest(path.tokens, drafted, choice)
            path = path.after(token, gap, choice)
            if token is None:
                # Tokens beyond the rivals were not tried, which matters only if they too could be within noise.
                self._exhaustive &= gap > self._slack * choice.tolerance
                break
        return Followed(self._describe(path), self._exhaustive, len(path.tokens), path.crowded, path.ties, path.upsets)

    def _search(self) -> Generator[Ask, list[Choice], _Path]:
        """A path of near-best tokens that spells the whole text, or else the one that spells most of it."""
        stack, furthest, reach = [_Path([])], _Path([]), -1
        spare: list[_Path] = []
        for _ in range(_SEARCH_PASSES * self._limit + 1):
            if not stack and not spare:
                return furthest
            path = (stack or spare).pop()
            if self._ended(path.tokens):
                return path
            options: list[_Path] = []
            if len(path.tokens) < self._limit:
                drafted, choice = yield from self._look(path.tokens)
                options = [path.after(t, gap, choice) for t, gap in self._near(path.tokens, drafted, choice)]
            for option in reversed(options):
                (spare if option.worst and option.worst.excess > 1 else stack).append(option)
            if not options and (spelled := self._offset(path.tokens)) > reach:
                furthest, reach = path, spelled
        self._exhaustive = not stack and not spare
        return furthest

    def _near(self, tokens: list[int], drafted: int | None, choice: Choice) -> list[tuple[int, float]]:
        """The tokens within noise of the best that go on to spell the text, the most promising first."""
        gaps = choice.rivals if drafted is None else choice.rivals | {drafted: choice.gap}
        near = [
            (token, gap)
            for token, gap in gaps.items()
            if gap <= self._slack * choice.tolerance
            and (token == drafted or self._speller.begins(self._text, [*tokens, token]))
        ]
        return sorted(near, key=lambda option: option[0] != drafted) if self._claimed else near

    def _closest(self, tokens: list[int], drafted: int | None, choice: Choice) -> tuple[int | None, float]:
        """The best token that spells on. If none is known, the last rival's gap is the least that it can have."""
        for token, gap in choice.rivals.items():
            if token == drafted or self._speller.begins(self._text, [*tokens, token], whole_characters=True):
                return token, gap
        return (None, max(choice.rivals.values())) if drafted is None else (drafted, choice.gap)

    def _look(self, tokens: list[int]) -> Generator[Ask, list[Choice], tuple[int | None, Choice]]:
        """The drafted token after `tokens`, if there is one, and the model's view of that position."""
        at = len(tokens)
        if len(self._line) <= at or self._line[:at] != tokens:
            if self._line:
                self._window = _LEAST_WINDOW
            self._line, self._choices, self._claimed = tokens + self._speller.draft(self._text, tokens), {}, False
        if at not in self._choices:
            asked = self._line[: min(at + self._window, self._limit)] if at < len(self._line) else [*tokens, 0]
            self._choices |= enumerate((yield asked, at), at)
            self._window = min(2 * self._window, max(self._window, _MOST_WINDOW))
        return self._line[at] if at < len(self._line) else None, self._choices[at]

    def _stopped(self, tokens: list[int]) -> bool:
        return bool(tokens) and tokens[-1] in self._speller.stop_tokens

    def _ended(self, tokens: list[int]) -> bool:
        return self._stopped(tokens) or (len(tokens) == self._limit and self._speller.decode(tokens) == self._text)

    def _offset(self, tokens: list[int]) -> int:
        """How many characters of the text they spell."""
        spelled = self._speller.decode(tokens)
        return len(spelled if self._text.startswith(spelled) else spelled.rstrip(BROKEN))

    def _describe(self, path: _Path) -> Gap:
        step, tokens = path.worst, path.tokens
        assert step is not None
        if step.excess <= 1 and not self._ended(tokens):
            return Gap("too_long", None, None, *self._quote(tokens))
        head, best = tokens[: step.at], next(iter(step.choice.rivals))
        offset, before, recorded = self._quote(head)
        preferred = self._speller.decode([*head, best])[offset:]
        return Gap(
            "token" if recorded else "stop", step.gap, step.choice.tolerance, offset, before, recorded, preferred
        )

    def _quote(self, tokens: list[int]) -> tuple[int, str, str]:
        at = self._offset(tokens)
        return at, self._text[max(0, at - _QUOTED) : at], self._text[at : at + _QUOTED]
