"""The ranks that a row could truly hold, given which others it can be told apart from."""

from collections.abc import Sequence

import numpy as np

from tooluse1.stats.formulas import ALPHA, Flags, Floats, effective_draws, holm, mcnemar
from tooluse1.stats.scores import Scale

_BLOCK = 1024
"""Rivals at a time, so that the temporary arrays stay in the processor's cache."""
_SHOWN_BLOCK = 128


def rank_ranges(scale: Scale, passed: Flags, shown: Sequence[int]) -> list[tuple[int, int]]:
    """The best and the worst rank of each `shown` row among all rows of `passed`: a 95% range for its true rank.

    A row is tested against every other as `compare` would, with Holm's correction for the number of rivals.
    """
    ranges: list[tuple[int, int]] = []
    for start in range(0, len(shown), _SHOWN_BLOCK):
        own = np.asarray(shown[start : start + _SHOWN_BLOCK])
        lead, p_values = _against_all(scale, passed[own], passed)
        rivals = np.arange(len(passed)) != own[:, None]
        lead, p_values = (values[rivals].reshape(len(own), len(passed) - 1) for values in (lead, p_values))
        apart = holm(p_values)
        above, below = (apart & (lead > 0)).sum(axis=1), (apart & (lead < 0)).sum(axis=1)
        ranges += zip((1 + above).tolist(), (len(passed) - below).tolist(), strict=True)
    return ranges


def _against_all(scale: Scale, own: Flags, rivals: Flags) -> tuple[Floats, Floats]:
    """Each rival's lead over each own row, and its p-value: `paired.differences` for every pair, as matrix products."""
    mine = scale.points(own)
    my_scores, my_residuals = mine.astype(float) @ scale.point, scale.residuals(mine)
    my_variance = np.vecdot(my_residuals, my_residuals)
    # What each cluster adds to a pair's discordance, for each number of points that the rival may have in it.
    gaps = np.abs(mine - np.arange(scale.most.max() + 1)[:, None, None]) * scale.point
    base, steps = gaps[0].sum(axis=1, keepdims=True), (gaps[1:] - gaps[0]).astype(np.float32)
    heaviest, plenty = (scale.point * scale.most).max(), 2 + np.log2(len(rivals) / ALPHA)
    leads, p_values = [], []
    for start in range(0, len(rivals), _BLOCK):
        theirs = scale.points(rivals[start : start + _BLOCK])
        residuals = scale.residuals(theirs)
        lead = theirs.astype(float) @ scale.point - my_scores[:, None]
        variance = my_variance[:, None] + np.vecdot(residuals, residuals) - 2 * (my_residuals @ residuals.T)
        discordance = base + sum(step @ (theirs == level).astype(np.float32).T for level, step in enumerate(steps, 1))
        draws = effective_draws(np.maximum(discordance - lead**2, 0), np.maximum(variance, 0), scale.clusters)
        # At least this many clusters differ. They are counted only where there may be too few to be significant.
        differing = discordance / heaviest
        few = np.nonzero((differing < plenty) & (draws * lead**2 > discordance))
        differing[few] = np.count_nonzero(mine[few[0]] != theirs[few[1]], axis=1)
        leads.append(lead)
        p_values.append(mcnemar(lead, discordance, draws, differing))
    return np.hstack(leads), np.hstack(p_values)
