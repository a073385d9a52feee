"""A board's filters, parsed from a URL's query. The pages and the API share them, so a download matches its page."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self, get_args

from leaderboard.board import modes
from submissions.store.records import Row, Trust
from tooluse1.core.errors import InputError
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite

TAG = "tag."
"""Starts the name of a filter on a case's tag, as in `tag.lang=ru`."""
OPEN = "open"
# The Hub's ids of the OSI-approved licences that models are published under.
OPEN_LICENSES = frozenset(
    {"apache-2.0", "mit", "isc", "zlib", "unlicense", "postgresql", "ncsa", "bsl-1.0", "ms-pl", "mpl-2.0", "afl-3.0"}
    | {"bsd", "bsd-2-clause", "bsd-3-clause", "artistic-2.0", "ecl-2.0", "epl-1.0", "epl-2.0", "eupl-1.1", "eupl-1.2"}
    | {"gpl", "gpl-2.0", "gpl-3.0", "agpl-3.0", "lgpl", "lgpl-2.1", "lgpl-3.0", "osl-3.0"}
)
# The parameters of pages and routes. A tag with one of these names has to be spelled with its prefix.
_TAKEN = frozenset(
    {"a", "at", "b", "case", "checked", "digest", "division", "finding", "format", "id", "in", "license", "limit"}
    | {"metrics", "mode", "offset", "order", "p", "passed", "protocol", "q", "reason", "row", "set", "size", "sort"}
    | {"spurious", "suite", "tab", "trust", "view"}
)
_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9, "": 1e9, "t": 1e12}


@dataclass(frozen=True, slots=True)
class CaseFilter:
    """The protocol and the tags that choose which evaluations count towards the figures."""

    protocol: str = ""
    tags: tuple[tuple[str, str], ...] = ()

    @staticmethod
    def read(query: Mapping[str, str], suite: Suite) -> "CaseFilter":
        """Parse a query, or raise `InputError`."""
        known = facets(suite)
        # `lang=ru` is what people type first, so it means `tag.lang=ru`.
        short = {name.removeprefix(TAG): name for name in known if name.removeprefix(TAG) not in _TAKEN}
        query = {short.get(name, name): value for name, value in query.items() if value}
        if unknown := [name for name in query if name.startswith(TAG) and name not in known]:
            raise InputError(
                "invalid_parameter", f"{suite.name} has no filter {unknown[0][:40]!r}. Choose from: {', '.join(known)}."
            )
        chosen = {name: _one_of(query, name, values) for name, values in known.items() if name in query}
        protocol = chosen.pop("protocol", "")
        tags = tuple((name.removeprefix(TAG), value) for name, value in chosen.items())
        return CaseFilter(protocol if len(suite.protocols) > 1 else "", tags)

    def __bool__(self) -> bool:
        return bool(self.protocol or self.tags)

    @property
    def query(self) -> dict[str, str]:
        """The filter as query parameters."""
        found = {"protocol": self.protocol, **{TAG + axis: value for axis, value in self.tags}}
        return {name: value for name, value in found.items() if value}

    def ids(self, suite: Suite) -> list[str]:
        wanted = set(self.tags)
        return [case.id for case in suite.cases.values() if wanted.issubset(case.labels)]

    def units(self, suite: Suite) -> list[Unit]:
        ids = set(self.ids(suite))
        return [unit for unit in suite.units() if unit.case in ids and self.protocol in ("", unit.protocol)]


@dataclass(frozen=True, slots=True)
class Filters:
    """Which rows compete, and on which cases."""

    checked: bool = False
    trust: str = ""
    size: float | None = None
    """Rows must have fewer parameters than this."""
    license: str = ""
    spurious: float | None = None
    """The highest spurious-call rate allowed, on the chosen cases."""
    cases: CaseFilter = CaseFilter()
    mode: str = ""
    """One tool mode, on a suite that ranks both together."""

    @classmethod
    def read(cls, query: Mapping[str, str], suite: Suite | None, *, checked: bool = False) -> Self:
        """Parse a query, or raise `InputError`. Without a suite, only the filters on models are read."""
        size = _number(
            query, "size", r"(\d{1,6}(?:\.\d{1,6})?) ?([kmbt]?)", "a number of parameters, such as 3B or 500M"
        )
        return cls(
            checked=checked,
            trust=_one_of(query, "trust", get_args(Trust)),
            size=float(size[1]) * _SCALES[size[2].lower()] if size else None,
            license=query.get("license", "").strip().casefold(),
            spurious=_spurious(query, suite) if suite else None,
            cases=CaseFilter.read(query, suite) if suite else CaseFilter(),
            mode=_one_of(query, "mode", modes.MODES) if suite and not suite.native_protocol else "",
        )

    @property
    def narrows(self) -> bool:
        """Whether anything but the `checked` switch is set."""
        return self != Filters(self.checked)

    def admits(self, row: Row) -> bool:
        """Whether a row passes the filters on models. An unknown size or licence passes no filter on it."""
        if (self.checked and not row.checked) or self.trust not in ("", row.trust):
            return False
        if self.mode not in ("", modes.of_row(row)):
            return False
        if self.size is not None and not (row.parameters and row.parameters < self.size):
            return False
        wanted = OPEN_LICENSES if self.license == OPEN else (self.license,)
        return not self.license or (row.license or "").casefold() in wanted


UNFILTERED = Filters()


@lru_cache(maxsize=32)
def facets(suite: Suite) -> dict[str, list[str]]:
    """Each filter on cases, by its name in the address, with the values that it can take."""
    values: dict[str, dict[str, None]] = {"protocol": dict.fromkeys(suite.protocols)}
    for case in suite.cases.values():
        for axis, value in case.labels:
            values.setdefault(TAG + axis, {})[value] = None
    return {name: list(found) for name, found in values.items()}


def _spurious(query: Mapping[str, str], suite: Suite) -> float | None:
    found = _number(query, "spurious", r"(\d{1,2}(?:\.\d{1,6})?|100)%?", "a percentage from 0 to 100")
    if found and not any(metric.key == "spurious_calls" for metric in suite.metrics):
        raise InputError("invalid_parameter", f"{suite.name} does not measure spurious calls. Leave out `spurious`.")
    return float(found[1]) / 100 if found else None


def _number(query: Mapping[str, str], name: str, pattern: str, wanted: str) -> re.Match[str] | None:
    if not (value := query.get(name, "").strip()):
        return None
    if not (found := re.fullmatch(pattern, value, re.ASCII | re.IGNORECASE)):
        raise InputError("invalid_parameter", f"`{name}` is {value[:40]!r}. Give {wanted}.")
    return found


def _one_of(query: Mapping[str, str], name: str, options: Collection[str]) -> str:
    if (value := query.get(name, "")) and value not in options:
        raise InputError("invalid_parameter", f"`{name}` is {value[:40]!r}. Choose from: {', '.join(options)}.")
    return value
