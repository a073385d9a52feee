"""Checks that fail a build: whether a run finished, and the rates that `--fail-under` asks for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from tooluse1.core.errors import InputError
from tooluse1.core.options import bad_flag
from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted, some
from tooluse1.results.grading import Graded


@dataclass(frozen=True, slots=True)
class GateCheck:
    """One condition of a gate, and how a run met it."""

    name: str
    passed: bool
    message: str


@dataclass(frozen=True, slots=True)
class Threshold:
    """The least score allowed, overall or for one value of a breakdown."""

    rate: float
    part: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        return ": ".join(self.part) if self.part else "overall"


def thresholds(rules: Iterable[str | float], suite: Suite, units: Collection[Unit]) -> list[Threshold]:
    """Read `0.9`, `AXIS:VALUE=0.9`, `VALUE=0.9`, or `AXIS=0.9` for each of its values, against what a run selects."""
    found = []
    for rule in map(str, rules):
        name, _, number = rule.rpartition("=")
        try:
            rate = float(number)
        except ValueError:
            rate = -1
        if not 0 <= rate <= 1:
            raise bad_flag("fail_under", f"takes a rate from 0 to 1, not {quoted(rule)}. Write 0.9, or tool:NAME=0.9.")
        found += [Threshold(rate, part) for part in _parts(name.strip(), suite, units)] if name else [Threshold(rate)]
    return found


def _parts(name: str, suite: Suite, units: Collection[Unit]) -> list[tuple[str, str]]:
    cases = {unit.case for unit in units}
    parts = [("protocol", protocol) for protocol in dict.fromkeys(u.protocol for u in units) if suite.protocols[1:]]
    for axis, values in suite.breakdowns().items():
        parts += [(axis, value) for value, ids in values.items() if not cases.isdisjoint(ids)]
    if named := [part for part in parts if name in (":".join(part), ": ".join(part), "=".join(part), part[0])]:
        return named
    if named := [part for part in parts if part[1] == name]:
        return named
    known = some([":".join(part) for part in parts], 12) or "none"
    raise bad_flag("fail_under", f"names {quoted(name)}, which none of the run's cases has. Choose from: {known}.")


def selected_units(graded: Graded) -> list[Unit]:
    """What the run set out to play. A file that does not say is taken to have meant the whole suite."""
    match getattr(graded.results, "run", None):
        case {"selection": {"protocols": [*protocols], "subsets": [*subsets], "limit": int() | None as limit}}:
            try:
                cases = graded.suite.select(list(map(str, subsets)), limit)
                return [graded.suite.unit(case, str(protocol)) for protocol in protocols for case in cases]
            except InputError:
                pass
    return [*graded.records, *graded.missing]


def unfinished(graded: Graded) -> list[Unit]:
    return [unit for unit in selected_units(graded) if unit not in graded.records]


def finished_check(graded: Graded, label: str = "The run") -> GateCheck:
    """The cases that got no answer may be the very ones that fail, so a part of a run passes no gate."""
    if missing := len(unfinished(graded)):
        total = missing + len(graded.records)
        return GateCheck(
            "finished", False, f"{label} lacks {missing} of its {total} evaluations. Finish it with --resume."
        )
    return GateCheck("finished", True, f"{label} has all of the evaluations that it selected.")


def check(graded: Graded, wanted: Iterable[Threshold]) -> list[GateCheck]:
    checks = [finished_check(graded)]
    for threshold in wanted:
        breakdowns, part = graded.summary.breakdowns, threshold.part
        if figures := breakdowns.get(part[0], {}).get(part[1]) if part else graded.summary.overall:
            passed = figures.score >= threshold.rate - 1e-12
            message = (
                f"The score, {threshold.name}, is {figures.score:.1%} ({figures.passed} of {figures.total}), "
                f"{'at least' if passed else 'under'} {100 * threshold.rate:g}%."
            )
            checks.append(GateCheck(threshold.name, passed, message))
    return checks
