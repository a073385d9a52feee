"""Scores and intervals of many rows at once, from passes alone.

A matrix has a row per run and a column for each of `suite.units()`, whichever of them are being scored.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tooluse1.errors import InputError
from tooluse1.stats.formulas import Flags, Floats, effective_draws, wilson_bounds
from tooluse1.suites.base import Suite, Unit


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
    return np.frombuffer(joined.encode("ascii", "replace"), np.uint8).reshape(len(reasons), width)


def passes(suite: Suite, chars: NDArray[np.uint8]) -> Flags:
    passed = np.zeros(chars.shape, bool)
    for reason in suite.reasons.values():
        if reason.passed:
            passed |= chars == ord(reason.char)
    return passed


@dataclass(frozen=True, slots=True)
class Scores:
    score: Floats
    low: Floats
    high: Floats
    """With `low`, the interval that `summarise` gives: Wilson's, which takes a case's protocols for independent."""
    clustered_low: Floats
    clustered_high: Floats
    """With `clustered_low`, the 95% interval from how much the clusters really vary."""
    passed: NDArray[np.int64]
    total: int


class Scale:
    """How a suite weighs a set of its units. A score is a weighted sum of what each cluster earned."""

    def __init__(self, suite: Suite, units: Iterable[Unit] | None = None) -> None:
        wanted = None if units is None else set(units)
        members: dict[tuple[str, str], list[int]] = {}
        for column, unit in enumerate(suite.units()):
            if wanted is None or unit in wanted:
                case = suite.cases[unit.case]
                stratum = case.tags[suite.stratum_tag] if suite.stratum_tag else ""
                members.setdefault((stratum, case.cluster), []).append(column)
        if not members:
            raise InputError("no_cases", f"No case of {suite.name} is selected. Choose a wider selection.")
        self._whole = suite.whole_clusters
        self._sizes = np.array([len(columns) for columns in members.values()])
        # Slot k holds the k-th unit of each cluster that has one, so that counting takes a few gathers.
        self._slots = [
            (np.flatnonzero(self._sizes > k), np.array([found[k] for found in members.values() if len(found) > k]))
            for k in range(self._sizes.max())
        ]
        self.total = int(self._sizes.sum())
        self.most = np.ones_like(self._sizes) if self._whole else self._sizes
        """The points that each cluster can earn."""

        counts = Counter(stratum for stratum, _ in members)
        parts = suite.stratum_weights(counts)
        inside = np.array([[stratum == name for name in counts] for stratum, _ in members], float)
        shares = np.array([parts[name] for name in counts]) / sum(parts.values())
        self.point: Floats = inside @ (shares / (self.most @ inside))
        """What one point of each cluster adds to the score."""
        self.clusters = float(1 / np.sum((self.point * self.most) ** 2))
        """How many clusters of equal weight these are worth (Kish)."""
        self._draws = float(1 / np.sum(self.point**2 * self.most))

        # A cluster varies about the mean of its stratum, or about zero where it is alone in one of several.
        sizes = inside.sum(axis=0)
        self.inflation: Floats = inside @ (sizes / np.maximum(sizes - 1, 1)) * (1 - 1 / len(members))
        self.strata: Floats = inside * (sizes > 1)
        """Which stratum each cluster is in."""
        self.share: Floats = self.point * self.most / (inside @ shares)
        """Each cluster's share of its stratum."""
        self.unit_weights: Floats = np.zeros(len(suite.cases) * len(suite.protocols))
        """Each column's part of its cluster's weight."""
        self.cluster_of = np.full(len(self.unit_weights), -1)
        for clusters, columns in self._slots:
            self.cluster_of[columns] = clusters
            self.unit_weights[columns] = (self.point * self.most / self._sizes)[clusters]

    def points(self, passed: Flags) -> NDArray[np.int16]:
        """What each row earned in each cluster."""
        counts = self._counts(passed)
        return (counts == self._sizes).astype(np.int16) if self._whole else counts

    def score(self, passed: Flags) -> Floats:
        return self._score(self.points(passed))

    def scores(self, passed: Flags) -> Scores:
        points = self.points(passed)
        score = self._score(points)
        draws = effective_draws(score * (1 - score), self.variance(points), self.clusters)
        intervals = (*wilson_bounds(score, self._draws), *wilson_bounds(score, draws))
        count = np.count_nonzero(passed & (self.cluster_of >= 0), axis=1)
        return Scores(score, *intervals, count, self.total)

    def residuals(self, points: NDArray[np.int16]) -> Floats:
        """Each cluster's weighted departure from its stratum's mean. Their squares sum to the variance."""
        weighted: Floats = points * self.point
        weighted -= (weighted @ self.strata) @ (self.strata.T * self.share)
        weighted *= np.sqrt(self.inflation)
        return weighted

    def variance(self, points: NDArray[np.int16]) -> Floats:
        """The sampling variance of each row's score or, given differences in points, of each difference."""
        residuals = self.residuals(points)
        return np.asarray(np.einsum("rc,rc->r", residuals, residuals))

    def _score(self, points: NDArray[np.int16]) -> Floats:
        # Rounded so that a perfect run is exactly 1, however the weights sum.
        score: Floats = points @ self.point
        return np.where(score > 1 - 1e-12, 1.0, score)

    def _counts(self, passed: Flags) -> NDArray[np.int16]:
        counts = np.zeros((len(passed), len(self._sizes)), np.int16)
        for clusters, columns in self._slots:
            counts[:, slice(None) if len(clusters) == len(self._sizes) else clusters] += passed.take(columns, axis=1)
        return counts
