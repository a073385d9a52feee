"""ToolTalk's metrics, and the paper's results as baselines. Its score is the share of conversations that succeed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tooluse1.core.scoring import Tally
from tooluse1.core.suite import Baseline, Metric
from tooluse1.matching.figures import F1_METRICS, f1_figures
from tooluse1.suites.tooltalk.verdicts import ERROR_TYPES, REASONS, ratios

SUBSETS = ("easy", "hard")

_RATES = (
    Metric("precision", "Precision", "The share of the model's calls that matched a ground-truth call", headline=True),
    Metric("recall", "Recall", "The share of ground-truth calls that were matched", headline=True),
    Metric(
        "incorrect_action_rate",
        "Incorrect actions",
        "The share of the model's actions that ran and matched nothing",
        lower_is_better=True,
        headline=True,
    ),
)
METRICS = (
    Metric("easy_success", "Easy", "Success rate on the 28 conversations that need one call.", headline=True),
    Metric("hard_success", "Hard", "Success rate on the 50 conversations that need several.", headline=True),
    Metric(
        "strict_success",
        "Strict success",
        "Success, with every message sent to the right receiver and every action taken in the right turn.",
        headline=True,
    ),
    *(Metric(m.key, m.label, f"{m.description}.", m.lower_is_better, m.headline) for m in _RATES),
    *(
        Metric(f"{subset}_{m.key}", f"{m.label} ({subset})", f"{m.description}, on {subset}.", m.lower_is_better)
        for subset in SUBSETS
        for m in _RATES
    ),
    *(
        Metric(f"{key}_rate", label, f"The share of turns {description}.", lower_is_better=True)
        for key, label, description in (
            ("premature_call", "Premature calls", "that took an action where no call was expected"),
            ("faulty_planning", "Faulty planning", "of a failed conversation that left out a tool or added one"),
            ("incorrect_invocation", "Incorrect invocations", "that called the right tools in the wrong way"),
            ("capped_turn", "Capped turns", "that were ended by their 20th call"),
        )
    ),
    *F1_METRICS,
)
_COUNTS = ("predictions", "ground_truths", "matches", "actions", "valid_actions", "bad_actions")

# Per subset: successes, then precision, recall and incorrect-action rate.
_PAPER = {
    "gpt-4-0613": {"easy": (26, 0.692, 0.964, 0.038), "hard": (25, 0.749, 0.790, 0.251)},
    "gpt-3.5-turbo-0613": {"easy": (24, 0.424, 0.893, 0.050), "hard": (13, 0.546, 0.697, 0.239)},
}
_SIZES = {"easy": 28, "hard": 50}


def tallies(subsets: Mapping[str, Sequence[str]]) -> dict[str, tuple[Tally]]:
    """The success rates, which follow from reason codes alone."""
    passes = frozenset(code for code, reason in REASONS.items() if reason.passed)
    by_subset = {f"{name}_success": (Tally(passes, frozenset(ids)),) for name, ids in subsets.items()}
    return by_subset | {"strict_success": (Tally(frozenset({"success"}), frozenset().union(*subsets.values())),)}


def detail_metrics(by_subset: Mapping[str, Sequence[dict[str, Any]]]) -> dict[str, float | None]:
    """The rates over calls and over turns, from the details of each subset's verdicts."""
    details = [one for group in by_subset.values() for one in group]
    turns = [turn for one in details for turn in one["turns"]]
    metrics = _call_rates(details) | f1_figures(one["f1_counts"] for one in details)
    for subset, group in by_subset.items():
        metrics |= _call_rates(group, prefix=f"{subset}_")
    metrics["capped_turn_rate"] = sum(turn["capped"] for turn in turns) / len(turns)
    for error in ERROR_TYPES:
        metrics[f"{error}_rate"] = sum(turn["error"] == error for turn in turns) / len(turns)
    return metrics


def _call_rates(details: Sequence[dict[str, Any]], prefix: str = "") -> dict[str, float | None]:
    """Micro-averages: the counts are summed, then divided."""
    pooled = ratios({count: sum(one[count] for one in details) for count in _COUNTS})
    return {
        f"{prefix}precision": pooled["precision"],
        f"{prefix}recall": pooled["recall"],
        f"{prefix}incorrect_action_rate": pooled["bad_action_rate"],
    }


def baselines() -> list[Baseline]:
    """The paper's results, with the two subsets pooled."""
    lines = []
    for model, subsets in _PAPER.items():
        metrics: dict[str, float | None] = {}
        for subset, (successes, *rates) in subsets.items():
            metrics[f"{subset}_success"] = successes / _SIZES[subset]
            metrics |= {f"{subset}_{metric.key}": rate for metric, rate in zip(_RATES, rates, strict=True)}
        lines.append(
            Baseline(
                f"{model} (published)",
                "Reported by Farn and Shin (2023, arXiv:2311.10775), with native tool calling; easy and hard are "
                "pooled here. No outputs were published, so this cannot be recomputed.",
                sum(row[0] for row in subsets.values()) / sum(_SIZES.values()),
                metrics,
            )
        )
    return lines


def subset_baselines(subset: str) -> list[Baseline]:
    """The paper's results on `easy` or on `hard` alone."""
    return [
        replace(
            line,
            score=_PAPER[model][subset][0] / _SIZES[subset],
            metrics={key: value for key, value in line.metrics.items() if key.startswith(f"{subset}_")},
        )
        for model, line in zip(_PAPER, baselines(), strict=True)
    ]
