import datetime
import json
import re

import pytest

from tests.support.own_suite import SHOP, TOOLS, definition, one_case
from tests.support.paths import ROOT
from tooluse1 import InputError, Tool, suites
from tooluse1.suites.cases import documents, loading, yaml_values
from tooluse1.suites.cases.definition import json_schema


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps({"result": {"tools": TOOLS}}, indent="\t"), encoding="utf-8")
    return tmp_path


def written(folder, text, name="suite.yaml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def refusal(source):
    with pytest.raises(InputError) as caught:
        suites.load(source)
    return caught.value.message


def test_every_spelling_of_a_suite_has_one_digest(folder):
    given = definition()
    written(folder, "".join(json.dumps(case) + "\r\n\r\n" for case in given["cases"]), "cases.jsonl")
    openai = [Tool.of(tool).to_openai() for tool in TOOLS]
    anthropic = [{"name": t["name"], "description": t["description"], "input_schema": t["inputSchema"]} for t in TOOLS]
    sources = [
        given,
        definition(tools=openai),
        definition(tools=anthropic),
        definition(tools=tuple(map(Tool.of, TOOLS))),
        definition(tools=folder / "tools.json"),
        written(folder, "\ufeff" + json.dumps(given, sort_keys=True), "any.json"),
        str(written(folder, "tools: tools.json\nsystem: You work at a desk.\ncases: cases.jsonl", "desk.yml")),
    ]
    assert len({suites.load(source).digest for source in sources}) == 1
    assert suites.load(definition(system="Another.")).digest != suites.load(given).digest


def test_all_mistakes_are_listed_with_file_line_and_case(folder, cli):
    text = """\
tools: tools.json
cases:
  - {id: a, user: Привет, expect: {calls: [{name: refnud}]}}
  - id: b
    user: Hi
    expect:
      calls:
        - name: refund
          arguments:
            note: 12
  - {id: a, user: Hi, expect: {calls: []}}
  - id: c
    user: Hi
    expect: {calls: [], nevr: [wipe]}
"""
    written(folder, text)
    finished = cli("selftest", "--suite", "suite.yaml")
    assert finished.status == 2
    assert finished.err.splitlines() == [
        "Error: The suite has 4 mistakes.",
        "suite.yaml:3: case 'a': expect.calls[0].name names the unknown tool 'refnud'. Did you mean refund?",
        "suite.yaml:10: case 'b': expect.calls[0].arguments.note breaks the schema of refund "
        "(note: 12 is not of type 'string'). Put it in quotes.",
        "suite.yaml:11: case 'a': id is a duplicate: case number 1 has it. Rename one.",
        "suite.yaml:14: case 'c': expect.nevr is not a known key. Did you mean never?",
    ]


def test_a_mistake_in_an_included_file_is_placed_there(folder):
    written(folder, '{"id": "a", "user": "Hi", "expect": {"calls": []}}\n\n{"id": "b", "user": "Hi"}\n', "cases.jsonl")
    suite = written(folder, "tools: tools.json\ncases: cases.jsonl\n")
    assert refusal(suite).endswith("cases.jsonl:3: case 'b': expect is missing.")
    assert "a suite also needs tools" in refusal(folder / "cases.jsonl")
    written(folder, '[\n\t{"name": "a \\ud83d\\ude00"},\n\t{"name": "b",\n\t"paramters": {}}\n]', "tools.json")
    assert refusal(suite).endswith("tools.json:4: tools[1].paramters is not a key of a tool. Did you mean parameters?")


def expecting(**arguments):
    return {"expect": {"calls": [{"name": "refund", "arguments": arguments}]}}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (expecting(order=7), "is not a parameter of refund. Did you mean order_id?"),
        (expecting(order_id={"$one_of": [7, "8"]}), "'8' is not of type 'integer'"),
        (expecting(order_id={"$absent": True}), "is required by refund"),
        (expecting(order_id={"$oneof": [7]}), "Did you mean $one_of?"),
        (expecting(value=[{"$approx": "7"}]), "takes numbers"),
        (expecting(value={"$like": "town", "value": "Oslo"}), "does not know 'town'"),
        (expecting(value={"$like": "city"}), "takes a kind and a value"),
        (expecting(value=datetime.date(2027, 1, 5)), "is a date, which JSON cannot hold"),
        (expecting(value=float("nan")), "not a finite number"),
        ({"expect": {}}, "expects nothing"),
        ({"expect": {"calls": None, "never": ["wipe"]}}, "calls must be a list"),
        ({"expect": {"calls": [{"name": "wipe"}], "never": ["wipe"]}}, "also expects"),
        ({"expect": {"calls": [{"name": "wipe"}], "asks": True}}, "Give it results"),
        ({"results": {"order": 1}}, "Did you mean orders?"),
        ({"results": {"orders": {"$eror": "x"}}}, "Did you mean $error?"),
        ({"user": None}, "has nothing to answer"),
        ({"messages": [{"role": "tool", "content": "1"}]}, "follows no call"),
        ({"messages": [{"role": "assistant", "tool_calls": [{"function": {"name": "a"}}]}]}, "needs one tool message"),
    ],
)
def test_mistakes_in_a_case(fields, words):
    message = refusal(definition(cases=[{"id": "c", "user": "Hi", "expect": {"calls": []}} | fields]))
    assert message.startswith("case 'c'")
    assert words in message


@pytest.mark.parametrize("name", ["tooluse1", "all", "../ToolUse1"])
def test_a_name_cannot_be_that_of_a_built_in_suite(name):
    assert refusal(definition(name=name)).startswith("name ")


def test_yaml_changes_no_value():
    words = ["no", "off", "NO", "007", "0x1F", "1_000", "12:30", "+4930", "2027-01-05", "2027-01-05T10:00:00Z", ".inf"]
    assert yaml_values.load("".join(f"- {word}\n" for word in words)) == words
    assert yaml_values.load("[true, null, 7, -1.5, 1e3, '7', {on: 1, 2: 3}]") == [
        *(True, None, 7, -1.5, 1000.0, "7"),
        {"on": 1, "2": 3},
    ]
    assert yaml_values.load("cases: [{id: 1.10, tags: {v: 2.0}}]") == {"cases": [{"id": "1.10", "tags": {"v": "2.0"}}]}
    assert yaml_values.load("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a} # why")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("system: Заказ #4410 is late", "drops '#4410' as a comment"),
        ("x-a: {note: broken, sorry}", "'sorry' has no value"),
        ("tools: other.json", "appears twice"),
        ("x-a: !!python/name:os.getcwd x", "is not supported"),
        ("x-a: &a [*a]", "names nothing that ends before it"),
        ("x-a: " + "[" * 60 + "]" * 60, "nested more than"),
        ("--- {a: 1}", "a second document"),
        ("system: a: b", "this is not YAML"),
        ("system:\xa0a\nname: b", "no-break spaces"),
    ],
)
def test_yaml_that_could_be_misread_is_refused_with_its_line(folder, line, words):
    message = refusal(written(folder, f"tools: tools.json\n{line}\n"))
    assert re.search(r"suite\.yaml:[23]: ", message)
    assert words in message


def test_limits(folder):
    doubling = "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    bomb = f"x-0: &a0 [1]\n{doubling}tools: tools.json\ncases: [{{id: c, results: {{orders: *a40}}}}]"
    assert "expands to more than" in refusal(written(folder, bomb))
    assert "limit is 100,000" in refusal(definition(cases=[{}] * 100_001))
    assert "limit is 1,000" in refusal(definition(tools=[{}] * 1_001))
    with (folder / "large.yaml").open("wb") as file:
        file.truncate(documents.MAX_BYTES + 1)
    assert "64 MB" in refusal(folder / "large.yaml")


def doubling_schema(wrap):
    parts = {f"d{n}": wrap({"$ref": f"#/$defs/d{n + 1}"}) for n in range(40)}
    return {"$defs": parts | {"d40": {}}, "$ref": "#/$defs/d0"}


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"$ref": "#"}, "without end"),
        ({"properties": {"a": {"anyOf": [{"$ref": "#/properties/a"}]}}}, "without end"),
        (doubling_schema(lambda ref: {"allOf": [ref, ref]}), "expand to more than"),
        (doubling_schema(lambda ref: {"properties": {"a": ref, "b": ref}}), "expand to more than"),
        ({"properties": {"a": {"$ref": "other.json"}}}, "No reference is ever fetched"),
        ({"properties": {"a": {"type": "int"}}}, "not a valid JSON Schema"),
        ({"properties": {"a": {"pattern": "("}}}, "has the pattern '('"),
    ],
)
def test_schemas_that_cannot_be_followed(schema, words):
    assert words in refusal(definition(tools=[{"name": "f", "parameters": schema}]))


def test_a_reference_to_a_file_is_not_fetched(folder):
    schema = {"properties": {"a": {"$ref": written(folder, '{"type": "string"}', "word.json").as_uri()}}}
    assert "No reference is ever fetched" in refusal(definition(tools=[{"name": "f", "parameters": schema}]))


def test_a_carried_definition_names_no_file(folder):
    with pytest.raises(InputError, match="tools must be a list"):
        loading.carried(definition(tools=str(folder / "tools.json")))


def test_what_a_case_leaves_open_is_no_mistake():
    branch = {"properties": {"to": {"enum": [{"a": 1}]}}, "required": ["to", "by"]}
    tools = [{"name": "f", "parameters": {"anyOf": [branch, {"properties": {"to": {"type": "null"}}}]}}]
    assert one_case({"calls": [{"name": "f", "arguments": {"to": {"a": {"$any": True}}}}]}, tools=tools).cases


def test_the_published_schema_is_current_and_takes_the_example():
    import jsonschema

    published = json.loads((ROOT / "data" / "suite.schema.json").read_text(encoding="utf-8"))
    assert published == json_schema(), "write it again with `tooluse1 init --schema`"
    text = SHOP.read_text(encoding="utf-8")
    jsonschema.validate(yaml_values.load(text), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml_values.load(text.replace("never:", "nevr:")), published)
