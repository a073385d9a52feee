"""`--repeats`, and `run` as a gate."""

import json
from collections import Counter
from xml.etree import ElementTree

import pytest

import tooluse1
from tests.support.own_suite import calls, tool
from tooluse1.client.checks import check_files
from tooluse1.core.errors import InputError, ToolUseError

FAILURES = {"steady": 0, "flaky": 2, "broken": 4}
CASES = [{"id": name, "user": name, "expect": {"calls": [{"name": "refund"}]}} for name in FAILURES]
SUITE = {"name": "desk", "tools": [tool("refund")], "cases": CASES}


class Model(tooluse1.SequentialBackend):
    def __init__(self):
        super().__init__("example/model")
        self.asked = Counter()

    def reply(self, request):
        name = request.messages[-1]["content"]
        self.asked[name] += 1
        return tooluse1.Reply("No." if self.asked[name] <= FAILURES[name] else calls("refund"), "stop")


def evaluate(**settings):
    return tooluse1.evaluate(Model(), SUITE, progress=False, **settings)


def test_repeats_give_pass_k_and_the_flaky_cases_from_the_file_alone(cli, tmp_path):
    path = evaluate(repeats=4, temperature=0.7).save(tmp_path / "run.json")
    run = tooluse1.load_results(path)
    assert (len(run.cases), run.score) == (12, 0.5)
    assert run.reliability.pass_k == pytest.approx([1 / 2, (1 + 1 / 6) / 3, 1 / 3, 1 / 3])
    assert run.reliability.flaky == [{"case": "flaky", "protocol": "native", "passed": 2}]
    assert json.loads(cli("grade", path, "--json").out)["reliability"]["repeats"] == 4
    assert "1 flaky: flaky in native (2/4)" in cli("grade", path).out
    assert "(pass^4) on 33.3%" in run.report(tmp_path / "run.html").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="without --repeats"):
        check_files([path])


def test_repeats_of_the_same_answers_do_not_narrow_the_interval():
    class Steady(tooluse1.SequentialBackend):
        def reply(self, request):
            return tooluse1.Reply("I cannot.", "stop")

    once, often = (tooluse1.evaluate(Steady("a/b"), protocol="json", repeats=k, progress=False) for k in (1, 5))
    assert 0 < once.score == often.score
    assert often.clustered_interval == pytest.approx(once.clustered_interval, abs=0.005)
    assert tooluse1.compare(often, often).clusters == 188
    with pytest.raises(InputError, match="same --repeats"):
        tooluse1.compare(once, often)


def test_a_run_resumes_with_the_same_repeats_only(tmp_path):
    path = tmp_path / "run.json"
    evaluate(repeats=2, limit=1, output=path)
    for other in (None, 3):
        with pytest.raises(InputError, match="--repeats was"):
            evaluate(repeats=other, output=path, resume=True)
    assert len(evaluate(repeats=2, output=path, resume=True).cases) == 6


def test_a_threshold_is_checked_before_the_model_is_asked_and_a_failed_gate_keeps_the_run(tmp_path):
    model = Model()
    for rule in (90, "tool:unknown=0.5"):
        with pytest.raises(InputError, match="--fail-under"):
            tooluse1.evaluate(model, SUITE, fail_under=rule)
    assert not model.asked
    assert evaluate(fail_under=0.3).score == pytest.approx(1 / 3)
    with pytest.raises(ToolUseError, match="under 50%") as failed:
        evaluate(fail_under="tool:refund=0.5", junit=tmp_path / "junit.xml")
    assert len(failed.value.partial.cases) == 3
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "3"
