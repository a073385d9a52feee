"""An operator's import, and how the board treats the files of it that have only part of their suite."""

import pytest
from typer.testing import CliRunner

from submissions.__main__ import app
from submissions.service import Service
from tests.leaderboard.clients import assert_error, client_for
from tests.support.foreign import bfcl_folder
from tests.support.stores import settings_in
from tooluse1 import suites
from tooluse1.core.errors import InputError

FACTORIAL = {"simple_python_1": [{"math_factorial": '{"number": 5}'}]}
SOURCE = "https://example.org/tree/{folder}"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder, suite = tmp_path_factory.mktemp("import"), suites.load("bfcl")
    single = dict.fromkeys(suite.subsets()["single_turn"], "No.")
    whole = single | {case: [["No."]] * len(suite.data.cases[case].gold) for case in suite.subsets()["multi_turn"]}
    runs = {"org_whole-FC": whole | {"simple_python_1": []}, "org_single-FC": single | FACTORIAL, "short": FACTORIAL}
    for name, results in runs.items():
        bfcl_folder(folder / "result" / name, results)
    settings = settings_in(folder)
    words = ["import", str(folder / "result"), "--source", SOURCE]
    environment = {"TOOLUSE1_STORE": settings.store, "TOOLUSE1_SEED_RESULTS": "0"}
    done = CliRunner().invoke(app, words, env=environment, catch_exceptions=False)
    service = Service.open(settings)
    yield done, service, folder
    service.close()


def test_each_model_becomes_a_self_reported_row_with_its_source(imported):
    done, service, _ = imported
    assert done.exit_code == 1 and "short: left out. The file is incomplete" in done.output
    assert done.output.endswith("Runs: 3. Added: 2. Left out: 1.\n")
    row = next(row for row in service.rows().values() if row.model == "org/single")
    assert (row.trust, row.tool_mode, row.total) == ("self-reported", "native", 3641)
    assert 'href="https://example.org/tree/org_single-FC"' in client_for(service).get(f"/?tab=audit&id={row.id}").text
    assert service.recheck(row.id).agrees


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", [("org/whole", 1)]),
        ("&division=unranked", [("org/single", None)]),
        ("&turns=single_turn", [("org/single", 1), ("org/whole", 2)]),
        ("&turns=single_turn&division=unranked", []),
        ("&group=live", [("org/whole", 1), ("org/single", 1)]),
        ("&turns=multi_turn", [("org/whole", 1)]),
    ],
)
def test_a_single_turn_file_ranks_only_under_filters_that_it_covers(imported, query, expected):
    rows = client_for(imported[1]).get(f"/api/v1/boards/bfcl?mode=native{query}").json()["rows"]
    assert [(row["model"], row["rank"]) for row in rows] == expected


def test_the_upload_route_says_what_converts_a_harnesss_own_file(imported):
    _, service, folder = imported
    response = client_for(service).post("/api/v1/submissions", content=next(folder.rglob("*_result.json")).read_bytes())
    assert_error(response, 400, "not_results")
    assert "tooluse1 import" in response.text


@pytest.mark.parametrize("source", ["javascript:alert(1)", "https://me:secret@example.org/x", "example.org"])
def test_the_source_must_be_a_public_address(tmp_path, source):
    with pytest.raises(InputError, match="--source"):
        CliRunner().invoke(app, ["import", str(tmp_path), "--source", source], catch_exceptions=False)
