import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooluse1.core.errors import InputError
from tooluse1.results.reading import Limits, read_results

FILE = {
    "format": "tooluse1-results/1",
    "suite": {"name": "tooluse1", "digest": "sha256:0"},
    "model": {"id": "org/модель"},
    "settings": {"backend": "openai", "do_sample": False, "max_new_tokens": 256},
    "records": [{"case": "a", "protocol": "json", "outputs": ['Привет 😀\r\n{"a": [1]}']}],
}
TEXT = json.dumps(FILE, ensure_ascii=False, indent=1)


def edited(**parts):
    return json.dumps(FILE | parts).encode()


def refusal(data, **limits):
    with pytest.raises(InputError) as caught:
        read_results(data, Limits(**limits))
    return caught.value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("start", ["", "\ufeff", "\r\n"])
def test_any_unicode_encoding_with_crlf_and_gzip(encoding, start):
    raw = (start + TEXT.replace("\n", "\r\n")).encode(encoding)
    for data in (raw, gzip.compress(raw)):
        loaded = read_results(data)
        assert loaded.results.model_dump(exclude_unset=True) == FILE
        assert loaded.raw == raw


def test_whole_floats_explicit_nulls_and_unknown_fields():
    settings = FILE["settings"] | {"max_new_tokens": 256.0, "thinking": None, "tool_docs": None, "top_k": 5}
    results = read_results(edited(settings=settings, records=[FILE["records"][0] | {"user_outputs": None}])).results
    assert repr(results.settings.max_new_tokens) == "256"
    assert (results.settings.thinking, results.settings.tool_docs, results.settings.top_k) == (False, True, 5)
    assert results.records[0].user_outputs == []


@pytest.mark.parametrize("literal", ["NaN", "-Infinity", "1e999"])
def test_a_number_that_json_lacks_is_null(literal):
    assert read_results(f'{TEXT[:-1]}, "summary": {{"score": {literal}}}}}'.encode()).results.summary == {"score": None}


def test_lone_surrogates_are_replaced_and_pairs_kept():
    results = read_results(edited(model={"id": "a\ud800"}, records=[{"case": "a", "outputs": ["\udc00😀"]}])).results
    assert (results.model.id, results.records[0].outputs) == ("a\ufffd", ["\ufffd😀"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_anywhere_is_called_cut_off(encoding):
    data = json.dumps(FILE | {"x": [-1.5e-7, None, "\x01"]}, ensure_ascii=False).encode(encoding)
    assert {refusal(data[:end]).code for end in range(4, len(data))} == {"cut_off"}


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (b" \n", "empty_file", "empty"),
        (gzip.compress(TEXT.encode())[:-12], "cut_off", "gzip"),
        (b"\x1f\x8bnot really gzip", "invalid_gzip", "damaged"),
        (b"PK\x03\x04", "not_results", "zip"),
        (b"<!DOCTYPE html>", "not_results", "web page"),
        (b"version https://git-lfs.github.com/spec/v1", "not_results", "LFS"),
        (b"case,output", "invalid_json", "not JSON"),
        (b'{"a": 1}\n{"a": 2}', "invalid_json", "JSON Lines"),
        (b'{"a": 1,\n "b" 2, "c": 3}', "invalid_json", "line 2"),
        (b'{"a": ' + b"9" * 5000 + b"}", "invalid_json", "digits"),
        ('{"a": "привет"}'.encode("cp1251"), "invalid_encoding", "UTF-8"),
        (b'{"results": {}, "config": {}}', "not_results", "'results', 'config'"),
        (b"[1]", "not_results", "not a JSON object"),
        (b'{"model": 1, "model": 2}', "duplicate_key", "'model'"),
        (edited(format="tooluse1-results/2"), "newer_format", "Upgrade"),
        (b'{"format":"tooluse1-checkpoint/1"}\n{"case"', "checkpoint", "--resume"),
        (edited(records=[{"case": "a", "outputs": "x"}]), "invalid_results", "records[0].outputs (case 'a') must be"),
        (edited(model={}), "invalid_results", "model.id is missing"),
        (edited(settings=FILE["settings"] | {"do_sample": None}), "invalid_results", "do_sample must be true"),
        (edited(settings=FILE["settings"] | {"max_new_tokens": 2.5}), "invalid_results", "whole number"),
        (edited(settings=FILE["settings"] | {"max_new_tokens": 10**30}), "invalid_results", "too large"),
        (b"[" * 100_000, "too_deep", "64 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(data, code, words):
    error = refusal(data)
    assert error.code == code
    assert words in error.message


def test_limits_are_exact():
    data = edited(x=[[[1]]], records=[{"case": "big", "outputs": ["яя"]}])
    assert read_results(data, Limits(len(data), 4, 4)).raw == data
    assert refusal(data, max_bytes=len(data) - 1).code == "too_large"
    assert "'big'" in refusal(data, max_output_bytes=3).message
    assert refusal(data, max_depth=3).code == "too_deep"


def test_a_gzip_bomb_is_not_inflated():
    bomb = gzip.compress(b" " * 2**20) * 300
    tracemalloc.start()
    try:
        assert refusal(bomb, max_bytes=2**20).code == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_millions_of_containers_are_refused_but_not_millions_of_braces_in_outputs():
    assert refusal(b"[" + b"[]," * 2_100_000 + b"[]]").code == "too_large"
    records = [{"case": "a", "outputs": ['\\"' + "{" * 210_000]}] * 10
    assert len(read_results(edited(records=records)).results.records) == 10


@given(st.integers(0, len(TEXT)), st.binary(max_size=4), st.integers(0, 8))
def test_damage_never_crashes_the_reader(at, inserted, removed):
    data = TEXT.encode()
    try:
        assert read_results(data[:at] + inserted + data[at + removed :]).results.format == FILE["format"]
    except InputError as error:
        assert error.message.encode()
