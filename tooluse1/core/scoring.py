"""How verdicts become a score: a weighted mean over strata, of units or of whole clusters."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import fsum
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

Z_95 = 1.959963984540054

NOT_RUN = " "
"""Among a row's reason characters, stands for an evaluation that its file lacks."""

Share = TypeVar("Share", bound=Any)
"""A float, or a numpy array of them."""


@dataclass(frozen=True, slots=True)
class CaseInfo:
    """What lists, filters and statistics need to know about a case."""

    id: str
    title: str
    """What the case asks, for lists: usually the user's words."""
    tags: Mapping[str, str]
    """Breakdown axis to value, such as {"lang": "ru", "category": "translate"}."""
    cluster: str
    """Cases of one cluster are not independent, and a selection never splits one."""
    groups: tuple[tuple[str, str], ...] = ()
    """Further (axis, value) pairs, on axes where a case may have several values, such as the tools that it needs."""

    @property
    def labels(self) -> list[tuple[str, str]]:
        """Every (axis, value) that the case counts towards."""
        return list(dict.fromkeys([*self.groups, *self.tags.items()]))


class Unit(NamedTuple):
    """One evaluation: a case in a protocol."""

    case: str
    protocol: str


@dataclass(frozen=True, slots=True)
class Tally:
    """The definition of a rate: among `cases`, the share of verdicts whose reason is one of `reasons`.

    It is weighted as the suite's score is. It needs only reason codes, so a board computes it from stored rows.
    """

    reasons: frozenset[str]
    cases: frozenset[str]
    pooled: bool = False
    """Take a plain share of units, and ignore the suite's weights."""


@dataclass(frozen=True, slots=True)
class Figures:
    """The numbers for one set of verdicts. Rates run from 0 to 1, and are None when nothing was there to count."""

    score: float
    interval: tuple[float, float]
    """Wilson's 95% interval, which takes the units for independent."""
    passed: int
    total: int
    metrics: dict[str, float | None]


@dataclass(frozen=True, slots=True)
class Summary:
    """A run's figures, overall and for each breakdown."""

    overall: Figures
    breakdowns: dict[str, dict[str, Figures]] = field(default_factory=dict)
    """Axis, then value: breakdowns["protocol"]["xml"]."""


def wilson_bounds(share: Share, draws: Any) -> tuple[Share, Share]:
    """The 95% Wilson score interval of a share of `draws` independent draws. Takes floats or numpy arrays."""
    pull = Z_95**2 / draws
    centre = (share + pull / 2) / (1 + pull)
    half = (pull * (share * (1 - share) + pull / 4)) ** 0.5 / (1 + pull)
    # At the ends rounding would leave the share a hair outside its own interval.
    return abs(centre - half) * (share != 0), (centre + half) ** (share != 1)


@dataclass(frozen=True, slots=True)
class Weighting:
    """What each unit weighs in a suite's score. `stats.scores.Scale` applies the same weights to many runs at once."""

    cases: Mapping[str, CaseInfo]
    stratum_tag: str | None
    stratum_weights: Callable[[Iterable[str]], Mapping[str, float]]
    whole_clusters: bool

    def stratum(self, case_id: str) -> str:
        return self.cases[case_id].tags[self.stratum_tag] if self.stratum_tag else ""

    def score(self, hits: Mapping[Unit, bool]) -> float:
        """The weighted share of these units that are hits."""
        return self._mean(self._draws(hits))

    def figures(self, passed: Mapping[Unit, bool], metrics: dict[str, float | None]) -> Figures:
        """The score of these units with its Wilson interval. `metrics` is passed through."""
        strata = self._draws(passed)
        score, weights = self._mean(strata), self.stratum_weights(list(strata))
        # Unequal weights make the draws worth fewer: Kish's effective sample size.
        effective = fsum(weights.values()) ** 2 / fsum(weights[name] ** 2 / len(strata[name]) for name in strata)
        return Figures(score, wilson_bounds(score, effective), sum(passed.values()), len(passed), metrics)

    def rate(self, tally: Tally, reasons: Mapping[Unit, str]) -> float | None:
        """The value of a tally, or None if none of these units counts towards it."""
        cases = tally.cases
        if tally.pooled or self._unweighted:
            counted = [reason for unit, reason in reasons.items() if unit.case in cases]
            return sum(map(counted.count, tally.reasons)) / len(counted) if counted else None
        hits = {unit: reason in tally.reasons for unit, reason in reasons.items() if unit.case in cases}
        return self.score(hits) if hits else None

    @property
    def _unweighted(self) -> bool:
        return not self.stratum_tag and not self.whole_clusters

    def _mean(self, strata: Mapping[str, Collection[bool]]) -> float:
        weights = self.stratum_weights(list(strata))
        return fmean([sum(draws) / len(draws) for draws in strata.values()], [weights[name] for name in strata])

    def _draws(self, hits: Mapping[Unit, bool]) -> Mapping[str, Collection[bool]]:
        """For each stratum, the outcomes that its mean is taken over."""
        if self._unweighted:
            return {"": hits.values()}
        strata: dict[str, dict[object, bool]] = {}
        for unit, hit in hits.items():
            draws = strata.setdefault(self.stratum(unit.case), {})
            key = self.cases[unit.case].cluster if self.whole_clusters else unit
            draws[key] = hit and draws.get(key, True)
        return {name: draws.values() for name, draws in strata.items()}
