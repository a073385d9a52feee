"""Finding a case's listed phrase in an answer: numbers and words match whole, and Russian words by their stem."""

import re
from functools import lru_cache

from tooluse1.calls.values.free_text import as_read

_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_RUSSIAN_TENS = "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто"
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_RUSSIAN_UNITS = "один|одн|дв[аеу]|тр[ие]|четыр|пят|шест|сем|вос[еь]м|девят"
_NOT_AFTER_TENS = "".join(f"(?<!{tens}[ -])" for tens in f"{_TENS} {_RUSSIAN_TENS}".split())
_RUSSIAN_NUMBER_ENDING = r"(?!\w{0,2}(?:дцат|надцат|десят|сот|ста\b))"


def contains(answer: str, phrase: str) -> bool:
    """Whether an answer, already folded by `as_read`, holds the phrase.

    >>> [contains(answer, "4") for answer in ("it is 4.", "4.0", "14", "4.5")]
    [True, True, False, False]
    """
    folded, pattern = _compiled(phrase)
    return folded in answer and pattern.search(answer) is not None


@lru_cache(maxsize=4096)
def _compiled(phrase: str) -> tuple[str, re.Pattern[str]]:
    folded = as_read(phrase)
    return folded, re.compile(f"{_before(folded)}{re.escape(folded)}{_after(folded)}")


def _before(phrase: str) -> str:
    if phrase[:1].isdecimal():
        return r"(?<![0-9])(?<![0-9][.,])(?<!^[-−])(?<![=(][-−])(?<!= [-−])(?<![^\W\d] [-−])"
    if re.match(rf"(?:{_UNITS})\b|{_RUSSIAN_UNITS}", phrase):
        return rf"(?<![^\W_]){_NOT_AFTER_TENS}"
    return r"(?<![^\W_])" if phrase[:1].isalpha() else ""


def _after(phrase: str) -> str:
    last = re.split(r"[ -]", phrase)[-1]
    if phrase[-1:].isdecimal():
        return r"(?![0-9]|[.,]0{0,9}[1-9]|[, ]000)"
    if re.fullmatch(_UNITS, last):
        return r"(?![^\W_]|[ -](?:hundred|thousand|million))"
    if re.match(_RUSSIAN_UNITS, last):
        return _RUSSIAN_NUMBER_ENDING
    if re.search("[а-я]$", phrase):
        # So short a stem also begins unrelated words: "сто" is not in "столько".
        return r"[а-я]{0,3}(?![^\W_])" if len(phrase) <= 3 else ""
    return r"(?:e?s)?(?![^\W_])" if phrase[-1:].isalpha() else ""
