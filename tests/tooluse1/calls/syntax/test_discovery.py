"""Finding a model's call syntax, on the real templates that `trl` ships and on small ones of our own."""

import pytest

from benchmarks.templates import TARGET, round_trips, survey, tokenizer_with, trl_folder
from tests.support.tiny import TEMPLATE, TOOLS_TEMPLATE
from tooluse1.backends.templates import ChatTemplate
from tooluse1.calls import Call, NativeFormat, Tool, syntax_for
from tooluse1.calls.syntax.discovery import tool_support
from tooluse1.errors import InputError

WEATHER = Tool.from_schema("get_weather", "Weather.", {"properties": {"city": {"type": "string", "description": "."}}})
NO_CALLS = "{% for tool in tools or () %}{{ tool.function.name }} {% endfor %}" + TEMPLATE


def real(name):
    return tokenizer_with((trl_folder() / f"{name}.jinja").read_text(encoding="utf-8"))


def test_real_templates_round_trip_in_all_five_shapes():
    rows = survey(trl_folder())
    passed, total = round_trips(rows)
    assert total > 50 and passed >= TARGET * total
    assert {row.shape for row in rows} == {"json", "name_json", "tagged", "gemma", "python", ""}


@pytest.mark.parametrize(
    ("template", "output"),
    [
        # The model orders its header otherwise than its template does.
        (
            "gptoss",
            "<|channel|>analysis<|message|>Use to=functions.other.<|end|><|start|>assistant<|channel|>commentary "
            'to=functions.get_weather <|constrain|>json<|message|>{"city": "7"}',
        ),
        ("qwen3", '<think><tool_call>?</think><tool_call>{"name": "get_weather", "arguments": {"city": "7"}}'),
        ("qwen3_coder", "<tool_call><function=get_weather><parameter=city>7</parameter></function></tool_call>"),
        ("llama3_1", '<|python_tag|>{"name": "get_weather", "parameters": {"city": "7"}}'),
        ("gemma4", '<|channel>thought\nHm.<channel|><|tool_call>call:get_weather{city: <|"|>7<|"|>}<tool_call|>'),
        ("lfm2_2_5_v3", 'Hm.</think><|tool_call_start|>[get_weather(city="7")]<|tool_call_end|>'),
    ],
)
def test_outputs_parse_as_models_write_them_and_not_only_as_templates_do(template, output):
    found = syntax_for(real(template)).parse(output, [WEATHER.to_openai()])
    assert (found.calls, found.malformed) == ([("get_weather", {"city": "7"})], False)


@pytest.mark.parametrize(
    ("template", "end"), [("gptoss", "<|call|>"), ("gemma4", "<|tool_response>"), ("glm4_7", None)]
)
def test_a_turn_of_calls_may_end_with_a_token_of_its_own(template, end):
    assert tool_support(real(template)).call_end == end


@pytest.mark.parametrize(
    ("tokenizer", "cause"),
    [
        (real("smollm2"), "ignores `tools`"),
        (tokenizer_with(NO_CALLS), "never a call"),
        (tokenizer_with(TOOLS_TEMPLATE.replace("| tojson", "| tojson | replace('007', '7')")), "read back unchanged"),
    ],
    ids=["ignores tools", "no call", "lossy"],
)
def test_a_template_that_cannot_be_trusted_is_refused(tokenizer, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        syntax_for(tokenizer)
    assert refusal.value.code == "no_native_tools"


def history(calls):
    exchange = NativeFormat().exchange(calls, [f"result-{n}" for n in range(len(calls))], 1)
    return [{"role": "user", "content": "Weather?"}, *exchange]


def test_a_template_that_only_describes_its_syntax_gets_it_from_the_table_and_is_shown_earlier_calls():
    tokenizer = tokenizer_with("{% if tools %}Call within <tool_call> tags. {% endif %}" + NO_CALLS)
    assert tool_support(tokenizer).source == "table"
    prompt = ChatTemplate(tokenizer, False, True).render(history([Call("f", {"a": 1})]), [WEATHER.to_openai()])
    assert 'assistant: <tool_call>\n{"name": "f", "arguments": {"a": 1}}\n</tool_call><end>tool: result-0' in prompt


@pytest.mark.parametrize("template", ["llama3_1", "gptoss", "qwen3_coder", "mistral_medium_3_5"])
def test_every_call_and_result_of_a_parallel_turn_reaches_the_prompt(template):
    calls = [Call("get_weather", {"city": city}) for city in ("Oslo", "Bern")]
    prompt = ChatTemplate(real(template), False, True).render(history(calls), [WEATHER.to_openai()])
    assert all(prompt.count(text) == 1 for text in ("Oslo", "Bern", "result-0", "result-1"))
    assert '\\"city' not in prompt


TAGGED_RESPONSE = {
    "open_pattern": r"\s*<use tool=(?P<name>[^>]+)>",
    "close": "</use>",
    "repeats": True,
    "content": "xml-inline",
    "content_args": {"tag_pattern": r"<arg (?P<key>[^>]+)>(?P<value>.*?)</arg>"},
    "transform": {"type": "function", "function": {"name": "{name}", "arguments": "{content}"}},
}
JSON_RESPONSE = {
    "open": "<act>",
    "close": "</act>",
    "repeats": True,
    "content": "json",
    "transform": {"type": "function", "function": "{content}"},
}


@pytest.mark.parametrize("template", [NO_CALLS, TOOLS_TEMPLATE], ids=["renders no call", "renders another syntax"])
@pytest.mark.parametrize(
    ("field", "output"),
    [
        (TAGGED_RESPONSE, "<use tool=get_weather><arg city>Oslo</arg></use>"),
        (JSON_RESPONSE, '<act>{"name": "get_weather", "arguments": {"city": "Oslo"}}</act>'),
    ],
    ids=["tagged", "json"],
)
def test_the_repos_response_template_comes_first(template, field, output):
    tokenizer = tokenizer_with(template)
    tokenizer.response_template = {"start_anchor": "assistant:", "fields": {"tool_calls": field, "content": {}}}
    assert tool_support(tokenizer).source == "response_template"
    assert syntax_for(tokenizer).parse(output, [WEATHER]).calls == [("get_weather", {"city": "Oslo"})]


def test_a_response_template_that_is_not_understood_leaves_the_chat_template():
    tokenizer = tokenizer_with(TOOLS_TEMPLATE)
    tokenizer.response_template = {"fields": {"tool_calls": {"open_pattern": "("}}}
    assert syntax_for(tokenizer).open == "<call>"
