"""Figures from reason characters are those that the suites compute from verdicts."""

import random

import numpy as np
import pytest

from tooluse1 import suites
from tooluse1.core.episodes import Verdict
from tooluse1.core.errors import InputError
from tooluse1.stats.formulas import holm
from tooluse1.stats.paired import compare, differences
from tooluse1.stats.ranks import rank_ranges
from tooluse1.stats.scores import Scale, characters, clustered_interval, passes
from tooluse1.stats.tallies import metrics


def random_verdicts(suite, seed):
    rng, verdicts = random.Random(seed), {}
    passing = [code for code, reason in suite.reasons.items() if reason.passed]
    counts = dict.fromkeys(("predictions", "ground_truths", "matches", "actions", "valid_actions", "bad_actions"), 1)
    for unit in suite.units():
        code = rng.choice(passing if rng.random() < 0.5 else list(suite.reasons))
        details = {"success": code in passing, "strict_success": code == "success", "f1_counts": [1] * 6}
        details |= counts | {"turns": [{"capped": False, "error": None}]}
        verdicts[unit] = Verdict(code in passing, code, "", details)
    return verdicts


def test_any_subset_scores_as_summarise_does(suite):
    runs = [random_verdicts(suite, seed) for seed in range(3)]
    chars = characters(suite, ["".join(suite.reasons[v.reason].char for v in run.values()) for run in runs])
    every, rng = suite.units(), random.Random(0)
    tagged = [[unit for unit in every if unit.case in set(ids)] for ids in list(suite.subsets().values())[:3]]
    assert suite.tallies()
    for units in (every, *tagged, *(rng.sample(every, size) for size in (1, 2, 9, 60, len(every) // 2))):
        found, rates = Scale(suite, units).scores(passes(suite, chars)), metrics(suite, chars, units)
        for index, run in enumerate(runs):
            expected = suite.summarise({unit: run[unit] for unit in units}).overall
            assert (found.passed[index], found.total) == (expected.passed, expected.total)
            assert (found.score[index], found.low[index], found.high[index]) == pytest.approx(
                (expected.score, *expected.interval), abs=1e-12
            )
            assert found.clustered_low[index] <= found.score[index] <= found.clustered_high[index]
            counted = {key: None if values is None else values[index] for key, values in rates.items()}
            assert counted == pytest.approx({key: expected.metrics[key] for key in rates})


def test_the_ends_are_exact_and_no_rows_are_no_trouble(suite):
    scale, width = Scale(suite), len(suite.units())
    found = scale.scores(np.array([[False] * width, [True] * width]))
    assert (found.score.tolist(), found.clustered_low[0], found.clustered_high[1]) == ([0, 1], 0, 1)
    assert 0 < found.clustered_high[0] < 0.05
    assert len(scale.scores(passes(suite, characters(suite, []))).score) == 0
    with pytest.raises(InputError, match="No case"):
        Scale(suite, [])


def test_rows_with_fewer_protocols_or_damaged_characters_keep_their_columns():
    suite = suites.load()
    reasons = ["P" * 188 + "n" * 188, "P" * 5, "é" * 564]
    chars = characters(suite, reasons, [{"plain": 0, "xml": 1}, suite.protocols, suite.protocols])
    assert bytes(chars[0]) == b"\0" * 188 + b"P" * 188 + b"n" * 188
    assert passes(suite, chars).sum(axis=1).tolist() == [188, 0, 0]


def test_each_axis_accounts_for_the_whole_difference(suite):
    a, b = ({unit: v.passed for unit, v in random_verdicts(suite, seed).items()} for seed in (1, 2))
    for unit in random.Random(0).sample(list(b), 20):
        del b[unit]
    found = compare(suite, a, b)
    assert (found.only_a, found.only_b, found.units) == (20, 0, len(b))
    assert found.difference == pytest.approx(found.score_b - found.score_a)
    assert {(one.case, one.protocol) for one in found.cases} == {unit for unit in b if a[unit] != b[unit]}
    assert found.breakdowns
    for parts in found.breakdowns.values():
        assert sum(part.contribution for part in parts.values()) == pytest.approx(found.difference)


def test_rank_ranges_follow_the_pairwise_comparisons(suite):
    rng, scale = np.random.default_rng(4), Scale(suite)
    luck = rng.random(len(suite.units()))
    # Half of the rows nest, so that neighbours differ in a few cases only, and all one way.
    nested = luck < np.linspace(0.4, 0.6, 20)[:, None]
    passed = np.vstack([nested, rng.random((20, len(luck))) < np.linspace(0.1, 0.9, 20)[:, None]])
    expected = []
    for index, row in enumerate(passed):
        rivals = np.delete(passed, index, axis=0)
        found = differences(scale, np.broadcast_to(row, rivals.shape), rivals)
        lead = found.difference[holm(found.p_value)]
        expected.append((1 + (lead > 0).sum(), 40 - (lead < 0).sum()))
    assert rank_ranges(scale, passed, range(40)) == expected
    assert len(set(expected)) > 5
    assert rank_ranges(scale, passed, [30, 2]) == [expected[30], expected[2]]


def test_rank_ranges_of_one_row_of_equals_and_of_rows_far_apart():
    scale, rng = Scale(suites.load()), np.random.default_rng(5)
    equals = rng.random((1500, 564)) < 0.5
    assert rank_ranges(scale, equals[:1], [0]) == [(1, 1)]
    assert rank_ranges(scale, equals[:0], []) == []
    assert np.mean([found == (1, 1500) for found in rank_ranges(scale, equals, range(130))]) > 0.9
    apart = rng.random((3, 564)) < np.array([[0.9], [0.5], [0.1]])
    assert rank_ranges(scale, apart[[0, 1, 1, 2]], range(4)) == [(1, 1), (2, 3), (2, 3), (4, 4)]


def test_one_runs_clustered_interval_is_the_boards(suite):
    every, rng = suite.units(), random.Random(0)
    for units in (every, *(rng.sample(every, size) for size in (1, 2, 9, 60))):
        for rate in (0, 0.1, 0.6, 1):
            passed = {unit: rng.random() < rate for unit in units}
            found = Scale(suite, units).scores(np.array([[passed.get(unit, False) for unit in every]]))
            expected = found.clustered_low[0], found.clustered_high[0]
            assert clustered_interval(suite, passed) == pytest.approx(expected, abs=1e-6)
