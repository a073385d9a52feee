import csv

import pytest

from tooluse1.core.episodes import Verdict
from tooluse1.stats.scores import clustered_interval

COLUMNS = {
    "data_non_live.csv": {
        "Python Simple AST": "simple_python",
        "Java Simple AST": "simple_java",
        "JavaScript Simple AST": "simple_javascript",
        "Multiple AST": "multiple",
        "Parallel AST": "parallel",
        "Parallel Multiple AST": "parallel_multiple",
        "Irrelevance Detection": "irrelevance",
    },
    "data_live.csv": {
        "Python Simple AST": "live_simple",
        "Python Multiple AST": "live_multiple",
        "Python Parallel AST": "live_parallel",
        "Python Parallel Multiple AST": "live_parallel_multiple",
        "Irrelevance Detection": "live_irrelevance",
        "Relevance Detection": "live_relevance",
    },
    "data_multi_turn.csv": {
        "Base": "multi_turn_base",
        "Miss Func": "multi_turn_miss_func",
        "Miss Param": "multi_turn_miss_param",
        "Long Context": "multi_turn_long_context",
    },
}
GROUPS = {
    "Non-Live AST Acc": "non_live",
    "Non-Live Simple AST": "simple",
    "Live Acc": "live",
    "Multi Turn Acc": "multi_turn",
    "Irrelevance Detection": "irrelevance",
    "Relevance Detection": "relevance",
}


def table(path):
    with path.open(encoding="utf-8") as file:
        return {row["Model"]: row for row in csv.DictReader(file)}


def percent(cell):
    return 0.0 if cell == "N/A" else float(cell.removesuffix("%"))


def test_the_official_tables_group_scores_follow_from_its_category_scores(bfcl, reference):
    tables = {name: table(reference / "board" / name) for name in COLUMNS}
    overall, weighting, cases = table(reference / "board" / "data_overall.csv"), bfcl.weighting, bfcl.subsets()
    assert len(overall) == 109
    for model, official in overall.items():
        passed = {}
        for name, columns in COLUMNS.items():
            for column, category in columns.items():
                count = round(percent(tables[name][model][column]) / 100 * len(cases[category]))
                passed[category] = count
        for column, key in GROUPS.items():
            categories = [category for category in passed if cases[category][0] in bfcl.tallies()[key][0].cases]
            strata = {}
            for category in categories:
                strata.setdefault(weighting.stratum(cases[category][0]), []).append(category)
            weights = bfcl.stratum_weights(strata)
            means = {name: sum(map(passed.get, own)) / sum(len(cases[c]) for c in own) for name, own in strata.items()}
            found = 100 * sum(weights[name] * means[name] for name in strata)
            assert found == pytest.approx(percent(official[column]), abs=0.01), (model, column)


def verdicts(bfcl, reason_of, subsets=()):
    reasons = {case: reason_of(bfcl.cases[case].tags) for case in bfcl.select(subsets, 4)}
    return {bfcl.unit(case): Verdict(bfcl.reasons[code].passed, code, "") for case, code in reasons.items()}


@pytest.mark.parametrize(
    ("right", "subsets", "score"),
    [
        ("multi_turn", (), 1 / 2),
        ("multi_turn_base", (), 1 / 8),
        ("simple_java", (), 1 / 6 / 4 / 3),
        ("live_simple", (), 1 / 6 * 258 / 1351),
        ("live_irrelevance", (), 1 / 12),
        ("relevance", (), 0),
        ("live", ["single_turn"], 1 / 3),
        ("relevance", ["relevance"], 1),
    ],
)
def test_the_official_weights_are_renormalised_over_what_ran(bfcl, right, subsets, score):
    found = verdicts(bfcl, lambda tags: "correct" if right in tags.values() else "no_call", subsets)
    assert bfcl.summarise(found).overall.score == pytest.approx(score)
    low, high = clustered_interval(bfcl, {unit: verdict.passed for unit, verdict in found.items()})
    assert low - 1e-9 <= score <= high + 1e-9


def test_the_strict_score_leaves_out_what_passes_only_officially(bfcl):
    found = verdicts(bfcl, lambda tags: "official_only" if tags["category"] == "irrelevance" else "correct")
    overall = bfcl.summarise(found).overall
    assert (overall.score, overall.metrics["strict_score"]) == pytest.approx((1, 11 / 12))
    assert (overall.metrics["irrelevance"], overall.metrics["strict_irrelevance"]) == (1, 0.5)


def test_a_limit_takes_that_many_of_each_category(bfcl):
    assert (len(bfcl.cases), len(bfcl.select(limit=5)), len(bfcl.select(["single_turn"]))) == (4441, 17 * 5, 3641)
