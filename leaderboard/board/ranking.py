"""One list of a board under filters. Figures are recomputed from the rows' reason characters, never from raw files.

Whole columns are arrays, worked out when a sort or a plot first needs them. Only the rows shown become objects.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from leaderboard.board.columns import FIXED_COLUMNS, OPTIONAL_COLUMNS, PROTOCOL, Column, figure_columns
from leaderboard.board.filters import Filters
from leaderboard.board.listing import ListedRow
from leaderboard.board.search import search_words
from submissions.ranks import competition_ranks
from submissions.store.records import Row
from tooluse1.core.suite import Suite
from tooluse1.stats import tallies
from tooluse1.stats.formulas import Flags, Floats
from tooluse1.stats.ranks import rank_ranges
from tooluse1.stats.scores import Scale, characters, passes

T = TypeVar("T")
Positions = NDArray[np.intp]
"""Positions in a ranking."""

RANGE_PAIRS = 2_000_000
"""A rank range tests its row against every other. One response runs this many tests, and later rows get no range."""


class MemoCache:
    """An LRU cache. Threads that ask for the same key at once wait for a single computation."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._cells: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            lock, cell = self._cells.setdefault(key, (threading.Lock(), []))
            self._cells.move_to_end(key)
            if len(self._cells) > self._size:
                self._cells.popitem(last=False)
        with lock:
            if not cell:
                cell.append(compute())
        return cell[0]


class UnfilteredList:
    """One list of a board as arrays, best first. `foreign` has the ids of rows from other versions of the suite."""

    def __init__(self, suite: Suite, lines: list[ListedRow], foreign: frozenset[str]) -> None:
        self.suite, self.lines, self._foreign = suite, lines, foreign
        self.rows = [line.row for line in lines]
        self._values = MemoCache(64)

    @cached_property
    def characters(self) -> NDArray[np.uint8]:
        reasons = ["" if row.id in self._foreign else row.reasons for row in self.rows]
        return characters(self.suite, reasons, [row.protocol_scores for row in self.rows])

    @cached_property
    def complete(self) -> Flags:
        return np.asarray(self.characters.all(axis=1))

    @cached_property
    def passed(self) -> Flags:
        return passes(self.suite, self.characters)

    @cached_property
    def names(self) -> list[str]:
        return [row.model.casefold() for row in self.rows]

    @cached_property
    def licenses(self) -> set[str]:
        return {row.license.casefold() for row in self.rows if row.license}

    @cached_property
    def _kinds(self) -> tuple[list[Row], Positions]:
        """One example row for each combination of trust, size, licence and mode, and each row's among them."""
        first: dict[Hashable, int] = {}
        like = [first.setdefault((r.trust, r.parameters, r.license, r.tool_mode), i) for i, r in enumerate(self.rows)]
        examples, kinds = np.unique(np.array(like, np.intp), return_inverse=True)
        return [self.rows[index] for index in examples.tolist()], kinds

    def admitted(self, filters: Filters) -> Positions:
        """The positions of the rows that pass the filters on models."""
        if not (filters.checked or filters.trust or filters.license or filters.mode or filters.size is not None):
            return np.arange(len(self.rows))
        examples, kinds = self._kinds
        return np.flatnonzero(np.array([filters.admits(row) for row in examples], bool)[kinds])

    def values(self, column: Column) -> Floats:
        """A stored column as numbers that sort as it does, with NaN for what is unknown."""

        def read() -> Floats:
            found = [column.value(row) for row in self.rows]
            if column.key == "model":
                order = {name: place for place, name in enumerate(sorted(found))}
                found = [order[name] for name in found]
            return np.array(found, float)

        return self._values.get(column.key, read)


class Ranking:
    """The rows that pass the filters, best first, ranked among themselves on the chosen cases."""

    def __init__(self, pool: UnfilteredList, filters: Filters) -> None:
        self.pool, self.suite, self.filters = pool, pool.suite, filters
        self.memo = MemoCache(32)
        """For whatever is derived from this ranking, which never changes."""
        self._ranges: dict[int, tuple[int, int]] = {}
        self._ranging = threading.Lock()
        cases = filters.cases
        self.units = cases.units(self.suite)

        self._members: Positions = pool.admitted(filters)
        admitted = len(self._members)
        if cases:
            chosen = list(map(set(self.units).__contains__, self.suite.units()))
            ran = pool.complete[self._members]
            ran[~ran] = pool.characters[self._members[~ran]][:, chosen].all(axis=1)
            self._members = self._members[ran & bool(self.units)]
        self.left_out = admitted - len(self._members)
        """How many rows have not run all of the chosen cases."""
        if filters.spurious is not None:
            self._members = self._members[self._column(self.columns["spurious_calls"]) <= filters.spurious + 1e-12]
        scores = self._column(FIXED_COLUMNS["score"])
        # Rounded, so that tied rows keep the board's order.
        order = np.argsort(-scores.round(12), kind="stable")
        self._members = self._members[order]
        self._ranks = competition_ranks(scores[order])

    def __len__(self) -> int:
        return len(self._members)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """On some of the cases, the rates that reason characters do not give are left out."""
        figures = figure_columns(self.suite, everything=True)
        if cases := self.filters.cases:
            protocols = () if cases.protocol else (PROTOCOL + name for name in self.suite.protocols)
            known = {*self.suite.tallies(), *protocols}
            figures = [column for column in figures if column.key in known]
        score = replace(FIXED_COLUMNS["score"], label=self.suite.score_label)
        return FIXED_COLUMNS | {column.key: column for column in (score, *figures, *OPTIONAL_COLUMNS)}

    def values(self, key: str) -> Floats:
        """One column, for every row in ranked order."""
        return self.memo.get(("values", key), lambda: self._column(self.columns[key]))

    def has(self, key: str) -> bool:
        """Whether any row has a value in this column."""
        return not np.isnan(self.values(key)).all()

    def row(self, place: int) -> Row:
        """The row at a position, as stored, with the figures of the whole suite."""
        return self.pool.rows[self._members[place]]

    def line(self, place: int) -> ListedRow:
        """The stored row with its rank, but no intervals or recomputed figures."""
        line = self.pool.lines[self._members[place]]
        return replace(line, rank=None if line.rank is None else int(self._ranks[place]))

    def place(self, row_id: str) -> int | None:
        """A row's position, or None if it is filtered out."""
        return self.memo.get("places", lambda: {self.row(p).id: p for p in range(len(self))}).get(row_id)

    def find(self, search: str = "", sort: str = "score", ascending: bool = False) -> Positions:
        """The positions that match `search`, sorted by a column. Rows without that figure go last."""
        values = self.values(sort).round(12)
        places = np.argsort(values if ascending else -values, kind="stable")
        for word in search_words(search):
            places = places[np.array([word in self.pool.names[i] for i in self._members[places].tolist()], bool)]
        return places

    def lines(self, places: Sequence[int] | Positions, *, ranges: bool = True) -> list[ListedRow]:
        """The rows at `places`, with their figures on the chosen cases. Most of the work is in the rank `ranges`."""
        wanted = [int(place) for place in places]
        if not wanted:
            return []
        members = self._members[wanted]
        lines = [self.line(place) for place in wanted]
        chars, passed = self.pool.characters[members], self.pool.passed[members]
        scores = self._scale().scores(passed)
        clustered = zip(scores.clustered_low.tolist(), scores.clustered_high.tolist(), strict=True)
        if self.filters.cases:
            metrics = tallies.metrics(self.suite, chars, self.units)
            protocols = {name: self._scale(name).score(passed) for name in self._protocols}
            for index, line in enumerate(lines):
                row = line.row.replace(
                    score=float(scores.score[index]),
                    score_low=float(scores.low[index]),
                    score_high=float(scores.high[index]),
                    passed=int(scores.passed[index]),
                    total=scores.total,
                    metrics={key: None if found is None else float(found[index]) for key, found in metrics.items()},
                    protocol_scores={name: float(found[index]) for name, found in protocols.items()},
                    truncated_rate=None,
                )
                lines[index] = replace(line, row=row)
        supported = self._rank_ranges(wanted) if ranges and lines[0].rank is not None and chars.any() else {}
        return [
            replace(
                line,
                rank_range=supported.get(place),
                clustered=interval if self.filters.cases or whole else None,
            )
            for place, line, interval, whole in zip(wanted, lines, clustered, self.pool.complete[members], strict=True)
        ]

    @property
    def _protocols(self) -> Sequence[str]:
        return [self.filters.cases.protocol] if self.filters.cases.protocol else self.suite.protocols

    def _scale(self, protocol: str = "") -> Scale:
        units = (unit for unit in self.units if protocol in ("", unit.protocol))
        return self.memo.get(("scale", protocol), lambda: Scale(self.suite, units))

    def _column(self, column: Column) -> Floats:
        key, members = column.key, self._members
        if not self.filters.cases or not len(members):
            return self.pool.values(column)[members]
        if key == "score" or key.startswith(PROTOCOL):
            return self._scale(key.partition(PROTOCOL)[2]).score(self.pool.passed[members])
        if key in self.suite.tallies():
            found = tallies.metrics(self.suite, self.pool.characters[members], self.units, [key])[key]
            return np.full(len(members), np.nan) if found is None else found
        return self.pool.values(column)[members]

    def _rank_ranges(self, places: list[int]) -> dict[int, tuple[int, int]]:
        places = places[: max(100, RANGE_PAIRS // len(self))]
        with self._ranging:
            if missing := [place for place in places if place not in self._ranges]:
                found = rank_ranges(self._scale(), self.pool.passed[self._members], missing)
                self._ranges.update(zip(missing, found, strict=True))
        return {place: self._ranges[place] for place in places}
