"""A native run against a prompted one."""

import pytest

import tooluse1
from tests.support.evidence import encoded, failing


@pytest.fixture
def files(tmp_path):
    """The prompted run fails translation in two protocols of three, and the native run fails no case."""
    runs = {
        "prompted": failing(lambda row, protocol: row["category"] == "translate" and protocol != "json"),
        "native": failing(lambda row, protocol: False, protocols=["native"]),
    }
    runs["part"] = runs["native"] | {"records": runs["native"]["records"][:20]}
    for name, results in runs.items():
        (tmp_path / name).write_bytes(encoded(results))
    return {name: tmp_path / name for name in runs}


def test_the_two_are_paired_by_case_in_either_order(files):
    found, swapped = (tooluse1.compare(files[a], files[b]) for a, b in (("prompted", "native"), ("native", "prompted")))
    scores = [tooluse1.load_results(files[name]).score for name in ("prompted", "native")]
    assert [found.score_a, found.score_b] == pytest.approx(scores)
    assert (found.native, found.verdict, found.clusters, found.only_a, found.only_b) == ("b", "better", 188, 0, 0)
    assert (swapped.native, swapped.difference, swapped.p_value) == ("a", -found.difference, found.p_value)
    assert found.breakdowns["protocol"]["json"]["difference"] == 0
    # A case counts once, however many protocols it is paired with.
    assert found.p_value >= 2 / 2 ** len({differing["case"] for differing in found.cases})


def test_the_command_says_so_and_counts_what_is_left_out(files, cli):
    whole = " ".join(cli("compare", files["native"], files["prompted"]).out.split())
    assert "A used native tool calling and B was prompted, so they are paired by case" in whole
    assert "partial" not in whole and "en-translate-01 in xml, plain" in whole
    part = " ".join(cli("compare", files["prompted"], files["part"]).out.split())
    assert "share 60 of the 564" in part and "Left out: 504 of A, 0 of B" in part
