"""A cache of each board's lists and rankings, valid until its rows change."""

import threading
from dataclasses import replace
from typing import get_args
from weakref import WeakKeyDictionary

from leaderboard.board import listing
from leaderboard.board.filters import CaseFilter, Filters
from leaderboard.board.listing import ListedRow, ListName
from leaderboard.board.ranking import MemoCache, Ranking, UnfilteredList
from submissions.service import Board, Service
from submissions.store.records import Row
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite

_RANKINGS_KEPT = 32


class BoardLists:
    """The four lists of one board (standard, open, unranked, disputed), with their cached rankings."""

    def __init__(self, suite: Suite, board: Board, before: "BoardLists | None") -> None:
        self.suite, self.board = suite, board
        self.recomputable = suite.digest == board.digest
        """False when the cases behind this board are no longer at hand, so that only stored figures can be shown."""
        self.memo = MemoCache(_RANKINGS_KEPT)
        """For whatever is derived from this board, which never changes."""
        self._lists: dict[ListName, tuple[UnfilteredList, MemoCache]] = {}
        for name in get_args(ListName):
            lines = listing.lines(board, name)
            # A change to one list, or to another suite, leaves the work done on the others standing.
            if before and _same(before._lists[name][0].lines, lines):
                self._lists[name] = before._lists[name]
            else:
                foreign = board.other_digests if self.recomputable else [line.row for line in lines]
                self._lists[name] = (
                    UnfilteredList(suite, lines, frozenset(row.id for row in foreign)),
                    MemoCache(_RANKINGS_KEPT),
                )

    def ranking(self, name: ListName, filters: Filters) -> Ranking:
        """One list under `filters`."""
        pool, rankings = self._lists[name]
        return rankings.get(filters, lambda: Ranking(pool, filters))

    def counts(self, filters: Filters) -> dict[ListName, int]:
        """How many models pass the filters in each list, whichever cases are chosen."""
        return {
            name: len(self.ranking(name, replace(filters, cases=CaseFilter(), spurious=None))) for name in self._lists
        }

    def holding(self, row_id: str, filters: Filters) -> list[ListName]:
        """The lists that show this row under `filters`."""
        return [name for name in self._lists if row_id and self.ranking(name, filters).place(row_id) is not None]


_kept: WeakKeyDictionary[Service, dict[tuple[str, str], tuple[object, BoardLists]]] = WeakKeyDictionary()
_building = threading.Lock()


def lists(service: Service, name: str, digest: str | None = None) -> BoardLists:
    """The lists of a suite's board, or with `digest` those of another version."""
    kept, key = _kept.setdefault(service, {}), (name, digest or suites.by_name(name).digest)
    if (found := kept.get(key)) and found[0] is service.rows():
        return found[1]
    # After a commit every reader arrives here at once, and one does the work.
    with _building:
        rows, board = service.rows(), service.board(*key)
        before = kept[key][1] if key in kept else None
        if before is None or before.board is not board:
            before = BoardLists(before.suite if before else _suite(service, *key), board, before)
        kept[key] = rows, before
        return before


def locate(service: Service, row: Row) -> ListedRow:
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


def _same(old: list[ListedRow], new: list[ListedRow]) -> bool:
    return len(old) == len(new) and all(
        a.row is b.row and (a.attempts, a.why_unranked) == (b.attempts, b.why_unranked)
        for a, b in zip(old, new, strict=True)
    )
