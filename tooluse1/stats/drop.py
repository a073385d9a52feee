"""Whether a model does worse on twins than on the public cases that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass

from tooluse1.core.scoring import Unit
from tooluse1.core.suite import Suite
from tooluse1.stats.paired import compare, p_text, points

MARK_BELOW = 0.01
"""The two-sided p-value. At the usual 0.05, one in forty honest rows of a board would be marked by chance."""


@dataclass(frozen=True, slots=True)
class Drop:
    score: float
    public_score: float
    difference: float
    """Fresh minus public, so a drop is negative."""
    interval: tuple[float, float]
    p_value: float

    @property
    def marked(self) -> bool:
        return self.difference < 0 and self.p_value < MARK_BELOW

    @property
    def note(self) -> str:
        low, high = map(points, self.interval)
        finding = "The drop is larger than chance explains" if self.marked else "That is no significant drop"
        return (
            f"Scores {self.score:.1%} on fresh cases and {self.public_score:.1%} on the public ones: "
            f"{points(self.difference)} points (95% interval {low} to {high}, {p_text(self.p_value)}). "
            f"{finding} at the {MARK_BELOW:.0%} level."
        )


def measure(suite: Suite, public: Mapping[Unit, bool], fresh: Mapping[Unit, bool]) -> Drop:
    """Pair each twin with its public case in the same protocol. A case's protocols count as one cluster."""
    found = compare(suite, public, fresh, breakdowns=False)
    return Drop(found.score_b, found.score_a, found.difference, found.interval, found.p_value)
