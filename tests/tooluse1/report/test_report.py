import gzip
import json
import re

import pytest

from tests.submissions.trust.test_fresh import play
from tests.support.evidence import HOSTILE, encoded, failing, talk, words
from tests.support.results import make_results
from tooluse1 import suites
from tooluse1.cli import main
from tooluse1.results.schema import FORMAT
from tooluse1.suites.tooluse1.fresh.selftest import honest


@pytest.fixture
def report(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(data, *flags, status=0, name="run.json"):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(SystemExit) as stop:
            main(["report", name, *flags])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def read(path):
    return path.read_text(encoding="utf-8")


def test_a_report_holds_every_case_as_text_and_names_no_other_file(report, tmp_path):
    results = failing(lambda row, _: row["lang"] == "ru", HOSTILE + "\ud800\x1b", HOSTILE, dtype=HOSTILE)
    printed = report(gzip.compress(encoded(results)), "--json", name="run.json.gz")
    assert json.loads(printed.out)["output"] == "run.html"
    page = read(tmp_path / "run.html")
    assert page.count('<details class="case"') == 564
    assert page.count("</script>") == 1 and "<img" not in page
    assert HOSTILE + "\ufffd\\u001b" in words(page)
    assert {link[0] for link in re.findall(r'href="([^"]*)"', page)} == {"#"}
    assert "url(" not in page and "@import" not in page


def test_a_partial_file_is_reported_as_such(report, tmp_path):
    results = make_results()
    results["records"] = [results["records"][0], results["records"][200]]
    assert "Wrote out" in report(encoded(results), "--output", "out/page.html").out
    page = read(tmp_path / "out/page.html")
    assert "The file is incomplete" in page and page.count('<details class="case"') == 2


def test_a_run_on_fresh_cases_shows_its_own_cases_and_seed(report, tmp_path):
    twins = suites.load().fresh(7)
    report(play(honest, twins, protocols=["json"]))
    text = words(read(tmp_path / "run.html"))
    assert twins.corpus.cases[0].user in text and "--variant-seed 7" in text


@pytest.mark.parametrize("name", ["acebench-en", "acebench-zh"])
def test_acebench(report, tmp_path, shared, name):
    suite = suites.load(name)
    turns = {"agent_multi_turn": 0, "agent_multi_step": 20}
    cases = [suite.cases[case] for case in suite.select(limit=1)]
    results = {
        "format": FORMAT,
        "suite": {"name": name, "digest": suite.digest},
        "model": {"id": "org/model"},
        "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 1200},
        "records": [{"case": case.id, "outputs": ["No."] * turns.get(case.tags["category"], 1)} for case in cases],
    }
    printed = report(encoded(results)).out
    assert "could not be parsed as a call" in printed and "1 agent task had no user simulator" in printed
    assert all(case.id in read(tmp_path / "run.html") for case in cases)


def test_tooltalk(report, tmp_path, tooltalk):
    report(encoded(talk()))
    page = read(tmp_path / "run.html")
    assert page.count('<details class="case"') == 78 and "Turn 1: user" in page


@pytest.mark.parametrize("output", ["run.json", "other.json", ".", "run.json/page.html"])
def test_a_bad_output_is_refused_and_nothing_is_lost(report, tmp_path, output):
    data = encoded(make_results(protocols=["json"]))
    (tmp_path / "other.json").write_bytes(data)
    assert "--output" in report(data, "--output", output, status=2).err
    assert (tmp_path / "run.json").read_bytes() == (tmp_path / "other.json").read_bytes() == data


def test_a_bad_file_writes_no_page(report, tmp_path):
    assert report(b"{", status=2).err.startswith("Error")
    assert not (tmp_path / "run.html").exists()
