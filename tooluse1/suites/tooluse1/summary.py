"""From verdicts to figures, overall and by protocol, language, category and difficulty."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tooluse1.core.episodes import Verdict
from tooluse1.core.scoring import Figures, Summary, Unit
from tooluse1.core.suite import Metric
from tooluse1.matching.figures import F1_METRICS, f1_figures
from tooluse1.stats import wilson
from tooluse1.suites.tooluse1.data import Case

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
    f1_counts: Sequence[float]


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
        f1_counts=verdict.details.get("f1_counts", (0,) * 6),
    )


def summarise(cases: Mapping[str, Case], protocols: Sequence[str], verdicts: Mapping[Unit, Verdict]) -> Summary:
    # Groups come in the suite's order, so that a summary does not depend on the order of a file's records.
    groups: dict[str, dict[str, list[_Marks]]] = {
        "protocol": {protocol: [] for protocol in protocols},
        "lang": {case.lang: [] for case in cases.values()},
        "category": {case.category: [] for case in cases.values()},
        "difficulty": {difficulty: [] for difficulty in _DIFFICULTIES},
    }
    overall = []
    for unit, verdict in verdicts.items():
        case = cases[unit.case]
        marks = _mark(case, verdict)
        overall.append(marks)
        groups["protocol"][unit.protocol].append(marks)
        groups["lang"][case.lang].append(marks)
        groups["category"][case.category].append(marks)
        groups["difficulty"][case.difficulty].append(marks)
    breakdowns = {
        axis: {value: _figures(rows) for value, rows in values.items() if rows} for axis, values in groups.items()
    }
    return Summary(_figures(overall), breakdowns)


def _figures(rows: list[_Marks]) -> Figures:
    columns = dict(zip(_Marks._fields, zip(*rows, strict=True), strict=True))
    rates = f1_figures(columns.pop("f1_counts"))
    for name, column in columns.items():
        counted = len(column) - column.count(None)
        rates[name] = column.count(True) / counted if counted else None
    invocation, abstention = rates["invocation"], rates["abstention"]
    rates["balanced_score"] = None if invocation is None or abstention is None else (invocation + abstention) / 2
    passed, total = columns["score"].count(True), len(rows)
    metrics = {metric.key: rates[metric.key] for metric in METRICS}
    return Figures(passed / total, wilson(passed, total), passed, total, metrics)
