"""Cities. A bare name means the best-known city of that name, so "Paris, France" is Paris and "Paris, Texas" is not."""

import re
from dataclasses import dataclass

from tooluse1.calls.values.aliases import MAX_NAME_LENGTH, key, russian, table

_PREFIX = re.compile(r"^(?:(?:в|во) )?(?:(?:г|город|городе|города) )?")
_SEPARATOR = re.compile(r"[,()]")
_REGION_PREFIX = re.compile(r"^(?:штат|республика|state of) ")
_DIVISION = re.compile(r" (?:область|обл|край|oblast|krai|region|province|prefecture)$")
_MAX_QUALIFIER_WORDS = 4


@dataclass(frozen=True, slots=True)
class Place:
    """A city that the table does not list, such as a small town or a namesake of a listed one."""

    name: str
    qualifiers: tuple[frozenset[str], ...]
    """For each region written after the name, the codes it may stand for."""
    namesake: bool

    def matches(self, other: "Place") -> bool:
        if self.namesake != other.namesake or not russian.same_name(self.name, other.name):
            return False
        if self.qualifiers and other.qualifiers:
            return bool(self.qualifiers[0] & other.qualifiers[0])
        # A country only says where the town is; a state is usually there to tell it from a better-known one.
        return all(any(len(code) == 2 for code in codes) for codes in self.qualifiers + other.qualifiers)


def city(value: object) -> str | Place | None:
    """A listed city's entry, which reads "name|zone|region codes", or else a Place."""
    if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH:
        return None
    cities, whole = table("cities"), _PREFIX.sub("", key(value))
    if entry := cities.exact(whole):
        return entry
    parts = [part.strip() for part in _SEPARATOR.split(whole) if part.strip()]
    if not parts:
        return None
    name, *qualifiers = parts
    entry = cities.find(name)
    if not entry and (split := _split_off_region(name)):
        entry, qualifiers = split[0], [split[1], *qualifiers]
    if entry and qualifiers and regions(qualifiers[-1]):
        # The table knows few provinces: in "Milan, Lombardy, Italy" the country settles it.
        qualifiers = [qualifier for qualifier in qualifiers if regions(qualifier)]
    codes = tuple(regions(qualifier) or frozenset({f"?{qualifier}?"}) for qualifier in qualifiers)
    if not entry:
        return Place(name, codes, namesake=False)
    own_name, _, own_regions = entry.split("|")
    if all(
        not readings.isdisjoint(own_regions.split()) or _is_named_after(qualifier, name, entry)
        for qualifier, readings in zip(qualifiers, codes, strict=True)
    ):
        return entry
    return Place(own_name, codes, namesake=True)


def zone(name: str) -> str | None:
    entry = city(name)
    return entry.split("|")[1] if isinstance(entry, str) else None


def regions(name: str) -> frozenset[str]:
    """The countries and states that a name may stand for: "Georgia" is GE or US-GA."""
    known = table("regions")
    return frozenset((known.find(name) or known.find(_REGION_PREFIX.sub("", name)) or "").split())


def _is_named_after(region: str, name: str, entry: str) -> bool:
    """As in "Berlin, Berlin", "Osaka, Osaka Prefecture" and "Воронеж, Воронежская область"."""
    region = _DIVISION.sub("", region)
    stem = name.rstrip("аеоья").removesuffix("ск")
    return table("cities").exact(region) == entry or region in (f"{stem}ская", f"{stem}ский", f"{stem}ьская")


def _split_off_region(name: str) -> tuple[str, str] | None:
    """Read "paris france" as a listed city and a region."""
    words = name.split()
    for cut in range(len(words) - 1, max(len(words) - 1 - _MAX_QUALIFIER_WORDS, 0), -1):
        region = " ".join(words[cut:])
        if regions(region) and (entry := table("cities").find(" ".join(words[:cut]))):
            return entry, region
    return None
