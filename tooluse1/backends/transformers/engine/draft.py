"""Guesses a row's next tokens from n-grams of its prompt, its own output and finished outputs.

A guess costs a token of compute and is checked against the model, so it can waste time but never change an answer.
"""

from collections import Counter
from collections.abc import Sequence

_ORDERS = (16, 8, 4, 2, 1)
_PROMPT_TAIL = 256  # outputs copy the request, which ends the prompt; calls' boilerplate comes from finished outputs
_LONG_STREAK = 32  # longer streaks of right guesses are trusted no more than this one
_MAX_GRAMS = 1_000_000

Grams = dict[tuple[int, ...], int]
Basis = tuple[int, bool, bool, int]
"""What a guess rests on: the n-gram's length, whether it is the row's own, whether both sources agree, and the
logarithm of the streak: how many guesses in a row were right before it."""


def remember(grams: Grams, tokens: Sequence[int], start: int) -> None:
    """Note what preceded each of tokens[start:]."""
    for end in range(start, len(tokens)):
        for order in _ORDERS:
            if order <= end:
                grams[tuple(tokens[end - order : end])] = tokens[end]


def prompt_grams(tokens: Sequence[int]) -> Grams:
    grams: Grams = {}
    remember(grams, tokens, max(0, len(tokens) - _PROMPT_TAIL))
    return grams


class Drafter:
    """Learns from its hits how far each kind of guess can be trusted. It counts, never times, so runs repeat."""

    def __init__(self) -> None:
        self._finished: Grams = {}
        self._tries: Counter[Basis] = Counter()
        self._hits: Counter[Basis] = Counter()

    def draft(self, own: Grams, tokens: Sequence[int], limit: int, worthwhile: float, streak: int = 0) -> list[int]:
        """Up to `limit` tokens, for as long as the chance that all of them are right stays above `worthwhile`."""
        context = list(tokens[-_ORDERS[0] :])
        known, chance = len(context), 1.0
        while len(context) - known < limit and (guess := self._guess(own, context, streak + len(context) - known)):
            token, basis = guess
            chance *= (self._hits[basis] + 1) / (self._tries[basis] + 3)
            if chance < worthwhile:
                break
            context.append(token)
        return context[known:]

    def observe(self, own: Grams, tokens: Sequence[int], streak: int = 0) -> int:
        """Learn from the last of `tokens`, which the model just chose, drafted or not. Returns the new streak."""
        hit = False
        if guess := self._guess(own, tokens[-_ORDERS[0] - 1 : -1], streak):
            token, basis = guess
            hit = token == tokens[-1]
            self._tries[basis] += 1
            self._hits[basis] += hit
        remember(own, tokens, len(tokens) - 1)
        return streak + 1 if hit else 0

    def finished(self, tokens: Sequence[int], output_start: int) -> None:
        if len(self._finished) > _MAX_GRAMS:
            self._finished.clear()
        remember(self._finished, tokens, output_start)

    def _guess(self, own: Grams, context: Sequence[int], streak: int) -> tuple[int, Basis] | None:
        level = min(streak, _LONG_STREAK).bit_length()
        for order in _ORDERS:
            gram = tuple(context[-order:])
            mine, theirs = own.get(gram), self._finished.get(gram)
            if mine is not None:
                return mine, (order, True, mine == theirs, level)
            if theirs is not None:
                return theirs, (order, False, False, level)
        return None
