"""What a template may call: numbers as English and Russian write them. Its output is part of every twin version."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

_MAX_PLACES = 8
_ENGLISH = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    "- - twenty thirty forty fifty sixty seventy eighty ninety",
)
_RUSSIAN = (
    "ноль один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать тринадцать четырнадцать "
    "пятнадцать шестнадцать семнадцать восемнадцать девятнадцать",
    "- - двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто",
)


def digits(number: Fraction, places: int = 0) -> str:
    """The exact decimal, with at least so many places."""
    if number.denominator == 1 and not places:
        return str(number.numerator)
    for shown in range(int(places), _MAX_PLACES + 1):
        if (scaled := abs(number) * 10**shown).denominator == 1:
            whole, part = divmod(scaled.numerator, 10**shown)
            return f"{'-' if number < 0 else ''}{whole}{f'.{part:0{shown}}' if shown else ''}"
    raise ValueError(f"{number} has no short decimal form")


def ru(number: Fraction) -> str:
    """4,5 and 84 000."""
    return f"{int(number):,}".replace(",", " ") if number >= 10_000 else digits(number).replace(".", ",")


def _below_hundred(number: int, names: tuple[str, str], joint: str) -> str:
    small, tens = (part.split() for part in names)
    if number < len(small):
        return small[number]
    return tens[number // 10] + (joint + small[number % 10] if number % 10 else "")


def words(number: Fraction) -> str:
    """In English, below a thousand."""
    hundreds, rest = divmod(int(number), 100)
    below = _below_hundred(rest, _ENGLISH, "-")
    return f"{words(Fraction(hundreds))} hundred{f' and {below}' if rest else ''}" if hundreds else below


def ru_words(number: Fraction) -> str:
    """In Russian, below a hundred: masculine and nominative."""
    return _below_hundred(int(number), _RUSSIAN, " ")


def noun(number: Fraction, forms: str) -> str:
    """The form that a number asks for, out of three such as "рубль/рубля/рублей"."""
    one, few, many = forms.split("/")
    if number.denominator > 1:
        return few
    if abs(number) % 100 in range(11, 15):
        return many
    return one if abs(number) % 10 == 1 else few if abs(number) % 10 in (2, 3, 4) else many


def ordinal(number: Fraction) -> str:
    suffix = "th" if number % 100 in range(11, 14) else {1: "st", 2: "nd", 3: "rd"}.get(int(number) % 10, "th")
    return f"{number}{suffix}"


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "digits": digits,
    "ru": ru,
    "words": words,
    "ru_words": ru_words,
    "noun": noun,
    "ordinal": ordinal,
    "count": lambda number, forms: f"{ru(number)} {noun(number, forms)}",
    "clock": lambda minutes: f"{minutes // 60}:{int(minutes % 60):02}",
    "round": lambda number, places=0: Fraction(round(number, int(places))),
    "cap": lambda text: text[:1].upper() + text[1:],
    "lower": str.lower,
}
