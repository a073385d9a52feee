"""ToolUse.1's metrics, breakdowns and baselines. Its score is the share of evaluations that pass."""

from collections.abc import Collection

from tooluse1.core.episodes import Verdict
from tooluse1.core.scoring import Tally
from tooluse1.core.suite import Baseline, Metric
from tooluse1.matching.figures import F1_METRICS, f1_figures
from tooluse1.suites.tooluse1.data import DIFFICULTIES, Case
from tooluse1.suites.tooluse1.verdicts import REASONS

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
_CHECKS = {"tool_selection": "tool_ok", "arguments": "args_ok", "answer_constraints": "answer_ok"}
"""The key in a verdict's details that each of these metrics counts."""


def tallies(cases: Collection[Case]) -> dict[str, tuple[Tally, ...]]:
    """The metrics that follow from reason codes alone."""
    passes = frozenset(code for code, reason in REASONS.items() if reason.passed)
    every = frozenset(case.id for case in cases)
    calls = frozenset(case.id for case in cases if case.expect["tool"] is not None)
    asks_back = frozenset(case.id for case in cases if case.category == "clarification")
    invocation, abstention = Tally(passes, calls), Tally(passes, every - calls)
    return {
        "invocation": (invocation,),
        "abstention": (abstention,),
        "clarification": (Tally(passes, asks_back),),
        "spurious_calls": (Tally(frozenset({"spurious_call"}), every - calls),),
        "balanced_score": (invocation, abstention),
        "strict_score": (Tally(frozenset({"pass"}), every),),
        "negative_abstention": (Tally(passes, every - calls - asks_back),),
        "malformed": (Tally(frozenset({"malformed", "pass_malformed"}), every),),
    }


def detail_metrics(verdicts: Collection[Verdict]) -> dict[str, float | None]:
    """The F1 figures, and each check's pass rate among the cases that it applies to."""
    details = [verdict.details for verdict in verdicts]
    metrics = f1_figures(one["f1_counts"] for one in details if "f1_counts" in one)
    for key, check in _CHECKS.items():
        outcomes = [outcome for one in details if (outcome := one.get(check)) is not None]
        metrics[key] = sum(outcomes) / len(outcomes) if outcomes else None
    return metrics


def breakdowns(cases: Collection[Case]) -> dict[str, dict[str, list[str]]]:
    """Case ids by language, category and difficulty. Difficulties run from easy to hard."""
    axes: dict[str, dict[str, list[str]]] = {axis: {} for axis in CASE_AXES}
    axes["difficulty"] = {difficulty: [] for difficulty in DIFFICULTIES}
    for case in cases:
        for axis, values in axes.items():
            values.setdefault(getattr(case, axis), []).append(case.id)
    return axes


def baselines(cases: Collection[Case]) -> list[Baseline]:
    """The best scores on these cases of a model that always calls a tool, and of one that never does."""

    def line(label: str, description: str, calls: bool) -> Baseline:
        score = sum((case.expect["tool"] is not None) == calls for case in cases) / len(cases)
        calling = dict.fromkeys(("invocation", "spurious_calls", "tool_selection", "arguments"), float(calls))
        abstains = dict.fromkeys(("abstention", "clarification", "negative_abstention"), float(not calls))
        rest = {"balanced_score": 0.5, "strict_score": score, "malformed": 0.0}
        return Baseline(label, description, score, {**calling, **abstains, **rest}, ceiling=True)

    always = "The most that a model scores if it calls a tool on every case, and every needed call is right."
    never = "The most that a model scores if it never calls a tool, and every answer is right."
    return [line("Always call", always, True), line("Never call", never, False)] if cases else []
