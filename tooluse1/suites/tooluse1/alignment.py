"""Line an output's calls up with the expected one, for the verdict and for partial credit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tooluse1 import matching
from tooluse1.calls.call import Call
from tooluse1.calls.tool import resolve
from tooluse1.calls.values.arguments import Comparison, compare_arguments
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.tools import TOOLS


@dataclass(slots=True)
class Fit:
    """How a call to the expected tool compares with the nearest of the accepted arguments."""

    expected: Mapping[str, Any]
    comparison: Comparison
    faults: int


def fit(case: Case, call: Call) -> Fit | None:
    """None for a call to any other tool than the expected one."""
    tool = case.expect["tool"]
    if tool is None or resolve(call.name, TOOLS) is not TOOLS[tool]:
        return None
    misses = []
    for expected in (case.expect["arguments"], *case.expect.get("accept", ())):
        comparison = compare_arguments(TOOLS[tool], expected, call.arguments)
        candidate = Fit(expected, comparison, len(comparison.missing) + len(comparison.wrong))
        if not candidate.faults:
            return candidate
        misses.append(candidate)
    return min(misses, key=lambda miss: miss.faults)


def f1_counts(case: Case, calls: Sequence[Call], fits: Sequence[Fit | None]) -> list[float]:
    """The call metric's counts for `pair_up`'s pairing, by arithmetic: building it would cost a fifth of a re-grade."""
    unpaired = 0.0  # An unpaired call costs one for its name and one for each argument.
    for call in calls:
        unpaired += 1 + len(call.arguments)
    best = _best(fits)
    if best is None:
        missed = 1.0 if case.expect["tool"] else 0.0
        return [0.0, float(len(calls)), missed, 0.0, unpaired, missed + len(case.expect.get("arguments", ()))]
    index, found = best
    unpaired -= 1 + len(calls[index].arguments)
    faults = float(found.faults)
    exact = 0.0 if faults else 1.0
    wrong = len(found.comparison.wrong)
    return [exact, len(calls) - exact, 1 - exact, len(found.expected) - faults, unpaired + wrong, faults]


def _best(fits: Sequence[Fit | None]) -> tuple[int, Fit] | None:
    """The first of the calls with the fewest faults, and its place."""
    best = None
    for index, found in enumerate(fits):
        if found and (best is None or found.faults < best[1].faults):
            best = index, found
    return best


def pair_up(case: Case, calls: Sequence[Call], fits: Sequence[Fit | None]) -> matching.Matching:
    """The best-fitting call stands for the expected one. Its extra arguments are tolerated, so they are left out."""
    tool = case.expect["tool"]
    predicted = [matching.Call(call.name, call.arguments) for call in calls]
    best = _best(fits)
    if best is None:
        return matching.Matching([], predicted, [matching.Call(tool, case.expect["arguments"])] if tool else [])
    index, found = best
    expected, comparison = found.expected, found.comparison
    given = {name: value for name, value in predicted.pop(index).arguments.items() if name in expected}
    equal = frozenset(given).difference(comparison.wrong)
    pair = matching.Pair(matching.Call(tool, given), matching.Call(tool, expected), equal)
    return matching.Matching([pair], predicted, [])
