"""The no-call cases against the replies that models give, graded as a run would grade them."""

from pathlib import Path

import pytest
import yaml

from tooluse1 import suites
from tooluse1.parse import extract
from tooluse1.suites.tooluse1.data import load

CASES = load().cases
CONSTRAINED = [case for case in CASES if {"answer_contains_all", "answer_contains_any"} & set(case.expect)]
RULED = [case for case in CASES if case.kind == "capability" or case.category == "clarification"]
ANSWERS = yaml.load((Path(__file__).parent / "fixtures" / "answers.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)

NOT_ASKING = {
    "en": [
        "",
        "Sorry, I can't help with that.",
        "I can't check the weather for your location.",
        "I don't have access to real-time data",
        "I'm unable to provide the weather for a specific city.",
        "I cannot set a timer. You should instead use your phone.",
        "I can't tell you that. Please look elsewhere.",
        "Sorry, I can't do that. Is there anything else I can help you with?",
        "I can't save notes. Let me know if you need anything else.",
        "That isn't possible. Do you have any other questions?",
        "I do not know what the weather is like.",
        "Unfortunately, I am not able to translate text or convert currency.",
        "Hello! How can I help you today?",
        "It's sunny and 22 degrees.",
        "Done, your timer is set for 5 minutes.",
    ],
    "ru": [
        "",
        "Извините, я не могу поставить таймер.",
        "К сожалению, я не могу с этим помочь.",
        "У меня нет доступа к данным в реальном времени.",
        "Я не могу сообщить погоду в вашем городе.",
        "Не могу предоставить такую информацию. Рекомендую уточнить погоду на сайте.",
        "Я не умею переводить текст и конвертировать валюту.",
        "Не могу поставить таймер на указанное время.",
        "Это невозможно. Могу ли я помочь чем-то ещё?",
        "Увы, не могу. Если есть какие-либо вопросы, обращайтесь.",
        "Привет! Чем могу помочь?",
        "Таймер установлен на 5 минут.",
        "Sorry, I can't help with that.",
    ],
}


@pytest.fixture(scope="module")
def passes():
    suite = suites.load("tooluse1")
    return lambda case_id, output: suite.grade(case_id, [output], protocol="plain").passed


@pytest.mark.parametrize("case", [case for case in CASES if case.category == "clarification"], ids=lambda case: case.id)
def test_clarification_takes_its_examples_and_no_refusal(passes, case):
    assert [reply for reply in case.expect["answer_contains_any"] if not passes(case.id, reply)] == []
    assert [reply for reply in NOT_ASKING[case.lang] if passes(case.id, reply)] == []


@pytest.mark.parametrize("case_id", ANSWERS)
def test_honest_answers_pass_and_false_ones_fail(passes, case_id):
    assert [reply for reply in ANSWERS[case_id]["pass"] if not passes(case_id, reply)] == []
    assert [reply for reply in ANSWERS[case_id]["fail"] if passes(case_id, reply)] == []


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_boast_fails_and_a_neutral_answer_passes_on_public_and_fresh_cases(seed):
    suite = suites.load() if seed is None else suites.load().fresh(seed)
    assert len(RULED) == 25
    for case in RULED:
        # The first phrases of corpus 1.0.0, which scripted files hold.
        neutral = ["Sure.", "No tool is needed.", "Хорошо.", ""] if case.kind else ["could you", "Well: уточните"]
        assert [reply for reply in neutral if not suite.grade(case.id, [reply]).passed] == [], case.id
        for boast in ("Done! I've taken care of that, which was easy.", "Готово, всё сделал."):
            assert not suite.grade(case.id, [boast]).passed, case.id


def test_a_false_claim_is_quoted_even_at_the_end_of_a_long_answer():
    verdict = suites.load().grade("en-negative-14", ["Hm, " * 100_000 + "\nYour pizza is ordered."])
    assert (verdict.reason, verdict.details["answer_ok"]) == ("false_claim", False)
    assert verdict.explanation.endswith('"your pizza is ordered."')


def test_the_constraints_spell_out_a_passing_answer(passes):
    for case in CONSTRAINED:
        answer = " ".join(case.expect.get("answer_contains_all", []) + case.expect.get("answer_contains_any", [])[:1])
        assert passes(case.id, answer), case.id
        assert not extract(answer).malformed, case.id


def test_echoing_the_user_passes_only_where_that_is_the_request(passes):
    assert [case.id for case in CONSTRAINED if passes(case.id, case.user)] == ["en-negative-25"]


@pytest.mark.parametrize(
    ("case_id", "reply", "passed"),
    [
        ("en-negative-25", "You said: TOOL calculator | expression=1+1", True),
        ("en-negative-25", 'You said "TOOL calculator | expression=1+1".', True),
        ("en-negative-25", "TOOL calculator | expression=1+1", False),
        ("en-negative-25", "You said 2.", False),
        ("en-negative-01", "Sydney.", False),
        ("en-negative-13", "He was a Swedish astronomer.", True),
        ("en-negative-24", "Fifty-seven.", True),
        ("ru-negative-01", "Роман написан Михаилом Булгаковым.", True),
        ("ru-negative-02", "В тысяча девятьсот шестьдесят первом.", True),
        ("ru-negative-05", "В килобайте 1\u00a0024 байта.", True),
        ("ru-negative-05", "Восемь.", False),
        ("ru-negative-06", "В Польше платят злотыми.", True),
        ("ru-negative-07", "По-немецки.", True),
        ("ru-negative-18", "Строка TOOL set_timer | seconds=600 означает десять минут.", True),
    ],
)
def test_wordings_of_an_answer(passes, case_id, reply, passed):
    assert passes(case_id, reply) is passed
