import random
import shlex
from dataclasses import replace

import pytest

from tests.support.evidence import HOSTILE, failing, graded, talk
from tests.support.results import corpus_rows, make_results
from tests.tooluse1.suites.tooltalk.helpers import call, gold_turns, script
from tooluse1.report import gaps
from tooluse1.report.commands import run_command
from tooluse1.report.findings import findings
from tooluse1.report.slices import heat_map, select


def found(results):
    return {finding.key: finding for finding in findings(graded(results))}


def test_a_perfect_run_has_no_findings():
    assert found(make_results()) == {}


def test_a_protocol_gap_gives_its_size_and_the_cases_lost():
    lost = {row["id"] for row in corpus_rows()[::4][:40]}
    gap = found(failing(lambda row, protocol: protocol == "xml" and row["id"] in lost))["protocol-xml"]
    assert gap.headline == "Loses 21 points in xml"
    assert set(gap.units) == {(case, "xml") for case in lost}


def test_a_few_lost_cases_are_no_gap():
    lost = {row["id"] for row in corpus_rows()[::40]}
    assert found(failing(lambda row, protocol: protocol == "xml" and row["id"] in lost)) == {}


def test_a_language_gap_is_found():
    lost = {row["id"] for row in corpus_rows()[::2] if row["lang"] == "ru"}
    gap = found(failing(lambda row, _: row["id"] in lost))["lang-ru"]
    assert gap.headline == f"Loses {round(100 * len(lost) / 74)} points in Russian"


def test_a_gap_that_comes_from_the_mix_of_categories_is_not_blamed_on_the_language():
    rows = {row["id"]: row for row in corpus_rows()}
    results = failing(lambda row, _: row["category"] == "negative")
    results["records"] = [
        record
        for record in results["records"]
        if rows[record["case"]]["lang"] == "en" or rows[record["case"]]["category"] in ("negative", "translate")
    ]
    scores = graded(results).summary.breakdowns["lang"]
    assert scores["ru"].score < scores["en"].score - 0.5
    assert "lang-ru" not in found(results)


def test_noise_is_seldom_called_a_gap():
    """Each case is as hard in every protocol and language. One axis may err one time in twenty."""
    right, wrong = graded(make_results()), graded(make_results(wrong=1.0))
    alarms, runs = 0, 30
    for seed in range(runs):
        draw = random.Random(seed)
        ease = {case: draw.betavariate(0.5, 0.5) for case in right.suite.cases}
        verdicts = {u: (right if draw.random() < ease[u.case] else wrong).verdicts[u] for u in right.verdicts}
        run = replace(right, verdicts=verdicts, summary=right.suite.summarise(verdicts))
        alarms += any(gaps.protocol_gaps(run)) + any(gaps.language_gaps(run)) + bool(gaps.weakest_category(run))
    assert alarms <= 3 * runs * gaps.LEVEL


def test_the_token_limit_is_blamed_on_stop_tokens_only_after_a_correct_call():
    results = make_results()
    twice, rambles, wrong = results["records"][:3]
    twice["outputs"] = [twice["outputs"][0] * 2]
    rambles["outputs"] = [rambles["outputs"][0] + " and so on"]
    wrong["outputs"] = ["Let me think"]
    for record in (twice, rambles, wrong):
        record["finish_reasons"] = ["length"]
    shown = found(results)
    assert shown["no-stop"].headline == "2 outputs ran to the token limit after a correct call"
    assert "1 of them failed" in shown["no-stop"].detail
    assert shown["token-limit"].units == [(wrong["case"], "json")]


@pytest.mark.parametrize(
    ("output", "headlines"),
    [
        ("No.", {"Never calls a tool"}),
        (call("get_time"), {"Always calls a tool", "Reaches for get_time when another tool is needed"}),
        ("", {"564 evaluations got an empty output"}),
        ('{"name": "calculator", "arguments": {', {"564 outputs could not be parsed as a call"}),
    ],
)
def test_a_run_with_one_answer_is_called_what_it_is(output, headlines):
    assert headlines <= {finding.headline for finding in found(failing(lambda *_: True, output)).values()}


def test_the_commonest_failure_is_named_once():
    wrong = failing(lambda row, _: row["category"] == "calculator", call("calculator", expression="0"))
    assert "commonest" not in found(wrong)
    wrong["records"][0]["outputs"] = ["No."]
    assert found(wrong)["commonest"].headline == "Most failures are of one kind: wrong arguments"


def test_one_call_is_enough_not_to_be_told_never():
    shown = found(failing(lambda row, _: row["id"] != "en-calculator-01", "No."))
    assert shown["no-call"].headline == "Often makes no call when one is needed"


def test_tooltalk_findings(tooltalk):
    turns = gold_turns(tooltalk, "SendMessage-easy")
    turns[-1] = [call("SendMessage", receiver="someone else", message="Other words.")]
    shown = found(talk({"SendMessage-easy": script(turns)}))
    assert {key: finding.units for key, finding in shown.items()} == {
        key: [("SendMessage-easy", "json")] for key in ("lenient", "similar")
    }
    mute = {name: ["No."] * len(gold_turns(tooltalk, name)) for name in tooltalk.cases}
    assert found(talk(mute))["no-call"].headline == "Never calls a tool"


def test_each_cell_of_the_heat_map_counts_the_cases_that_its_link_selects():
    results = make_results(wrong=0.4)
    results["records"] = results["records"][:200]
    run = graded(results)
    rows = heat_map(run).rows
    assert rows["category"]["translate"][1] is None
    cells = [cell for axis in rows.values() for row in axis.values() for cell in row if cell]
    assert len(cells) > 30
    for cell in cells:
        passed = [run.verdicts[unit].passed for unit in select(run.suite, run.verdicts, cell.filters)]
        assert (cell.figures.passed, cell.figures.total) == (sum(passed), len(passed))


def test_the_command_repeats_the_settings_and_holds_no_shell_syntax():
    local = {"backend": "transformers", "dtype": "float32", "thinking": True, "max_new_tokens": 900}
    results = make_results("org/m", protocols=["xml"], temperature=0.7, **local)
    results["model"]["revision"] = "abc"
    assert run_command(graded(results)) == (
        "tooluse1 run --model org/m --revision abc --dtype float32 --protocol xml --thinking --max-new-tokens 900 "
        "--output again.json"
    )
    for name in (HOSTILE, "a; echo b", "$(a)", "--help", "a\n"):
        command = run_command(graded(make_results(name, protocols=["xml"])))
        assert shlex.split(command)[2:6] == ["--model", "MODEL", "--base-url", "URL"]
