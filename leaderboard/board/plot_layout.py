"""Scatter plot layout. Positions are percentages, so a plot fits any width and its text keeps its size."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tooluse1.stats.formulas import Floats

_Box = tuple[float, float, float, float]

HEIGHT = 300
"""Of the plotting area, in pixels."""
_WIDE, _NARROW = 470, 260
"""The least widths of that area, on a desk and on a phone, at which labels must not collide."""
_CHARACTER, _LINE, _GAP = 6.2, 13, 8
_CELLS = 64
_MAX_TICKS = 6
FEW_DOTS = 12
"""Up to this many are all named, where there is room."""


@dataclass(frozen=True, slots=True)
class Axis:
    """A linear or logarithmic axis, with its ticks."""

    title: str
    low: float
    high: float
    ticks: dict[float, str]
    logarithmic: bool = False

    @classmethod
    def rates(cls, title: str, values: Iterable[float]) -> Self:
        """A linear axis around rates from 0 to 1, with ticks at round percentages."""
        seen = [100 * value for value in values]
        step = 20 if max(seen) - min(seen) > 50 else 10
        low = min(step * math.floor(min(seen) / step), 100 - step)
        high = max(step * math.ceil(max(seen) / step), low + step)
        return cls(title, low / 100, high / 100, {tick / 100: str(tick) for tick in range(low, high + 1, step)})

    @classmethod
    def magnitudes(cls, title: str, values: Floats, label: Callable[[float], str]) -> Self:
        """A logarithmic axis around positive values."""
        low, high = float(values.min()) / 1.4, float(values.max()) * 1.4
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for leads in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
            ticks = [tick for power in powers for lead in leads if low <= (tick := lead * 10.0**power) <= high]
            if len(ticks) <= _MAX_TICKS:
                break
        ticks = ticks[:: math.ceil(len(ticks) / _MAX_TICKS) or 1]
        return cls(title, low, high, {tick: label(tick) for tick in ticks}, logarithmic=True)

    def places(self, values: Floats) -> Floats:
        """Each value's position along the axis, in percent."""
        if self.logarithmic:
            return 100 * np.log(values / self.low) / math.log(self.high / self.low)
        return 100 * (values - self.low) / (self.high - self.low)

    def across(self, value: float) -> float:
        """A value's position from the left."""
        return round(float(self.places(np.array(value))), 1)

    def down(self, value: float) -> float:
        """A value's position from the top."""
        return round(100 - self.across(value), 1)


@dataclass(frozen=True, slots=True)
class Label:
    """A point's label, offset from it by `dx` and `dy` pixels."""

    text: str
    x: float
    y: float
    dx: int
    dy: int
    on_phones: bool


def pareto_frontier(cost: Floats, gain: Floats) -> NDArray[np.intp]:
    """The indices of the Pareto-optimal points, for low cost and high gain, cheapest first."""
    order = np.lexsort((-gain, cost))
    best_before = np.concatenate(([-np.inf], np.maximum.accumulate(gain[order])[:-1]))
    return order[gain[order] > best_before + 1e-12]


def point_cloud(x: Floats, y: Floats) -> str:
    """An SVG path with one dot for each occupied cell of a grid, so that its length is bounded."""
    column, row = (np.rint(places * _CELLS / 100).astype(int) for places in (x, y))
    cells = np.unique(column * (_CELLS + 1) + row).tolist()
    return "".join(f"M{cell // (_CELLS + 1)} {cell % (_CELLS + 1)}h0" for cell in cells)


def labels(wanted: Iterable[tuple[str, float, float]], dots: Sequence[tuple[float, float]]) -> list[Label]:
    """Place each label in turn beside its point, clear of `dots` if it can be. One with no room is left out."""
    covered = [(x * _WIDE / 100 - 4, y * HEIGHT / 100 - 4, x * _WIDE / 100 + 4, y * HEIGHT / 100 + 4) for x, y in dots]
    taken: dict[int, list[_Box]] = {_WIDE: [], _NARROW: []}
    placed = []
    for text, x, y in wanted:
        best: tuple[tuple[int, int], Label, dict[int, _Box]] | None = None
        for dx, dy in ((-_GAP, -7), (-_GAP, 4), (_GAP, -7), (_GAP, 4), (_GAP, 15), (-_GAP, 15)):
            boxes = {width: _box(text, x * width / 100 + dx, y * HEIGHT / 100 + dy, dx) for width in taken}
            free = {w: box for w, box in boxes.items() if _inside(box, w) and not _hits(box, taken[w])}
            cost = _hits(boxes[_WIDE], covered), -len(free)
            if _WIDE in free and (best is None or cost < best[0]):
                best = cost, Label(text, x, y, dx, dy, _NARROW in free), free
        # Among a few dots, a label that lies on another would be read as that one's.
        if best and not (best[0][0] and len(dots) <= FEW_DOTS):
            placed.append(best[1])
            for width, box in best[2].items():
                taken[width].append(box)
    return placed


def _box(text: str, x: float, baseline: float, side: int) -> _Box:
    length = _CHARACTER * len(text)
    left = x if side > 0 else x - length
    return left, baseline - _LINE + 3, left + length, baseline + 3


def _inside(box: _Box, width: int) -> bool:
    return box[0] >= 0 and box[2] <= width + _GAP and box[3] <= HEIGHT


def _hits(box: _Box, others: list[_Box]) -> int:
    return sum(
        box[0] < right and left < box[2] and box[1] < bottom and top < box[3] for left, top, right, bottom in others
    )
