"""Each board's rankings, kept until its rows change."""

import threading
from dataclasses import replace
from typing import get_args
from weakref import WeakKeyDictionary

from leaderboard.board import listing
from leaderboard.board.filters import Cases, Filters
from leaderboard.board.listing import Line, ListName
from leaderboard.board.ranking import Memo, Pool, Ranking
from submissions.service import Board, Service
from submissions.store.records import Row
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite

_RANKINGS_KEPT = 32


class Lists:
    """The four lists of one board."""

    def __init__(self, suite: Suite, board: Board, before: "Lists | None") -> None:
        self.suite, self.board = suite, board
        self.recomputable = suite.digest == board.digest
        """False when the cases behind this board are no longer at hand, so that only stored figures can be shown."""
        self.memo = Memo(_RANKINGS_KEPT)
        """For whatever is derived from this board, which never changes."""
        self._lists: dict[ListName, tuple[Pool, Memo]] = {}
        for name in get_args(ListName):
            lines = listing.lines(board, name)
            # A change to one list, or to another suite, leaves the work done on the others standing.
            if before and _same(before._lists[name][0].lines, lines):
                self._lists[name] = before._lists[name]
            else:
                foreign = board.other_digests if self.recomputable else [line.row for line in lines]
                self._lists[name] = Pool(suite, lines, frozenset(row.id for row in foreign)), Memo(_RANKINGS_KEPT)

    def ranking(self, name: ListName, filters: Filters) -> Ranking:
        pool, rankings = self._lists[name]
        return rankings.get(filters, lambda: Ranking(pool, filters))

    def counts(self, filters: Filters) -> dict[ListName, int]:
        """How many models pass the filters in each list, whichever cases are chosen."""
        return {name: len(self.ranking(name, replace(filters, cases=Cases(), spurious=None))) for name in self._lists}

    def holding(self, row_id: str, filters: Filters) -> list[ListName]:
        return [name for name in self._lists if row_id and self.ranking(name, filters).place(row_id) is not None]


_kept: WeakKeyDictionary[Service, dict[tuple[str, str], tuple[object, Lists]]] = WeakKeyDictionary()
_building = threading.Lock()


def lists(service: Service, name: str, digest: str | None = None) -> Lists:
    """The board of the installed suite, or of another `digest`."""
    kept, key = _kept.setdefault(service, {}), (name, digest or suites.by_name(name).digest)
    if (found := kept.get(key)) and found[0] is service.rows():
        return found[1]
    # After a commit every reader arrives here at once, and one does the work.
    with _building:
        rows, board = service.rows(), service.board(*key)
        before = kept[key][1] if key in kept else None
        if before is None or before.board is not board:
            before = Lists(before.suite if before else _suite(service, *key), board, before)
        kept[key] = rows, before
        return before


def locate(service: Service, row: Row) -> Line:
    """A row as the unfiltered board lists it."""
    found = lists(service, row.suite)
    for name in found.holding(row.id, Filters()):
        ranking = found.ranking(name, Filters())
        return ranking.lines([ranking.place(row.id) or 0])[0]
    return listing.locate(found.board, row)[1]


def _suite(service: Service, name: str, digest: str) -> Suite:
    try:
        return service.suite_at(name, digest)
    except InputError:
        return suites.by_name(name)


def _same(old: list[Line], new: list[Line]) -> bool:
    return len(old) == len(new) and all(
        a.row is b.row and (a.attempts, a.why_unranked) == (b.attempts, b.why_unranked)
        for a, b in zip(old, new, strict=True)
    )
