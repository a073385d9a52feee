"""The overview: one line per model, across the suites. They measure different things, so no figure combines them."""

from dataclasses import dataclass, replace
from typing import Literal

from leaderboard.board import boards, modes
from leaderboard.board.filters import Filters
from leaderboard.board.listing import ListedRow
from leaderboard.board.modes import Mode
from leaderboard.board.ranking import Ranking
from leaderboard.board.search import search_words
from submissions.service import Service
from submissions.store.records import Row
from tooluse1 import suites
from tooluse1.core.errors import InputError, ToolUseError


@dataclass(frozen=True, slots=True)
class ModelResults:
    """One model's standing on each suite."""

    row: Row
    """One of its rows, for the name, size and licence."""
    lines: dict[str, ListedRow]
    """By the names in `CrossSuiteOverview.columns`."""


class CrossSuiteOverview:
    """The standard divisions. A model with several rows on a board is shown by its best checked one, if it has any.

    Each suite is shown in `mode`, or else in its default one. With "all", the other mode follows it as `SUITE/MODE`.
    """

    def __init__(self, service: Service, filters: Filters, mode: Mode | Literal["all"] | None = None) -> None:
        self.columns: list[str] = []
        self.rankings: dict[str, Ranking] = {}
        self.unavailable: dict[str, str] = {}
        # Loading a suite may download its data, so suites without rows are not loaded.
        used = {row.suite for row in service.rows().values()}
        for name in suites.names():
            self.columns.append(name)
            try:
                if name in used:
                    self._add(service, name, filters, mode)
            except ToolUseError as error:
                self.unavailable[name] = error.message
        self._places = {name: _best_places(ranking) for name, ranking in self.rankings.items()}

    def _add(self, service: Service, name: str, filters: Filters, mode: Mode | Literal["all"] | None) -> None:
        default, *others = modes.offered(suites.by_name(name))
        asked = default if mode == "all" else mode or default
        narrowed = replace(filters, mode=asked) if asked and not default else filters
        self.rankings[name] = boards.lists(service, name, mode=asked).ranking("standard", narrowed)
        for other in others if mode == "all" else ():
            if (ranking := boards.lists(service, name, mode=other).ranking("standard", filters)).pool.rows:
                self.columns.append(f"{name}/{other}")
                self.rankings[self.columns[-1]] = ranking

    @property
    def default_sort(self) -> str:
        return next((name for name, places in self._places.items() if places), suites.DEFAULT)

    def find(self, search: str, sort: str, ascending: bool) -> list[str]:
        """Model names in lower case, sorted by name or by one suite's score. Those without that score go last."""
        if sort not in ("model", *self.columns):
            raise InputError(
                "invalid_parameter", f"`sort` is {sort[:40]!r}. Choose from: model, {', '.join(self.columns)}."
            )
        names = list(dict.fromkeys(name for places in self._places.values() for name in places))
        for word in search_words(search):
            names = [name for name in names if word in name]
        if sort == "model":
            return sorted(names, reverse=not ascending)
        places = self._places.get(sort, {})
        scored = sorted(filter(places.__contains__, names), key=places.__getitem__, reverse=ascending)
        return scored + [name for name in names if name not in places]

    def models(self, names: list[str]) -> list[ModelResults]:
        """The results of models that `find` named."""
        standings = {}
        for suite, places in self._places.items():
            listed = [name for name in names if name in places]
            ranked = self.rankings[suite].lines([places[name] for name in listed], ranges=False)
            standings[suite] = dict(zip(listed, ranked, strict=True))
        found = []
        for name in names:
            lines = {suite: standing[name] for suite, standing in standings.items() if name in standing}
            rows = [line.row for line in lines.values()]
            found.append(ModelResults(next((row for row in rows if row.parameters), rows[0]), lines))
        return found


def _best_places(ranking: Ranking) -> dict[str, int]:
    def choose() -> dict[str, int]:
        best: dict[str, int] = {}
        for place in sorted(range(len(ranking)), key=lambda place: not ranking.row(place).checked):
            best.setdefault(ranking.row(place).model.casefold(), place)
        return best

    return ranking.memo.get("models", choose)
