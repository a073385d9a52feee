"""A suite's reference lines, on the cases that a view has chosen."""

from dataclasses import replace
from functools import lru_cache

from leaderboard.board.filters import Cases
from tooluse1.core.suite import Baseline, Suite
from tooluse1.suites.tooluse1.suite import ToolUse1


@lru_cache(maxsize=256)
def baselines(suite: Suite, cases: Cases) -> list[Baseline]:
    """Best first. A line that has no figure for these cases is left out."""
    found = suite.baselines()
    if cases.tags and isinstance(suite, ToolUse1):
        ids = set(cases.ids(suite))
        chosen = tuple(case for case in suite.corpus.cases if case.id in ids)
        found = ToolUse1(replace(suite.corpus, cases=chosen)).baselines() if chosen else []
    elif cases.tags:
        found = [part for line in found if (part := _published_part(line, cases.tags[0][1])) and len(cases.tags) == 1]
    return sorted(found, key=lambda line: -line.score)


def _published_part(line: Baseline, subset: str) -> Baseline | None:
    score = line.metrics.get(f"{subset}_success")
    metrics = {key: value for key, value in line.metrics.items() if key.startswith(f"{subset}_")}
    return None if score is None else replace(line, score=score, metrics=metrics)
