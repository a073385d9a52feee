"""Pair predicted calls with gold calls so that the score is the best possible at both levels."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from tooluse1.calls.call import Call
from tooluse1.matching.shapes import as_calls
from tooluse1.matching.values import Canonicalizer, TextFunction, key_of, resolve

ToolWeights = Mapping[str, float]
ArgWeights = Mapping[str, Mapping[str, float]]

_Keys = frozenset[tuple[str, Hashable]]
"""A call's arguments as (name, key of the value)."""

_SMALL = 10
"""Up to this many calls are paired here in milliseconds, where importing scipy would take a second."""


class Pair(NamedTuple):
    pred: Call
    gold: Call
    equal: frozenset[str]
    """The arguments that both calls have, with equal values."""

    @property
    def exact(self) -> bool:
        return len(self.equal) == len(self.pred.arguments) == len(self.gold.arguments)


class Matching(NamedTuple):
    pairs: list[Pair]
    unmatched_pred: list[Call]
    unmatched_gold: list[Call]


def check_weights(weights: Any, what: str) -> None:
    if not isinstance(weights, Mapping):
        raise ValueError(f"{what} must map names to weights, not be a {type(weights).__name__}")
    for name, weight in weights.items():
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 <= weight <= 1e100:
            raise ValueError(f"{what} gives {name!r} the weight {weight!r:.40}; use a finite number, 0 or more")


def match_calls(
    pred: Any,
    gold: Any,
    canonicalizer: Canonicalizer = None,
    arg_weights: ArgWeights | None = None,
    *,
    ordered: bool = False,
    tool_weights: ToolWeights | None = None,
) -> Matching:
    """Pair calls to the same tool: each tool gets as many pairs as its shorter side has calls.

    Pairs come in the order of the predictions, and each remainder in its own order. With `ordered`, pairs never cross,
    and the pairing is the one with the most `tool_weights` in exact pairs, and then the most in equal arguments.
    """
    canonical = resolve(canonicalizer)
    preds, golds = as_calls(pred), as_calls(gold)
    weights = arg_weights or {}
    for tool in weights:
        check_weights(weights[tool], f"arg_weights[{tool!r}]")
    if not preds or not golds:
        return Matching([], preds, golds)
    pred_keys = [_keys(call, canonical) for call in preds]
    gold_keys = [_keys(call, canonical) for call in golds]
    if ordered:
        partner = _in_order(preds, golds, pred_keys, gold_keys, tool_weights or {}, weights)
    else:
        partner = _in_any_order(preds, golds, pred_keys, gold_keys, weights)
    taken = set(partner.values())
    return Matching(
        [
            Pair(preds[i], golds[j], frozenset([name for name, _ in pred_keys[i] & gold_keys[j]]))
            for i, j in sorted(partner.items())
        ],
        [call for i, call in enumerate(preds) if i not in partner],
        [call for j, call in enumerate(golds) if j not in taken],
    )


def _in_any_order(
    preds: list[Call], golds: list[Call], pred_keys: list[_Keys], gold_keys: list[_Keys], weights: ArgWeights
) -> dict[int, int]:
    # Taking an exact pair never costs an argument elsewhere, so only the rest needs an assignment.
    free: dict[tuple[str, _Keys], deque[int]] = defaultdict(deque)
    for j, call in enumerate(golds):
        free[call.name, gold_keys[j]].append(j)
    partner: dict[int, int] = {}
    rest: dict[str, tuple[list[int], list[int]]] = {}
    for i, call in enumerate(preds):
        if twins := free.get((call.name, pred_keys[i])):
            partner[i] = twins.popleft()
        else:
            rest.setdefault(call.name, ([], []))[0].append(i)
    for (tool, _), twins in free.items():
        if tool in rest:
            rest[tool][1].extend(twins)
    for tool, (rows, columns) in rest.items():
        if columns:
            best = _assign([pred_keys[i] for i in rows], [gold_keys[j] for j in columns], weights.get(tool, {}))
            partner.update((rows[r], columns[c]) for r, c in best)
    return partner


def _in_order(
    preds: list[Call],
    golds: list[Call],
    pred_keys: list[_Keys],
    gold_keys: list[_Keys],
    tool_weights: ToolWeights,
    weights: ArgWeights,
) -> dict[int, int]:
    """The heaviest common subsequence. Each cell holds its gain and its pairs, as a linked list."""
    best: list[tuple[tuple[float, float, int], Any]] = [((0, 0, 0), None)] * (len(golds) + 1)
    for i, call in enumerate(preds):
        above, best, by_name = best, best[:1], weights.get(call.name, {})
        for j, wanted in enumerate(golds):
            cell = best[j] if best[j][0] >= above[j + 1][0] else above[j + 1]
            if call.name == wanted.name:
                (exact, equal, count), pairs = above[j]
                exact += tool_weights.get(call.name, 1) * (pred_keys[i] == gold_keys[j])
                equal += math.fsum(by_name.get(name, 1) for name, _ in pred_keys[i] & gold_keys[j])
                if (exact, equal, count + 1) > cell[0]:
                    cell = (exact, equal, count + 1), (i, j, pairs)
            best.append(cell)
    partner, pairs = {}, best[-1][1]
    while pairs:
        i, j, pairs = pairs
        partner[i] = j
    return partner


def _keys(call: Call, canonical: TextFunction) -> _Keys:
    return frozenset([(name, key_of(value, canonical)) for name, value in call.arguments.items()])


def _assign(rows: list[_Keys], columns: list[_Keys], weights: Mapping[str, float]) -> list[tuple[int, int]]:
    """The full pairing with the most weight in equal arguments."""
    if len(rows) > len(columns):
        return [(r, c) for c, r in _assign(columns, rows, weights)]
    if len(rows) > _SMALL:
        return _solve(rows, columns, weights)
    gains = [[math.fsum(weights.get(name, 1) for name, _ in row & other) for other in columns] for row in rows]
    if len(rows) == 1:
        return [(0, gains[0].index(max(gains[0])))]
    kept: Sequence[int] = range(len(columns))
    if len(kept) > _SMALL:
        # The other rows cannot take all of a row's best len(rows) columns, so a model's long loop shrinks to a few.
        kept = sorted({column for row in gains for column in nlargest(len(rows), kept, key=row.__getitem__)})
    if len(kept) > _SMALL:
        return _solve(rows, columns, weights)
    # Row by row, keep the best way of using each set of columns (a bit mask).
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for row in gains:
        previous, best = best, {}
        for used, (total, chosen) in previous.items():
            for column in kept:
                now, gain = used | 1 << column, row[column]
                if now != used and (now not in best or total + gain > best[now][0]):
                    best[now] = total + gain, (*chosen, column)
    return list(enumerate(max(best.values(), key=lambda entry: entry[0])[1]))


def _solve(rows: list[_Keys], columns: list[_Keys], weights: Mapping[str, float]) -> list[tuple[int, int]]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    holders: dict[tuple[str, Hashable], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, calls in enumerate((rows, columns)):
        for index, keys in enumerate(calls):
            for key in keys:
                holders[key][side].append(index)
    gains = np.zeros((len(rows), len(columns)))
    for (name, _), (in_rows, in_columns) in holders.items():
        if in_rows and in_columns:
            gains[np.ix_(in_rows, in_columns)] += weights.get(name, 1)
    return [(int(r), int(c)) for r, c in zip(*linear_sum_assignment(gains, maximize=True), strict=True)]
