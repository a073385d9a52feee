"""Gaps between parts of one run that are too large to be noise."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from math import sqrt
from statistics import NormalDist, fmean

from tooluse1.core.scoring import Unit
from tooluse1.results.grading import Graded

LEVEL = 0.05
"""The chance that a run without a gap on an axis is told of one, however many parts the axis has."""


@dataclass(frozen=True, slots=True)
class Gap:
    worse: str
    better: str
    worse_score: float
    better_score: float
    units: list[Unit]
    """The failures that make it up."""


def protocol_gaps(graded: Graded) -> Iterator[Gap]:
    """Each protocol that trails the best one, on the cases that were played in both."""
    verdicts, scores = graded.verdicts, graded.summary.breakdowns.get("protocol", {})
    if len(scores) < 2:
        return
    best = max(scores, key=lambda protocol: scores[protocol].score)
    for protocol in scores.keys() - {best}:
        weak = [unit for unit in verdicts if unit.protocol == protocol and (unit.case, best) in verdicts]
        strong = [Unit(unit.case, best) for unit in weak]
        if _trails(graded, weak, strong, lambda case: case, pairs=len(scores) * (len(scores) - 1) // 2):
            lost = [w for w, s in zip(weak, strong, strict=True) if verdicts[s].passed and not verdicts[w].passed]
            yield Gap(protocol, best, _score(graded, weak), _score(graded, strong), lost)


def language_gaps(graded: Graded) -> Iterator[Gap]:
    """Tested within categories, since one language may hold more of the hard ones."""
    parts = _split(graded, "lang")
    cases = graded.suite.cases
    for (worse, weak), (better, strong) in permutations(parts.items(), 2):
        pairs = len(parts) * (len(parts) - 1) // 2
        if _trails(graded, weak, strong, lambda case: cases[case].tags.get("category"), pairs):
            gap = Gap(worse, better, _score(graded, weak), _score(graded, strong), _failed(graded, weak))
            if gap.worse_score < gap.better_score:
                yield gap


def weakest_category(graded: Graded) -> Gap | None:
    parts = _split(graded, "category")
    if len(parts) < 3:
        return None
    scores = {name: _score(graded, units) for name, units in parts.items()}
    worst = min(scores, key=scores.__getitem__)
    rest = [unit for name, units in parts.items() if name != worst for unit in units]
    tied = sum(score == scores[worst] for score in scores.values()) > 1
    if tied or not _trails(graded, parts[worst], rest, lambda case: None, pairs=len(parts)):
        return None
    return Gap(worst, "the other categories", scores[worst], _score(graded, rest), _failed(graded, parts[worst]))


def _trails(
    graded: Graded, weak: list[Unit], strong: list[Unit], stratum: Callable[[str], Hashable], pairs: int
) -> bool:
    """The Cochran-Mantel-Haenszel test, which is McNemar's when each case is a stratum, corrected for `pairs` looks.

    A cluster counts once, with its share of passes, so a case played in three protocols is not three draws.
    """
    strata: dict[Hashable, tuple[dict[str, list[bool]], ...]] = defaultdict(lambda: ({}, {}))
    for side, units in enumerate((weak, strong)):
        for unit in units:
            cluster = graded.suite.cases[unit.case].cluster
            strata[stratum(unit.case)][side].setdefault(cluster, []).append(graded.verdicts[unit].passed)
    earned = min if graded.suite.whole_clusters else fmean
    shortfall = variance = 0.0
    for sides in strata.values():
        low, high = ([earned(passes) for passes in side.values()] for side in sides)
        if low and high:
            mean, size = fmean(low + high), len(low) + len(high)
            shortfall += mean * len(low) - sum(low)
            variance += len(low) * len(high) * sum((x - mean) ** 2 for x in low + high) / (size * (size - 1))
    return variance > 0 and (shortfall - 0.5) / sqrt(variance) > NormalDist().inv_cdf(1 - LEVEL / (2 * pairs))


def _split(graded: Graded, axis: str) -> dict[str, list[Unit]]:
    parts: dict[str, list[Unit]] = {}
    for unit in graded.verdicts:
        if value := graded.suite.cases[unit.case].tags.get(axis):
            parts.setdefault(value, []).append(unit)
    return parts


def _score(graded: Graded, units: Iterable[Unit]) -> float:
    return graded.suite.weighting.score({unit: graded.verdicts[unit].passed for unit in units})


def _failed(graded: Graded, units: Iterable[Unit]) -> list[Unit]:
    return [unit for unit in units if not graded.verdicts[unit].passed]
