"""Ranking with ties, for the stored boards and for filtered views of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# A weighted mean can reach one value by two sums that round differently.
_TOLERANCE = 1e-12


def competition_ranks(best_first: Sequence[float] | NDArray[np.float64], first: int = 1) -> NDArray[np.intp]:
    """The rank of each score in a descending list, counted from `first`. Equal scores share a rank.

    >>> competition_ranks([0.9, 0.3, 0.1 + 0.2, 0.1]).tolist()
    [1, 2, 2, 4]
    """
    lower = np.diff(best_first, prepend=np.inf) <= -_TOLERANCE
    return np.maximum.accumulate(np.where(lower, np.arange(first, first + len(lower)), first))
