import json
from pathlib import Path

from tests.support.results import make_results
from tooluse1.core.paths import data_dir


def test_grade_gives_the_clustered_interval_beside_wilsons(cli):
    file = data_dir() / "results" / "SmolLM2-135M-Instruct.tooluse1.json"
    found = cli("grade", file, "--json").json
    low, high = found["clustered_interval"]
    assert low < found["interval"][0] < found["interval"][1] < high
    assert f"the 95% interval is {low:.1%} to {high:.1%}" in cli("grade", file).out


def test_a_file_cannot_write_a_line_of_its_own(cli):
    file = make_results()
    file["model"]["id"] = file["model"]["id"] + "\nForged\u2028Forged"
    file["settings"]["decoding_overrides"] = ["\nForged"]
    Path("f.json").write_text(json.dumps(file), encoding="utf-8")
    for command in (["grade"], ["verify"], ["compare", "f.json"]):
        printed = cli(*command, "f.json").out
        assert "Forged" in printed
        assert not [line for line in printed.splitlines() if line.startswith("Forged")]


def test_selftest_checks_as_many_seeds_as_it_says(cli):
    found = cli("selftest", "--seeds", 2, "--json").json
    assert found["ok"]
    assert "fresh cases: oracle on 2 seeds" in [check["name"] for check in found["checks"]]
