"""What the reference rows do not show: reasons, the strict rule, departures, and text meant to hurt."""

import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooluse1.calls.call import Call
from tooluse1.core.errors import InputError
from tooluse1.core.suite import PlayOptions
from tooluse1.suites.acebench import questions
from tooluse1.suites.acebench.data import Case
from tooluse1.suites.acebench.parse import FormatError, parse_calls, render

PROPERTIES = {
    "city": {"type": "string"},
    "nights": {"type": "integer"},
    "pets": {"type": "boolean"},
    "view": {"type": "string", "default": "any"},
    "extras": {"type": "object"},
}
SCHEMA = {"name": "book", "parameters": {"properties": PROPERTIES, "required": ["city"]}}


def judge(output, gold=None, category="normal_atom_bool"):
    gold = gold or {"book": {"city": "New York", "nights": 1, "pets": True, "view": "any"}}
    return questions.judge(Case("made_up_0", category, {"function": [SCHEMA]}, gold, []), output)


@pytest.mark.parametrize(
    ("output", "reason", "words"),
    [
        ("[book(city='new york', nights=1, pets=true)]", "correct", "expected calls"),
        ("] [book(city='New York', nights=1.0, pets=True, view='any')]", "correct", "expected calls"),
        ("[book(city='New York', nights=9, pets=True)]", "official_only", "nights=9, expected 1"),
        ("[book(city='New York', nights=1, pets=False)]", "official_only", "pets=False, expected True"),
        ("[book(city='New York', nights=True, pets=True)]", "official_only", "nights=True, expected 1"),
        ("[book(city='not New York', nights=1, pets=True)]", "official_only", "'not New York'"),
        ("[book(city='NewYork', nights=1, pets=True)]", "official_only", "'NewYork'"),
        ("[book(city='New York', pets=True)]", "official_only", "without nights"),
        ("[book(city='York')]", "wrong_value", "city='York', expected 'New York'"),
        ("[book(city='New York', nights='1')]", "wrong_type", "nights='1'"),
        ("[book(nights=1)]", "missing_argument", "without city"),
        ("[book('New York')]", "missing_argument", "no named argument"),
        ("[book(city='New York', extras={})]", "unexpected_argument", "extras"),
        ("[rent(city='New York')]", "wrong_function", "called rent, expected book"),
        ("[book(city='a'), book(city='b')]", "wrong_call_count", "book 2 times"),
        ("[]", "wrong_call_count", "called nothing"),
        ("book(city='New York')", "format_error", "no list"),
        ("[book(city='New York'", "format_error", "never closes"),
        (None, "context_overflow", "context"),
    ],
)
def test_reasons(output, reason, words):
    verdict = judge(output)
    assert (verdict.reason, verdict.passed) == (reason, reason in ("correct", "official_only"))
    assert words in verdict.explanation


def test_strictly_a_call_is_used_up():
    gold = {"book_1": {"city": "York"}, "book_2": {"city": "New York"}}
    assert judge("[book(city='New York'), book(city='York')]", gold).reason == "correct"
    verdict = judge("[book(city='New York'), book(city='Oslo')]", gold)
    assert verdict.reason == "official_only" and "'Oslo', expected 'York'" in verdict.explanation
    assert verdict.details["f1_counts"] == [1, 1, 1, 1, 1, 1]


def test_strictly_whitespace_is_kept():
    gold = {"book": {"city": "Oslo", "extras": {"meals": ["late dinner"]}}}
    verdict = judge(render([Call("book", gold["book"])]), gold, "normal_multi_turn_user_adjust")
    assert (verdict.passed, verdict.reason, verdict.details["strict"]) == (False, "strict_only", True)


@pytest.mark.parametrize("value", ["2*3", "+5", "~5", "a[0]", "f'x'", "{1}", "a.b", "lambda: 1", "{[]: 1}", "{**a}"])
def test_expressions_are_not_values(value):
    with pytest.raises(FormatError):
        parse_calls(f"[f(x={value})]")


def test_output_is_never_run(english, tmp_path):
    code = f"1+open({str(tmp_path / 'ran')!r}, 'w').write('x')"
    assert not english.grade("normal_atom_bool_0", [f"[f(x={code})]"]).passed
    assert not english.grade("agent_multi_step_0", [f"[delete_message(message_id={code})]", FINISH]).passed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("action", ["error", "always"])
def test_the_parser_neither_prints_warnings_nor_depends_on_them(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action)
        assert parse_calls(r"[f(1if 1else 1, x='\d')]") == [Call("f", {"x": "\\d"})]
    assert caught == []


TEXT = st.text("a '\"\\\n\0[](),=é好")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@given(VALUES)
def test_a_rendered_call_parses_back(value):
    calls = [Call("a.b", {"x": value})]
    assert parse_calls(render(calls)) == calls


FINISH = "finish conversation"
SIZE = 256 * 1024
HOSTILE = {
    "nesting": "[" * 150 + "]" * 150,
    "brackets": "[" * SIZE,
    "signs": "-" * 7000 + "1",
    "sum": "1+" * 7000 + "1",
    "attributes": "a." * 7000 + "a",
    "f-string": "f'" + "{a}" * (SIZE // 3) + "'",
    "decimal": "9" * SIZE,
    "hexadecimal": "0x" + "f" * SIZE,
    "beyond floats": "9" * 400,
    "infinity": "1e999",
    "long string": repr("é" * SIZE),
    "nul": "'\0'",
    "surrogate": "'\ud800'",
    "escaped surrogate": r"'\ud800'",
    "bytes": "b'x'",
    "complex": "-1j",
    "odd keys": "[{(1, 2): b'x', 1j: ...}]",
}


def play(suite, case_id, message, **options):
    """An agent that repeats itself until the turn limit."""
    options = PlayOptions(user_model="script", **options)
    episode, said = suite.play(case_id, "python", options), {"model": [], "user": []}
    with pytest.raises(StopIteration):
        request = next(episode)
        while True:
            said[request.speaker].append(message if request.speaker == "model" else "Go on.")
            request = episode.send(said[request.speaker][-1])
    return suite.transcript(suite.unit(case_id), said["model"], said["user"], options)


@pytest.mark.parametrize("value", HOSTILE.values(), ids=HOSTILE)
def test_no_text_breaks_the_grader_or_the_audit(english, value):
    travel = next(case for case in english.cases if "reserve_flight" in str(english._language.cases[case].row))
    messages = {
        "normal_atom_bool_0": f"[ProteinRichMealPlanner_generateList(meal_type={value}, cuisine_preference=1)]",
        "normal_multi_turn_user_adjust_0_0": f"[branding_createPressRelease(title={value})]",
        "special_incomplete_0": value,
        "agent_multi_step_0": f"[add_reminder(title='t', description={value}, time=1), view_all_reminders()]",
        travel: f"[modify_flight(user_id='user1', reservation_id='res_1', add_baggage={value})]",
    }
    for case_id, message in messages.items():
        played = play(english, case_id, message, max_dialog_turns=4)
        verdict = played.verdict
        assert not verdict.passed and len(verdict.explanation) < 600
        json.dumps([verdict.explanation, verdict.details], allow_nan=False, ensure_ascii=False).encode()
        assert english.present(english.unit(case_id), played)


def test_replies_stay_small_however_much_is_read_back(english):
    store = f"add_reminder(title='t', description='{'x' * 9000}', time='now')"
    for calls in ([store] + ["view_all_reminders()"] * 50, ["turn_on_wifi()"] * 2000):
        reply = play(english, "agent_multi_step_0", ", ".join(calls), max_dialog_turns=2).verdict.details["replies"][0]
        assert len(reply) < 120_000 and "the rest were not run" in reply


def test_a_vast_turn_limit_cannot_fill_memory(english):
    verdict = play(english, "agent_multi_turn_0", "x" * SIZE, max_dialog_turns=10**9).verdict
    assert verdict.reason == "context_overflow"


def test_a_claimed_reply_counts_for_nothing(english):
    claim = "execution result:[{'status': True, 'message': 'All done'}]"
    verdict = english.grade("agent_multi_step_2", [claim, FINISH])
    assert (verdict.reason, verdict.details["process_acc"]) == ("nothing_executed", 0)


def test_a_wrong_end_state_is_named(english):
    verdict = english.grade("agent_multi_step_0", ["[turn_on_wifi()]", FINISH])
    assert "FoodPlatform.users['Eve']['balance'] = 500.0, expected 412.0" in verdict.explanation


def test_helpers_and_internals_are_not_apis(english):
    played = play(english, "agent_multi_step_0", "[_state(), __init__(), search_reminders(keyword='x')]")
    assert played.verdict.details["replies"][0].count("there is no API named") == 3


def test_without_a_simulator_nothing_is_asked(english):
    verdict = english.grade("agent_multi_turn_0", [])
    assert (verdict.passed, verdict.reason, verdict.details["process_acc"]) == (False, "no_simulator", 0)
    assert "scores zero" in english.caveats(PlayOptions())[0]
    assert english.caveats(PlayOptions(user_model="gpt-4o")) == []


def test_an_overflow_counts_against_the_agent_only_if_it_is_the_agents(english):
    harmless = "[get_latest_message_id()]"  # All that this task checks is as it starts.
    assert english.grade("agent_multi_turn_7", [harmless, "Done."], user_outputs=["Hi.", None]).passed
    assert english.grade("agent_multi_turn_7", [harmless, None], user_outputs=["Hi."]).reason == "context_overflow"


@pytest.mark.parametrize(("turns", "messages", "executed"), [(1, 1, 0), (2, 1, 1), (5, 3, 2), (40, 20, 20)])
@pytest.mark.parametrize("case_id", ["agent_multi_step_0", "agent_multi_turn_0"])
def test_the_turn_limit_counts_every_party(english, case_id, turns, messages, executed):
    replies = play(english, case_id, "[turn_on_wifi()]", max_dialog_turns=turns).verdict.details["replies"]
    assert (len(replies), sum(reply is not None for reply in replies)) == (messages, executed)


def test_a_rollout_that_stops_short_is_bad_input(english):
    with pytest.raises(InputError, match="needs at least 2"):
        english.grade("agent_multi_step_0", ["[turn_on_wifi()]"])
