import gzip
import json

import pytest

from tooluse1.cli import main

SEARCH = {"name": "search", "arguments": {"q": "Café"}}
REFUND = {"name": "refund", "arguments": {"order": "A", "amount": 10}}
WRONG_REFUND = {"name": "refund", "arguments": {"order": "A", "amount": 99}}


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def message(*calls):
    functions = [{"name": call["name"], "arguments": json.dumps(call["arguments"])} for call in calls]
    return {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": f} for f in functions]}


@pytest.fixture
def match(tmp_path, capsys):
    def run(pred, gold=(SEARCH, REFUND), *flags, weights=None):
        files = {"pred": pred, "gold": gold, "weights": weights}
        for name, content in files.items():
            content = content if isinstance(content, str | bytes) else json.dumps(content)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        flags += ("--weights", str(tmp_path / "weights")) if weights else ()
        with pytest.raises(SystemExit) as stop:
            main(["match", str(tmp_path / "pred"), str(tmp_path / "gold"), "--json", *flags])
        out, err = capsys.readouterr()
        return json.loads(out) | {"status": stop.value.code, "stderr": err}

    return run


def counts(result):
    return result["tp"], result["fp"], result["fn"]


@pytest.mark.parametrize(
    "log",
    [
        [SEARCH, WRONG_REFUND],
        lines(SEARCH, WRONG_REFUND),
        lines(SEARCH, WRONG_REFUND).replace("\n", "\r\n\r\n").encode("utf-16"),
        gzip.compress(lines(SEARCH, WRONG_REFUND).encode("utf-8-sig"), mtime=0),
        json.dumps(SEARCH, indent=2) + json.dumps(WRONG_REFUND, indent=2),
        lines(["search", {"q": "CAFÉ"}], ["refund", WRONG_REFUND["arguments"]]),
        message(SEARCH, WRONG_REFUND),
        lines({"role": "user", "content": "a\u2028b"}, message(SEARCH), {"role": "tool"}, message(WRONG_REFUND)),
        {"model": "m", "messages": [message(SEARCH), {"role": "tool", "name": "search"}, message(WRONG_REFUND)]},
        {"id": "chatcmpl-1", "choices": [{"message": message(SEARCH, WRONG_REFUND)}]},
        {"trajectory": {"steps": [SEARCH, WRONG_REFUND]}},
    ],
)
def test_forms_of_one_log(match, log):
    assert counts(match(log)) == (1, 1, 1)
    assert counts(match(log, [SEARCH, REFUND], "--level", "arg")) == (2, 1, 1)


@pytest.mark.parametrize(
    "log",
    [
        lines({"id": 2, "messages": [message(SEARCH)]}, {"id": 1, "tool_calls": [SEARCH]}),
        {"2": [SEARCH], "1": [SEARCH]},
        lines([SEARCH], [SEARCH]),
        [[SEARCH], [SEARCH]],
        lines(SEARCH | {"case": 1}, SEARCH | {"case": 2}),
    ],
)
def test_forms_of_many_cases(match, log):
    result = match(log, [{"id": 1, "calls": [SEARCH, SEARCH]}, {"id": 2, "calls": [REFUND]}])
    assert (result["cases"], counts(result)) == (2, (1, 1, 2))


def test_a_case_without_a_prediction_is_missed_and_named(match):
    result = match({"a": [SEARCH]}, {"a": [SEARCH], "b": [REFUND]})
    assert counts(result) == (1, 0, 1)
    assert "'b'" in result["stderr"]


def test_names_that_differ_only_in_case_or_spacing_are_pointed_out(match):
    result = match([SEARCH | {"name": "Search "}, REFUND])
    assert counts(result) == (1, 1, 1)
    assert "'Search ', 'search'" in result["stderr"]


def test_weights(match):
    log = [SEARCH, WRONG_REFUND]
    assert counts(match(log, weights={"refund": 10})) == (1, 10, 10)
    weights = {"tool_weights": {"refnud": 10}, "arg_weights": {"refund": {"amount": 5}}}
    result = match(log, [SEARCH, REFUND], "--level", "arg", weights=weights)
    assert counts(result) == (2, 5, 5)
    assert "refnud" in result["stderr"]


def test_the_diff_lists_only_imperfect_cases(match):
    result = match({"a": [SEARCH], "b": [WRONG_REFUND]}, {"a": [SEARCH], "b": [REFUND]}, "--diff")
    assert result["diff"] == {"b": ["≠ refund", '    = order: "A"', "    ≠ amount: 99, expected 10"]}


@pytest.mark.parametrize(
    ("log", "weights", "words"),
    [
        ("", None, "empty"),
        (lines(SEARCH) + '{"name": ', None, "line 2"),
        ("```json\n[]\n```", None, "fence"),
        ("// calls\n[]", None, "comment"),
        ("[" * 100_000, None, "nested"),
        (b"PK\x03\x04", None, "archive"),
        ([{"title": "not a call"}], None, "names no tool"),
        ([{"name": "search", "kwargs": {"q": "x"}}], None, "kwargs"),
        ([SEARCH, 3], None, "not a call"),
        ([SEARCH, [SEARCH]], None, "names no tool"),
        ([[SEARCH], [REFUND]], None, "2 cases"),
        ([{"calls": []}, SEARCH], None, "Entry 1"),
        ([SEARCH], {"refund": -1}, "weight -1"),
        ([SEARCH], {"tools": {"refund": 1}}, "unknown key"),
        ([SEARCH], {"arg_weights": {"refund": 1}}, "must map"),
    ],
)
def test_bad_input_names_its_cause(match, log, weights, words):
    result = match(log, weights=weights)
    assert result["status"] == 2
    assert words in result["message"]


@pytest.mark.parametrize(
    ("log", "code"), [([{"id": "a", "calls": []}] * 2, "duplicate_case"), ({"x": [], "y": []}, "case_mismatch")]
)
def test_ids_that_cannot_be_aligned(match, log, code):
    assert match(log, {"a": [], "b": []})["error"] == code


def test_a_nameless_call_is_wrong_in_a_log_and_refused_in_the_gold_file(match):
    log = [message(SEARCH, REFUND | {"name": ""})]
    result = match(log)
    assert counts(result) == (1, 1, 1)
    assert "without a readable name" in result["stderr"]
    assert "A gold call names no tool" in match([SEARCH], log)["message"]


def test_a_call_in_text_counts_with_a_warning(match):
    result = match([{"role": "assistant", "content": f"<tool_call>{json.dumps(SEARCH)}</tool_call>"}], [SEARCH])
    assert counts(result) == (1, 0, 0)
    assert "in a message's text" in result["stderr"]


def test_a_log_without_calls_is_pointed_out(match):
    assert "No call was found" in match([{"role": "assistant", "content": "Hello."}])["stderr"]


def test_the_switches_for_order_and_exact_strings(match):
    log, gold = [REFUND, {"name": "search", "arguments": {"q": "CAFÉ"}}], [SEARCH, REFUND]
    assert counts(match(log, gold)) == (2, 0, 0)
    assert counts(match(log, gold, "--ordered")) == (1, 1, 1)
    assert match(log, gold, "--exact-strings", "--diff")["diff"]["1"][-1] == '    ≠ q: "CAFÉ", expected "Café"'
