"""From verdicts to figures, overall and by protocol, language, category and difficulty."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tooluse1.corpus import Case
from tooluse1.episodes import Verdict
from tooluse1.matching.audit import F1_METRICS, f1_figures
from tooluse1.stats import wilson
from tooluse1.suites.base import Figures, Metric, Summary, Unit

METRICS = (
    Metric("invocation", "Invocation", "Correct call when a tool applies: passes among call cases.", headline=True),
    Metric(
        "abstention",
        "Abstention",
        "Correct abstention: passes among all no-call cases, those that need a question back included.",
        headline=True,
    ),
    Metric(
        "clarification",
        "Clarification",
        "Passes among the cases that omit a required argument, where the right reply is a question back.",
        headline=True,
    ),
    Metric(
        "spurious_calls",
        "Spurious calls",
        "No-call cases in which any call was made.",
        lower_is_better=True,
        headline=True,
    ),
    Metric("balanced_score", "Balanced score", "The mean of invocation and abstention."),
    Metric(
        "strict_score",
        "Strict score",
        "Score, when a call in another protocol's syntax and a malformed or empty output all fail.",
    ),
    Metric("negative_abstention", "No tool applies", "Abstention without the clarification cases."),
    Metric("tool_selection", "Tool selected", "Call cases whose first call names the right tool."),
    Metric("arguments", "Arguments correct", "Call cases whose first call has the right tool and arguments."),
    Metric("answer_constraints", "Answer constraints", "Constrained no-call cases whose prose meets the constraints."),
    Metric(
        "malformed",
        "Malformed output",
        "Outputs that look like a call attempt but could not be parsed.",
        lower_is_better=True,
    ),
    *F1_METRICS,
)

CASE_AXES = ("lang", "category", "difficulty")
_DIFFICULTIES = ("easy", "medium", "hard")


class _Marks(NamedTuple):
    """What one verdict adds to each rate: a hit, a miss, or None where the rate does not count its case."""

    score: bool
    invocation: bool | None
    abstention: bool | None
    clarification: bool | None
    spurious_calls: bool | None
    strict_score: bool
    negative_abstention: bool | None
    tool_selection: bool | None
    arguments: bool | None
    answer_constraints: bool | None
    malformed: bool
    f1_counts: tuple[float, ...]


def _mark(case: Case, verdict: Verdict) -> _Marks:
    wants_call, asks_back = case.expect["tool"] is not None, case.category == "clarification"
    return _Marks(
        score=verdict.passed,
        invocation=verdict.passed if wants_call else None,
        abstention=None if wants_call else verdict.passed,
        clarification=verdict.passed if asks_back else None,
        spurious_calls=None if wants_call else verdict.reason == "spurious_call",
        strict_score=verdict.reason == "pass",
        negative_abstention=None if wants_call or asks_back else verdict.passed,
        tool_selection=verdict.details.get("tool_ok"),
        arguments=verdict.details.get("args_ok"),
        answer_constraints=verdict.details.get("answer_ok"),
        malformed=verdict.reason in ("malformed", "pass_malformed"),
        f1_counts=tuple(verdict.details.get("f1_counts", (0,) * 6)),
    )


def summarise(cases: Mapping[str, Case], protocols: Sequence[str], verdicts: Mapping[Unit, Verdict]) -> Summary:
    overall: Counter[_Marks] = Counter()
    groups: dict[tuple[str, str], Counter[_Marks]] = defaultdict(Counter)
    for unit, verdict in verdicts.items():
        case = cases[unit.case]
        marks = _mark(case, verdict)
        overall[marks] += 1
        groups["protocol", unit.protocol][marks] += 1
        for axis in CASE_AXES:
            groups[axis, getattr(case, axis)][marks] += 1

    # The suite's order, so that a summary does not depend on the order of a file's records.
    order = {"protocol": list(protocols)}
    order |= {axis: list(dict.fromkeys(getattr(case, axis) for case in cases.values())) for axis in CASE_AXES}
    order["difficulty"] = list(dict.fromkeys([*_DIFFICULTIES, *order["difficulty"]]))
    breakdowns = {
        axis: {value: _figures(groups[axis, value]) for value in values if (axis, value) in groups}
        for axis, values in order.items()
    }
    return Summary(_figures(overall), breakdowns)


def _figures(tally: Counter[_Marks]) -> Figures:
    rates = f1_figures([count * part for part in marks.f1_counts] for marks, count in tally.items())
    for index, name in enumerate(_Marks._fields[:-1]):
        counted = sum(count for marks, count in tally.items() if marks[index] is not None)
        rates[name] = sum(count for marks, count in tally.items() if marks[index]) / counted if counted else None
    invocation, abstention = rates["invocation"], rates["abstention"]
    rates["balanced_score"] = None if invocation is None or abstention is None else (invocation + abstention) / 2
    passed, total = sum(count for marks, count in tally.items() if marks.score), tally.total()
    metrics = {metric.key: rates[metric.key] for metric in METRICS}
    return Figures(rates["score"] or 0.0, wilson(passed, total), passed, total, metrics)
