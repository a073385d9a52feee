"""The textbook formulas, on arrays. They take shares and a number of independent draws, which need not be whole."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tooluse1.core.scoring import Z_95

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ALPHA = 0.05
PRIOR_CLUSTERS = 0.25
MAX_GAIN = 5.0
"""With `PRIOR_CLUSTERS`, what steadies an effective number of draws: see `effective_draws`."""
Z_POWER_80 = 0.8416212335729143


def effective_draws(spread: Floats, variance: Floats, clusters: float) -> Floats:
    """How many independent draws, each of variance `spread`, would give a mean with the `variance` that was seen.

    A few failures say little about how failures cluster, and none say nothing. So the estimate leans towards one draw
    a cluster, and cannot run away when every cluster happens to score alike.
    """
    prior = PRIOR_CLUSTERS / clusters
    return np.minimum((spread + prior) / (variance + prior / clusters), MAX_GAIN * clusters)


def mcnemar(difference: ArrayLike, discordance: ArrayLike, draws: ArrayLike, differing: ArrayLike) -> Floats:
    """McNemar's two-sided p-value, but never less than the chance that all `differing` clusters fall one way."""
    from scipy import special  # Slow to import, and the site starts without it.

    z = np.abs(difference) * np.sqrt(np.divide(draws, np.maximum(discordance, 1e-12)))
    floor = np.exp2(np.subtract(1.0, differing))
    return np.asarray(np.minimum(1.0, np.maximum(special.erfc(z / np.sqrt(2)), floor)))


def tango_bounds(difference: Floats, discordance: Floats, draws: Floats) -> tuple[Floats, Floats]:
    """Tango's (1998) score interval for paired shares: every difference that McNemar's test would not reject."""
    return -_tango_upper(-difference, discordance, draws), _tango_upper(difference, discordance, draws)


def _tango_upper(difference: Floats, discordance: Floats, draws: Floats) -> Floats:
    losses = (discordance - difference) / 2
    inside, outside = difference, np.ones_like(difference)
    for _ in range(45):
        delta = (inside + outside) / 2
        # The likeliest share of losses, were the true difference `delta`.
        slope = (2 - difference) * delta - discordance
        likeliest = (np.sqrt(np.maximum(slope**2 + 8 * losses * delta * (1 - delta), 0)) - slope) / 4
        accepted = draws * (delta - difference) ** 2 <= Z_95**2 * (2 * likeliest + delta * (1 - delta))
        inside, outside = np.where(accepted, delta, inside), np.where(accepted, outside, delta)
    return outside


def holm(p_values: Floats) -> Flags:
    """Which tests along the last axis are significant, with a 5% chance of any false finding among them."""
    ordered = np.sort(p_values, axis=-1)
    limits = ALPHA / np.arange(p_values.shape[-1], 0, -1)
    first_kept = np.where(ordered >= limits, ordered, np.inf).min(axis=-1, keepdims=True, initial=np.inf)
    return np.asarray(p_values < first_kept)
