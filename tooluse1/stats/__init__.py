"""Intervals, paired comparisons and ranges of ranks. docs/statistics.md gives the methods.

This module and `clustered` do without numpy, so that `grade` does not wait for it.
"""

import math

Z_95 = 1.959963984540054
PRIOR_CLUSTERS = 0.25
MAX_GAIN = 5.0
"""With `PRIOR_CLUSTERS`, what steadies an effective number of draws: see `formulas.effective_draws`."""


def wilson(passed: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    if total == 0:
        return 0.0, 1.0
    share, z2 = passed / total, Z_95**2
    centre = (share + z2 / (2 * total)) / (1 + z2 / total)
    half = Z_95 * math.sqrt(share * (1 - share) / total + z2 / (4 * total**2)) / (1 + z2 / total)
    # At the ends rounding would leave the score a hair outside its own interval.
    return (0.0 if passed == 0 else centre - half), (1.0 if passed == total else centre + half)
