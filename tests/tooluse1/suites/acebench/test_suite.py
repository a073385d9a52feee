"""Selection, intervals, the audit view and the selftest."""

from collections import Counter

import pytest

from tooluse1.core.errors import InputError
from tooluse1.core.suite import PlayOptions
from tooluse1.stats import wilson
from tooluse1.suites.acebench import questions, selftest


def test_sizes(suite, language):
    assert len(suite.cases) == {"en": 1023, "zh": 1017}[language.code]
    assert len({case.cluster for case in suite.cases.values()}) == 900
    assert len({reason.char for reason in suite.reasons.values()}) == len(suite.reasons)


def test_subsets(english):
    assert len(english.select(["ATOM"])) == 300
    assert len(english.select(["agent", "agent_multi_step", "special_irrelevant"])) == 100
    with pytest.raises(InputError, match="Choose from: ATOM"):
        english.select(["atoms"])


@pytest.mark.parametrize("limit", [1, 3, 7])
def test_a_limit_counts_per_category_and_keeps_dialogues_whole(suite, limit):
    kept = suite.select(limit=limit)
    dialogues = {suite.cases[case].cluster for case in kept}
    assert kept == [case.id for case in suite.cases.values() if case.cluster in dialogues]
    counts = Counter(suite.cases[case].tags["category"] for case in kept)
    assert len(counts) == 17
    for category, count in counts.items():
        assert limit <= count <= limit + 3 * category.startswith("normal_multi_turn")


def graded_gold(suite, language, subsets):
    return {
        suite.unit(case): suite.grade(case, [questions.gold_output(language.cases[case])])
        for case in suite.select(subsets)
    }


def test_the_interval_counts_dialogues_not_steps(suite, language):
    figures = suite.summarise(graded_gold(suite, language, ["normal_multi_turn_user_adjust"])).overall
    passed = {"en": 38, "zh": 49}[language.code]
    assert figures.total > 100
    assert (figures.score, figures.metrics["strict_accuracy"]) == (passed / 50, 1)
    assert figures.interval == pytest.approx(wilson(passed, 50))


def test_a_perfect_score_is_exactly_one(suite, language):
    figures = suite.summarise(graded_gold(suite, language, ["SPECIAL", "normal_atom_enum"])).overall
    assert figures.score == figures.interval[1] == 1
    assert 0.9 < figures.interval[0] < 1


def test_format_errors_are_counted_apart_from_wrong_calls(english):
    outputs = {f"normal_atom_bool_{n}": text for n, text in enumerate(["No.", "[f(x=1)]", "[]", None])}
    verdicts = {english.unit(case): english.grade(case, [text]) for case, text in outputs.items()}
    metrics = english.summarise(verdicts).overall.metrics
    assert (metrics["format_error_rate"], metrics["wrong_call_rate"]) == (0.25, 0.5)
    assert {metric.key for metric in english.metrics} <= metrics.keys()


def test_the_audit_shows_what_the_official_rule_let_through(english):
    unit = english.unit("normal_atom_bool_0")
    output = questions.gold_output(english._language.cases[unit.case]).replace("True", "False")
    panels = {panel.title: panel.text for panel in english.present(unit, english.transcript(unit, [output]))}
    assert panels["Raw output"] == output
    assert "false, expected true" in panels["Argument by argument, strictly compared"]
    assert "not towards strict accuracy" in panels["Official and strict rules differ"]


def test_another_turn_limit_is_not_ranked(english):
    assert english.unranked_reason(PlayOptions()) is None
    assert "10 turns" in english.unranked_reason(PlayOptions(max_dialog_turns=10))


def test_selftest_lists_the_gold_answers_that_the_official_code_fails(suite, language, reference):
    checks = suite.selftest()
    assert [check.name for check in checks if not check.ok] == []
    failing = {row["id"] for row in reference("verdicts", language.code) if row["kind"] == "gold" and not row["valid"]}
    assert set(checks[0].note.rstrip(".").partition(": ")[2].split(", ")) == failing


def test_selftest_notices_other_failures_of_the_same_number(english, monkeypatch):
    monkeypatch.setitem(selftest.FAILING_GOLD["en"], "normal_preference", "41")
    check = english.selftest()[0]
    assert not check.ok and "Not as expected: normal_preference_40, normal_preference_41" in check.note
