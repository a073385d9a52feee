"""Expected values: exact, unless a matcher such as `{$one_of: [...]}` asks for leniency."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from tooluse1.calls.values.arguments import NORMALISERS, values_match
from tooluse1.core.text import quoted
from tooluse1.suites.cases.mistakes import Mistake, Steps, suggestion

ABSENT: Any = object()
"""Stands for an argument that was not given."""
MATCHERS: Mapping[str, tuple[str, ...]] = {
    "$any": (),
    "$absent": (),
    "$one_of": (),
    "$contains": (),
    "$approx": ("tolerance",),
    "$like": ("value",),
    "$exactly": (),
}
"""Each with the keys that may stand beside it."""


def operator(value: Any) -> str | None:
    """The `$` key that makes a mapping a matcher."""
    return next((key for key in value if key.startswith("$")), None) if isinstance(value, dict) else None


def matches(expected: Any, actual: Any, literal: bool = False) -> bool:
    """Whether a value, or `ABSENT`, is what a case expects.

    >>> matches(7, "7"), matches(7, 7.0), matches(1, True), matches({"$like": "city", "value": "Moscow"}, "Москва")
    (False, True, False, True)
    """
    name = None if literal else operator(expected)
    if name == "$one_of":
        return any(matches(option, actual) for option in expected[name])
    if name == "$absent" or actual is ABSENT:
        return name == "$absent" and actual is ABSENT
    if name == "$any":
        return True
    if name == "$contains":
        return _contains(actual, expected[name])
    if name == "$approx":
        return _is_near(actual, expected[name], expected.get("tolerance"))
    if name == "$like":
        return values_match(expected["value"], actual, NORMALISERS[expected[name]])
    if name == "$exactly":
        return matches(expected[name], actual, True)
    if isinstance(expected, dict):
        if not isinstance(actual, dict) or not actual.keys() <= expected.keys():
            return False
        return all(matches(item, actual.get(key, ABSENT), literal) for key, item in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(actual, list) and len(actual) == len(expected)
        return same_length and all(matches(*pair, literal) for pair in zip(expected, actual, strict=True))
    return isinstance(expected, bool) == isinstance(actual, bool) and bool(expected == actual)


def holds_all(expected: Mapping[str, Any], actual: Mapping[str, Any]) -> bool:
    """Whether each expected key matches. Other keys are free."""
    return all(matches(value, actual.get(key, ABSENT)) for key, value in expected.items())


def has_phrase(text: str, phrase: str) -> bool:
    """In any letter case. A number is not found inside a longer one.

    >>> has_phrase("Refunded 4.", "refund"), has_phrase("It is 14", "4"), has_phrase("It is 4.5", "4")
    (True, False, False)
    """
    text, phrase = (unicodedata.normalize("NFC", one).casefold() for one in (text, phrase))
    before, after = r"(?<!\d)(?<!\d\.)" * phrase[:1].isdigit(), r"(?!\d|\.\d*[1-9])" * phrase[-1:].isdigit()
    return re.search(before + re.escape(phrase) + after, text) is not None


def _contains(actual: Any, wanted: Any) -> bool:
    parts = wanted if isinstance(wanted, list) else [wanted]
    if isinstance(actual, str):
        return all(isinstance(part, str | int | float) and has_phrase(actual, str(part)) for part in parts)
    if isinstance(actual, list):
        return all(any(matches(part, item) for item in actual) for part in parts)
    return isinstance(actual, dict) and isinstance(wanted, dict) and holds_all(wanted, actual)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_near(actual: Any, target: float, tolerance: float | None) -> bool:
    if not _is_number(actual):
        return False
    try:
        # As the decimals that were written, so that 20.1 is within 0.1 of 20.
        found, wanted = Fraction(str(actual)), Fraction(str(target))
    except ValueError:  # Infinity.
        return False
    return abs(found - wanted) <= (abs(wanted) / 100 if tolerance is None else Fraction(str(tolerance)))


def mistakes(value: Any, steps: Steps) -> Iterator[Mistake]:
    """What is wrong with the matchers in an expected value."""
    name = operator(value)
    if name is None:
        items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        for key, item in items:
            yield from mistakes(item, (*steps, key))
    elif name not in MATCHERS:
        hint = "For a value that has such keys itself, write {$exactly: ...}."
        yield Mistake((*steps, name), f"is not a matcher. {suggestion(name, MATCHERS)} {hint}")
    elif strays := [key for key in value if key not in (name, *MATCHERS[name])]:
        takes = " and ".join(MATCHERS[name]) or "no other key"
        yield Mistake((*steps, strays[0]), f"cannot stand beside {name}, which takes {takes}.")
    elif problem := _misuse(name, value):
        yield Mistake((*steps, name), problem)
    elif name in ("$one_of", "$contains"):
        yield from mistakes(value[name], (*steps, name))


def _misuse(name: str, matcher: Mapping[str, Any]) -> str | None:
    operand = matcher[name]
    if name in ("$any", "$absent") and operand is not True:
        return "takes only true."
    if name == "$one_of" and not (isinstance(operand, list) and operand):
        return "takes a list of values, such as [card, cash]."
    if name == "$contains" and operand in ("", [], {}, None):
        return "is empty. Say what the value must contain."
    if name == "$approx":
        tolerance = matcher.get("tolerance", 0)
        if not (_is_number(operand) and _is_number(tolerance) and tolerance >= 0):
            return "takes numbers, as in {$approx: 20, tolerance: 0.5}."
    if name == "$like":
        if not isinstance(operand, str) or "value" not in matcher:
            return "takes a kind and a value, as in {$like: city, value: Paris}."
        if operand not in NORMALISERS:
            return f"does not know {quoted(operand)}. {suggestion(operand, NORMALISERS)}"
        if not matches(matcher, matcher["value"]):
            return f"cannot read {quoted(matcher['value'])} as {operand}, so nothing would match. Use $one_of."
    return None
