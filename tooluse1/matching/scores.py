"""Count a pairing: true positives, false positives and false negatives, each by its weight."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum
from typing import Any

from tooluse1.matching.pairing import ArgWeights, Matching, ToolWeights, check_weights, match_calls
from tooluse1.matching.values import Canonicalizer

LEVELS = ("call", "arg")


@dataclass(frozen=True, slots=True)
class Score:
    """Scores add up, and the ratios of a sum are the micro-average."""

    tp: float = 0.0
    fp: float = 0.0
    fn: float = 0.0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    def _share(self, errors: float) -> float:
        if self.tp == self.fp == self.fn == 0:
            return 1.0
        return self.tp / (self.tp + errors) if self.tp else 0.0

    @property
    def precision(self) -> float:
        return self._share(self.fp)

    @property
    def recall(self) -> float:
        return self._share(self.fn)

    @property
    def f1(self) -> float:
        return self._share((self.fp + self.fn) / 2)

    def to_json(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("tp", "fp", "fn", "precision", "recall", "f1")}


def count_calls(matching: Matching, tool_weights: ToolWeights) -> Score:
    right = [tool_weights.get(pair.gold.name, 1) for pair in matching.pairs if pair.exact]
    wrong = [tool_weights.get(pair.gold.name, 1) for pair in matching.pairs if not pair.exact]
    return Score(
        fsum(right),
        fsum(wrong + [tool_weights.get(call.name, 1) for call in matching.unmatched_pred]),
        fsum(wrong + [tool_weights.get(call.name, 1) for call in matching.unmatched_gold]),
    )


def count_arguments(matching: Matching, tool_weights: ToolWeights, arg_weights: ArgWeights) -> Score:
    tp: list[float] = []
    fp: list[float] = []
    fn: list[float] = []
    for pred, gold, equal in matching.pairs:
        weights = arg_weights.get(gold.name, {})
        tp += [weights.get(name, 1) for name in equal]
        fp += [weights.get(name, 1) for name in pred.arguments if name not in equal]
        fn += [weights.get(name, 1) for name in gold.arguments if name not in equal]
    for errors, calls in ((fp, matching.unmatched_pred), (fn, matching.unmatched_gold)):
        for call in calls:
            weights = arg_weights.get(call.name, {})
            errors += [tool_weights.get(call.name, 1), *(weights.get(name, 1) for name in call.arguments)]
    return Score(fsum(tp), fsum(fp), fsum(fn))


def score_calls(
    pred: Any,
    gold: Any,
    level: str = "call",
    canonicalizer: Canonicalizer = None,
    tool_weights: ToolWeights | None = None,
    arg_weights: ArgWeights | None = None,
    *,
    ordered: bool = False,
) -> Score:
    """Score one case. At level "call" only exact calls earn anything; at "arg" every equal argument does.

    With `ordered`, a call out of order is both extra and missed.

    >>> score_calls([("f", {"a": 1, "b": 2})], [("f", {"a": 1, "b": 3})], level="arg").f1
    0.5
    """
    _check(level, tool_weights)
    matching = match_calls(pred, gold, canonicalizer, arg_weights, ordered=ordered, tool_weights=tool_weights)
    if level == "call":
        return count_calls(matching, tool_weights or {})
    return count_arguments(matching, tool_weights or {}, arg_weights or {})


def score_corpus(
    cases: Iterable[tuple[Any, Any]],
    level: str = "call",
    canonicalizer: Canonicalizer = None,
    tool_weights: ToolWeights | None = None,
    arg_weights: ArgWeights | None = None,
    *,
    ordered: bool = False,
) -> Score:
    """Micro-average (pred, gold) cases: the counts are summed, and calls never pair across cases."""
    _check(level, tool_weights)
    scores = [
        score_calls(pred, gold, level, canonicalizer, tool_weights, arg_weights, ordered=ordered)
        for pred, gold in cases
    ]
    return Score(fsum(s.tp for s in scores), fsum(s.fp for s in scores), fsum(s.fn for s in scores))


def _check(level: str, tool_weights: ToolWeights | None) -> None:
    if level not in LEVELS:
        raise ValueError(f"unknown level {level!r}; choose from {', '.join(LEVELS)}")
    check_weights(tool_weights or {}, "tool_weights")
