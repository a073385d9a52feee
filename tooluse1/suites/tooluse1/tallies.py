"""The metrics that follow from a verdict's reason alone, as `metrics.summarise` counts them."""

from collections.abc import Sequence

from tooluse1.core.scoring import Tally
from tooluse1.suites.tooluse1.data import Case
from tooluse1.suites.tooluse1.verdicts import REASONS


def tallies(cases: Sequence[Case]) -> dict[str, tuple[Tally, ...]]:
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
