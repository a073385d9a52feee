"""A local model run natively: the file that it leaves, and what replay makes of that file."""

import json

import pytest
import torch

import tooluse1
from tests.support.tiny import TOOLS_TEMPLATE, make_model, save
from tooluse1.results.prompts import rendered_prompt
from tooluse1.results.schema import Results

FLAGS = ["--subset", "multi_step", "--max-new-tokens", "12", "--device", "cpu", "-o", "run.json"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    torch.set_num_threads(1)
    return save(tmp_path_factory.mktemp("models") / "tiny", make_model(), TOOLS_TEMPLATE)


@pytest.fixture
def file(cli, folder, tmp_path):
    assert cli("run", "--model", folder, "--native-tools", "--limit", "1", *FLAGS).status == 0
    assert cli("run", "--model", folder, "--native-tools", "--limit", "2", "--resume", *FLAGS).status == 0
    return json.loads((tmp_path / "run.json").read_bytes())


def test_the_file_holds_the_syntax_and_the_prompt_and_replays_from_text_alone(cli, folder, file, tmp_path):
    assert [record["protocol"] for record in file["records"]] == ["native"] * 2
    assert (file["settings"]["call_syntax"]["open"], file["settings"]["native_tools"]) == ("<call>", True)
    request = next(tooluse1.suites.load().in_mode(True).play(file["records"][0]["case"], "native"))
    prompt = rendered_prompt(Results.model_validate(file), request)
    assert (
        "</call><end>tool: " in prompt
        and len(prompt.encode()) - 4 * prompt.count("<end>") == file["records"][0]["prompt_tokens"][0]
    )

    def verify(settings):
        records = [{key: record[key] for key in ("case", "protocol", "outputs")} for record in file["records"]]
        changed = file | {"records": records, "settings": file["settings"] | settings}
        (tmp_path / "changed.json").write_text(json.dumps(changed), encoding="utf-8")
        return cli("verify", "changed.json", "--model", folder, "--device", "cpu", "--json").json

    syntax, word = file["settings"]["call_syntax"], file["records"][0]["outputs"][0].split()[0]
    assert verify({})["verdict"] == verify({"call_syntax": syntax | {"close": "</other>"}})["verdict"] == "match"
    for forged in ({"open": word}, {"wrappers": [word]}):
        found = verify({"call_syntax": syntax | forged})
        assert found["verdict"] == "inconclusive" and "call syntax" in found["reason"]


def test_a_file_is_graded_by_its_syntax_with_no_tokenizer(cli, file, tmp_path):
    call = '<call>{"name": "calculator", "arguments": {"expression": "1"}}</call>'
    file["records"] = [{"case": "en-negative-01", "protocol": "native", "outputs": [call]}]
    (tmp_path / "run.json").write_text(json.dumps(file), encoding="utf-8")
    assert tooluse1.load_results("run.json").cases[0].reason == "spurious_call"
    file["settings"]["call_syntax"]["open"] = "x" * 1000
    (tmp_path / "run.json").write_text(json.dumps(file), encoding="utf-8")
    refused = cli("grade", "run.json")
    assert refused.status == 2 and "settings.call_syntax.open" in refused.err


def test_a_prompted_run_says_whether_a_native_one_is_possible(folder, tmp_path):
    for model, supported in ((folder, True), (save(tmp_path / "plain"), False)):
        run = tooluse1.evaluate(model, protocol="json", limit=1, max_new_tokens=1, progress=False)
        run.save(tmp_path / "run.json")
        assert json.loads((tmp_path / "run.json").read_bytes())["settings"]["native_tools_supported"] is supported


def test_a_template_that_ignores_tools_is_refused_before_the_weights_load(cli, tmp_path):
    model = save(tmp_path / "plain")
    (tmp_path / "plain" / "model.safetensors").write_bytes(b"never read")
    refused = cli("run", "--model", model, "--native-tools", *FLAGS)
    assert refused.status == 2 and "ignores `tools`" in refused.err and not (tmp_path / "run.json").exists()
