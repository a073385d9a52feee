import json

import pytest

from tooluse1.calls.tool import Parameter, Tool
from tooluse1.parse import Call, extract

ROME = '{"name": "get_weather", "arguments": {"city": "Rome"}}'


@pytest.mark.parametrize(
    "output",
    [
        "<function=get_weather><parameter=city>Rome</parameter></function>",
        "<tool_call><function=get_weather><parameter=city>Rome</parameter></function>",
        "<function=get_time><parameter=timezone>UTC</function>"
        "<function=get_weather><parameter=city>Rome</parameter></function>",
        ROME + "}",
        "{" + ROME + "}",
        "<tool_call>" + ROME,
        ROME + '\n{"name": "get_time", "arguments": {"timez',
        "[" + ROME + ', {"name": "get_time", "argu',
        ROME + '{"name": "get_time"}',
        'He wrote {"oops and then ' + ROME,
        '{"choices": [{"message": {"function_call": ' + ROME + "}}]}",
        '{"function": "get_weather", "arguments": "{\\"city\\": \\"Rome\\"}"}',
        '{"name": "get_weather", "description": "Weather.", "parameters": {"city": "Rome"}}',
        "\t  TOOL get_weather | city=Rome",
        "\ufeffTOOL get_weather | city = Rome",
        "TOOL get_weather | city=Rome<|im_end|>\n",
        "TOOL get_weather | city=Rome\nTOOL get_time | timezone: UTC",
        '<tool_call>{"city": "Rome"}</tool_call>',
        'I will look it up: {"city": "Rome"}',
        'I will use get_weather for that.\n```json\n{"city": "Rome"}\n```',
        "<THINK>TOOL get_time | timezone=UTC</THINK>" + ROME,
        "<think>a</think>TOOL get_time | timezone=UTC</think>" + ROME,
        "first<｜end▁of▁thinking｜>TOOL get_weather | city=Rome",
        ROME + "<think>and also " + ROME,
        f"[THINK]{ROME}[/THINK]{ROME}",
        f"<seed:think>{ROME}</seed:think>{ROME}",
        f"◁think▷{ROME}◁/think▷{ROME}",
        f"<|channel|>analysis<|message|>{ROME}<|end|><|start|>assistant<|channel|>final<|message|>{ROME}",
        "Let me [think] about it.\rTOOL get_weather | city=Rome",
        "No TOOL yet.\nNow:\n  TOOL get_weather | city=Rome",
        '{"name": null, "function": "get_weather", "arguments": {"city": "Rome"}}',
    ],
)
def test_one_call(output):
    found = extract(output)
    assert (found.calls, found.malformed) == ([Call("get_weather", {"city": "Rome"})], False)


@pytest.mark.parametrize(
    "output",
    [
        '{"get_weather": {"city": "Rome"}}',
        '{"calculator": "2+2"}',
        '{"name": "get_weather"}',
        '{"name": "order_pizza"}',
        '{"name": "get_weather", "city": "Rome"}',
        '{"name": "get_weather", "arguments": null}',
        '{"name": "get_weather", "arguments": ["Rome"]}',
        '{"name": "get_weather", "arguments": "Rome"}',
        '{"name": "", "arguments": {"city": "Rome"}}',
        '{"name": "set_timer", "arguments": {"seconds": NaN}}',
        '{"name": "save_note", "arguments": {"text": "two\nlines"}}',
        '{"name": "get_weather", "arguments": {"city": "Rome"} // the city\n}',
        '{"name": "get_weather" "arguments": {"city": "Rome"}}',
        '{"arguments": {"city": "Rome"}, "name": "get_wea',
        '{"name": "get_wea',
        '{"name": "calcul',
        '{"name": "order_pizza", "parameters": {"size": "lar',
        "{name: get_weather, arguments: {city: Rome}}",
        "{“name”: “get_weather”, “arguments”: {“city”: “Rome”}}",
        '{"name": "get_weather", "parameters": {"city": {"type": "string", "description": "city name"}}}',
        '{"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}',
        '{"name": "get_weather", "description": "Get the current weather in a city."}',
        "- get_weather: Get the current weather in a city. Arguments: city (string, city name).",
        '{"tool": "get_weather", "arguments": {"city": "Rome"}}',
        '{"tool_name": "pizza", "parameters": {"size": "large"}}',
        '{"type": "tool_use", "name": "get_weather", "input": {"city": "Rome"}}',
        '{"action": "web_search", "action_input": "Rome"}',
        'Action: get_weather\nAction Input: {"city": "Rome"}',
        "Action: search\nAction Input: Rome",
        "name: get_weather\narguments:\n  city: Rome",
        "tool: get_weather\ncity: Rome",
        'get_weather({"city": "Rome"})',
        'get_weather {"city": "Rome"}',
        "get_weather | city=Rome",
        "get_weather city=Rome",
        "get_time()",
        "I will run calculator(2+2) now.",
        'Calling get_weather("Rome")',
        'functions.get_weather(city="Rome")',
        '```tool_code\nprint(default_api.get_weather(city="Rome"))\n```',
        '```python\nget_weather(\n    city="Rome",\n)\n```',
        'order_pizza(size="large")',
        'calc(expression="2+2")',
        '<function=get_weather>{"city": "Rome"}</function>',
        '<function_calls><invoke name="get_weather"><parameter name="city">Rome</parameter></invoke></function_calls>',
        "<get_weather><city>Rome</city></get_weather>",
        "<tool_call></tool_call>",
        "<tool_ca",
        "<function=get_weather><parameter=city>Rome<parameter=unit>C</parameter></function>",
        "<function=get_weather><parameter=city>Rome</parameter>",
        '[TOOL_CALLS]get_weather[ARGS]{"city": "Rome"}',
        '<|python_tag|>brave_search.call(query="Rome")',
        '<|channel|>commentary to=functions.get_weather<|message|>{"city": "Rome"}<|call|>',
        '<｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>{"city": "Rome"}<｜tool▁call▁end｜>',
        "<start_function_call>call:get_weather{city:<escape>Rome<escape>}<end_function_call>",
        "TOOL get_weather city=Rome",
        "TOOL: get_weather | city=Rome",
        "TOOL get_weather | Rome",
        "TOOL get_weather |",
        "TOOL calculator 2+2",
        'TOOL get_weather {"city": "Rome"}',
        "TOOL | city=Rome",
        "CALL get_weather | city=Rome",
        "get_weather: city=Rome",
        '{"name": "get_weather", "description": "Weather.", "parameters": {"city": "string"}}',
        '{"name": "get_weather", "description": "Weather.", "parameters": {}}',
        '{"name": "get_weather", "parameters": {"city": {"type": "str"}}}',
        '{"name": "get_weather", "parameters": {"city": {"description": "city name"}}}',
        '{"Name": "get_weather", "Arguments": {"city": "Rome"}}',
        '{"command": "get_weather", "args": {"city": "Rome"}}',
        '{"name"="get_weather", "arguments"={"city"="Rome"}}',
        "<tool>get_weather</tool><city>Rome</city>",
        '<｜DSML｜function_calls><｜DSML｜invoke name="get_weather">',
    ],
)
def test_malformed(output):
    found = extract(output)
    assert (found.calls, found.malformed) == ([], True)


@pytest.mark.parametrize(
    "output",
    [
        "- TOOL get_weather | city=Rome",
        "* TOOL get_weather | city=Rome",
        "1. TOOL get_weather | city=Rome",
        "tool get_weather | city=Rome",
        "Tool get_weather | city=Rome",
        "`TOOL get_weather | city=Rome`",
        "TOOL is a band from Los Angeles.",
        "TOOL time is over.",
        "TOOL LIST",
        "I can call get_weather() once you name a city.",
        "A calculator (the pocket kind) is enough; translate(s) is a verb.",
        "Use text.translate(table) or str.translate({97: 98}).",
        "Calculator: a device for sums.\nTranslate: to put into another language.",
        "Translate: thanks = gracias",
        'The word "arguments": plural.',
        '{"command": "ls", "args": ["-l"]}',
        "Action: translate the letter by Friday.",
        "def add_numbers(a=1, b=2):\n    return a + b",
        'time(x) and search("a") are functions.',
        '{"name": "Alice"}',
        '{"name": "Alice", "age": 3',
        '{"name": "math", "grade": 5}',
        '{"name": "web", "args": ["--port", "80"]}',
        '{"name": "resnet", "parameters": 25000000}',
        '{"weather": {"city": "Rome"}}',
        '{"address": {"city": "Rome"}, "zip',
        '[{"city": "Rome"}, {"city": "Oslo"}]',
        '{"tip": "write get_weather(city=1) or <tool_call>"}',
        '{"content": "Hello", "tool_calls": []}',
        '{"unit": "celsius"}',
        "{}",
        "<b>Canberra</b> is the capital.",
        "| city | time |\n|---|---|\n| Rome | 12:00 |",
    ],
)
def test_prose(output):
    found = extract(output)
    assert (found.calls, found.malformed, found.prose) == ([], False, output)


@pytest.mark.parametrize(
    ("output", "prose"),
    [
        (f"<think>Sydney?</think>Canberra.\n<tool_call>\n```json\n{ROME}\n```\n</tool_call>", "Canberra."),
        ('get_weather(city="which")', ""),
        ('get_weather(city="?")\nWhich city?', "Which city?"),
        ("{'name': 'get_weather', 'arguments': {}} Which city?", "Which city?"),
        ('Canberra.\n{\n  "name": "web_search",\n  "arguments": {"query": "Sydney"', "Canberra."),
        ("<tool_call>\n<function=web_search>\n<parameter=query>\nCanberra\n</function>", ""),
        ("<tool_call>\n<function=web_search>\n<parameter=query>\nCanberra", ""),
        ("<|im_end|>", ""),
    ],
)
def test_prose_leaves_out_payloads_whole_or_broken(output, prose):
    assert extract(output).prose == prose


def test_quotes_and_entities_stay_as_written():
    assert extract('TOOL save_note | text="milk"').calls[0].arguments == {"text": '"milk"'}
    xml = "<function=save_note><parameter=text>R&amp;D</parameter></function>"
    assert extract(xml).calls[0].arguments == {"text": "R&amp;D"}


def test_a_lone_text_key_fits_only_the_tool_that_requires_nothing_else():
    assert extract('{"text": "milk"}').calls == [Call("save_note", {"text": "milk"})]


def test_another_toolbox():
    tools = {"AddAlarm": Tool("AddAlarm", "", (Parameter("time", "string", ""),))}
    assert extract('{"time": "7:00"}', tools).calls == [Call("AddAlarm", {"time": "7:00"})]
    assert extract('{"time": "7:00"}', tools, bare_arguments=False).calls == []
    assert extract('{"city": "Rome"}', tools).calls == []
    assert extract('AddAlarm(time="7:00")', tools).malformed
    assert not extract('AddAlarm(time="7:00")').malformed


def test_null_arguments_are_a_failed_attempt_that_keeps_its_name_and_place():
    null = '{"name": "AddAlarm", "arguments": null}'
    assert extract(null).json_attempts == [("AddAlarm", None)]
    assert extract(null + ROME).json_attempts == [("AddAlarm", None), ("get_weather", {"city": "Rome"})]


@pytest.mark.parametrize(("levels", "is_call"), [(62, True), (63, False), (50_000, False)])
def test_nesting_is_bounded(levels, is_call):
    found = extract('{"name": "save_note", "arguments": {"text": ' + "[" * levels + "]" * levels + "}}")
    assert (bool(found.calls), found.malformed) == (is_call, not is_call)


def test_arguments_as_a_string_are_bounded_too():
    deep = '{"a":' * 20_000 + "1" + "}" * 20_000
    assert extract(json.dumps({"name": "save_note", "arguments": deep})).malformed
