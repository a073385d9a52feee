"""Every value that the official code gave for the scripted outputs in ../shared."""

import hashlib
import json

import pytest

from tooluse1.core.episodes import Verdict, play_recorded
from tooluse1.suites.acebench.rollout import Rollout
from tooluse1.suites.acebench.worlds import ERROR


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def said(row, party):
    return [message["text"] for message in row["messages"] if message["from"] == party]


def test_prompts(suite, language, reference):
    rows = reference("prompts", language.code)
    assert len(rows) == len(suite.cases) - 50
    for row in rows:
        request = next(suite.play(row["id"], "python"))
        assert [message["role"] for message in request.messages] == ["system", "user"]
        assert sha256("\n".join(message["content"] for message in request.messages)) == row["sha256"], row["id"]
        assert (request.max_new_tokens, request.tools) == (1200, ())


def test_verdicts(suite, language, reference):
    rows = reference("verdicts", language.code)
    assert len(rows) == {"en": 1974, "zh": 1987}[language.code]
    verdicts = [(row, suite.grade(row["id"], [row["output"]])) for row in rows]
    assert [(row["id"], row["kind"]) for row, verdict in verdicts if verdict.passed != row["valid"]] == []
    assert all(verdict.details["strict"] for row, verdict in verdicts if row["kind"].startswith("gold"))
    loopholes = {"bool_flipped", "int_changed", "float_changed", "string_extended", "nested_int_times_ten"}
    assert {verdict.reason for row, verdict in verdicts if row["kind"] in loopholes} == {"official_only"}
    respelt = {"arguments_reordered", "parallel_reversed", "json_values", "multiline", "int_as_float", "bool_lowercase"}
    assert {verdict.reason for row, verdict in verdicts if row["kind"] in respelt} == {"correct"}


def test_rollout_verdicts(suite, language, reference):
    rows = reference("rollouts", language.code)
    assert len(rows) > 400
    for row in rows:
        verdict = suite.grade(row["id"], said(row, "agent"), user_outputs=said(row, "user"))
        assert verdict.passed == row["valid"], (row["id"], row["kind"])
        assert round(verdict.details["process_acc"], 3) == row["process_accuracy"], (row["id"], row["kind"])


def test_rollout_replies_states_and_prompts(suite, language, reference):
    for row in reference("rollouts", language.code):
        where = (row["id"], row["kind"])
        rollout = Rollout(language, language.cases[row["id"]], 40)
        played = play_recorded(rollout.play(), said(row, "agent"), said(row, "user"))
        assert sha256(json.dumps(rollout.world.end_state(), sort_keys=True)) == row["state_sha256"], where

        parties = {"Agent": "agent", "Simulated user": "user", "Execution": "execution"}
        panels = [panel for panel in suite.present(suite.unit(row["id"]), played) if panel.title in parties]
        for panel, message in zip(panels, row["messages"], strict=True):
            assert parties[panel.title] == message["from"], where
            assert ERROR in panel.text if message.get("raised") else panel.text == message["text"], where

        assert {exchange.request.max_new_tokens for exchange in played.exchanges} == {1000}
        last = {exchange.request.speaker: exchange.request.messages for exchange in played.exchanges}
        if row["agent_prompt_sha256"]:
            assert sha256("\n".join(m["content"] for m in last["model"])) == row["agent_prompt_sha256"], where
        if row["user_prompt_sha256"]:
            chat = "\n".join(f"{m['role']}:{m['content']}" for m in last["user"])
            assert sha256(chat) == row["user_prompt_sha256"], where


@pytest.fixture
def aggregation(shared):
    return json.loads((shared / "suites/acebench/reference/aggregation.json").read_bytes())


def summarised(suite, aggregation, categories):
    return suite.summarise(
        {
            suite.unit(row["id"]): Verdict(
                row["valid"],
                "correct" if row["valid"] else "wrong_value",
                "",
                {"process_acc": row["process"]} if "process" in row else {},
            )
            for category in categories
            for row in aggregation["rows"][category]
        }
    )


def scores(summary, axis):
    return {name: figures.score for name, figures in summary.breakdowns[axis].items()}


@pytest.mark.parametrize(("rule", "tolerance"), [("renormalised", 1e-12), ("official", 0.002)])
def test_aggregates(english, aggregation, rule, tolerance):
    summary, expected = summarised(english, aggregation, aggregation["rows"]), aggregation[rule]
    assert summary.overall.score == pytest.approx(expected["overall"], abs=tolerance)
    assert scores(summary, "group") == pytest.approx(expected["groups"], abs=tolerance)
    assert {name: summary.overall.metrics[name.lower()] for name in expected["groups"]} == scores(summary, "group")
    assert summary.breakdowns["category"].keys() == expected["categories"].keys()
    for category, figures in expected["categories"].items():
        metrics = summary.breakdowns["category"][category].metrics
        assert metrics["accuracy"] == pytest.approx(figures["accuracy"], abs=tolerance)
        assert metrics["process_acc"] == pytest.approx(figures.get("process_accuracy"), abs=tolerance)


def test_a_partial_run_is_renormalised(english, aggregation):
    partial = aggregation["partial_run"]
    summary = summarised(english, aggregation, partial["categories"])
    assert summary.overall.score == pytest.approx(partial["renormalised"]["overall"], abs=1e-12)
    assert scores(summary, "group") == pytest.approx(partial["renormalised"]["groups"], abs=1e-12)
    assert summary.overall.metrics["agent"] is None
