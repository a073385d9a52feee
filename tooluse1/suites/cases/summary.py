"""The metrics and baselines of a user's suite. Its score is the share of cases that pass."""

from collections.abc import Collection

from tooluse1.core.scoring import CaseInfo, Tally
from tooluse1.core.suite import Baseline, Metric
from tooluse1.matching.figures import F1_METRICS
from tooluse1.suites.cases.definition import Case

TOOL_AXIS, NO_TOOL = "tool", "(no call)"
METRICS = (
    Metric("invocation", "Invocation", "Passes among the cases that expect a call.", headline=True),
    Metric("abstention", "Abstention", "Passes among the cases that expect no call.", headline=True),
    Metric(
        "invalid_calls",
        "Invalid calls",
        "Cases with a call that a runtime would refuse: malformed, to an unknown tool, or invalid under the schema.",
        lower_is_better=True,
        headline=True,
    ),
    Metric(
        "forbidden_calls",
        "Forbidden calls",
        "Among the cases that forbid a tool, those in which it was called.",
        lower_is_better=True,
    ),
    *F1_METRICS,
)


def _wants_none(case: Case) -> bool:
    return not case.expect.wanted and not case.expect.any_calls


def info(case: Case) -> CaseInfo:
    """A case counts towards each tool that it expects, and towards each value of a tag."""
    tools = [call.name for call in case.expect.wanted] + [NO_TOOL] * _wants_none(case)
    groups = [(TOOL_AXIS, name) for name in tools]
    groups += [(axis, value) for axis, values in case.tags.items() if isinstance(values, list) for value in values]
    tags = {axis: value for axis, value in case.tags.items() if isinstance(value, str)}
    return CaseInfo(case.id, case.title, tags, case.id, tuple(groups))


def tallies(cases: Collection[Case]) -> dict[str, tuple[Tally, ...]]:
    passes, refused = frozenset({"pass"}), frozenset({"malformed", "unknown_tool", "invalid_arguments"})
    return {
        "invocation": (Tally(passes, frozenset(case.id for case in cases if case.expect.wanted)),),
        "abstention": (Tally(passes, frozenset(case.id for case in cases if _wants_none(case))),),
        "invalid_calls": (Tally(refused, frozenset(case.id for case in cases)),),
        "forbidden_calls": (Tally(frozenset({"forbidden_tool"}), frozenset(c.id for c in cases if c.expect.never)),),
    }


def baselines(cases: Collection[Case]) -> list[Baseline]:
    if not cases:
        return []
    score = sum(not case.expect.wanted for case in cases) / len(cases)
    return [Baseline("Never call", "The most that a model scores if it never calls a tool.", score)]
