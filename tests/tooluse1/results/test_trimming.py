"""Thinking models' files: the local commands read whatever `run` writes, and `trim` makes it fit a board."""

import gzip
import json
from pathlib import Path

import pytest

import tooluse1
from tests.support.chat_server import completion
from tests.support.results import make_results
from tooluse1.client.checks import check_files
from tooluse1.core.backend import Reply
from tooluse1.core.errors import InputError
from tooluse1.results import carried
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import Limits, read_results
from tooluse1.results.trimming import trim
from tooluse1.runner.sizes import SizeForecast
from tooluse1.verify import skip_reason

THOUGHT = "Хм, TOOL get_time | timezone=UTC? No. "


def trimmed(file, limits):
    raw = json.dumps(file, ensure_ascii=False).encode()
    before = grade_results(read_results(raw, Limits(2**26, 2**26)).results)
    after = grade_results(read_results(trim(raw, before, limits), limits).results)
    assert [verdict.reason for verdict in after.verdicts.values()] == [v.reason for v in before.verdicts.values()]
    return after.results


def test_a_reply_over_the_limit_is_announced_read_resumed_and_trimmed(cli, server):
    def run(*flags):
        settings = ["--thinking", "--max-new-tokens", 81920, "--protocol", "json", "-o", "out.json"]
        return cli("run", "--model", "m", "--base-url", server.url, *settings, *flags)

    server.answer = lambda body, number: completion(f"<think>{THOUGHT * 8000 * (number == 1)}</think>No.")
    first = run("--limit", 3)
    assert first.status == 0
    assert first.err.count("a board would refuse") == 1
    assert "`tooluse1 trim FILE`" in run("--resume").err

    score = tooluse1.load_results("out.json").score
    assert cli("grade", "out.json", "--json").json["score"] == score
    assert [cli(*words).status for words in (["report", "out.json"], ["compare", "out.json", "out.json"])] == [0, 0]
    with pytest.raises(InputError, match="tooluse1 trim"):
        check_files([Path("out.json")])

    original = Path("out.json").read_bytes()
    assert cli("trim", "out.json", "-o", "out.json").status == 2
    assert cli("trim", "out.json", "--json").json == {"output": "out.trimmed.json", "records_cut": 1, "score": score}
    assert Path("out.json").read_bytes() == original
    (checked,) = check_files([Path("out.trimmed.json")])
    assert "trim" in skip_reason(checked.graded.results)
    assert "already fits" in cli("trim", "out.trimmed.json").out


def test_a_large_file_is_foreseen_from_the_first_replies():
    forecast = SizeForecast(564)
    notices = [forecast.add(Reply("No.", "stop", reasoning="x" * 120 * 2**10)) for _ in range(8)]
    assert notices[:7] == [None] * 7
    assert "about 66" in notices[7]
    modest = SizeForecast(564)
    assert not any(modest.add(Reply("No.", "stop", reasoning="x" * 100_000)) for _ in range(20))


def test_trimming_thoughts_that_came_apart_leaves_the_outputs_whole():
    file = make_results(protocols=["json"], wrong=0.2)
    for record in file["records"]:
        record |= {"reasoning": [THOUGHT * 300], "token_ids": [[1, 2]]}
    results = trimmed(file, Limits(max_bytes=2**20))
    assert [record.outputs for record in results.records] == [record["outputs"] for record in file["records"]]
    assert (results.trimmed.records_cut, skip_reason(results)) == (0, None)


@pytest.mark.parametrize("frame", ["<think>{}</think>{}", "{}</think>{}", "<think>{}{}"])
def test_thoughts_in_the_text_are_cut_until_the_file_fits(frame):
    file = make_results(protocols=["json"], wrong=0.2)
    for record in file["records"]:
        record["outputs"] = [frame.format(THOUGHT * 300, record["outputs"][0])]
    assert trimmed(file, Limits(max_bytes=2**20)).trimmed.records_cut == 188


def test_an_output_is_never_cut_where_that_changes_its_verdict():
    file = make_results(protocols=["json"])
    record = file["records"][0]
    record["outputs"] = [f"{'Well. ' * 2000}{record['outputs'][0]}{' So.' * 3000}"]
    with pytest.raises(InputError, match=f"would change a verdict: {record['case']}"):
        trimmed(file, Limits(max_output_bytes=4096))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_local_file_may_be_larger_than_a_board_takes(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(carried, "DEFAULT_LIMITS", Limits(max_bytes=10_000))
    (tmp_path / "big").write_bytes(pack(json.dumps(make_results()).encode()))
    assert tooluse1.load_results(tmp_path / "big").score == 1


def test_an_archive_that_is_no_results_file_keeps_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(carried, "DEFAULT_LIMITS", Limits(max_bytes=10_000))
    (tmp_path / "bomb").write_bytes(gzip.compress(bytes(2**20)))
    with pytest.raises(InputError, match="larger than the limit"):
        tooluse1.load_results(tmp_path / "bomb")
