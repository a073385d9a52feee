"""The released import path of the suite interface, which lives in `tooluse1.core.suite`."""

from tooluse1.core.scoring import CaseInfo, Figures, Summary, Tally, Unit
from tooluse1.core.suite import STANDARD_PLAY, Baseline, Check, Metric, Panel, PlayOptions, Reason, Suite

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
