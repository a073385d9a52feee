import json
from pathlib import Path

import pytest

from tests.conftest import NOWHERE
from tests.support.foreign import bfcl_folder, write_rows
from tooluse1.suites.acebench.data import load_language
from tooluse1.suites.acebench.questions import gold_output

RIGHT = {"simple_python_1": "[math.factorial(number=5)]", "irrelevance_0": "[f(a=1)]"}


def test_a_folder_becomes_a_file_that_other_commands_read(cli):
    done = cli("import", bfcl_folder(Path("result/org_model"), RIGHT), "--model-id", "org/model")
    file = Path("results/org--model.bfcl.json")
    assert done.status == 0 and "Offline score 50.0%" in done.out and done.out.endswith(f"Wrote {file}\n")
    assert cli("grade", file, "--json").json["passed"] == 1

    again = cli("import", "result", "--model-id", "org/model", "--temperature", 0.6, "--json").json
    assert json.loads(file.read_bytes())["settings"]["temperature"] == 0.6
    assert "org--model.bfcl.old1.json" in again["notes"][-1]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_acebench_is_told_by_its_language_and_loses_its_agent_results(cli, shared, language):
    cases = [case for case in load_language(language).cases.values() if case.category == "normal_atom_enum"][:3]
    write_rows(Path("run/data_normal_atom_enum_result.json"), {case.id: gold_output(case) for case in cases})
    write_rows(Path("run/data_agent_multi_step_result.json"), {"agent_multi_step_0": [{"BaseApi": {}}]})
    found = cli("import", "run", "--model-id", "m", "--json").json
    assert (found["suite"], found["passed"], found["total"]) == (f"acebench-{language}", 3, 3)
    assert "agent categories" in found["notes"][0] and "temperature 0.7" in found["notes"][-1]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no folder"),
        ({"BFCL_v4_parallel_score.json": "{}"}, "score files are not read"),
        ({"a/BFCL_v4_parallel_result.json": "", "b/BFCL_v4_parallel_result.json": ""}, "holds 2 runs"),
        ({"BFCL_v4_parallel_result.json": ""}, "no result that can be graded"),
        ({"BFCL_v4_parallel_result.json": '{"id": "parallel_0", "result": "[]"}\n{"id": "par'}, "Line 2"),
        ({"BFCL_v4_parallel_result.json": "[1]"}, 'lacks an "id"'),
    ],
)
def test_a_bad_folder_is_explained_and_nothing_is_written(cli, files, words):
    for name, text in files.items():
        Path("run", name).parent.mkdir(parents=True, exist_ok=True)
        Path("run", name).write_text(text, "utf-8")
    done = cli("import", "run", "--model-id", "m")
    assert done.status == 2 and words in done.err and not Path("results").exists()


@pytest.mark.parametrize("command", [["grade"], ["report"], ["submit", "--to", NOWHERE]])
def test_other_commands_say_what_converts_such_files(cli, command):
    one, two = (write_rows(Path(f"{count}.json"), dict(list(RIGHT.items())[:count])) for count in (1, 2))
    Path("score.json").write_text('{"accuracy": 1.0, "correct_count": 2, "total_count": 2}\n{"id": "x"}', "utf-8")
    for path in (one, two, "score.json", bfcl_folder(Path("run"), RIGHT)):
        done = cli(command[0], path, *command[1:])
        assert done.status == 2 and "`tooluse1 import" in done.err
