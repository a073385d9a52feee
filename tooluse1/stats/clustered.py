"""One run's clustered interval, without numpy. `scores.Scale` gives the same for many rows at once."""

from collections.abc import Mapping

from tooluse1.core.suite import Suite, Unit
from tooluse1.stats import MAX_GAIN, PRIOR_CLUSTERS, wilson


def clustered_interval(suite: Suite, passed: Mapping[Unit, bool]) -> tuple[float, float]:
    """The 95% interval of the score on these units, from how much their clusters really vary."""
    strata = _strata(suite, passed)
    parts, count = suite.stratum_weights(list(strata)), sum(map(len, strata.values()))
    score = variance = squared_weights = 0.0
    for stratum, clusters in strata.items():
        share = parts[stratum] / sum(parts.values())
        earned, possible = map(sum, zip(*clusters, strict=True))
        # A cluster that is alone in its stratum is measured from zero, to be safe.
        mean = earned / possible if len(clusters) > 1 else 0.0
        unbiased = len(clusters) / max(len(clusters) - 1, 1) * (1 - 1 / count)
        point = share / possible
        score += point * earned
        variance += unbiased * point**2 * sum((points - mean * most) ** 2 for points, most in clusters)
        squared_weights += point**2 * sum(most**2 for _, most in clusters)
    score = 1.0 if score > 1 - 1e-12 else score
    prior = PRIOR_CLUSTERS * squared_weights
    draws = min((score * (1 - score) + prior) / (variance + prior * squared_weights), MAX_GAIN / squared_weights)
    return wilson(score * draws, draws)


def _strata(suite: Suite, passed: Mapping[Unit, bool]) -> dict[str, list[tuple[int, int]]]:
    """For each cluster of each stratum, the points that it earned and those that it could."""
    members: dict[tuple[str, str], list[bool]] = {}
    for unit, good in passed.items():
        case = suite.cases[unit.case]
        members.setdefault((case.tags[suite.stratum_tag] if suite.stratum_tag else "", case.cluster), []).append(good)
    strata: dict[str, list[tuple[int, int]]] = {}
    for (stratum, _), found in members.items():
        strata.setdefault(stratum, []).append((all(found), 1) if suite.whole_clusters else (sum(found), len(found)))
    return strata
