import json

import pytest

import tooluse1
from tests.support import tiny
from tests.support.results import make_results
from tooluse1.calls import syntax_for
from tooluse1.calls.formats import served


@pytest.fixture(scope="module")
def syntax():
    return syntax_for(tiny.make_tokenizer(tiny.TOOLS_TEMPLATE)).to_json()


@pytest.fixture
def files(syntax):
    """A local and a served native run that agree. Their first ten cases are passed with calls."""
    server = make_results("granite-350m", protocols=["native"])
    local = make_results("ibm/granite-350m", protocols=["native"], backend="transformers", call_syntax=syntax)
    for record in local["records"]:
        for entry in served.split(record["outputs"][0])[1]:
            call = entry["function"] | {"arguments": json.loads(entry["function"]["arguments"])}
            record["outputs"] = [f"<call>{json.dumps(call)}</call>"]
    for record in local["records"] + server["records"]:
        record["prompt_tokens"] = [500]
    return local, server


@pytest.fixture
def compare(tmp_path):
    def run(*files):
        for name, file in zip("ab", files, strict=True):
            (tmp_path / f"{name}.json").write_text(json.dumps(file), encoding="utf-8")
        return tooluse1.compare(tmp_path / "a.json", tmp_path / "b.json").deployment

    return run


def verdicts(found):
    return [
        found["layer"],
        *((found[name]["differs"], found[name]["lost"]) for name in ("template", "parser", "weights")),
    ]


def test_the_same_calls_in_two_forms_match(files, compare):
    assert verdicts(compare(*files)) == [None, (False, 0), (False, 0), (False, 0)]


def test_other_prompt_counts_point_to_the_template(files, compare, cli):
    for record in files[1]["records"]:
        record["prompt_tokens"] = [460]
    files[1]["records"][0]["outputs"] = ["No."]
    found = compare(*reversed(files))
    assert (found["local"], verdicts(found)) == ("b", ["template", (True, 1), (False, 0), (None, 0)])
    shown = cli("compare", "a.json", "b.json").out
    assert "differs from the local run in its chat template" in shown and "typically -40" in shown
    assert cli("compare", "a.json", "b.json", "--json").json["comparisons"][0]["deployment"] == found


def test_calls_left_in_the_text_dropped_or_refused_point_to_the_parser(files, compare):
    local, server = (file["records"] for file in files)
    server[0]["outputs"] = local[0]["outputs"]
    server[1]["outputs"] = [local[1]["outputs"][0].removeprefix("<call>").removesuffix("</call>")]
    server[2] |= {"outputs": [None], "finish_reasons": ["refused:parser"]}
    server[3] |= {"outputs": [""], "completion_tokens": [30]}
    server[4]["outputs"] = ['<call>{"name": "calculator", "argu']
    assert verdicts(compare(*files)) == ["parser", (False, 0), (True, 4), (True, 1)]


def test_what_remains_is_the_weights(files, compare):
    files[1]["settings"]["quantization"] = "Q4_K_M"
    files[1]["records"][0]["outputs"] = ["No."]
    found = compare(*files)
    assert verdicts(found) == ["weights", (False, 0), (False, 0), (True, 1)]
    assert "served: Q4_K_M" in found["weights"]["sentence"]


def test_calls_that_lose_their_marks_under_another_template_point_to_the_template(files, compare):
    for ours, theirs in zip(*(file["records"][:5] for file in files), strict=True):
        theirs |= {"prompt_tokens": [484], "outputs": [ours["outputs"][0].removeprefix("<call>")]}
    assert verdicts(compare(*files))[:3] == ["template", (True, 5), (False, 0)]


def test_one_stray_call_does_not_hide_what_quantisation_lost(files, compare):
    local, server = (file["records"] for file in files)
    server[0]["outputs"] = local[0]["outputs"]
    for record in server[1:4]:
        record["outputs"] = ["No."]
    assert verdicts(compare(*files)) == ["weights", (False, 0), (True, 1), (True, 3)]


def test_without_counts_the_template_is_unknown(files, compare):
    for record in files[1]["records"]:
        record["prompt_tokens"] = "many"
    assert compare(*files)["template"]["differs"] is None


def test_other_pairs_get_no_diagnosis(files, compare):
    local, server = files
    assert compare(local, local) is compare(server, server) is compare(local, make_results("ibm/granite-350m")) is None
    assert compare(local, make_results("openai/gpt-4o", protocols=["native"])) is None
