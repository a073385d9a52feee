import pytest

from tests.support.own_suite import calls, one_case, tool
from tooluse1.calls.formats import served

SEVEN, EIGHT = ("refund", {"order_id": 7}), ("refund", {"order_id": 8})
REFUND = {"name": "refund", "arguments": {"order_id": 7}}
ORDERS = {"name": "orders"}
BROKEN = served.join("", [{"function": {"name": "refund", "arguments": "{"}}])


@pytest.mark.parametrize(
    ("expect", "output", "reason", "words"),
    [
        ({"calls": [REFUND]}, calls(SEVEN), "pass", "called refund"),
        ({"calls": [REFUND]}, calls(("refund", {"order_id": 7, "note": "free"})), "pass", "called refund"),
        ({"calls": [REFUND]}, calls(("refund", {"order_id": 7, "note": 1})), "invalid_arguments", "note: 1 is not"),
        ({"calls": [REFUND]}, calls(("refund", {"order_id": "7"})), "invalid_arguments", "'7' is not of type"),
        ({"calls": [REFUND]}, calls("refund"), "invalid_arguments", "'order_id' is a required"),
        ({"calls": [REFUND]}, calls(("Refund", {"order_id": 7})), "unknown_tool", '"Refund"'),
        ({"calls": [REFUND]}, calls(EIGHT), "wrong_value", "order_id is 8, expected 7"),
        ({"calls": [REFUND]}, calls("orders"), "wrong_tool", "called orders, expected refund"),
        ({"calls": [REFUND]}, "No.", "no_call", "expected refund"),
        ({"calls": [REFUND]}, BROKEN, "malformed", "parsed"),
        ({"calls": [REFUND]}, None, "context_overflow", "context"),
        ({"calls": [REFUND]}, calls(SEVEN, SEVEN), "extra_call", "also called refund"),
        ({"calls": [REFUND], "allow": "orders"}, calls("orders", SEVEN), "pass", "orders, refund"),
        ({"calls": [REFUND], "never": ["wipe"]}, calls(SEVEN, "wipe"), "forbidden_tool", "wipe"),
        ({"calls": [ORDERS, REFUND]}, calls("orders"), "missing_call", "left out refund"),
        ({"calls": [ORDERS, REFUND]}, calls(SEVEN, "orders"), "pass", "as expected"),
        (
            {"calls": [ORDERS, REFUND], "ordered": True},
            calls(SEVEN, "orders"),
            "wrong_order",
            "expected orders, refund",
        ),
        # A greedy pairing would spend order 7 on the first expectation.
        ({"calls": [{"name": "refund"}, REFUND]}, calls(SEVEN, EIGHT), "pass", "as expected"),
        ({"calls": []}, "Any time.", "pass", "without a call"),
        ({"calls": []}, calls("orders"), "spurious_call", "expected no call"),
        ({"calls": []}, BROKEN, "malformed", "parsed"),
        ({"calls": []}, " ", "wrong_answer", "empty"),
        ({"calls": [], "asks": True}, "Which order?", "pass", "asked back"),
        ({"asks": True}, "Please provide the order's number.", "pass", "asked back"),
        (
            {"asks": True},
            "Done. See https://example.com/?id=4 and let me know if that helps.",
            "no_question",
            "question",
        ),
        ({"asks": True}, "<think>Which?</think>Done.", "no_question", "question"),
        ({"asks": True}, calls("orders"), "spurious_call", "a question back"),
        ({"calls": [], "says": "welcome"}, "Bye.", "wrong_answer", 'lacks "welcome"'),
        ({"never": ["wipe"]}, calls("orders", EIGHT), "pass", "orders"),
    ],
)
def test_each_failure_has_its_own_reason(expect, output, reason, words):
    verdict = one_case(expect).grade("c", [output], "native")
    assert (verdict.reason, verdict.passed) == (reason, reason == "pass")
    assert words in verdict.explanation


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (7, [7, 7.0], ["7", 7.01, [7]]),
        (1, [1], [True]),
        (2**60, [2**60], [2**60 + 1]),
        (None, [None], [0, "", ...]),
        ("Oslo", ["Oslo"], ["oslo", "Oslo "]),
        ([1, 2], [[1, 2]], [[2, 1], [1, 2, 3]]),
        ({"a": {"$any": True}}, [{"a": None}], [{}, {"a": 1, "b": 2}]),
        ({"$any": True}, [0, None], [...]),
        ({"$absent": True}, [...], [None]),
        ({"$one_of": ["a", {"$absent": True}]}, ["a", ...], ["b"]),
        ({"$contains": ["wool", "red"]}, ["Red WOOL", ["red", "x", "wool"]], ["wool", 3]),
        ({"$contains": {"a": 1}}, [{"a": 1, "b": 2}, [{"a": 1}]], [{"a": 2}]),
        ({"$approx": 200}, [198, 202.0], [203, "200"]),
        ({"$approx": 20, "tolerance": 0.1}, [20.1, 19.9], [20.11, 10**400]),
        ({"$like": "city", "value": "Moscow"}, ["Москва", "moscow"], ["Minsk", 4]),
        ({"$exactly": {"$gt": 5}}, [{"$gt": 5}], [6]),
    ],
)
def test_values_are_exact_unless_leniency_is_asked_for(expected, right, wrong):
    suite = one_case({"calls": [{"name": "refund", "arguments": {"value": expected}}]})

    def reason(value):
        arguments = {"order_id": 1} | ({} if value is ... else {"value": value})
        return suite.grade("c", [calls(("refund", arguments))], "native").reason

    assert [reason(value) for value in right + wrong] == ["pass"] * len(right) + ["wrong_value"] * len(wrong)


def test_a_prompted_run_is_as_strict():
    suite = one_case({"calls": [REFUND, ORDERS]})
    both = '{"name": "refund", "arguments": {"order_id": %s}}\n{"name": "orders", "arguments": {}}'
    assert [suite.grade("c", [both % value], "json").reason for value in ("7", '"7"')] == ["pass", "invalid_arguments"]


def test_references_and_javascript_patterns_are_followed():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {"name": {"$ref": "#/definitions/word"}, "children": {"type": "array", "items": {"$ref": "#"}}},
        "definitions": {"word": {"type": "string", "pattern": r"^\p{L}+$"}},
    }
    suite = one_case({"calls": [{"name": "tree"}]}, tools=[{"name": "tree", "input_schema": schema}])
    verdicts = [suite.grade("c", [calls(("tree", {"children": [{"name": n}]}))], "native") for n in ("Юля", "1")]
    assert verdicts[0].passed
    assert "children[0].name: '1' does not match" in verdicts[1].explanation


def test_a_case_may_offer_only_some_tools():
    suite = one_case({"never": ["wipe"]}, tools=[tool("orders"), tool("wipe"), tool("other")])
    narrowed = dict(suite.definition, cases=[suite.definition["cases"][0] | {"tools": ["wipe"]}])
    assert suite.grade("c", [calls("other")], "native").passed
    assert type(suite).carried(narrowed).grade("c", [calls("other")], "native").reason == "unknown_tool"
