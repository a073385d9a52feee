import json
from pathlib import Path

import pytest

from tests.support.chat_server import error
from tooluse1.core.errors import InputError
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_file
from tooluse1.suites import load
from tooluse1.suites.tooluse1 import data
from tooluse1.suites.tooluse1.fresh import generator
from tooluse1.suites.tooluse1.selftest import oracle

FILE = Path("results/m.tooluse1.fresh-7.json")


@pytest.fixture
def run(cli, server):
    cases = {case.user: case for case in generator.generate(7).cases}

    def answer(body, number):
        case = cases.get(body["messages"][-1]["content"])
        return oracle(case, "json") if case else "No."

    server.answer = answer
    return lambda *flags: cli("run", "--model", "m", "--base-url", server.url, "--protocol", "json", *flags)


def test_a_fresh_run_resumes_regrades_and_is_never_ranked(run, cli, server):
    assert run("--variant-seed", 7, "--limit", 20).status == 0
    done = run("--variant-seed", 7, "--resume", "--json")
    assert len(server.bodies) == 188
    assert (done.json["score"], done.json["complete"], done.json["division"]) == (1.0, True, None)
    assert done.json["output"] == str(FILE)

    suite = json.loads(FILE.read_bytes())["suite"]
    assert suite["twins"] == {"seed": 7, "version": generator.VERSION}
    assert suite["digest"] == generator.generate(7).digest != data.load().digest
    assert grade_results(read_file(FILE).results).suite.corpus == generator.generate(7)
    assert cli("grade", FILE, "--json").json["twins"] == suite["twins"]
    assert "fresh cases of seed 7" in cli("grade", FILE).out


def test_a_file_of_the_first_twin_version_still_grades(cli):
    graded = cli("grade", Path(__file__).parent / "fixtures" / "fresh-1.json", "--json").json
    assert (graded["passed"], graded["total"]) == (2, 3)


@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.parametrize(("first", "second"), [(7, 8), (7, None), (None, 7)])
def test_a_resume_with_another_seed_is_refused(run, server, first, second, interrupted):
    def seeded(seed):
        return run(
            "-o", "r.json", "--limit", 3, "--concurrency", 1, "--resume", *(["--variant-seed", seed] if seed else [])
        )

    server.answer = lambda body, number: error(401, "No key.") if interrupted and number > 1 else "No."
    seeded(first)
    before = Path("r.json").read_bytes()
    refused = seeded(second)
    assert refused.status == 2
    assert f"--variant-seed was {first or 'unset'} and is now {second or 'unset'}" in refused.err
    assert Path("r.json").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"twins": None}, "wrong_digest"),
        ({"digest": data.load().digest}, "wrong_digest"),
        ({"twins": {"seed": 8, "version": "1"}}, "wrong_digest"),
        ({"twins": {"seed": -7, "version": "1"}}, "bad_seed"),
        ({"twins": {"seed": 7, "version": "99"}}, "unknown_twins"),
        ({"twins": {"seed": "7"}}, "invalid_results"),
        ({"name": "tooltalk"}, "invalid_results"),
    ],
)
def test_an_edited_reference_to_the_set_is_refused(run, cli, change, code, request):
    if "name" in change:
        request.getfixturevalue("shared")
    run("--variant-seed", 7, "--limit", 2)
    results = json.loads(FILE.read_bytes())
    FILE.write_text(json.dumps(results | {"suite": results["suite"] | change}), encoding="utf-8")
    assert cli("grade", FILE, "--json").json["error"] == code
    if change != {"twins": {"seed": "7"}}:
        with pytest.raises(InputError):
            grade_results(read_file(FILE).results, load())


@pytest.mark.parametrize(
    "flags", [(-1,), (2**64,), (1, "--suite", "tooltalk"), (1, "--suite", "acebench-en"), (1, "--suite", "all")]
)
def test_the_flag_is_refused_where_it_means_nothing(run, server, flags, request):
    if "--suite" in flags:
        request.getfixturevalue("shared")
    refused = run("--variant-seed", *flags)
    assert (refused.status, server.bodies) == (2, [])
    assert "--variant-seed" in refused.err
