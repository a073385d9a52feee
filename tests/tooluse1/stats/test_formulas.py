"""The formulas against scipy, and the intervals against simulation."""

import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.coverage import TARGET, Scenario, simulate
from tooluse1 import suites
from tooluse1.core.scoring import Z_95, Unit, wilson_bounds
from tooluse1.stats import wilson
from tooluse1.stats.formulas import holm, tango_bounds
from tooluse1.stats.paired import compare, differences
from tooluse1.stats.scores import Scale

SUITE = suites.load()
CASES = list(SUITE.cases)


def discordant(gains, losses, protocols=("json",)):
    """A comparison in which B alone passes `gains` cases and A alone `losses`, in each of these protocols."""
    a = {Unit(case, name): not index < gains for name in protocols for index, case in enumerate(CASES)}
    b = {
        Unit(case, name): not gains <= index < gains + losses for name in protocols for index, case in enumerate(CASES)
    }
    return compare(SUITE, a, b, breakdowns=False)


@pytest.mark.parametrize(("passed", "total"), [(0, 10), (1, 78), (98, 564), (563, 564), (20, 20)])
def test_wilson_is_scipys(passed, total):
    expected = tuple(stats.binomtest(passed, total).proportion_ci(method="wilson"))
    assert wilson(passed, total) == pytest.approx(expected, abs=1e-12)
    assert np.concatenate(wilson_bounds(np.array([passed / total]), total)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("gains", "losses"), [(12, 3), (5, 20), (40, 40), (90, 60), (30, 0)])
def test_one_protocol_gives_mcnemars_test_and_copies_of_it_add_nothing(gains, losses):
    found = discordant(gains, losses)
    assert found.p_value == pytest.approx(stats.chisquare([gains, losses]).pvalue, rel=1e-4)
    tripled = discordant(gains, losses, SUITE.protocols)
    assert (tripled.p_value, *tripled.interval) == pytest.approx((found.p_value, *found.interval), rel=1e-4)


@pytest.mark.parametrize(("gains", "losses", "pairs"), [(12, 3, 78), (1, 9, 30), (40, 35, 188), (7, 1, 21)])
def test_tangos_bounds_are_where_the_score_test_turns(gains, losses, pairs):
    """The constrained likelihood is maximised numerically here, and by a closed form there."""

    def z(delta):
        def cost(lose):
            shares = [lose + delta, lose, 1 - 2 * lose - delta]
            return -stats.multinomial.logpmf([gains, losses, pairs - gains - losses], pairs, shares)

        bounds = max(0, -delta), (1 - delta) / 2
        lose = optimize.minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-10}).x
        return (gains - losses - pairs * delta) / np.sqrt(pairs * (2 * lose + delta * (1 - delta)))

    low, high = tango_bounds(*(np.array([value / pairs]) for value in (gains - losses, gains + losses, pairs**2)))
    assert (z(low.item()), z(high.item())) == pytest.approx((Z_95, -Z_95), abs=1e-5)


def test_correlated_protocols_agree_with_scipys_tests_on_case_means():
    rng = np.random.default_rng(1)
    ease = rng.beta(0.5, 0.5, len(CASES))
    a, b = (rng.random((3, len(CASES))) < np.clip(ease + lift, 0, 1) for lift in (0, 0.04))
    found = differences(Scale(SUITE), a.reshape(1, -1), b.reshape(1, -1))
    paired = stats.ttest_rel(b.mean(axis=0), a.mean(axis=0))
    assert (found.low.item(), found.high.item()) == pytest.approx(tuple(paired.confidence_interval()), abs=0.002)
    assert found.p_value.item() == pytest.approx(paired.pvalue, abs=0.01)
    scores = Scale(SUITE).scores(a.reshape(1, -1))
    alone = stats.ttest_1samp(a.mean(axis=0), 0).confidence_interval()
    assert (scores.clustered_low.item(), scores.clustered_high.item()) == pytest.approx(tuple(alone), abs=0.002)


def test_identical_runs_leave_room_for_a_small_difference():
    found = discordant(0, 0, SUITE.protocols)
    assert (found.difference, found.p_value, found.cases, found.verdict) == (0, 1, [], "no_difference")
    assert found.interval == pytest.approx((-wilson(0, 188)[1], wilson(0, 188)[1]))
    assert found.detectable == pytest.approx(7.85 / 188, rel=1e-3)


@pytest.mark.parametrize("losses", range(1, 8))
def test_a_few_cases_all_one_way_get_the_exact_sign_test(losses):
    found = discordant(0, losses, SUITE.protocols)
    assert found.p_value == pytest.approx(stats.binomtest(0, losses).pvalue)
    assert found.verdict == ("worse" if losses >= 6 else "no_difference")


def test_the_interval_leaves_out_zero_exactly_when_the_test_is_significant(suite):
    rng = np.random.default_rng(2)
    units = suite.units()
    for size in (1, 7, 40, len(units)):
        scale = Scale(suite, [units[index] for index in rng.permutation(len(units))[:size]])
        a = rng.random((400, len(units))) < rng.random((400, 1))
        b = np.where(rng.random(a.shape) < rng.random((400, 1)) ** 4, rng.random(a.shape) < rng.random((400, 1)), a)
        a[0], b[0], a[1], b[1] = True, False, False, True
        found, mirrored = differences(scale, a, b), differences(scale, b, a)
        assert np.array_equal(found.p_value < 0.05, (found.low > 0) | (found.high < 0))
        assert np.all((found.low >= -1) & (found.low <= found.difference) & (found.difference <= found.high))
        assert np.all((found.low < found.high) & (found.detectable > 0) & (found.detectable <= 1))
        assert np.allclose([found.low, found.p_value], [-mirrored.high, mirrored.p_value])


def test_the_detectable_difference_is_found_four_times_in_five():
    rng, scale = np.random.default_rng(3), Scale(SUITE)
    detectable = discordant(20, 20, SUITE.protocols).detectable
    shares = [20 / 188 + detectable / 2, 20 / 188 - detectable / 2, 148 / 188]
    outcome = np.tile(rng.choice(3, (2000, 188), p=shares), 3)
    assert np.mean(differences(scale, outcome == 1, outcome == 0).p_value < 0.05) == pytest.approx(0.8, abs=0.035)


def test_holm_steps_down_and_stops_at_the_first_test_that_fails():
    p_values = np.array([[0.04, 0.012, 0.016, 0.03], [0.04, 0.012, 0.016, 0.02], [0.013, 0.013, 0.013, 0.013]])
    assert holm(p_values).tolist() == [[False, True, True, False], [True] * 4, [False] * 4]


@pytest.mark.parametrize("scenario", [Scenario(0.5, 0.5, 0.9, 0.5), Scenario(0.8, 0.9, 0.6, 0.5)])
def test_the_intervals_cover_93_to_97_percent(suite, scenario):
    found = simulate(suite, scenario, trials=2500)
    assert TARGET[0] <= found.clustered <= TARGET[1]
    assert TARGET[0] <= found.difference <= TARGET[1]
    if len(suite.protocols) > 1:
        assert found.wilson < TARGET[0], "the simulated protocols are not correlated"
