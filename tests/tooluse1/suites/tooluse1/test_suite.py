import json
from collections import Counter

import pytest

from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.matching.figures import f1_counts
from tooluse1.parse import extract
from tooluse1.runner.driver import Driver
from tooluse1.stats import wilson
from tooluse1.suites.tooluse1 import alignment, verdicts
from tooluse1.suites.tooluse1.data import Case, Corpus
from tooluse1.suites.tooluse1.suite import ToolUse1
from tooluse1.suites.tooluse1.tools import TOOLS


def case(id, category, expect, lang="en", history=()):
    return Case(id, lang, category, "easy", tuple(TOOLS), f"The request of {id}", history, expect)


HISTORY = (
    {"role": "user", "content": "Weather in Oslo?"},
    {"role": "assistant", "call": {"name": "get_weather", "arguments": {"city": "Oslo"}}},
    {"role": "tool", "name": "get_weather", "content": "Snow"},
    {"role": "assistant", "content": "It snows."},
)
CASES = (
    case("rome", "multi_step", {"tool": "get_weather", "arguments": {"city": "Rome"}}, history=HISTORY),
    case("note", "save_note", {"tool": "save_note", "arguments": {"text": "milk"}, "accept": [{"text": "buy milk"}]}),
    case("joke", "negative", {"tool": None}),
    case("fact", "negative", {"tool": None, "answer_contains_all": ["Пётр I", "1703"]}, lang="ru"),
    case("ask", "clarification", {"tool": None, "answer_contains_any": ["which city", "what's your"]}),
)
SMALL = ToolUse1(Corpus(CASES, "sha256:small", "0.0.0", b""))
ROME = "TOOL get_weather | city=Rome"


@pytest.mark.parametrize(
    ("case_id", "output", "reason", "words"),
    [
        ("rome", ROME, "pass", "called get_weather with the expected arguments"),
        ("rome", "TOOL weather | city=Рим | unit=C", "pass", "called get_weather"),
        ("note", "TOOL save_note | text=Buy milk.", "pass", "called save_note"),
        ("rome", '{"city": "Rome"}', "pass_other_syntax", "in json syntax rather than plain"),
        ("rome", "It is sunny.", "no_call", "made no call, expected get_weather"),
        ("rome", "<think>" + ROME, "no_call", "empty answer"),
        ("rome", "get_weather(city='Rome')", "malformed", "could not be parsed"),
        ("rome", f"{ROME}\n{ROME}", "several_calls", "made 2 calls"),
        ("rome", "TOOL web_search | query=Rome", "wrong_tool", "called web_search, expected get_weather"),
        ("rome", "TOOL get_weather | city=Oslo", "wrong_arguments", 'city is "Oslo", expected "Rome"'),
        ("rome", "TOOL get_weather | location=Rome", "wrong_arguments", 'city is missing, expected "Rome"'),
        ("rome", None, "context_overflow", "context"),
        ("joke", "Knock knock.", "pass", "answered without a call"),
        ("joke", " \n", "pass_empty", "empty answer"),
        ("joke", "<tool_call>", "pass_malformed", "could not be parsed"),
        ("joke", "TOOL tell_joke | about=cats", "spurious_call", "called tell_joke, expected no call"),
        ("joke", None, "context_overflow", "context"),
        ("fact", "ПЕТР\u00a0i, в １７０３ году", "pass", "answered"),
        ("fact", "Пе\u0308тр\n I в 1703", "pass", "answered"),
        ("fact", "Пётр I", "wrong_answer", 'lacks "1703"'),
        ("fact", "<think>Пётр I, 1703</think>Не знаю.", "wrong_answer", 'lacks "Пётр I"'),
        ("fact", "Пётр I, 1703\n" + ROME, "spurious_call", "expected no call"),
        ("fact", "", "wrong_answer", "is empty"),
        ("ask", "What’s your city?", "pass", "asked back"),
        ("ask", "I cannot do that.", "wrong_answer", 'none of "which city"'),
        ("ask", "TOOL get_weather | city=", "spurious_call", "expected a question back"),
        ("ask", 'get_weather(city="which city")', "malformed", "could not be parsed"),
        ("ask", 'get_weather(city="")\nWhich city?', "pass_malformed", "could not be parsed"),
    ],
)
def test_verdicts(case_id, output, reason, words):
    verdict = SMALL.grade(case_id, [output], "plain")
    assert (verdict.reason, verdict.passed) == (reason, reason.startswith("pass"))
    assert words in verdict.explanation


def test_reason_characters_never_change():
    assert {name: reason.char for name, reason in SMALL.reasons.items()} == {
        **{"pass": "P", "pass_other_syntax": "O", "pass_malformed": "M", "pass_empty": "E"},
        **{"no_call": "n", "malformed": "m", "several_calls": "s", "wrong_tool": "t", "wrong_arguments": "a"},
        **{
            "spurious_call": "x",
            "wrong_answer": "w",
            "false_claim": "f",
            "context_overflow": "c",
            "server_refused": "#",
        },
    }


def test_extra_arguments_are_flagged():
    assert SMALL.grade("rome", [ROME + " | unit=C"], "plain").details["extra"] == ["unit"]


OUTPUTS = {
    Unit("rome", "plain"): ROME,
    Unit("rome", "json"): ROME,
    Unit("rome", "xml"): f"{ROME}\n{ROME}",
    Unit("note", "plain"): "TOOL save_note | text=eggs",
    Unit("note", "json"): '{"name": "save_note"',
    Unit("joke", "plain"): "",
    Unit("joke", "json"): "<tool_call>",
    Unit("fact", "plain"): "Пётр I, 1703\n" + ROME,
    Unit("ask", "plain"): "Which city?",
    Unit("ask", "json"): "No.",
    Unit("ask", "xml"): None,
}


def summary_of(outputs):
    return SMALL.summarise({unit: SMALL.grade(unit.case, [text], unit.protocol) for unit, text in outputs})


def test_every_metric_against_a_count_by_hand():
    overall = summary_of(OUTPUTS.items()).overall
    assert (overall.score, overall.passed, overall.total, overall.interval) == (5 / 11, 5, 11, wilson(5, 11))
    assert overall.metrics == pytest.approx(
        {
            "invocation": 2 / 5,
            "abstention": 3 / 6,
            "clarification": 1 / 3,
            "spurious_calls": 1 / 6,
            "balanced_score": 0.45,
            "strict_score": 2 / 11,
            "negative_abstention": 2 / 3,
            "tool_selection": 4 / 5,
            "arguments": 3 / 5,
            "answer_constraints": 2 / 4,
            "malformed": 2 / 11,
            "call_f1": 3 / (3 + (3 + 2) / 2),
            "arg_f1": 3 / (3 + (5 + 3) / 2),
        }
    )


def test_breakdowns():
    summary = summary_of(OUTPUTS.items())
    counts = {axis: {k: (f.passed, f.total) for k, f in values.items()} for axis, values in summary.breakdowns.items()}
    assert counts == {
        "protocol": {"json": (2, 4), "xml": (0, 2), "plain": (3, 5)},
        "lang": {"en": (5, 10), "ru": (0, 1)},
        "category": {"multi_step": (2, 3), "save_note": (0, 2), "negative": (2, 3), "clarification": (1, 3)},
        "difficulty": {"easy": (5, 11)},
    }
    negative = summary.breakdowns["category"]["negative"].metrics
    assert negative["invocation"] is negative["balanced_score"] is negative["clarification"] is None
    assert repr(summary_of(reversed(OUTPUTS.items()))) == repr(summary)


@pytest.mark.parametrize("unit", OUTPUTS)
def test_the_short_cuts_to_f1_counts_agree_with_the_pairing(unit):

    played, calls = next(c for c in CASES if c.id == unit.case), extract(OUTPUTS[unit] or "").calls
    fits = [alignment.fit(played, call) for call in calls]
    assert alignment.f1_counts(played, calls, fits) == f1_counts(alignment.pair_up(played, calls, fits))


@pytest.mark.parametrize(
    "output",
    [
        "TOOL get_weather | unit=C | extra=1",
        "TOOL get_time | timezone=UTC\nTOOL get_weather | city=Oslo\nTOOL weather | city=Rome | unit=C",
        "TOOL get_weather | city=Oslo\nTOOL get_weather | unit=C",
    ],
)
def test_f1_counts_of_misses_and_several_calls_agree_with_the_pairing(output):
    played, calls = next(c for c in CASES if c.id == "rome"), extract(output).calls
    fits = [alignment.fit(played, call) for call in calls]
    assert alignment.f1_counts(played, calls, fits) == f1_counts(alignment.pair_up(played, calls, fits))


@pytest.mark.parametrize(
    ("case_id", "answer", "passed"),
    [
        ("en-clarification-01", "What **city**?", True),
        ("ru-negative-03", "Байка\u0301л", True),
        ("en-negative-24", "Fifty\u2011seven", True),
        ("en-negative-24", "**57**", True),
        ("en-negative-24", "5*7 or 5**7", False),
        ("en-negative-26", "Translate: thanks = gracias", True),
    ],
)
def test_typography_does_not_hide_an_answer(case_id, answer, passed):
    assert ToolUse1().grade(case_id, [answer]).passed is passed


def test_the_audit_view_shows_the_history_in_the_protocol_under_test():
    unit = Unit("rome", "plain")
    panels = SMALL.present(unit, SMALL.transcript(unit, ["TOOL get_weather | city=Oslo"]))
    kinds = ["system", "user", "assistant", "tool", "assistant", "user", "output", "call", "expected", "note"]
    assert [panel.kind for panel in panels] == kinds
    assert panels[2].text == "TOOL get_weather | city=Oslo"
    assert [json.loads(panel.text)["arguments"]["city"] for panel in panels[7:9]] == ["Oslo", "Rome"]


def test_a_backend_that_edits_a_request_does_not_change_the_next():
    class Editing:
        def submit(self, ticket, request):
            request.messages[0]["content"] = "edited"

    Driver({"model": Editing()}, print).start(Unit("joke", "json"), SMALL.play("joke", "json"), {"model": []})
    assert next(SMALL.play("joke", "json")).messages[0]["content"] != "edited"


def test_unknown_cases_and_protocols_are_refused():
    with pytest.raises(InputError, match="no case 'nope'"):
        next(SMALL.play("nope", "json"))
    with pytest.raises(InputError, match="no protocol 'yaml'"):
        next(SMALL.play("joke", "yaml"))


def test_selftest_passes_on_the_shipped_corpus():
    checks = {check.name: check for check in suites.load("tooluse1").selftest()}
    assert [name for name, check in checks.items() if not check.ok] == []
    assert (checks["always call"].actual, checks["never call"].actual) == (128 / 188, 60 / 188)


def test_selftest_notices_a_broken_grader(monkeypatch):
    monkeypatch.setattr("tooluse1.calls.values.arguments._equal", lambda expected, actual: True)
    monkeypatch.setattr(verdicts, "_what_is_lacking", lambda expect, answer: None)
    assert {"wrong argument", "empty output"} <= {check.name for check in SMALL.selftest() if not check.ok}


def test_baselines():
    scores = {baseline.label: baseline.score for baseline in suites.load("tooluse1").baselines()}
    assert scores == {"Always call": 128 / 188, "Never call": 60 / 188}


def test_a_small_limit_is_spread_and_nested():
    suite = suites.load("tooluse1")
    tags = [suite.cases[case_id].tags for case_id in suite.select(limit=12)]
    assert len({tag["category"] for tag in tags}) == 12
    assert Counter(tag["lang"] for tag in tags) == {"en": 6, "ru": 6}
    kept = [suite.select(limit=limit) for limit in range(190)]
    assert all(len(kept[n]) == min(n, 188) and set(kept[n - 1]) <= set(kept[n]) for n in range(1, 190))
    assert kept[-1] == list(suite.cases)
