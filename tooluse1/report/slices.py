"""Parts of a graded file: the filters that name them, and the heat map that scores them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tooluse1.core.scoring import Figures, Unit
from tooluse1.core.suite import Suite
from tooluse1.results.grading import Graded

TAG = "tag."
"""Starts the name of a filter on a case's tag, as in `tag.lang=ru`."""

Filters = dict[str, str]
"""Such as {"tag.category": "translate", "protocol": "xml"}. An address holds them, on the site and in a report."""


@dataclass(frozen=True, slots=True)
class Cell:
    filters: Filters
    figures: Figures
    """The score and the counts, without metrics."""


@dataclass(frozen=True, slots=True)
class HeatMap:
    columns: list[str]
    """Each protocol, and then "" for all of them. A run in one protocol has only that last column."""
    rows: dict[str, dict[str, list[Cell | None]]]
    """Axis, then value. A cell is None where the file has no evaluation."""


def facets(suite: Suite, units: Iterable[Unit]) -> dict[str, dict[str, list[Unit]]]:
    """Each filter's name, the values that it takes among `units`, and the units of each. Categories come first."""
    found: dict[str, dict[str, list[Unit]]] = {TAG + "category": {}}
    for unit in units:
        for name, value in filters_of(suite, unit):
            found.setdefault(name, {}).setdefault(value, []).append(unit)
    return {name: values for name, values in found.items() if values}


def filters_of(suite: Suite, unit: Unit) -> list[tuple[str, str]]:
    """Each filter that a unit passes, as a name and a value."""
    return [("protocol", unit.protocol), *((TAG + axis, value) for axis, value in suite.cases[unit.case].labels)]


def select(suite: Suite, units: Iterable[Unit], query: Mapping[str, str]) -> list[Unit]:
    """The units that pass the query's filters on protocol and tags, and whose case holds its text `q`."""
    wanted = {name: value for name, value in query.items() if value and (name == "protocol" or name.startswith(TAG))}
    text = query.get("q", "").strip().casefold()
    return [
        unit
        for unit in units
        if wanted.items() <= set(filters_of(suite, unit))
        and text in f"{unit.case} {suite.cases[unit.case].title}".casefold()
    ]


def outcomes(graded: Graded, unit: Unit) -> tuple[str, str]:
    """The values of the `reason` filter that an evaluation answers to."""
    verdict = graded.verdicts[unit]
    return verdict.reason, "any-pass" if verdict.passed else "any-failure"


def reason_counts(graded: Graded, units: Iterable[Unit], *, passed: bool) -> Counter[str]:
    return Counter(graded.verdicts[unit].reason for unit in units if graded.verdicts[unit].passed == passed)


def heat_map(graded: Graded) -> HeatMap:
    columns = [*graded.protocols, ""] if len(graded.protocols) > 1 else [""]

    def cell(filters: Filters, units: list[Unit], protocol: str) -> Cell | None:
        passed = {unit: graded.verdicts[unit].passed for unit in units if protocol in ("", unit.protocol)}
        filters = filters | ({"protocol": protocol} if protocol else {})
        return Cell(filters, graded.suite.weighting.figures(passed, {})) if passed else None

    rows = {
        name.removeprefix(TAG): {
            value: [cell({name: value}, units, protocol) for protocol in columns] for value, units in values.items()
        }
        for name, values in facets(graded.suite, graded.verdicts).items()
        if name != "protocol"
    }
    rows[""] = {"All cases": [cell({}, list(graded.verdicts), protocol) for protocol in columns]}
    return HeatMap(columns, rows)
