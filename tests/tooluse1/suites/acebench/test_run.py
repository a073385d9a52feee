"""The harness on ACEBench, against a scripted server on loopback."""

import json

import pytest

from tests.support.chat_server import error
from tests.tooluse1.suites.acebench import scripted
from tooluse1.core.suite import PlayOptions


def key(messages):
    return tuple(message["content"] for message in messages)


@pytest.fixture(scope="module")
def script(english, reference):
    """The scripted reply to each prompt that a run with --limit 1 sends. Later tasks repeat these prompts."""
    records, replies = scripted.records(reference, "en"), {}
    for case in english.select(limit=1):
        record = records[case]
        played = english.transcript(
            english.unit(case), record["outputs"], record.get("user_outputs", ()), PlayOptions("u")
        )
        replies |= {key(turn.request.messages): turn.output for turn in played.exchanges}
    return replies


@pytest.fixture
def server(server, script, monkeypatch):
    for name in ("OPENAI_API_KEY", "TOOLUSE1_USER_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    server.answer = lambda body, number: script[key(body["messages"])]
    return server


@pytest.fixture
def cli(cli):
    def call(*arguments):
        finished = cli(*arguments, "--json")
        return finished.status, finished.json, finished.err

    return call


@pytest.fixture
def run(cli, server):
    common = ["--suite", "acebench-en", "--model", "agent", "--base-url", server.url, "--limit", "1", "-o", "r.json"]
    return lambda *more: cli("run", *common, *more)


def accuracies(summary):
    return {category: figures["score"] for category, figures in summary["breakdowns"]["category"].items()}


def test_a_run_with_a_simulator_regrades_to_the_same_figures(run, cli, server):
    status, summary, _ = run("--user-model", "simulator", "--user-base-url", server.url)
    assert (status, summary["score"], len(accuracies(summary))) == (0, 1, 17)
    limits = {(body["model"], body.get("max_tokens") or body["max_completion_tokens"]) for body in server.bodies}
    assert limits == {("agent", 1200), ("agent", 1000), ("simulator", 1000)}
    regraded = cli("grade", "r.json")[1]
    assert (regraded["metrics"], regraded["breakdowns"]) == (summary["metrics"], summary["breakdowns"])


def test_a_run_without_a_simulator_warns_and_scores_that_category_zero(run, server):
    status, summary, err = run("--subset", "AGENT")
    assert (status, accuracies(summary)) == (0, {"agent_multi_step": 1, "agent_multi_turn": 0})
    assert "No user simulator" in err
    assert {body["model"] for body in server.bodies} == {"agent"}


def test_a_run_resumes_in_the_middle_of_a_rollout(run, server):
    flags = ["--subset", "agent_multi_turn", "--user-model", "simulator", "--user-base-url", server.url]
    answer = server.answer
    server.answer = lambda body, number: answer(body, number) if number <= 3 else error(401, "The key has expired.")
    assert run(*flags, "--concurrency", "1")[0] != 0
    answered = {key(body["messages"]) for body in server.bodies[:3]}
    server.answer, server.bodies = answer, []
    status, summary, _ = run(*flags, "--resume")
    assert (status, summary["score"], summary["total"]) == (0, 1, 1)
    assert answered.isdisjoint(key(body["messages"]) for body in server.bodies)


def test_a_complete_file_is_ranked(suite, language, reference, cli, tmp_path):
    results = scripted.results(suite, scripted.records(reference, language.code))
    (tmp_path / "r.json").write_text(json.dumps(results), encoding="utf-8")
    status, summary, _ = cli("grade", "r.json")
    assert (status, summary["complete"], summary["division"]) == (0, True, "standard")
    assert summary["total"] - summary["passed"] == {"en": 29, "zh": 8}[language.code]
    assert (summary["metrics"]["agent"], summary["metrics"]["strict_accuracy"]) == (1, 1)
