"""The released import path of the suite interface, which lives in `tooluse1.core.suite`."""

from tooluse1.core.suite import (
    STANDARD_PLAY,
    Baseline,
    CaseInfo,
    Check,
    Figures,
    Metric,
    Panel,
    PlayOptions,
    Reason,
    Suite,
    Summary,
    Tally,
    Unit,
)

__all__ = [
    "STANDARD_PLAY",
    "Baseline",
    "CaseInfo",
    "Check",
    "Figures",
    "Metric",
    "Panel",
    "PlayOptions",
    "Reason",
    "Suite",
    "Summary",
    "Tally",
    "Unit",
]
