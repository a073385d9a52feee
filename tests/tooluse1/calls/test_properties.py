import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.hostile_outputs import SHAPES, hostile
from tooluse1 import suites
from tooluse1.calls.formats import json_values
from tooluse1.calls.values.arithmetic import evaluate
from tooluse1.grade import NORMALISERS
from tooluse1.parse import Call, extract
from tooluse1.suites.tooluse1.prompts import PROTOCOLS, render_call
from tooluse1.suites.tooluse1.tools import TOOLS

PIECES = [
    *"{}[]\"':,\\|=<>()%^!²-. \n\ud800\0İ",
    *['"name"', '"arguments"', '"parameters"', '"function"', '"type"', "null", "NaN", "1e999", "7", "city", "Москве"],
    *["TOOL ", "<tool_call>", "<function=", "<parameter=", "</parameter>", "</function>", "<think>", "</think>"],
    *['{"name": "calculator", "arguments": {"expression": ', "}}", "sqrt(", "round(", "UTC+", *TOOLS],
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
json_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
keys = st.from_regex(r"[a-z][a-z_]{0,8}", fullmatch=True)
# A line cannot hold a line break or `| key=`, and no protocol can hold another's markup, so `|` and `<` end values.
values = st.builds(
    lambda text, end: (text + end).strip(),
    st.text(st.characters(exclude_characters="\r\n|<▁"), max_size=20),
    st.sampled_from(["", " | more", " a<b", "<b>bold</b>", '"}}']),
)


def check_verdict(case_id, output):
    suite = suites.load("tooluse1")
    unit = suite.unit(case_id)
    played = suite.transcript(unit, [output])
    verdict = played.verdict
    assert verdict.passed == suite.reasons[verdict.reason].passed
    assert verdict.explanation.isprintable() and len(verdict.explanation) < 400
    assert len(json.dumps(verdict.details, allow_nan=False, ensure_ascii=False).encode()) < 20_000
    assert [panel.text for panel in suite.present(unit, played) if panel.kind == "output"] == [output]


def first_of(category):
    return suites.load("tooluse1").select([category], limit=1)[0]


@given(st.sampled_from(list(TOOLS)), st.dictionaries(keys, values, max_size=3), st.sampled_from(PROTOCOLS))
def test_a_rendered_call_extracts_back_to_itself(name, arguments, protocol):
    found = extract(render_call(name, arguments, protocol))
    assert (found.calls, found.syntax, found.prose) == ([Call(name, arguments)], protocol, "")


@given(st.dictionaries(st.text(max_size=4), json_data, min_size=1), st.text(alphabet="{}[]\"' a\n", max_size=8))
def test_the_scanner_agrees_with_the_json_module(data, after):
    assert json_values.find(f"Here: {json.dumps(data)}{after}")[0].data == data


@settings(max_examples=300)
@given(soup | st.text(), st.sampled_from(["calculator", "get_weather", "negative", "clarification"]))
def test_no_text_crashes_the_grader(output, category):
    check_verdict(first_of(category), output)


@settings(max_examples=300)
@given(soup | json_data | st.floats())
def test_no_value_crashes_a_normaliser(value):
    for normalise in NORMALISERS.values():
        assert normalise(value) == normalise(value)


@given(
    st.recursive(
        st.integers(1, 99).map(str),
        lambda inner: st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner) | inner.map("-({})".format),
        max_leaves=10,
    )
)
def test_arithmetic_agrees_with_python(expression):
    assert evaluate(expression) == eval(expression)


@pytest.mark.parametrize("shape", SHAPES)
def test_hostile_outputs_get_a_short_and_safe_verdict(shape):
    for category in ("save_note", "set_timer"):
        check_verdict(first_of(category), hostile(shape, 8 * 1024))


@pytest.mark.parametrize("value", ["1e999", "-" + "9" * 5000, '"\\ud800"', '"\\u001b[2J\\n"', "[" * 60 + "]" * 60])
def test_odd_values_are_safe_to_print_and_store(value):
    check_verdict(first_of("set_timer"), f'{{"name": "set_timer", "arguments": {{"seconds": {value}}}}}')
