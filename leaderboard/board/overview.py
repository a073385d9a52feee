"""The overview: one line per model, across the suites. They measure different things, so no figure combines them."""

from dataclasses import dataclass

from leaderboard.board import boards
from leaderboard.board.filters import Filters
from leaderboard.board.listing import ListedRow
from leaderboard.board.ranking import Ranking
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
    """By suite."""


class CrossSuiteOverview:
    """The standard divisions. A model with several rows on a board is shown by its best checked one, if it has any."""

    def __init__(self, service: Service, filters: Filters) -> None:
        self.rankings: dict[str, Ranking] = {}
        self.unavailable: dict[str, str] = {}
        # Loading a suite may download its data, so suites without rows are not loaded.
        used = {row.suite for row in service.rows().values()}
        for name in filter(used.__contains__, suites.names()):
            try:
                self.rankings[name] = boards.lists(service, name).ranking("standard", filters)
            except ToolUseError as error:
                self.unavailable[name] = error.message
        self._places = {name: _best_places(ranking) for name, ranking in self.rankings.items()}

    @property
    def default_sort(self) -> str:
        return next((name for name, places in self._places.items() if places), suites.DEFAULT)

    def find(self, search: str, sort: str, ascending: bool) -> list[str]:
        """Model names in lower case, sorted by name or by one suite's score. Those without that score go last."""
        if sort not in ("model", *suites.names()):
            raise InputError(
                "invalid_parameter", f"`sort` is {sort[:40]!r}. Choose from: model, {', '.join(suites.names())}."
            )
        names = list(dict.fromkeys(name for places in self._places.values() for name in places))
        for word in set(search.casefold().split()):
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
