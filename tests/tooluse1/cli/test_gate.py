"""`compare` and `grade` as gates, on a user's own suite."""

import json
from xml.etree import ElementTree

import pytest

import tooluse1
from tests.support.own_suite import calls, tool

TOOLS = [tool("refund"), tool("orders")]
CASES = [
    {"id": f"{name}-{n}", "user": f"{name} {n}", "tags": {"area": "shop"}, "expect": {"calls": [{"name": name}]}}
    for name, count in (("refund", 16), ("orders", 48))
    for n in range(count)
]
SUITE = {"name": "desk", "tools": TOOLS, "system": "Help.", "cases": CASES}


class Model(tooluse1.SequentialBackend):
    def __init__(self, fails):
        super().__init__("example/model")
        self.fails = fails

    def reply(self, request):
        name, number = request.messages[-1]["content"].split()
        return tooluse1.Reply("<No>\0" if self.fails(name, int(number)) else calls(name), "stop")


@pytest.fixture
def save(tmp_path):
    def save(name, fails=lambda *_: False, suite=SUITE, **settings):
        return tooluse1.evaluate(Model(fails), suite, progress=False, **settings).save(tmp_path / f"{name}.json")

    return save


def cut(path, records):
    file = json.loads(path.read_bytes())
    path.write_text(json.dumps(file | {"records": file["records"][:records]}), encoding="utf-8")


def test_runs_of_an_edited_suite_compare_on_the_cases_that_they_share_and_say_what_differed(cli, save):
    edited = SUITE | {
        "system": "Help more.",
        "tools": [TOOLS[0] | {"description": "Reworded."}, TOOLS[1]],
        "cases": [CASES[0] | {"user": "orders 0"}, *CASES[1:-1], CASES[-1] | {"id": "new"}],
    }
    a, b = save("a", lambda name, _: name == "refund"), save("b", suite=edited)
    found = tooluse1.compare(a, b)
    assert (found.verdict, found.units, found.only_a, found.only_b, found.score_b) == ("better", 62, 2, 2, 1)
    assert found.breakdowns["tool"]["refund"]["difference"] == pytest.approx(1)
    assert (
        "B differs in the system prompt; the description of refund; cases edited, and so left out: refund-0; "
        "cases added: new; cases removed: orders-47."
    ) in cli("compare", a, b).out
    other = save("other", suite=SUITE | {"cases": [CASES[0] | {"id": "alone"}]})
    assert "No case has the same id" in cli("compare", a, other).err


def test_a_run_that_did_not_finish_its_own_selection_fails_every_gate(cli, save):
    a, b = save("a"), save("b", limit=20)
    gates = (["compare", a, b, "--fail-if-worse"], ["compare", b, a, "--margin", "1"], ["grade", b, "--fail-under", 0])
    assert [cli(*gate).status for gate in gates] == [0, 0, 0]
    cut(b, 9)
    for gate in gates:
        done = cli(*gate)
        assert done.status == 1 and "lacks 11 of its 20 evaluations" in done.err
    assert cli("compare", a, b).status == cli("grade", b).status == 0


@pytest.mark.parametrize(("cases", "status"), [(5, 0), (6, 1)])
def test_a_gate_that_could_never_trip_says_so(cli, save, cases, status):
    done = cli("compare", save("a"), save("b", lambda *_: True, limit=cases), "--fail-if-worse")
    assert (done.status, "too few cases to ever trip" in done.err) == (status, not status)


def test_one_tool_that_falls_is_caught_though_another_makes_up_for_it(cli, save):
    a = save("a", lambda name, n: name == "orders" and n < 8)
    b = save("b", lambda name, n: name == "refund" and n < 8)
    warned = cli("compare", a, b, "--fail-if-worse")
    assert warned.status == 0 and "significantly worse in tool: refund (100% to 50%)" in warned.err
    assert cli("compare", a, b, "--fail-if-part-worse").status == 1
    rules = {"0.875": 0, "0.88": 1, "tool:refund=0.6": 1, "refund=0.5": 0, "tool=0.6": 1, "area:shop=0.8": 0}
    assert {rule: cli("grade", b, "--fail-under", rule).status for rule in rules} == rules


def test_a_margin_asks_for_evidence_that_b_is_no_worse(cli, save):
    a, same, few = save("a"), save("same"), save("few", limit=5)
    assert [cli("compare", a, b, "--margin", "0.1").status for b in (same, few)] == [0, 1]
    assert cli("compare", a, same, "--margin", "5").status == 2


@pytest.mark.parametrize("rule", ["90", "nan", "high", "tool:refnud=0.5", "tool:orders=0.5"])
def test_a_threshold_that_could_not_be_checked_is_refused(cli, save, rule):
    done = cli("grade", save("a", limit=3), "--fail-under", rule)
    assert done.status == 2 and "--fail-under" in done.err


def test_junit_has_a_test_for_each_evaluation_and_each_check(cli, save, tmp_path):
    path = save("a", lambda _, n: n == 0, limit=4)
    cut(path, 3)
    assert cli("grade", path, "--fail-under", "0.5", "--junit", "out/junit.xml").status == 1
    root = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert [root.get(count) for count in ("tests", "failures", "errors")] == ["6", "2", "1"]
    assert root.find(".//testcase[@name='refund-0']/failure").text == "<No>\\u0000"
    assert cli("grade", path, "--junit", path).status == 2


def test_many_checkpoints_make_one_table_and_a_page(cli, save, tmp_path):
    files = [save(f"step-&{step}", lambda _, n, step=step: n >= step) for step in (1, 9, 48)]
    done = cli("compare", *files, "--output", "curve.html")
    rows = [line.split() for line in done.out.splitlines() if line.startswith("step-")]
    assert [(row[1], row[-1]) for row in rows][1:] == [("28.1%", "better"), ("100.0%", "better")]
    assert len(done.out.splitlines()) < 10
    page = (tmp_path / "curve.html").read_text(encoding="utf-8")
    assert page.count('class="interval"') == 3 and "step-&amp;9" in page
