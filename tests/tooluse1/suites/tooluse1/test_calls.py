"""The call cases against the grader: their values are ones that it understands, in the user's own words too."""

import pytest

from tooluse1.grade import arguments_match
from tooluse1.suites.tooluse1.data import load

CASES = {case.id: case for case in load().cases if case.expect["tool"]}

# Worked out from the questions, apart from the expected expressions.
ANSWERS = {
    "en": [927, 2368, 507, 87, 756, 441, 117649, 2454, 80.5, 3, 31.25, 553, 63, 19.2, 722.2],
    "ru": [3358, 3146, 364, 10920, 6859, 14.4, 920, 4100, 450],
}


def is_right(case_id, **changes):
    expect = CASES[case_id].expect
    return arguments_match(expect["tool"], expect["arguments"], expect["arguments"] | changes)


@pytest.mark.parametrize("lang", ANSWERS)
def test_expressions_have_the_values_that_the_questions_ask_for(lang):
    for number, answer in enumerate(ANSWERS[lang], 1):
        assert is_right(f"{lang}-calculator-{number:02}", expression=str(answer)), number


def test_every_accepted_call_equals_itself():
    for case in CASES.values():
        for arguments in [case.expect["arguments"], *case.expect.get("accept", [])]:
            assert arguments_match(case.expect["tool"], arguments, arguments), case.id


@pytest.mark.parametrize(
    ("case_id", "changes"),
    [
        ("en-get-time-03", {"timezone": "Seattle"}),
        ("en-get-time-04", {"timezone": "Asia/Calcutta"}),
        ("en-get-time-05", {"timezone": "Etc/UTC"}),
        ("en-get-weather-06", {"city": "Nairobi, Kenya", "unit": "°C"}),
        ("en-convert-units-04", {"from_unit": "ha", "to_unit": "acre"}),
        ("ru-get-weather-01", {"city": "Казани"}),
        ("ru-get-weather-02", {"city": "Новосибирск"}),
        ("ru-get-weather-03", {"city": "Питер"}),
        ("ru-get-weather-04", {"city": "Ереван", "unit": "по Фаренгейту"}),
        ("ru-get-weather-05", {"city": "Самара"}),
        ("ru-multi-step-02", {"city": "Минск"}),
        ("ru-get-time-03", {"timezone": "Пекин"}),
        ("ru-get-time-04", {"timezone": "Челябинск"}),
        ("ru-translate-02", {"target_lang": "турецкий"}),
        ("ru-translate-04", {"target_lang": "zh-CN"}),
        ("ru-translate-05", {"text": "Ждем вас в гости.", "target_lang": "pt-BR"}),
        ("ru-translate-05", {"target_lang": "Brazilian Portuguese"}),
        ("ru-translate-05", {"target_lang": "португальский (Бразилия)"}),
        ("ru-convert-currency-03", {"from_currency": "тенге", "to_currency": "рубли"}),
        ("ru-convert-currency-05", {"to_currency": "лари"}),
        ("ru-convert-units-01", {"from_unit": "дюймов", "to_unit": "см"}),
        ("ru-convert-units-03", {"value": "38,4", "from_unit": "Цельсий", "to_unit": "Фаренгейт"}),
        ("ru-convert-units-04", {"from_unit": "футы", "to_unit": "метры"}),
        ("ru-convert-units-05", {"from_unit": "фунтов", "to_unit": "кг"}),
    ],
)
def test_other_spellings_of_an_expected_value(case_id, changes):
    assert is_right(case_id, **changes)
