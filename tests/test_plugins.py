"""An outside package's suite and backend, from `pip install` to the board."""

import subprocess
import sys
from pathlib import Path

import pytest

import tooluse1
from submissions.service import Service
from tests.leaderboard.clients import client_for
from tests.support.paths import ROOT
from tests.support.stores import settings_in
from tooluse1.core import plugins


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages")
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", *install, ROOT / "examples" / "plugin"], check=True)
    return folder


@pytest.fixture(autouse=True)
def installed(site_packages, monkeypatch):
    monkeypatch.syspath_prepend(site_packages)
    plugins.entry_points.cache_clear()
    yield
    plugins.entry_points.cache_clear()


def test_from_run_to_the_board(cli, tmp_path):
    flags = ["--suite", "lights", "--backend", "keywords", "--model", "acme/rules", "-o", "out.json", "--json"]
    ran = cli("run", *flags).json
    assert (ran["passed"], ran["total"], ran["metrics"], ran["division"]) == (2, 3, {"implied": 0.0}, "standard")
    assert cli("report", "out.json").status == 0

    service = Service.open(settings_in(tmp_path))
    client = client_for(service)
    created = client.post("/api/v1/submissions", content=Path("out.json").read_bytes())
    assert (created.status_code, created.json()["score"]) == (201, pytest.approx(2 / 3))
    [row] = client.get("/api/v1/boards/lights").json()["rows"]
    assert (row["model"], row["rank"]) == ("acme/rules", 1)
    cases = client.get(f"/api/v1/submissions/{row['id']}/cases").text
    assert "did not switch the light on" in cases
    service.close()


def test_a_backend_gets_the_options_that_it_declares(cli):
    run = tooluse1.evaluate("acme/rules", "lights", backend="keywords", keyword="dark")
    assert [case.case for case in run.cases if case.passed] == ["off", "dark"]
    assert (run.graded.results.settings.backend, run.graded.results.settings.keyword) == ("keywords", "dark")
    common = ["run", "--suite", "lights", "--backend", "keywords", "--model", "m"]
    assert cli(*common, "--option", "keyword=dark", "--json").json["metrics"] == {"implied": 1.0}
    for flags, words in [
        (["--option", "keywrod=x"], "Did you mean keyword?"),
        (["--option", "keyword"], "KEY=VALUE"),
        (["--dtype", "float32"], "applies to --backend transformers, not keywords"),
        (["--native-tools"], "more than --backend keywords can do"),
    ]:
        refused = cli(*common, *flags)
        assert (refused.status, words in refused.err) == (2, True), refused.err


def test_a_package_that_cannot_be_imported_is_named(cli):
    plugins.entry_points("tooluse1.suites")["broken"] = "absent_module:Suite"
    finished = cli("selftest", "--suite", "broken")
    assert (finished.status, "absent_module:Suite" in finished.err) == (1, True)
