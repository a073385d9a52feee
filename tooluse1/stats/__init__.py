"""Confidence intervals, paired comparisons and ranges of ranks. docs/statistics.md gives the methods."""

from tooluse1.core.scoring import wilson_bounds

__all__ = ["wilson"]


def wilson(passed: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval for `passed` successes in `total` independent trials.

    >>> [round(bound, 3) for bound in wilson(8, 10)]
    [0.49, 0.943]
    """
    return wilson_bounds(passed / total, total) if total else (0.0, 1.0)
