"""A cache of each board's lists and rankings, valid until its rows change."""

import threading
from typing import get_args
from weakref import WeakKeyDictionary

from leaderboard.board import listing, modes
from leaderboard.board.filters import UNFILTERED, Filters
from leaderboard.board.listing import ListedRow, ListName
from leaderboard.board.modes import Mode
from leaderboard.board.ranking import MemoCache, Ranking, UnfilteredList
from submissions.service import Board, Service
from submissions.store.records import Division, Row
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite

_RANKINGS_KEPT = 32


class BoardLists:
    """The four lists of a board in one tool mode (standard, open, unranked, disputed), with their cached rankings."""

    def __init__(self, suite: Suite, board: Board, before: "BoardLists | None") -> None:
        self.suite, self.board = suite, board
        self.recomputable = suite.digest == board.digest
        """False when the cases behind this board are no longer at hand, so that only stored figures can be shown."""
        self.memo = MemoCache(_RANKINGS_KEPT)
        """For whatever is derived from this board, which never changes."""
        self._lists: dict[ListName, tuple[UnfilteredList, MemoCache]] = {}
        for name in get_args(ListName):
            lines = listing.lines(board, name, native=suite.is_native)
            # A change to one list, or to another suite, leaves the work done on the others standing.
            if before is not None and _same(before._lists[name][0].lines, lines):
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
        if filters.cases and self.suite.accepted_part and self.recomputable:
            return self.memo.get((name, filters), lambda: Ranking(self._with_parts(name), filters))
        return rankings.get(filters, lambda: Ranking(pool, filters))

    def _with_parts(self, name: ListName) -> UnfilteredList:
        """On some of the cases, the files that have just those leave the unranked list for their division's."""
        pool, native = self._lists[name][0], self.suite.is_native
        parts = {one: self.board.ranked_in_part(one, native=native) for one in get_args(Division)}
        if joining := [ListedRow(place.row, place.rank, place.attempts) for place in parts.get(name, ())]:
            return UnfilteredList(self.suite, [*pool.lines, *joining], frozenset())
        if name == "unranked" and (ranked := {place.row.id for places in parts.values() for place in places}):
            lines = [line for line in pool.lines if line.row.id not in ranked]
            return UnfilteredList(self.suite, lines, frozenset(row.id for row in self.board.other_digests))
        return pool

    def __len__(self) -> int:
        return sum(len(pool.rows) for pool, _ in self._lists.values())

    def counts(self, filters: Filters, search: str = "") -> dict[ListName, int]:
        """How many rows each list shows under the filters and the search."""
        return {name: len(self.ranking(name, filters).find(search)) for name in self._lists}

    def holding(self, row_id: str, filters: Filters) -> list[ListName]:
        """The lists that show this row under `filters`."""
        return [name for name in self._lists if row_id and self.ranking(name, filters).place(row_id) is not None]


_kept: WeakKeyDictionary[Service, dict[tuple[str, str, bool], tuple[object, BoardLists]]] = WeakKeyDictionary()
_building = threading.Lock()


def lists(service: Service, name: str, digest: str | None = None, mode: Mode | None = None) -> BoardLists:
    """The lists of a suite's board in `mode`, or else its default one. With `digest`, those of another version."""
    installed = modes.view(suites.by_name(name), mode)
    digest = digest or installed.digest
    kept, key = _kept.setdefault(service, {}), (name, digest, installed.is_native)
    if (found := kept.get(key)) and found[0] is service.rows():
        return found[1]
    # After a commit every reader arrives here at once, and one does the work.
    with _building:
        rows, board = service.rows(), service.board(name, digest)
        before = kept[key][1] if key in kept else None
        if before is None or before.board is not board:
            suite = modes.view(_suite(service, name, digest), mode) if before is None else before.suite
            before = BoardLists(suite, board, before)
        kept[key] = rows, before
        return before


def locate(service: Service, row: Row, filters: Filters = UNFILTERED) -> ListedRow:
    """A row as the board lists it under `filters`. One that they leave out has its rank among all rows."""
    found = lists(service, row.suite, mode="native" if row.in_native_view else "prompted")
    for name in found.holding(row.id, filters):
        ranking = found.ranking(name, filters)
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
