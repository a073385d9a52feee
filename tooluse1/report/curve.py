"""Many runs of one suite, such as the checkpoints of a training run, as one page with their curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from markupsafe import Markup

from tooluse1.report import rendering
from tooluse1.stats.paired import Comparison

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 880, 340, 48, 12, 30
_MOST_LABELS = 8


@dataclass(frozen=True, slots=True)
class Point:
    """One run. Its score and interval are for the evaluations that all of the runs share."""

    label: str
    score: float
    interval: tuple[float, float]
    against_first: Comparison | None


def render_curve(title: str, points: Sequence[Point], units: int) -> str:
    low = floor(10 * min(point.interval[0] for point in points))
    high = max(ceil(10 * max(point.interval[1] for point in points)), low + 1)

    def y(rate: float) -> float:
        return round(_TOP + (high - 10 * rate) / (high - low) * (_HEIGHT - _TOP - _BOTTOM), 1)

    step = (_WIDTH - _LEFT) / len(points)
    return (
        rendering.environment()
        .get_template("report/curve.html")
        .render(
            title=title,
            units=units,
            placed=[(round(_LEFT + (index + 0.5) * step, 1), point) for index, point in enumerate(points)],
            y=y,
            ticks=[tenth / 10 for tenth in range(low, high + 1)],
            labelled=ceil(len(points) / _MOST_LABELS),
            width=_WIDTH,
            height=_HEIGHT,
            left=_LEFT,
            stylesheet=Markup(rendering.stylesheet() + rendering.static("report.css")),
        )
    )
