"""Line an output's calls up with the expected one, for the verdict and for partial credit."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tooluse1 import matching
from tooluse1.corpus import Case
from tooluse1.grade import Comparison, compare_arguments
from tooluse1.matching import audit
from tooluse1.parse import Call
from tooluse1.tools import TOOLS, resolve


class Fit(NamedTuple):
    """How a call to the expected tool compares with the nearest of the accepted arguments."""

    expected: Mapping[str, Any]
    comparison: Comparison

    @property
    def faults(self) -> int:
        return len(self.comparison.missing) + len(self.comparison.wrong)


def fit(case: Case, call: Call) -> Fit | None:
    """None for a call to any other tool than the expected one."""
    tool = case.expect["tool"]
    if tool is None or resolve(call.name) is not TOOLS[tool]:
        return None
    misses = []
    for expected in (case.expect["arguments"], *case.expect.get("accept", ())):
        candidate = Fit(expected, compare_arguments(tool, expected, call.arguments))
        if candidate.comparison.ok:
            return candidate
        misses.append(candidate)
    return min(misses, key=lambda miss: miss.faults)


def f1_counts(case: Case, calls: Sequence[Call], fits: Sequence[Fit | None]) -> list[float]:
    """The call metric's counts. The commonest outcomes need no pairing, which would cost a third of a re-grade."""
    if not calls:
        missed = 1.0 if case.expect["tool"] else 0.0
        return [0.0, 0.0, missed, 0.0, 0.0, missed + len(case.expect.get("arguments", ()))]
    if len(calls) == 1 and (only := fits[0]) and only.comparison.ok:
        return [1.0, 0.0, 0.0, float(len(only.expected)), 0.0, 0.0]
    return audit.f1_counts(pair_up(case, calls, fits))


def pair_up(case: Case, calls: Sequence[Call], fits: Sequence[Fit | None]) -> matching.Matching:
    """The best-fitting call stands for the expected one. Its extra arguments are tolerated, so they are left out."""
    tool = case.expect["tool"]
    predicted = [matching.Call(call.name, call.arguments) for call in calls]
    candidates = [(found.faults, index, found) for index, found in enumerate(fits) if found]
    if not candidates:
        return matching.Matching([], predicted, [matching.Call(tool, case.expect["arguments"])] if tool else [])
    _, index, (expected, comparison) = min(candidates)
    given = {name: value for name, value in predicted.pop(index).arguments.items() if name in expected}
    equal = frozenset(given).difference(comparison.wrong)
    pair = matching.Pair(matching.Call(tool, given), matching.Call(tool, expected), equal)
    return matching.Matching([pair], predicted, [])
