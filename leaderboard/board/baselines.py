"""A suite's baselines on the cases that a view has chosen."""

from functools import lru_cache

from leaderboard.board.filters import CaseFilter
from tooluse1.core.suite import Baseline, Suite


@lru_cache(maxsize=256)
def baselines(suite: Suite, cases: CaseFilter) -> list[Baseline]:
    """The baselines that have a figure for these cases, best first."""
    found = suite.baselines_for(cases.ids(suite)) if cases.tags else suite.baselines()
    return sorted(found, key=lambda line: -line.score)
