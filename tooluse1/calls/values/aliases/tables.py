"""What goes into each alias table. Only `build` imports this, since it needs Babel and tzdata."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from babel import Locale, localedata
from babel.core import get_global

from tooluse1.calls.values.aliases import key
from tooluse1.core.errors import InputError

Names = Iterable[tuple[str, str]]
"""Pairs of a name and its meaning."""

_LOCALES = ("en", "en_GB", "ru")


def all_tables(sources: Path) -> dict[str, dict[str, str]]:
    countries = _zone_countries()
    regions = _regions(sources)
    return {
        "cities": _cities(sources, countries, set(" ".join(regions.values()).split())),
        "currencies": _currencies(sources),
        "languages": _languages(sources),
        "regions": regions,
        "timezones": _timezones(sources, countries),
        "units": _units(sources),
    }


def _merge(*ranks: Names) -> dict[str, str]:
    """An earlier rank overrides a later one. A name with two meanings in its first rank is ambiguous, and dropped."""
    meanings: dict[str, set[str]] = {}
    for rank in ranks:
        found = defaultdict(set)
        for name, meaning in rank:
            found[name if name.startswith("=") else key(name)].add(meaning)
        meanings = found | meanings
    return {name: min(options) for name, options in meanings.items() if name and len(options) == 1}


def _lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text(encoding="utf-8").splitlines() if line.strip() and line[0] != "#")


def _listed(path: Path) -> Iterator[tuple[str, str]]:
    for line in _lines(path):
        meaning, separator, names = line.partition(": ")
        if not separator:
            raise InputError("bad_alias_source", f"{path.name}: write {line!r} as `meaning: name, name`.")
        yield from ((name, meaning) for name in [meaning, *names.split(", ")])


def _cldr(locale: str, section: str) -> Mapping[str, Any]:
    # Babel has no public way to list units or plural forms; its version is pinned.
    return Locale.parse(locale)._data[section]


def _languages(sources: Path) -> dict[str, str]:
    own = list(_listed(sources / "languages.txt"))
    merged = {name: code for name, code in own if name in _cldr("en", "languages")}
    tags = {tag: merged.get(base := tag.partition("_")[0], base) for tag in _cldr("en", "languages")}
    retired = {old: tags[new] for old, new in get_global("language_aliases").items() if new in tags and "_" not in old}
    named = [
        [(name, tags[tag]) for tag, name in _cldr(locale, "languages").items() if tag in tags] for locale in _LOCALES
    ]
    native = [
        (name, code)
        for tag, code in tags.items()
        if len(code) == 2 and localedata.exists(tag) and (name := localedata.load(tag)["languages"].get(tag))
    ]
    return _merge(own, tags.items(), *named, retired.items(), native)


def _currencies(sources: Path) -> dict[str, str]:
    territories = get_global("territory_currencies").values()
    current = {code for history in territories for code, _, end, tender in history if tender and end is None}
    names = [(name, code) for locale in _LOCALES for code, name in _cldr(locale, "currency_names").items()]
    for locale in _LOCALES:
        plurals = _cldr(locale, "currency_names_plural")
        names += [(name, code) for code in plurals for name in plurals[code].values()]
    in_use = [(name, code) for name, code in names if code in current]
    # "forints" will do for Hungarian forints, because no other currency's name has the word.
    last_words = {word for name, _ in in_use if (word := name.split()[-1]).islower() and word.isalpha()}
    nouns = [(word, code) for name, code in in_use for word in name.split() if word in last_words]
    return _merge(
        _listed(sources / "currencies.txt"),
        [(code, code) for code in _cldr("en", "currency_names")],
        in_use,
        names,
        [(symbol, code) for code, symbol in _cldr("en", "currency_symbols").items()],
        nouns,
    )


def _units(sources: Path) -> dict[str, str]:
    def names(length: str) -> Iterator[tuple[str, str]]:
        for locale in _LOCALES:
            titles = _cldr(locale, "unit_display_names")
            for unit, patterns in _cldr(locale, "unit_patterns").items():
                if not unit.endswith("-person"):  # Ages, which repeat the names of durations.
                    forms = [*patterns.get(length, {}).values(), titles.get(unit, {}).get(length, "")]
                    yield from ((form.replace("{0}", ""), unit) for form in forms)

    return _merge(_listed(sources / "units.txt"), names("long"), names("short"))


def _countries() -> Iterator[tuple[str, str]]:
    for locale in _LOCALES:
        yield from ((name, code) for code, name in _cldr(locale, "territories").items() if code.isalpha())


def _regions(sources: Path) -> dict[str, str]:
    """Unlike in the other tables, a name keeps all of its meanings."""
    codes = {code for _, code in _countries()}
    three_letter = [(old, new[0]) for old, new in get_global("territory_aliases").items() if re.match("[A-Z]{3}", old)]
    meanings = defaultdict(set)
    for name, code in (
        *_countries(),
        *zip(codes, codes, strict=True),
        *three_letter,
        *_listed(sources / "regions.txt"),
    ):
        meanings[key(name)].add(code)
    return {name: " ".join(sorted(options)) for name, options in meanings.items()}


def _tz_rows(file: str) -> list[list[str]]:
    text = resources.files("tzdata.zoneinfo").joinpath(file).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


def _zone_countries() -> dict[str, str]:
    """zone.tab's zones, which keep Oslo apart from Berlin although the database links the two."""
    return {row[2]: row[0] for row in _tz_rows("zone.tab")}


def _cities(sources: Path, countries: Mapping[str, str], regions: set[str]) -> dict[str, str]:
    own: dict[str, str] = {}
    country = zone = ""
    for line in _lines(sources / "cities.txt"):
        if line.startswith("["):
            country, _, zone = line.strip("[]").partition(" ")
            continue
        listed, _, state = line.partition(" @ ")
        if countries.get(zone) != country or (state and state not in regions):
            raise InputError("bad_alias_source", f"cities.txt: check the country, zone and region of {line!r}.")
        names = [key(name) for name in listed.split(", ")]
        entry = f"{names[0]}|{zone}|{country} {state}".strip()
        if taken := [name for name in names if own.setdefault(name, entry) != entry]:
            raise InputError("bad_alias_source", f"cities.txt: two cities are named {taken[0]!r}. Keep one.")

    from_zones = []
    for zone, country in countries.items():
        name = key(zone.rpartition("/")[2])
        entry = own.get(name, f"{name}|{zone}|{country}")
        if entry.split("|")[1] == zone:
            exemplars = (_cldr(locale, "time_zones").get(zone, {}).get("city") for locale in _LOCALES)
            from_zones += [(spelling, entry) for spelling in (name, *exemplars) if spelling]
    return _merge(own.items(), from_zones)


def _timezones(sources: Path, countries: Mapping[str, str]) -> dict[str, str]:
    links = {row[2]: row[1] for row in _tz_rows("tzdata.zi") if row[0] == "L"}
    renamed = get_global("zone_aliases")

    def canonical(link: str) -> str:
        zone = next((name for name in (link, renamed.get(link, "")) if name in countries), links[link])
        return "UTC" if zone in ("Etc/UTC", "Etc/GMT") else zone

    zones = [(zone, zone) for zone in countries] + [("Etc/UTC", "UTC"), ("Etc/GMT", "UTC")]
    by_country = [(name, zone) for name, code in _countries() for zone in countries if countries[zone] == code]
    # "Japan Standard Time" names one zone; "Central European Time" names many, and is dropped as ambiguous.
    families = [
        (name, zone)
        for zone, family in get_global("meta_zones").items()
        if zone in countries
        for name in _cldr("en", "meta_zones").get(family, {}).get("long", {}).values()
    ]
    own = _listed(sources / "timezones.txt")
    return _merge(own, zones, [(link, canonical(link)) for link in links], by_country, families)
