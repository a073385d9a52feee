"""Compare a call's arguments with the expected ones, by meaning: each parameter's schema names its normaliser."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from tooluse1.calls.tool import Tool
from tooluse1.calls.values import arithmetic, free_text, names, numbers, places
from tooluse1.core.errors import InputError

REL_TOL = 1e-6
_PLAIN = (str, int, float)

Normaliser = Callable[[Any], object]
"""Maps a value to what it means. None means nothing, and equals nothing; floats are compared within REL_TOL."""


def _json_value(value: Any) -> object:
    """For a parameter of no single type: a number is compared as a number, and a string as text."""
    return free_text.free_text(value) if isinstance(value, str) else numbers.number(value)


NORMALISERS: Mapping[str, Normaliser] = MappingProxyType(
    {
        "text": free_text.free_text,
        "number": numbers.number,
        "json": _json_value,
        "expression": arithmetic.evaluate,
        "city": places.city,
        "language": names.language,
        "currency": names.currency,
        "unit": names.unit,
        "timezone": names.timezone,
    }
)


@dataclass(slots=True)
class Comparison:
    """Parameter names, by what is the matter with them."""

    missing: list[str]
    wrong: list[str]
    extra: list[str]
    """Tolerated."""

    @property
    def ok(self) -> bool:
        return not self.missing and not self.wrong


def compare_arguments(
    schema: Tool,
    expected: Mapping[str, Any],
    actual: Mapping[str, Any] | None,
    *,
    normalisers: Mapping[str, Normaliser] = NORMALISERS,
) -> Comparison:
    """Compare each expected argument. One that the schema does not declare is compared as text."""
    given = actual or {}
    kinds = {parameter.name: parameter.normaliser for parameter in schema.parameters}
    missing, wrong = [], []
    for name, value in expected.items():
        kind = kinds.get(name, "text")
        normalise = normalisers.get(kind) or NORMALISERS.get(kind)
        if normalise is None:
            raise InputError("unknown_normaliser", f"{schema.name}.{name} needs {kind!r}. Pass it in `normalisers`.")
        if name not in given:
            missing.append(name)
            continue
        if not values_match(value, given[name], normalise):
            wrong.append(name)
    return Comparison(missing, wrong, [name for name in given if name not in expected])


def values_match(expected: Any, actual: Any, normalise: Normaliser) -> bool:
    """Whether two values mean the same. Lists and objects are compared item by item, unless `normalise` reads them."""
    if type(expected) in _PLAIN:
        meaning = _expected_meaning(normalise, expected)
        if type(actual) is type(expected) and actual == expected:
            return meaning is not None
        return _equal(meaning, normalise(actual))
    if (meaning := normalise(expected)) is not None:
        return _equal(meaning, normalise(actual))
    if isinstance(expected, Mapping):
        same_keys = isinstance(actual, Mapping) and expected.keys() == actual.keys()
        return same_keys and all(values_match(item, actual[key], _json_value) for key, item in expected.items())
    if isinstance(expected, list | tuple):
        same_length = isinstance(actual, list | tuple) and len(expected) == len(actual)
        return same_length and all(values_match(*pair, normalise) for pair in zip(expected, actual, strict=True))
    return expected is actual  # `true`, `false` and `null`


@lru_cache(maxsize=1024, typed=True)
def _expected_meaning(normalise: Normaliser, value: str | float) -> object:
    """A corpus has few expected values, and each is compared again for every protocol and every file."""
    return normalise(value)


def _equal(expected: object, actual: object) -> bool:
    if isinstance(expected, str):
        return expected == actual
    if expected is None or actual is None or isinstance(expected, bool) != isinstance(actual, bool):
        return False
    if isinstance(expected, places.Place) and isinstance(actual, places.Place):
        return expected.matches(actual)
    if isinstance(expected, int) and isinstance(actual, int):
        return expected == actual  # Exact arithmetic has no rounding to forgive, and a miscopied digit is an error.
    if isinstance(expected, (int, float)) and isinstance(actual, (int, float)):
        try:
            return math.isclose(expected, actual, rel_tol=REL_TOL)
        except OverflowError:
            return False
    return expected == actual
