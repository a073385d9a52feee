"""From verdicts to figures: dialogues make categories, categories make groups, and three groups make the score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import fsum
from statistics import fmean

from tooluse1.core.episodes import Verdict
from tooluse1.core.scoring import Figures, Summary, Tally
from tooluse1.core.suite import Metric
from tooluse1.matching.figures import F1_METRICS, f1_figures
from tooluse1.stats import wilson
from tooluse1.suites.acebench.data import AGENT, CATEGORIES, GROUPS, MULTI_TURN, NORMAL, WEIGHTS, Case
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

Dialogues = list[list[Verdict]]
"""A category's units, each with a verdict per step. Outside the multi-turn categories a unit has one step."""


def summarise(judged: Iterable[tuple[Case, Verdict]]) -> Summary:
    grouped: dict[str, dict[str, list[Verdict]]] = {category: {} for category in CATEGORIES}
    for case, verdict in judged:
        grouped[case.category].setdefault(case.dialogue, []).append(verdict)
    ran = {category: list(dialogues.values()) for category, dialogues in grouped.items() if dialogues}
    groups = {name: part for name, members in GROUPS.items() if (part := _only(ran, members))}
    return Summary(
        _figures(ran),
        {
            "group": {name: _figures(part) for name, part in groups.items()},
            "category": {category: _figures({category: dialogues}) for category, dialogues in ran.items()},
        },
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
    passes = frozenset(code for code, reason in REASONS.items() if reason.passed)
    cases = {name: frozenset(subsets[name]) for name in GROUPS}
    return {
        **{name.lower(): (Tally(passes, cases[name]),) for name in GROUPS},
        "strict_accuracy": (Tally(STRICT_PASSES, frozenset().union(*cases.values())),),
        "format_error_rate": (Tally(frozenset({"format_error"}), cases["NORMAL"], pooled=True),),
        "wrong_call_rate": (Tally(WRONG_CALLS, cases["NORMAL"], pooled=True),),
    }


def _figures(ran: Mapping[str, Dialogues]) -> Figures:
    score = _score(ran)
    # Dialogues are the independent draws, and unequal weights make them worth fewer: Kish's effective sample size.
    draws = 1 / fsum(weight**2 / len(ran[category]) for category, weight in weights(ran).items())
    rows, normal = _rows(ran), _rows(_only(ran, NORMAL))
    metrics: dict[str, float | None] = {
        name.lower(): _score(part) if (part := _only(ran, members)) else None for name, members in GROUPS.items()
    }
    metrics |= {
        "accuracy": score,
        "strict_accuracy": _score(ran, lambda verdict: verdict.reason in STRICT_PASSES),
        "process_acc": _mean([_process(dialogues) for dialogues in _only(ran, MULTI_TURN + AGENT).values()]),
        "format_error_rate": _mean([verdict.reason == "format_error" for verdict in normal]),
        "wrong_call_rate": _mean([verdict.reason in WRONG_CALLS for verdict in normal]),
    }
    metrics |= f1_figures(verdict.details["f1_counts"] for verdict in normal if "f1_counts" in verdict.details)
    return Figures(score, wilson(score * draws, draws), sum(verdict.passed for verdict in rows), len(rows), metrics)


def _score(ran: Mapping[str, Dialogues], passes: Callable[[Verdict], bool] = lambda verdict: verdict.passed) -> float:
    parts = weights(ran)
    accuracy = {category: fmean(all(map(passes, steps)) for steps in ran[category]) for category in parts}
    return fmean(list(accuracy.values()), list(parts.values()))


def _process(dialogues: Dialogues) -> float:
    return fmean(fmean(step.details.get("process_acc", step.passed) for step in steps) for steps in dialogues)


def _only(ran: Mapping[str, Dialogues], categories: Sequence[str]) -> dict[str, Dialogues]:
    return {category: ran[category] for category in categories if category in ran}


def _rows(ran: Mapping[str, Dialogues]) -> list[Verdict]:
    return [verdict for dialogues in ran.values() for steps in dialogues for verdict in steps]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
