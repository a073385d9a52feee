"""ACEBench's weights and metrics. A category is the mean of its dialogues, and a group the mean of its categories."""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum
from statistics import fmean

from tooluse1.core.episodes import Verdict
from tooluse1.core.scoring import Tally
from tooluse1.core.suite import Metric
from tooluse1.matching.figures import F1_METRICS, f1_figures
from tooluse1.suites.acebench.data import AGENT, GROUPS, MULTI_TURN, WEIGHTS, Case
from tooluse1.suites.acebench.verdicts import REASONS, STRICT_PASSES, WRONG_CALLS

METRICS = (
    Metric("normal", "Normal", "Mean accuracy of the 12 categories that ask for calls.", headline=True),
    Metric("special", "Special", "Mean accuracy at reporting incomplete, wrong or impossible requests.", headline=True),
    Metric("agent", "Agent", "Mean share of tasks that end in the right state, alone and with a user.", headline=True),
    Metric(
        "strict_accuracy",
        "Strict",
        "The score with every argument value compared and no whitespace deleted. It does not affect the rank.",
        headline=True,
    ),
    Metric("atom", "Atom", "Mean accuracy of the 6 categories that each test one type of argument."),
    Metric("single_turn", "Single turn", "Mean accuracy on single and on parallel calls."),
    Metric("multi_turn", "Multi turn", "Mean share of dialogues with every step right."),
    Metric(
        "process_acc", "Process", "Mean share of a dialogue's steps, or of an agent task's milestones, that were met."
    ),
    Metric("format_error_rate", "Format errors", "Share of normal outputs that do not parse.", lower_is_better=True),
    Metric("wrong_call_rate", "Wrong calls", "Share of normal outputs that parse but are wrong.", lower_is_better=True),
    *F1_METRICS,
)


def weights(categories: Iterable[str]) -> dict[str, float]:
    """Each category's part of the score, renormalised over the categories and groups that ran."""
    ran = set(categories)
    parts: dict[str, float] = {}
    for group, weight in WEIGHTS.items():
        members = [category for category in GROUPS[group] if category in ran]
        parts |= {category: weight / len(members) for category in members}
    total = fsum(parts.values())
    return {category: part / total for category, part in parts.items()}


def tallies(subsets: Mapping[str, Sequence[str]]) -> dict[str, tuple[Tally]]:
    """The metrics that follow from reason codes alone. `accuracy` is upstream's name for the score."""
    passes = frozenset(code for code, reason in REASONS.items() if reason.passed)
    cases = {name: frozenset(subsets[name]) for name in GROUPS}
    every = frozenset().union(*cases.values())
    return {
        **{name.lower(): (Tally(passes, cases[name]),) for name in GROUPS},
        "accuracy": (Tally(passes, every),),
        "strict_accuracy": (Tally(STRICT_PASSES, every),),
        "format_error_rate": (Tally(frozenset({"format_error"}), cases["NORMAL"], pooled=True),),
        "wrong_call_rate": (Tally(WRONG_CALLS, cases["NORMAL"], pooled=True),),
    }


def detail_metrics(graded: Sequence[tuple[Case, Verdict]]) -> dict[str, float | None]:
    """Process accuracy, averaged over steps, then dialogues, then categories; and the normal cases' F1 figures."""
    categories: dict[str, dict[str, list[float]]] = {}
    for case, verdict in graded:
        if case.category in MULTI_TURN or case.category in AGENT:
            steps = categories.setdefault(case.category, {}).setdefault(case.dialogue, [])
            steps.append(verdict.details.get("process_acc", verdict.passed))
    means = [fmean(map(fmean, dialogues.values())) for dialogues in categories.values()]
    counts = (verdict.details["f1_counts"] for _, verdict in graded if "f1_counts" in verdict.details)
    return {"process_acc": fmean(means) if means else None} | f1_figures(counts)
