"""The scatter plots of a ranking. A few dozen rows are drawn as links and the rest as a point cloud, to stay small."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from leaderboard.board import formatting, plot_layout
from leaderboard.board.columns import SECONDS, SIZE, TOKENS, Column
from leaderboard.board.plot_layout import Axis, Label
from leaderboard.board.ranking import Positions, Ranking
from submissions.store.records import Row
from tooluse1.core.suite import Baseline

MAX_DOTS = 60
MAX_FRONTIER = 20

# What each suite trades against what: the rate that goes across, the one that goes up, and a title.
_TRADE_OFFS = (
    ("spurious_calls", "invocation", "Calling when it should, against calling when it should not"),
    ("incorrect_action_rate", "recall", "Calls that were needed, against actions that were wrong"),
    ("special", "normal", "Making calls, against reporting a faulty request"),
)
_COSTS: tuple[tuple[Column, str, str, Callable[[float], str]], ...] = (
    (SIZE, "Score against size", "Parameters", lambda tick: formatting.size(tick).replace(".0", "")),
    (TOKENS, "Score against tokens per case", "Tokens per case", "{:,g}".format),
    (SECONDS, "Score against time per case", "Seconds per case, on each run's own hardware", "{:,g}".format),
)


@dataclass(frozen=True, slots=True)
class Dot:
    """A row that is drawn as a link."""

    row: Row
    x: float
    y: float
    figures: str
    on_frontier: bool


@dataclass(frozen=True, slots=True)
class BaselineMark:
    """A baseline: a point, or without `x` a level line. It is named under the plot, where no dot can seem to be it."""

    line: Baseline
    x: float | None
    y: float
    figures: str


@dataclass(frozen=True, slots=True)
class Plot:
    """Everything that the template needs to draw one scatter plot."""

    key: str
    title: str
    across: Axis
    up: Axis
    best_corner: str
    dots: list[Dot]
    """The frontier first, in its order."""
    frontier: int
    """How many rows are on it, drawn or not."""
    cloud: str
    references: list[BaselineMark]
    labels: list[Label]
    drawn: int
    missing: int


def plots(ranking: Ranking, places: Positions, baselines: Sequence[Baseline]) -> list[Plot]:
    """The plots of the rows at `places`. One that no row has the figures for is left out."""
    score = ranking.columns["score"]
    size, *usage = (
        _plot(ranking, places, baselines, cost, score, title, (name, tick)) for cost, title, name, tick in _COSTS
    )
    trade_offs = (
        _plot(ranking, places, baselines, ranking.columns[across], ranking.columns[up], title)
        for across, up, title in _TRADE_OFFS
        if across in ranking.columns and up in ranking.columns
    )
    return [plot for plot in (size, *trade_offs, *usage) if plot]


def _plot(
    ranking: Ranking,
    places: Positions,
    baselines: Sequence[Baseline],
    first: Column,
    second: Column,
    title: str,
    magnitude: tuple[str, Callable[[float], str]] | None = None,
) -> Plot | None:
    asked, places = len(places), np.sort(places)
    xs, ys = ranking.values(first.key)[places], ranking.values(second.key)[places]
    known = ~np.isnan(ys) & (xs > 0 if magnitude else xs >= 0)
    if not known.any():
        return None
    places, xs, ys = places[known], xs[known], ys[known]

    if magnitude:
        across = Axis.magnitudes(f"{magnitude[0]} (log scale)", xs, magnitude[1])
        up = Axis.rates("Score, %", [ys.min(), ys.max(), *(line.score for line in baselines)])
        references = [
            BaselineMark(line, None, up.down(line.score), f"at {second.write(line.score)}") for line in baselines
        ]
    else:
        given = ((line, line.metrics.get(first.key), line.metrics.get(second.key)) for line in baselines)
        points = [(line, x, y) for line, x, y in given if x is not None and y is not None]
        across = Axis.rates(f"{first.label}, %", [xs.min(), xs.max(), *(x for _, x, _ in points)])
        up = Axis.rates(f"{second.label}, %", [ys.min(), ys.max(), *(y for _, _, y in points)])
        references = [
            BaselineMark(line, across.across(x), up.down(y), f"at ({first.write(x)}, {second.write(y)})")
            for line, x, y in points
        ]

    frontier = plot_layout.pareto_frontier(xs if first.ascending else -xs, ys)
    spread = np.linspace(0, len(frontier) - 1, min(len(frontier), MAX_FRONTIER)).round().astype(int)
    edge = frontier[spread].tolist()
    chosen = list(dict.fromkeys([*edge, *range(min(len(places), MAX_DOTS))]))[:MAX_DOTS]
    dots = [
        Dot(
            ranking.row(places[i]),
            across.across(xs[i]),
            up.down(ys[i]),
            f"{second.label} {second.write(ys[i])}, {first.label.lower()} {first.write(xs[i])}",
            i in edge,
        )
        for i in chosen
    ]
    rest = np.delete(np.arange(len(places)), chosen)
    named = sorted(dots[: len(edge)], key=lambda dot: dot.y) + (
        dots[len(edge) :] if len(dots) <= plot_layout.FEW_DOTS else []
    )
    wanted = [
        (formatting.shorten(formatting.printable(dot.row.model.rpartition("/")[2]), 24), dot.x, dot.y) for dot in named
    ]
    return Plot(
        key=first.key,
        title=title,
        across=across,
        up=up,
        best_corner="left" if first.ascending else "right",
        dots=dots,
        frontier=len(frontier),
        cloud=plot_layout.point_cloud(across.places(xs[rest]), 100 - up.places(ys[rest])),
        references=references,
        labels=plot_layout.labels(wanted, [(dot.x, dot.y) for dot in dots]),
        drawn=len(places),
        missing=asked - len(places),
    )
