"""The official weights, renormalised over what ran, and the figures beside the score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum

from tooluse1.core.scoring import Tally, Weighting
from tooluse1.core.suite import Metric
from tooluse1.suites.bfcl.data import GROUP_OF, MULTI_TURN, SIMPLE

WEIGHTS = {"non_live": 10, "live": 10, "all_irrelevance": 10, "relevance": 0, "multi_turn": 30}
LIVE_CASES = {"live_simple": 258, "live_multiple": 1053, "live_parallel": 16, "live_parallel_multiple": 24}

METRICS = (
    Metric("non_live", "Non-live", "Mean of simple, multiple, parallel and parallel-multiple calls.", headline=True),
    Metric("live", "Live", "Share of the requests that users contributed with the right calls.", headline=True),
    Metric("irrelevance", "Irrelevance", "Mean share of refusals where no function fits.", headline=True),
    Metric("multi_turn", "Multi-turn", "Mean share of conversations with every turn right.", headline=True),
    Metric(
        "strict_score",
        "Strict",
        "The offline score if a call that cannot be decoded is no refusal. It does not affect the rank.",
        headline=True,
    ),
    Metric("simple", "Simple", "Mean accuracy on single calls in Python, Java and JavaScript."),
    Metric("relevance", "Relevance", "Share of 16 open requests that got some call. It weighs nothing in the score."),
    Metric("strict_irrelevance", "Strict irrelevance", "Irrelevance, if a call that cannot be decoded is no refusal."),
    Metric("format_error_rate", "Format errors", "Share of needed single-turn calls that do not parse.", True),
)


@dataclass(frozen=True, slots=True)
class OfflineWeighting(Weighting):
    def stratum(self, case_id: str) -> str:
        """The multi-turn categories are one stratum, so that the four variants of a scenario can be one cluster.

        They have 200 cases each, so the mean of their cases is the mean of the four.
        """
        category = self.cases[case_id].tags["category"]
        return "multi_turn" if category in MULTI_TURN else category


def weights(strata: Iterable[str]) -> dict[str, float]:
    """Each stratum's part of the score when only these ran. Relevance counts only when it is alone."""
    ran = list(strata)
    languages = sum(name in SIMPLE for name in ran)
    groups: dict[str, dict[str, float]] = {}
    for name in ran:
        groups.setdefault(GROUP_OF.get(name, name), {})[name] = (
            1 / languages if name in SIMPLE else LIVE_CASES.get(name, 1)
        )
    total = sum(WEIGHTS[group] for group in groups)
    return {
        name: (WEIGHTS[group] / total if total else 1) * part / fsum(parts.values())
        for group, parts in groups.items()
        for name, part in parts.items()
    }


def tallies(subsets: Mapping[str, Sequence[str]]) -> dict[str, tuple[Tally]]:
    def among(*names: str) -> frozenset[str]:
        return frozenset(case for name in names for case in subsets[name])

    strict, official = frozenset({"correct"}), frozenset({"correct", "official_only"})
    return {
        **{name: (Tally(official, among(name)),) for name in ("non_live", "live", "multi_turn", "relevance")},
        "irrelevance": (Tally(official, among("all_irrelevance")),),
        "simple": (Tally(official, among(*SIMPLE)),),
        "strict_score": (Tally(strict, among(*WEIGHTS)),),
        "strict_irrelevance": (Tally(strict, among("all_irrelevance")),),
        "format_error_rate": (Tally(frozenset({"format_error"}), among("non_live", "live"), pooled=True),),
    }
