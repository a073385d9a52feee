import json
from pathlib import Path

import pytest

from tests.support.results import make_results
from tooluse1 import suites


def write(name, results):
    Path(name).write_text(json.dumps(results), encoding="utf-8")
    return name


@pytest.fixture
def files(cli):
    rates = {"a.json": 0.3, "like.json": 0.31, "worse.json": 0.5, "better.json": 0.1}
    return [write(name, make_results(name, wrong=wrong, seed=seed)) for seed, (name, wrong) in enumerate(rates.items())]


def test_each_file_is_compared_with_the_first(cli, files):
    done = cli("compare", *files, "--json")
    found = done.json["comparisons"]
    assert (done.status, done.json["a"]["model"]) == (0, "a.json")
    assert [one["verdict"] for one in found] == ["no_difference", "worse", "better"]
    assert [one["difference"] for one in found] == pytest.approx([-0.01, -0.2, 0.2], abs=0.002)
    assert sum(case["b"] - case["a"] for case in found[1]["cases"]) == round(found[1]["difference"] * 564)


@pytest.mark.parametrize(("others", "status"), [("like better a", 0), ("better worse", 1)])
def test_only_a_significant_loss_fails_the_guard(cli, files, others, status):
    done = cli("compare", "a.json", *(f"{name}.json" for name in others.split()), "--details", "--fail-if-worse")
    assert done.status == status
    assert ("B is significantly worse than A: -20.0 points" in done.out) == ("worse.json" in done.err) == status
    assert "partial" not in done.out


def test_partial_files_compare_on_what_they_share_and_say_so(cli, files):
    part = make_results("line\nbreak\x1b[2J", wrong=0.5, protocols=["xml"])
    write("part.json", part | {"records": part["records"][:100]})
    shown = cli("compare", "a.json", "part.json").out
    assert "share 100 of the 564 evaluations" in shown
    assert "line\\nbreak\\x1b[2J" in shown
    (found,) = cli("compare", "part.json", "a.json", "--json").json["comparisons"]
    assert (found["units"], found["only_a"], found["only_b"]) == (100, 0, 464)
    assert found["score_a"] == pytest.approx(cli("grade", "part.json", "--json").json["score"])


def test_files_that_cannot_be_compared_are_named(cli, shared):
    write("json.json", make_results(protocols=["json"]))
    write("xml.json", make_results(protocols=["xml"]))
    write("old.json", make_results() | {"suite": {"name": "tooluse1", "digest": "sha256:0"}})
    ace = suites.load("acebench-en")
    other = {"suite": {"name": ace.name, "digest": ace.digest}}
    write("ace.json", make_results() | other | {"records": [{"case": next(iter(ace.cases)), "outputs": ["No."]}]})
    codes = {"xml": "nothing_shared", "old": "wrong_digest", "ace": "different_suites", "absent": "unreadable_file"}
    for name, code in codes.items():
        done = cli("compare", "json.json", "json.json", f"{name}.json", "--json", "--fail-if-worse")
        assert (done.status, done.json["error"]) == (2, code)
        assert f"{name}.json" in done.err
    assert cli("compare", "json.json").status == 2
