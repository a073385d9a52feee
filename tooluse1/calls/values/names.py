"""Languages, currencies, units and time zones. A name that no table holds equals only itself."""

import re
from collections.abc import Callable

from tooluse1.calls.values import places
from tooluse1.calls.values.aliases import MAX_NAME_LENGTH, key, table
from tooluse1.calls.values.free_text import fold

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?:[a-z]{2}|[0-9]{3}))?")
_LANGUAGE_FILLER = re.compile(r"^(?:на|с|со) | (?:language|язык(?:а|е|у|ом)?)$")
_RUSSIAN_ADVERB = re.compile(r"^по (\w+и)$")
_VARIETIES = ("simplified", "traditional", "упрощенный", "традиционный", "latin america")
_LONGEST_CODE = 3
_WORD = re.compile(r"[^\s(),]+")
_PER = re.compile(r"/| per | в ")
_PREPOSITION = re.compile(r"^(?:в|во|из|по) ")
_BRACKETED = re.compile(r"([^()]+)\(([^()]+)\)")
_OFFSET = re.compile(r"(etc/)?(?:utc|gmt)? ?([+\-−–]) ?([0-9]{1,2})(?::?([0-5][0-9]))?")
_TIME_FILLER = re.compile(r"^(?:по|время) | (?:time(?: ?zone)?|время|времени)$")


def _normaliser(identify: Callable[[str], str | None]) -> Callable[[object], str | None]:
    def normalise(value: object) -> str | None:
        if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH or not value.strip():
            return None
        if known := identify(value):
            return known
        # "Euro (EUR)" says one thing twice.
        if (parts := _BRACKETED.fullmatch(value.strip())) and (known := identify(parts[1])):
            return known if identify(parts[2]) == known else f"?{fold(value)}"
        return f"?{fold(value)}"

    return normalise


def _language(text: str) -> str | None:
    """A variety counts as its language: en-US, "Brazilian Portuguese", "Chinese (Simplified)"."""
    languages = table("languages")
    name = key(text)
    if known := languages.exact(name):
        return known
    if tag := _LANGUAGE_TAG.fullmatch(fold(text)):
        return languages.exact(tag[1])
    if known := languages.find(_RUSSIAN_ADVERB.sub(r"\1й", _LANGUAGE_FILLER.sub("", name))):
        return known
    words = _WORD.findall(name)
    for noun, rest in ((words[:1], words[1:]), (words[-1:], words[:-1])):
        language, variety = "".join(noun), " ".join(rest)
        known = languages.find(language) if len(language) > _LONGEST_CODE else None
        if known and (
            variety in _VARIETIES or places.regions(variety) or languages.exact(f"{variety} {language}") == known
        ):
            return known
    return None


def _currency(text: str) -> str | None:
    return table("currencies").find(_PREPOSITION.sub("", key(text)))


def _unit(text: str) -> str | None:
    """Case tells mW from MW, and is otherwise ignored."""
    units = table("units")
    name = _PREPOSITION.sub("", key(text)).removesuffix("(s)")
    if known := units.exact(f"={text.strip()}") or units.find(name):
        return known
    # A rate, however its two parts are spelled: "mi/hr" is "mile per hour".
    parts = [units.find(part) or "" for part in _PER.split(name)]
    return units.exact(key(" per ".join(part.partition("-")[2] for part in parts))) if all(parts) else None


def _timezone(text: str) -> str | None:
    """A fixed offset is not a place: UTC+3 equals +03:00, and not Moscow."""
    if offset := _OFFSET.fullmatch(fold(text)):
        posix, sign, hours, minutes = offset.groups("")
        east = (sign == "+") != bool(posix)  # Etc/GMT-3 lies east of Greenwich.
        total = 60 * int(hours) + int(minutes or 0)
        return f"UTC{'+' if east else '-'}{total // 60:02}:{total % 60:02}" if total else "UTC"
    zones, name = table("timezones"), key(text)
    place = _TIME_FILLER.sub("", name)
    return zones.exact(name) or places.zone(place) or zones.find(name) or zones.find(_PREPOSITION.sub("", place))


language = _normaliser(_language)
currency = _normaliser(_currency)
unit = _normaliser(_unit)
timezone = _normaliser(_timezone)
