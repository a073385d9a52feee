"""How often the 95% intervals hold the truth, by simulation on each suite's own clusters and weights.

    python -m benchmarks.coverage [--trials N] [--suite NAME]

A simulated model passes a unit when a normal variable falls below its threshold. The variable mixes the case's
difficulty, which all models share, this model's luck with the case, and its luck with the protocol or step. Each trial
draws new cases, and the truth follows from the thresholds. A last line resamples the cases of two bundled runs,
whose correlations are real. Exits 1 if a coverage is outside 93 to 97%.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from tooluse1 import suites
from tooluse1.core.paths import data_dir
from tooluse1.core.suite import Suite
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_file
from tooluse1.stats.formulas import ALPHA, Flags, Floats
from tooluse1.stats.paired import differences
from tooluse1.stats.scores import Scale

TARGET = (0.93, 0.97)


@dataclass(frozen=True, slots=True)
class Scenario:
    rate_a: float
    rate_b: float
    """About how often B passes a unit."""
    within: float
    """The latent correlation of one model's units in a cluster."""
    between: float
    """The share of that which the two models have in common."""


@dataclass(frozen=True, slots=True)
class Coverage:
    wilson: float
    clustered: float
    difference: float
    significant: float
    """How often the comparison found a difference: its false alarms if there is none, and otherwise its power."""


def scenarios() -> Iterator[Scenario]:
    rates = ((0.2, 0.2), (0.5, 0.5), (0.85, 0.85), (0.5, 0.55), (0.8, 0.9), (0.3, 0.7))
    for (a, b), (within, between) in product(rates, ((0.0, 0.0), (0.6, 0.5), (0.9, 0.5), (0.95, 0.9))):
        yield Scenario(a, b, within, between)


def simulate(suite: Suite, scenario: Scenario, trials: int, seed: int = 0) -> Coverage:
    rng, scale, units = np.random.default_rng(seed), Scale(suite), suite.units()
    clusters = (trials, len(scale.point))
    difficulty = rng.standard_normal(clusters, np.float32)

    def offsets(names: list[str], spread: float) -> Floats:
        kinds, index = np.unique(names, return_inverse=True)
        return np.asarray(rng.normal(0, spread, len(kinds))[index] * (len(kinds) > 1))

    # Some protocols and strata are harder than others, for all models and for each.
    strata = [suite.weighting.stratum(unit.case) for unit in units]
    protocols = [unit.protocol for unit in units]
    common = offsets(strata, 0.6) + offsets(protocols, 0.2)

    def play(rate: float, own: Floats | float) -> tuple[Flags, float]:
        threshold = special.ndtri(rate) + common + own
        luck = rng.standard_normal(clusters, np.float32)
        case = scenario.between**0.5 * difficulty + (1 - scenario.between) ** 0.5 * luck
        noise = rng.standard_normal((trials, len(units)), np.float32)
        latent = scenario.within**0.5 * case[:, scale.cluster_of] + (1 - scenario.within) ** 0.5 * noise
        return latent < threshold, _truth(suite, scale, threshold, scenario.within)

    a, true_a = play(scenario.rate_a, 0.0)
    equal = scenario.rate_a == scenario.rate_b
    b, true_b = play(scenario.rate_b, 0.0 if equal else offsets(strata, 0.3) + offsets(protocols, 0.2))
    return _coverage(scale, a, b, true_a, true_b)


def resample(trials: int) -> Coverage:
    files = [data_dir() / "results" / f"SmolLM2-{size}-Instruct.tooluse1.json" for size in ("135M", "360M")]
    runs = [grade_results(read_file(path).results) for path in files]
    suite = runs[0].suite
    a, b = (np.array([v.passed for v in run.verdicts.values()]).reshape(-1, len(suite.cases)) for run in runs)
    drawn = np.random.default_rng(0).integers(len(suite.cases), size=(trials, len(suite.cases)))
    return _coverage(Scale(suite), np.hstack(list(a[:, drawn])), np.hstack(list(b[:, drawn])), a.mean(), b.mean())


def _coverage(scale: Scale, a: Flags, b: Flags, true_a: float, true_b: float) -> Coverage:
    scores, found = scale.scores(b), differences(scale, a, b)

    def held(low: Floats, high: Floats, truth: float) -> float:
        return float(np.mean((low <= truth) & (truth <= high)))

    return Coverage(
        held(scores.low, scores.high, true_b),
        held(scores.clustered_low, scores.clustered_high, true_b),
        held(found.low, found.high, true_b - true_a),
        float(np.mean(found.p_value < ALPHA)),
    )


def _truth(suite: Suite, scale: Scale, threshold: Floats, within: float) -> float:
    """The expected score."""
    if not suite.whole_clusters:
        return float(special.ndtr(threshold) @ scale.unit_weights)
    # Every step has to pass. Steps are independent given the case's variable, which is integrated out.
    case = special.ndtri((np.arange(2000) + 0.5) / 2000)
    step = special.ndtr((threshold[:, None] - within**0.5 * case) / (1 - within) ** 0.5)
    whole = np.ones((len(scale.point), len(case)))
    np.multiply.at(whole, scale.cluster_of, step)
    return float(whole.mean(axis=1) @ scale.point)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument("--suite", choices=suites.NAMES, action="append")
    options = parser.parse_args()
    missed = 0
    print("suite        rate A  rate B  within  between   Wilson  clustered  difference  significant")
    for name in options.suite or suites.NAMES:
        for seed, one in enumerate(scenarios()):
            label = f"{name:12} {one.rate_a:6.2f} {one.rate_b:7.2f} {one.within:7.2f} {one.between:8.2f}"
            missed += _report(label, simulate(suites.load(name), one, options.trials, seed))
    missed += _report("the bundled runs, resampled", resample(options.trials))
    print(f"Scenarios outside {TARGET[0]:.0%} to {TARGET[1]:.0%}: {missed}.")
    sys.exit(1 if missed else 0)


def _report(label: str, found: Coverage) -> bool:
    missed = not all(TARGET[0] <= share <= TARGET[1] for share in (found.clustered, found.difference))
    figures = f"{found.wilson:8.1%} {found.clustered:10.1%} {found.difference:11.1%} {found.significant:12.1%}"
    print(f"{label:44} {figures}{'  outside the target' if missed else ''}", flush=True)
    return missed


if __name__ == "__main__":
    main()
