"""Parity with the official code's outputs."""

import hashlib
import json
from collections import Counter

import pytest

from tests.tooluse1.suites.tooltalk.helpers import row_outputs
from tooluse1 import suites
from tooluse1.suites.tooltalk import prompts, summary
from tooluse1.suites.tooltalk.execution import execute, world_before
from tooluse1.suites.tooltalk.similarity import DistilBert
from tooluse1.suites.tooltalk.suite import ToolTalk


@pytest.fixture(scope="module")
def graded(reference):
    table = {(a, b): cosine for row in reference for a, b, cosine in row["similarities"]}
    suite = ToolTalk(similarity=lambda a, b: table[a, b])
    return [(row, suite.grade(row["conversation"], row_outputs(row))) for row in reference]


def assert_official(row, verdict):
    assert verdict.passed == row["metrics"]["success"], row["id"]
    assert {key: verdict.details[key] for key in row["metrics"]} == pytest.approx(row["metrics"], abs=1e-9), row["id"]
    assert verdict.details["error_types"] == row["error_types"], row["id"]


def test_counts_flags_and_error_types(graded):
    for row, verdict in graded:
        assert_official(row, verdict)
        turns = verdict.details["turns"]
        assert [turn["gold_matched"] for turn in turns] == row["gold_matched"], row["id"]
        assert [[(c["match"], c["bad_action"]) for c in turn["calls"]] for turn in turns] == [
            [(c["match"], c["bad_action"]) for c in turn] for turn in row["results"]
        ], row["id"]


def test_every_tool_reply(suite, reference):
    for row in reference:
        for index, (calls, results) in enumerate(zip(row["turns"], row["results"], strict=True)):
            world = world_before(suite.data, suite.data.conversations[row["conversation"]], index)
            steps = [execute(suite.data, world, call["tool"], call["arguments"]) for call in calls]
            # As text, since the order of keys reaches the model.
            assert [(json.dumps(step.response), step.exception is None) for step in steps] == [
                (json.dumps(result["response"]), result["exception"] is None) for result in results
            ], row["id"]


def test_figures_pool_the_counts(graded):
    groups = {name: [v.details for row, v in graded if row["subset"] == name] for name in ("easy", "hard")}
    metrics = summary.detail_metrics(groups)
    assert [sum(one["success"] for one in group) for group in groups.values()] == [99, 278]
    expected = {
        "easy_precision": 124 / 470,
        "hard_recall": 2204 / 2426,
        "hard_incorrect_action_rate": 89 / 1607,
        "precision": (124 + 2204) / (470 + 2484),
    }
    assert {key: metrics[key] for key in expected} == pytest.approx(expected)


def test_strict_success_by_kind_of_script(graded):
    strict = Counter(row["kind"] for row, verdict in graded if verdict.details["strict_success"])
    assert (strict["oracle"], strict["extra_lookup"], strict["paraphrased_text"]) == (78, 48, 44)
    assert strict["wrong_receiver"] == 0
    assert all(verdict.passed for _, verdict in graded if verdict.details["strict_success"])


@pytest.mark.parametrize(
    ("documented", "digest"),
    [
        (True, "02c029df736a9bbcf0d82e8ecd5856351f2825b007466300bb1cacf188761107"),
        (False, "816202b7df7ba12da4dd8c07d23aa25eaa0a9e23c5a8292276b1e47f1925d4e6"),
    ],
)
def test_native_tools_are_upstreams_but_for_the_place_of_required(suite, documented, digest):
    documents = [tool["function"] for tool in prompts.native_tools(suite.data, documented)]
    for document in documents:
        document["required"] = document["parameters"].pop("required")
    assert hashlib.sha256(json.dumps(documents).encode()).hexdigest() == digest


@pytest.mark.model
def test_the_real_model_gives_the_official_cosines(shared):
    lines = (shared / "suites/tooltalk/reference/similarity.jsonl").read_text(encoding="utf-8").splitlines()
    similarity = DistilBert()
    try:
        for row in map(json.loads, lines):
            assert similarity(row["a"], row["b"]) == pytest.approx(row["cosine"], abs=1e-4), row["a"]
        assert similarity("word " * 511, "word") == 0
        assert 0 < similarity("half a pair \ud800", "half a pair") <= 1
    finally:
        similarity.close()


@pytest.mark.model
def test_the_registered_suite_matches_paraphrases_with_the_real_model(reference):
    for row in [row for row in reference if row["kind"] == "paraphrased_text"][:5]:
        assert_official(row, suites.load("tooltalk").grade(row["conversation"], row_outputs(row)))
