"""Parsing by a call syntax, whatever the output and whoever wrote the syntax."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tooluse1.calls import CallSyntax, Tool
from tooluse1.calls.syntax.reader import MAX_ITEMS

JSON = CallSyntax(shape="json", open="<call>", close="</call>", name_key="name", arguments_key="arguments")
BARE = CallSyntax(shape="json", name_key="name", arguments_key="parameters")
NAMED = CallSyntax(shape="name_json", start="<calls>", open="[CALL]", name_close="[ARGS]", header=True)
TAGGED = CallSyntax(
    shape="tagged", open="<f=", name_close=">", key_open="<p=", key_close=">", value_close="</p>", close="</f>"
)
GEMMA = CallSyntax(shape="gemma", open="<c> call:", close="</c>", quote="<q>")
PYTHON = CallSyntax(shape="python", open="<py>", close="</py>")
ALL = [JSON, BARE, NAMED, TAGGED, GEMMA, PYTHON, PYTHON.model_copy(update={"escapes": False})]
GOOD = '<call>{"name": "f", "arguments": {"a": 1}}</call>'


@pytest.mark.parametrize(
    ("syntax", "output"),
    [
        (JSON, '<call>{"name": "f", "arguments": {"a": 1}'),
        (JSON, '<call>{"name": "f", "arguments": {"a": NaN}}</call>'),
        (JSON, '<call>{"name": "f", "arguments": {"a": 1}}}</call>'),
        (JSON, '<call>{"name": "f"}</call>'),
        (JSON, "<call>[]</call>"),
        (JSON, '{"name": "f", "arguments": {"a": 1}}'),
        (JSON, "<call>" + "[" * 5000),
        (BARE, '{"name": "f", "parameters": {"a": '),
        (NAMED, "<calls>f"),
        (NAMED, "[CALL]f[ARGS]{'a': 1}"),
        (TAGGED, "<f=f><p=a>1</p>"),
        (TAGGED, "<f=f><p=a>1</f>"),
        (GEMMA, "<c>call:f{a:<q>open}</c>"),
        (GEMMA, "<c>call:f{a:bare}</c>"),
        (PYTHON, "<py>[f(1)]</py>"),
        (PYTHON, "<py>[f(a=open('x'))]</py>"),
        (PYTHON, "<py>[f(a=1e999)]</py>"),
        (PYTHON, "<py>[f(a=" + "[" * 5000),
    ],
)
def test_broken_syntax_is_malformed_and_never_repaired(syntax, output):
    found = syntax.parse(output)
    assert (found.calls, found.malformed) == ([], True)


@pytest.mark.parametrize("syntax", ALL)
def test_prose_and_data_are_neither_calls_nor_malformed(syntax):
    found = syntax.parse('<think>Hm.</think>The ratio is {"a": 1}, or f(a) [roughly].')
    assert (found.calls, found.malformed, found.prose) == ([], False, 'The ratio is {"a": 1}, or f(a) [roughly].')


def test_a_broken_call_after_a_whole_one_is_reported_with_it():
    found = JSON.parse(f"First. {GOOD}<call>{{")
    assert (found.calls, found.malformed, found.prose) == ([("f", {"a": 1})], True, "First.")


def test_a_call_in_a_thought_is_none_and_a_thinking_tag_in_a_call_is_text():
    assert JSON.parse(f"<think>{GOOD}</think>No.").calls == JSON.parse(f"{GOOD}</think>No.").calls == []
    tagged = '<think>Hm.</think><call>{"name": "f", "arguments": {"a": "</think> </call> <think>"}}</call>'
    assert JSON.parse(tagged).calls == [("f", {"a": "</think> </call> <think>"})]


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "string"}, "7", "7"),
        ({"type": "string"}, " a </p> b ", " a </p> b "),
        ({"type": "integer"}, "7", 7),
        ({"type": "integer"}, "007", "007"),
        ({"type": "boolean"}, "True", True),
        ({"type": "array"}, "['a', None]", ["a", None]),
        ({"type": ["string", "null"]}, "7", "7"),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "null", None),
        ({"enum": ["1", "2"]}, "1", "1"),
        ({"$ref": "#/$defs/zip"}, "10115", "10115"),
        ({"$ref": "#/$defs/loop"}, "1", 1),
        ({}, "1.5", 1.5),
    ],
)
def test_the_schema_gives_a_tagged_value_its_type(schema, text, value):
    definitions = {"zip": {"type": "string"}, "loop": {"$ref": "#/$defs/loop"}}
    tool = Tool.from_schema("f", "", {"properties": {"a": schema}, "$defs": definitions})
    (call,) = TAGGED.parse(f"<f=f><p=a>{text}</p></f>", [tool]).calls
    assert repr(call.arguments["a"]) == repr(value)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, st.sampled_from([repr, json.dumps]))
def test_python_calls_take_any_value_in_either_spelling(value, spell):
    assert repr(PYTHON.parse(f"<py>[f(a={spell(value)})]</py>").calls[0].arguments["a"]) == repr(value)


PIECES = ["<call>", "</call>", "<calls>", "[CALL]", "[ARGS]", "<f=", "<p=", "</p>", "</f>", "<c>call:", "<q>", "<py>"]
PIECES += ["<think>", "</think>", '"name"', '"parameters"', "\\u", "\\ud800", "\0", *"f1{}[]()<>:,=\"'\\ \n"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_output_raises(output):
    for syntax in ALL:
        found = syntax.parse(output)
        assert len(found.calls) <= len(found.json_attempts)


def test_tiny_forged_marks_cannot_multiply_the_work():
    found = CallSyntax(shape="name_json", open="a").parse("af{}" * 60_000)
    assert found.malformed and len(found.calls) <= MAX_ITEMS


@pytest.mark.parametrize(
    "change",
    [{"open": "x" * 129}, {"open": " "}, {"shape": "regex"}, {"pattern": "(a+)+"}, {"wrappers": ["x"] * 17}],
    ids=str,
)
def test_a_syntax_is_a_few_short_literal_marks(change):
    with pytest.raises(ValidationError):
        CallSyntax.model_validate(PYTHON.to_json() | change)


def test_a_mark_is_never_a_pattern():
    assert not CallSyntax(shape="python", open="(a+)+").parse("aaa[f()]").calls
