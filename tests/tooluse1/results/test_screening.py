"""The look at a large file's bytes agrees with the checks on its parsed value."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooluse1.core.errors import InputError
from tooluse1.results import screening

TEXT = st.text('"\\[]{}uя\n😀a', max_size=14)
VALUES = st.recursive(TEXT | st.integers(), lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner))


def refusal(value, chunk=7, depth=64, output=10**6, **style):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(screening, "_SMALL_FILE", 0)
        patch.setattr(screening, "_CHUNK", chunk)
        try:
            screening.screen(json.dumps(value, **style).encode(), depth, output)
        except InputError as error:
            return error
    return None


def depth_of(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth_of, value.values() if isinstance(value, dict) else value), default=0)


@given(VALUES, st.integers(5, 60))
def test_nesting_is_counted_exactly_wherever_the_chunks_end(value, chunk):
    depth = depth_of(file := {"extra": value})
    assert refusal(file, chunk, depth) is None
    assert refusal(file, chunk, depth - 1).code == "too_deep"


@given(TEXT, st.integers(5, 60), st.booleans())
def test_an_output_at_the_limit_is_never_refused_and_one_far_over_it_always_is(text, chunk, ascii_only):
    limit = len((text := f"{text}.").encode())
    file = {"records": [{"case": "a", "outputs": [""]}, {"case": "b", "outputs": ["", text]}]}
    assert refusal(file, chunk, output=limit, ensure_ascii=ascii_only) is None
    file["records"][1]["outputs"][1] *= 4
    assert "b" in refusal(file, chunk, output=limit, ensure_ascii=ascii_only).message.split(":")[1].split(".")[0]


@pytest.mark.parametrize("chunk", [7, 1000])
def test_long_text_that_is_no_output_is_left_alone(chunk):
    long = "a" * 50
    file = {"other": [{"outputs": [long]}], "records": [{"outputs": ["a"], "notes": [long], "case": long}], "log": long}
    assert refusal(file, chunk, output=10, indent=1) is None
