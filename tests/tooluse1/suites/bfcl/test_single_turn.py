import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tooluse1.calls import Call
from tooluse1.calls.formats.native import NativeFormat
from tooluse1.core.suite import STANDARD_PLAY
from tooluse1.report.trial import trial
from tooluse1.suites.bfcl import literals
from tooluse1.suites.bfcl.selftest import FAILING_GOLD, gold_outputs

AREA = "calculate_triangle_area"
"""simple_python_0 wants a base of 10 and a height of 5, and takes the unit "units"."""


@pytest.mark.parametrize(
    ("output", "reason", "words"),
    [
        (f"[{AREA}(base=10, height=5)]", "correct", "expected call"),
        (f"```\n{AREA}(height=5, base=10, unit='U-nits')\n```", "correct", ""),
        (f"<think>[f()]</think>\n[{AREA}(base=2*5, height=2**3-3)]", "correct", ""),
        (f"[{AREA}(10, 5)]", "missing_argument", "required argument base"),
        (f"[{AREA}(base='10', height=5)]", "wrong_type", "base='10', expected integer: 10"),
        (f"[{AREA}(base=11, height=5)]", "wrong_value", "base=11, expected 10"),
        (f"[{AREA}(base=10, height=5, side=1)]", "unexpected_argument", "'side'"),
        ("[area(base=10, height=5)]", "wrong_function", f"expected {AREA}"),
        (f"[{AREA}(base=10, height=5), {AREA}(base=10, height=5)]", "wrong_call_count", "made 2 calls, expected 1"),
        (f"Sure! [{AREA}(base=10, height=5)]", "format_error", "not valid Python"),
        (f"[{AREA}(base=len('0123456789')+0, height=5)]", "format_error", "inside arithmetic"),
        (f"[{AREA}(base={'[' * 90}{']' * 90})]", "format_error", "64 deep"),
        (f"[{AREA}(base=9**9999999999, height=5)]", "too_costly", "600 digits"),
        (f"[{AREA}(base=1<<9999999999, height=5)]", "too_costly", "600 digits"),
        (f"[{AREA}(base=[['x'*9999]*9999]*9999, height=5)]", "too_costly", "10,000 items"),
        ("It is 25.", "no_call", "needs one"),
        (None, "context_overflow", "no output"),
    ],
)
def test_each_failure_has_its_reason_and_a_sentence(bfcl, output, reason, words):
    verdict = bfcl.grade("simple_python_0", [output])
    assert verdict.reason == reason and words in verdict.explanation


def test_model_text_is_never_run(bfcl, tmp_path):
    marker = tmp_path / "ran"
    touch = f"open({str(marker)!r}, 'w').write('x')"
    for output in (f"[{AREA}(base={touch}+0)]", f"[{AREA}(base=lambda: {touch})]", f"[{touch}]"):
        assert not bfcl.grade("simple_python_0", [output]).passed
        conversation = trial(bfcl, bfcl.unit("multi_turn_base_3"), {"model": [output]}, STANDARD_PLAY, finish=True)
        assert not conversation.played.verdict.passed
    assert not marker.exists()


@pytest.mark.parametrize(
    ("output", "protocol", "reason"),
    [
        ("No function fits (sorry).", "python", "correct"),
        ("[]", "python", "correct"),
        ("[determine_body_mass_index(weight=10)]", "python", "spurious_call"),
        ("[determine_body_mass_index(weight=?)]", "python", "official_only"),
        ("I will call determine_body_mass_index(weight=10) now.", "python", "official_only"),
        ('{"name": "determine_body_mass_index", "arguments": {"weight": 10}}', "python", "official_only"),
        (None, "python", "official_only"),
        ("No function fits.", "native", "correct"),
        (NativeFormat().render_calls([Call("other", {})]), "native", "spurious_call"),
        ('{"tool_calls": [{"function": {"name": "f", "arguments": "{broken"}}]}', "native", "official_only"),
    ],
)
def test_an_undecodable_call_is_a_refusal_only_officially(bfcl, output, protocol, reason):
    assert bfcl.grade("irrelevance_0", [output], protocol).reason == reason


@pytest.mark.parametrize("native", [False, True])
def test_the_gold_answers_pass(bfcl, native):
    subsets, view = bfcl.subsets(), bfcl.in_mode(native)
    cases = [*subsets["simple_java"], *subsets["simple_javascript"], *subsets["single_turn"][::10], *FAILING_GOLD]
    failed = {c for c in cases if not view.grade(c, gold_outputs(bfcl.data, bfcl.data.cases[c], native)).passed}
    assert failed == set(FAILING_GOLD)


@pytest.mark.parametrize(
    ("text", "declared", "value"),
    [
        ("42L", ("java", "long"), 42),
        ("42", ("java", "long"), "42"),
        ("new int[]{1, 2,}", ("java", "Array", "integer"), [1, 2]),
        ('new ArrayList<>() {{ add("a"); add("b"); }}', ("java", "ArrayList", "String"), ["a", "b"]),
        ('new HashMap<String, Object>() {{ put("a", 1.5f); }}', ("java", "HashMap"), {"a": 1.5}),
        ("[[1, 'a'], [2]]", ("javascript", "array", "array"), [[1, "a"], [2]]),
        ("{a: true, 'b': ['x']}", ("javascript", "dict"), {"a": True, "b": ["x"]}),
        # Upstream's pattern takes exponential time on this.
        ("[" + "[1]," * 100 + "x", ("javascript", "array", "any"), ["[1"]),
    ],
)
def test_code_is_read_as_its_declared_type(text, declared, value):
    assert literals.convert(text, *declared) == value


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=60)
@given(index=st.integers(0, 2500), value=VALUES, noise=st.text("[](){}'\",=.*-\\f1 \né", max_size=12))
def test_any_value_or_text_gets_a_verdict(bfcl, index, value, noise):
    case = list(bfcl.data.cases.values())[index]
    calls = [Call(name, dict.fromkeys(accepted, value)) for call in case.gold for name, accepted in call.items()]
    assert bfcl.grade(case.id, [NativeFormat().render_calls(calls)], "native").explanation
    for other in (case.id, "simple_java_0", "simple_javascript_0"):
        assert bfcl.grade(other, [f"[f(a={noise})]"]).explanation
