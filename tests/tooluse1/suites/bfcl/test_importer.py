import json

import pytest

from benchmarks.bfcl import compare
from tests.support.foreign import bfcl_folder, write_rows
from tooluse1.core.errors import InputError
from tooluse1.results.importing import find_run, import_run

FACTORIAL = "simple_python_1"
"""It wants math.factorial(number=5)."""
FILES = "multi_turn_base_3"
FIND = [{"find": '{"path": ".", "name": "test"}'}]
COPY = [
    {"cd": {"folder": "projects"}},
    {"cd": {"folder": "photography"}},
    *({"cp": {"source": name, "destination": "backup_tests"}} for name in ("test_image1.jpg", "test_document.txt")),
]


def imported(folder, results):
    return import_run(find_run(bfcl_folder(folder, results)), "org/model")


def reasons(found):
    return [verdict.reason for verdict in found.graded.verdicts.values()]


@pytest.mark.parametrize(
    "name", ["qwen3-8b.prompt", "glyphh-ada-1.1.fc", "llama-3.1-8b.prompt", "qwen3-8b.fc", "xlam-2-8b.fc"]
)
def test_a_sample_of_real_outputs_gets_the_official_verdicts(reference, tmp_path, name):
    found, differing = compare(reference / name, tmp_path, stride=13)
    assert differing == [] and found.graded.suite.is_native == name.endswith(".fc")


@pytest.mark.parametrize(
    ("result", "native"),
    [
        ("[math.factorial(number=5)]", False),
        ([{"math.factorial": '{"number": 5}'}], True),
        ([{"math_factorial": {"number": 5}}], True),
        ('<tool_call>\n{"name": "math.factorial", "arguments": {"number": 5}}\n</tool_call>', True),
        ('[{"name": "math.factorial", "arguments": {"number": 5}}]', True),
        ('<|python_tag|>{"name": "math.factorial", "parameters": {"number": 5}}', True),
    ],
)
def test_the_mode_and_the_form_of_names_are_told_from_the_contents(tmp_path, result, native):
    found = imported(tmp_path, {FACTORIAL: result, "irrelevance_0": "None fits."})
    assert (found.graded.results.native, reasons(found)) == (native, ["correct", "correct"])


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ([[FIND, "Found."], [COPY, "Copied."]], "correct"),
        ([[FIND], ["First this.", COPY]], "correct"),
        ([[FIND], []], "no_call"),
        ([[FIND] * 21], "step_limit"),
        ([[FIND], [COPY], []], "context_overflow"),
        ("Error during inference: key sk-123", "context_overflow"),
        (None, "context_overflow"),
    ],
)
def test_a_conversation_becomes_one_output_for_each_request(tmp_path, result, reason):
    found = imported(tmp_path, {FACTORIAL: [{"math.factorial": '{"number": 5}'}], FILES: result})
    assert reasons(found) == ["correct", reason] and b"sk-123" not in found.raw


@pytest.mark.parametrize(
    "result", [None, 7, [None, [], "x"], [{}], [{"f": None}], [{"f": "{"}], [{"a": 1, "b": 2}], "\ud800"]
)
def test_a_result_of_any_shape_fails_its_case_alone(tmp_path, result):
    found = imported(tmp_path, {"simple_python_0": {"result": result}, FACTORIAL: [{"math.factorial": {"number": 5}}]})
    assert [verdict.passed for verdict in found.graded.verdicts.values()] == [False, True]


def test_it_says_what_it_left_out_and_reads_no_score(tmp_path):
    write_rows(tmp_path / "agentic/memory/kv/BFCL_v4_memory_kv_result.json", {"memory_kv_0": "x"})
    write_rows(tmp_path / "BFCL_v3_simple_result.json", {"simple_0": "x"})
    (tmp_path / "BFCL_v4_simple_python_score.json").write_text("not even JSON", "utf-8")
    row = {"result": "<call>math.factorial 5</call>", "reasoning_content": "Hm."}
    found = imported(tmp_path, {FACTORIAL: row, "simple_python_999": "x"})
    for words in ("memory_kv", "BFCL_v3_simple", "simple_python_999", "simple_python (399)", "decoder of its own"):
        assert words in " ".join(found.notes)
    assert json.loads(found.raw)["settings"]["thinking"] is True


@pytest.mark.parametrize("name", ["BFCL_v3_parallel_result.json", "BFCL_v4_java_result.json"])
def test_v3_is_refused_as_such(tmp_path, name):
    write_rows(tmp_path / name, {"parallel_0": "[]"})
    with pytest.raises(InputError, match="outputs of BFCL v3"):
        import_run(find_run(tmp_path), "model")
