import json

import pytest

import tooluse1
from tests.support import tiny
from tests.support.chat_server import Raw, completion
from tooluse1.core.errors import InputError

CALL = '<call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</call>'


@pytest.fixture
def folder(tmp_path):
    """The tokenizer's files, with no model."""
    tiny.make_tokenizer(tiny.TOOLS_TEMPLATE).save_pretrained(tmp_path)
    (tmp_path / "generation_config.json").write_text(json.dumps({"eos_token_id": [tiny.OTHER_END]}), encoding="utf-8")
    return tmp_path


def test_token_ids_go_to_the_completions_route_and_raw_text_is_parsed_here(server, folder, cli):
    server.answer = lambda body, number: Raw(
        200, {"choices": [{"text": f"{CALL}<other>{CALL}", "finish_reason": "length"}]}
    )
    flags = ["--tokenizer", folder, "--quantization", "awq-4bit", "--native-tools", "--limit", 1, "-o", "out.json"]
    assert cli("run", "--model", "m", "--base-url", server.url, *flags).status == 0
    (body,), run = server.bodies, tooluse1.load_results("out.json")
    prompt = tiny.make_tokenizer().decode(body["prompt"])
    assert server.paths == ["/v1/completions"]
    assert "get_weather" in prompt and prompt.endswith("<end>assistant:")
    assert (body["stop_token_ids"], body["skip_special_tokens"], "tools" in body) == ([256, 257], False, False)
    assert (list(run.cases[0].outputs), run.cases[0].details["call_count"], run.graded.truncated_rate) == (
        [CALL],
        1,
        0,
    )
    assert run.graded.results.settings.quantization == "awq-4bit"


def test_a_folder_without_a_tokenizer(server, tmp_path):
    with pytest.raises(InputError, match="holds no tokenizer"):
        tooluse1.evaluate("m", base_url=server.url, tokenizer=tmp_path, progress=False)


@pytest.mark.parametrize("fields", [("messages",), ("messages", "tools")])
def test_a_server_whose_prompts_lack_the_tools_gives_no_native_score(server, fields):
    def answer(body, number):
        return completion("Hello.", usage={"prompt_tokens": sum(len(str(body[name])) for name in fields) // 5})

    server.answer = answer
    try:
        run = tooluse1.evaluate("m", base_url=server.url, native_tools=True, limit=30, progress=False)
    except InputError as error:
        assert (error.code, fields) == ("no_native_tools", ("messages",))
    else:
        assert (len(run.cases), fields) == (30, ("messages", "tools"))
