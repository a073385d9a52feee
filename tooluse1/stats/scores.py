"""Scores and intervals of many rows at once, from passes alone.

A matrix has a row per run and a column for each of `suite.units()`, whichever of them are being scored.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tooluse1.core.errors import InputError
from tooluse1.core.scoring import NOT_RUN, Unit, wilson_bounds
from tooluse1.core.suite import Suite
from tooluse1.stats.formulas import Flags, Floats, effective_draws

_BLOCK = 256
"""Rows at a time, so that the temporary arrays stay in the processor's cache."""


def characters(
    suite: Suite, reasons: Sequence[str], protocols: Sequence[Collection[str]] | None = None
) -> NDArray[np.uint8]:
    """Stored reason characters as a matrix. `protocols` are those that each row ran; the others' columns hold 0.

    So does the whole of a row whose length does not fit, which `audit` reports: it must not take the board down.
    """
    cases = len(suite.cases)
    width = cases * len(suite.protocols)

    def padded(index: int, text: str) -> str:
        ran = [name for name in suite.protocols if protocols is None or name in protocols[index]]
        if len(text) != cases * len(ran):
            return "\0" * width
        blocks = {name: text[place * cases : (place + 1) * cases] for place, name in enumerate(ran)}
        return "".join(blocks.get(name, "\0" * cases) for name in suite.protocols)

    joined = "".join(text if len(text) == width else padded(index, text) for index, text in enumerate(reasons))
    return np.frombuffer(joined.replace(NOT_RUN, "\0").encode("ascii", "replace"), np.uint8).reshape(
        len(reasons), width
    )


def having(suite: Suite, chars: NDArray[np.uint8], reasons: Iterable[str]) -> Flags:
    """Where the reason is one of these keys of `suite.reasons`."""
    found = np.zeros(chars.shape, bool)
    for code in reasons:
        found |= chars == ord(suite.reasons[code].char)
    return found


def passes(suite: Suite, chars: NDArray[np.uint8]) -> Flags:
    return having(suite, chars, (code for code, reason in suite.reasons.items() if reason.passed))


@dataclass(frozen=True, slots=True)
class Scores:
    score: Floats
    low: Floats
    high: Floats
    """With `low`, the interval that `summarise` gives: Wilson's, which takes a case's protocols for independent."""
    clustered_low: Floats
    clustered_high: Floats
    """With `clustered_low`, the 95% interval from how much the clusters really vary."""
    passed: NDArray[np.int32]
    total: int


class Scale:
    """How a suite weighs a set of its units. A score is a weighted sum of the points earned in each cluster."""

    def __init__(self, suite: Suite, units: Iterable[Unit] | None = None) -> None:
        every, weighting = suite.units(), suite.weighting
        wanted = set(every if units is None else units)
        members: dict[tuple[str, str], list[int]] = {}
        for column, unit in enumerate(every):
            if unit in wanted:
                members.setdefault((weighting.stratum(unit.case), suite.cases[unit.case].cluster), []).append(column)
        if not members:
            raise InputError("no_cases", f"No case of {suite.name} is selected. Choose a wider selection.")
        # With the largest clusters first, those that have a k-th unit are a slice, and counting takes a few gathers.
        members = dict(sorted(members.items(), key=lambda item: -len(item[1])))
        self._sizes = np.array([len(columns) for columns in members.values()], np.int16)
        self._slots = [
            np.array([columns[k] for columns in members.values() if len(columns) > k]) for k in range(self._sizes[0])
        ]
        self._whole = suite.whole_clusters
        self.total = int(self._sizes.sum())
        self.most = np.ones_like(self._sizes) if self._whole else self._sizes
        """The points that each cluster can earn."""

        strata = list(dict.fromkeys(stratum for stratum, _ in members))
        parts = suite.stratum_weights(strata)
        inside = (np.array([stratum for stratum, _ in members])[:, None] == np.array(strata)).astype(float)
        shares = np.array([parts[stratum] for stratum in strata]) / sum(parts.values())
        self.point: Floats = inside @ (shares / (self.most @ inside))
        """What one point of each cluster adds to the score."""
        weights = self.point * self.most
        self.clusters = float(1 / np.sum(weights**2))
        """How many clusters of equal weight these are worth (Kish)."""
        self._draws = float(1 / np.sum(self.point * weights))

        # Clusters vary about the mean of their stratum. One that is alone in it is measured from zero, to be safe.
        counts = inside.sum(axis=0)
        unbiased = np.sqrt(inside @ (counts / np.maximum(counts - 1, 1)) * (1 - 1 / len(members)))
        self._scaled = (self.point * unbiased).astype(np.float32)
        # A stratum may weigh nothing, so its mean is not taken through its share.
        self._to_means = (inside * (counts > 1) / (self.most @ inside)).astype(np.float32)
        self._from_means = (inside.T * weights * unbiased).astype(np.float32)

        self.cluster_of = np.full(len(every), -1)
        """Each column's cluster, or -1 where it is left out."""
        self.unit_weights: Floats = np.zeros(len(every))
        """Each column's part of its cluster's weight."""
        for columns in self._slots:
            self.cluster_of[columns] = np.arange(len(columns))
            self.unit_weights[columns] = (weights / self._sizes)[: len(columns)]

    def points(self, passed: Flags) -> NDArray[np.int16]:
        """What each row earned in each cluster."""
        return self._earned(self._counts(passed))

    def score(self, passed: Flags) -> Floats:
        return np.concatenate([self._score(self.points(block)) for block in _blocks(passed)])

    def scores(self, passed: Flags) -> Scores:
        parts = []
        for block in _blocks(passed):
            counts = self._counts(block)
            points = self._earned(counts)
            parts.append((self._score(points), self.variance(points), counts.sum(axis=1, dtype=np.int32)))
        score, variance, count = map(np.concatenate, zip(*parts, strict=True))
        draws = effective_draws(score * (1 - score), variance, self.clusters)
        return Scores(score, *wilson_bounds(score, self._draws), *wilson_bounds(score, draws), count, self.total)

    def residuals(self, points: NDArray[np.int16]) -> NDArray[np.float32]:
        """Each cluster's weighted departure from its stratum's mean. Their squares sum to the variance."""
        found = points.astype(np.float32)
        means = np.dot(found @ self._to_means, self._from_means)
        found *= self._scaled
        found -= means
        return found

    def variance(self, points: NDArray[np.int16]) -> Floats:
        """The sampling variance of each row's score or, given differences in points, of each difference."""
        residuals = self.residuals(points)
        return np.asarray(np.vecdot(residuals, residuals), np.float64)

    def _score(self, points: NDArray[np.int16]) -> Floats:
        # A perfect run is exactly 1, however the weights round.
        score = points.astype(float) @ self.point
        return np.where(score > 1 - 1e-12, 1.0, score)

    def _counts(self, passed: Flags) -> NDArray[np.int16]:
        counts = np.zeros((len(passed), len(self._sizes)), np.int16)
        for columns in self._slots:
            counts[:, : len(columns)] += passed.take(columns, axis=1)
        return counts

    def _earned(self, counts: NDArray[np.int16]) -> NDArray[np.int16]:
        return (counts == self._sizes).astype(np.int16) if self._whole else counts


def clustered_interval(suite: Suite, passed: Mapping[Unit, bool]) -> tuple[float, float]:
    """The 95% interval of one run's score on these units, with its clusters as the independent draws."""
    found = Scale(suite, passed).scores(np.array([[passed.get(unit, False) for unit in suite.units()]], bool))
    return found.clustered_low.item(), found.clustered_high.item()


def _blocks(rows: Flags) -> list[Flags]:
    return [rows[start : start + _BLOCK] for start in range(0, len(rows) or 1, _BLOCK)]
