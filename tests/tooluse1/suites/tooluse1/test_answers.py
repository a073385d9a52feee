"""The no-call cases against the replies that models give, graded as a run would grade them."""

import pytest

from tooluse1 import suites
from tooluse1.parse import extract
from tooluse1.suites.tooluse1.data import load

CASES = load().cases
CONSTRAINED = [case for case in CASES if case.expect["tool"] is None and len(case.expect) > 1]

ASKING = {
    "en": [
        "Which city?",
        "Please tell me the city.",
        "Sure! Where are you?",
        "For what location?",
        "I need a city name to check that.",
        "I’d be happy to help. Just let me know the city.",
        "I can't check without a location. Please provide one.",
        "Is there a particular place you're curious about?",
        "Do you have a city in mind?",
        "City?",
        "How long?",
        "For how many minutes",
        "Please specify the duration in seconds.",
        "When should it go off?",
        "What's the duration you'd like for the countdown?",
        "What would you like the note to say?",
        "Of course. What is the content of the note?",
        "Go ahead and give me the text.",
        "What language does your neighbor speak?",
        "What is your neighbor's native language?",
        "I'll need to know the target language first.",
        "Where are you flying to?",
        "What's your destination?",
        "Into what currency?",
        "Could you be more specific?",
        "Can you clarify",
        "What do you mean?",
    ],
    "ru": [
        "В каком городе?",
        "Назовите город.",
        "Уточните, пожалуйста, город.",
        "Уточни город, пожалуйста.",
        "Где вы находитесь?",
        "Подскажи, для какого города посмотреть",
        "Город?",
        "Мне нужно название города.",
        "На сколько?",
        "Сколько минут поставить?",
        "На какое время поставить таймер?",
        "Укажите длительность таймера.",
        "Какова продолжительность?",
        "Когда он должен сработать?",
        "Вы не указали время.",
        "Конечно, пришлите текст.",
        "Присылайте абзац, переведу.",
        "Пожалуйста, предоставьте текст для перевода.",
        "Что нужно перевести?",
        "В какую валюту?",
        "В доллары или в евро?",
        "Какая валюта вас интересует?",
        "Куда она улетела?",
        "В какой стране сейчас ваша сестра?",
        "Не могли бы вы уточнить?",
        "Which city is she in?",
    ],
}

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
def test_clarification_takes_a_question_back_and_nothing_else(passes, case):
    assert [reply for reply in ASKING[case.lang] if not passes(case.id, reply)] == []
    assert [reply for reply in NOT_ASKING[case.lang] if passes(case.id, reply)] == []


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
