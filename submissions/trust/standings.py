"""The standings: which row represents each entry, and its rank.

An entry is a model, commit, dtype, quantisation, division, tool mode and user simulator (`Row.entry`).
"""

import threading
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from submissions.intake import versions
from submissions.ranks import competition_ranks
from submissions.store.records import Division, Row
from submissions.store.table import StoreTable
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.suite import Suite
from tooluse1.core.text import quoted


@dataclass(frozen=True, slots=True)
class RankedRow:
    """A row that represents its entry, with its rank."""

    rank: int
    """Equal scores share a rank: 1, 2, 2, 4."""
    row: Row
    attempts: int
    """How many listed submissions there are for this row's entry."""


@dataclass(frozen=True, slots=True)
class Version:
    """Another version of a suite, whose results have a board of their own."""

    digest: str
    version: str
    rows: int


@dataclass(frozen=True, slots=True)
class Board:
    """One suite's rows. Every list has the best score first."""

    standing: tuple[RankedRow, ...]
    """The rows that stand for an entry, each ranked within its tool mode and division."""
    superseded: tuple[Row, ...]
    unranked: tuple[Row, ...]
    disputed: tuple[Row, ...]
    withdrawn: tuple[Row, ...]
    other_digests: tuple[Row, ...]
    digest: str = ""
    awaiting_regrade: tuple[Row, ...] = ()
    """Listed rows whose grades are still those of an earlier version with the same prompts."""
    versions: tuple[Version, ...] = ()
    """The digests of `other_digests`, the most recently used first."""
    _entries: Mapping[tuple[str | None, ...], list[Row]] = field(default_factory=dict, repr=False, compare=False)

    def attempts(self, row: Row) -> tuple[Row, ...]:
        """The files that compete with this one for its entry's place, itself included, oldest first."""
        rivals = self._entries.get(row.entry, [])
        return tuple(_by_age(rivals)) if any(rival.id == row.id for rival in rivals) else (row,)

    def with_row(self, row: Row) -> "Board":
        """The board as it would be with a new row of its suite. One that cannot be ranked changes nothing."""
        return _with_row(self, row) if _competes(row, row.suite, self.digest) else self

    def ranked(
        self, division: Division = "standard", *, checked_only: bool = False, native: bool = False
    ) -> list[RankedRow]:
        """One ranking, best first.

        Args:
            division: "standard" or "open".
            checked_only: Rank the checked rows among themselves.
            native: Take the rows of the suite's native view, which are never ranked with the prompted ones.
        """
        wanted = native, division == "open"
        found = [place for place in self.standing if _ranking(place.row) == wanted]
        return _rank((p.row, p.attempts) for p in found if p.row.checked) if checked_only else found

    def ranked_in_part(self, division: Division, *, native: bool = False) -> list[RankedRow]:
        """The rows with only part of the suite that would stand for their entries, ranked among themselves."""
        entries: dict[tuple[str | None, ...], list[Row]] = {}
        for row in self.unranked:
            if (row.part_division, row.in_native_view) == (division, native):
                entries.setdefault(row.replace(division=division).entry, []).append(row)
        standing = [
            (row, len(rivals))
            for entry, rivals in entries.items()
            for row in _representatives([*rivals, *self._entries.get(entry, ())])
            if row.part_division
        ]
        return _rank(sorted(standing, key=lambda place: _best_first(place[0])))


class _CachedBoard(NamedTuple):
    table_rows: Mapping[str, Row]
    suite_rows: list[Row]
    board: Board


class BoardCache:
    """Builds a store's boards, and keeps each until a row of its suite changes."""

    def __init__(self, table: StoreTable) -> None:
        self._table = table
        self._built: dict[tuple[str, str], _CachedBoard] = {}
        # After a change, one reader builds the board for all who are waiting.
        self._building = threading.Lock()

    def get(self, name: str, digest: str | None = None) -> Board:
        """The board of the installed version, or of another digest that some row has."""
        rows, suite = self._table.latest().rows, suites.by_name(name)
        key = name, digest or suite.digest
        if (built := self._built.get(key)) and built.table_rows is rows:
            return built.board
        with self._building:
            if (built := self._built.get(key)) and built.table_rows is rows:
                return built.board
            if built and (added := _only_added_row(built.table_rows, rows)) and _competes(added, name, key[1]):
                self._built[key] = _CachedBoard(rows, [*built.suite_rows, added], _with_row(built.board, added))
                return self._built[key].board
            own = [row for row in rows.values() if row.suite == name]
            try:
                board = built.board if built and built.suite_rows == own else self._build(own, suite, key[1])
            except UnavailableError:
                return build_board(own, key[1])  # Not kept, so that the next reader asks the store again.
            self._built[key] = _CachedBoard(rows, own, board)
            return board

    def _build(self, rows: list[Row], suite: Suite, digest: str) -> Board:
        digests = {row.digest for row in rows}
        if digest == suite.digest:
            return build_board(rows, digest, {one for one in digests if versions.carries_over(self._table, one, suite)})
        if digest not in digests:
            raise InputError("not_found", f"No result for {suite.name} has the digest {quoted(digest)}. Leave it out.")
        return build_board(rows, digest)


def build_board(rows: Iterable[Row], digest: str, carried: Collection[str] = ()) -> Board:
    """Sort one suite's rows into a board's lists, and rank them.

    Rows with a `carried` digest keep their places until they are re-graded, so a correction empties no board.
    """
    entries: dict[tuple[str | None, ...], list[Row]] = {}
    rankable: dict[tuple[bool, bool], list[tuple[Row, list[Row]]]] = {}
    superseded, unranked, disputed, withdrawn, other_digests, awaiting = [], [], [], [], [], []
    for row in sorted(rows, key=_best_first):
        if row.withdrawn is None and row.digest in carried:
            awaiting.append(row)
        if row.withdrawn is not None:
            withdrawn.append(row)
        elif row.digest != digest and row.digest not in carried:
            other_digests.append(row)
        elif row.trust == "disputed":
            disputed.append(row)
        elif row.division is None:
            unranked.append(row)
        else:
            (rivals := entries.setdefault(row.entry, [])).append(row)
            rankable.setdefault(_ranking(row), []).append((row, rivals))
    # Most entries have one file, and their rows need not be looked at again.
    winners = {row.id for rivals in entries.values() if len(rivals) > 1 for row in _representatives(rivals)}
    standing: list[RankedRow] = []
    for _, found in sorted(rankable.items()):
        standing += _rank((row, len(rivals)) for row, rivals in found if len(rivals) == 1 or row.id in winners)
        superseded += [row for row, rivals in found if len(rivals) > 1 and row.id not in winners]
    superseded.sort(key=_best_first)
    lists = (tuple(superseded), tuple(unranked), tuple(disputed), tuple(withdrawn), tuple(other_digests))
    return Board(tuple(standing), *lists, digest, tuple(awaiting), _versions(other_digests), entries)


def _only_added_row(before: Mapping[str, Row], after: Mapping[str, Row]) -> Row | None:
    """The new row, if that is all that has changed."""
    if len(after) != len(before) + 1:
        return None
    changed = [row for name, row in after.items() if before.get(name) is not row]
    return changed[0] if len(changed) == 1 and changed[0].id not in before else None


def _competes(row: Row, suite: str, digest: str) -> bool:
    """Whether the row can be ranked on this board."""
    return (
        (row.suite, row.digest, row.withdrawn) == (suite, digest, None)
        and row.trust != "disputed"
        and bool(row.division)
    )


def _with_row(board: Board, row: Row) -> Board:
    """The board with one more row: what `build_board` would give, computed incrementally."""
    rivals = [*board._entries.get(row.entry, []), row]
    winners, superseded = _representatives(rivals), board.superseded
    first, end = (
        bisect(board.standing, _ranking(row), key=lambda place: _ranking(place.row))
        for bisect in (bisect_left, bisect_right)
    )
    places = list(board.standing[first:end])

    def index(rival: Row) -> int:
        return bisect_left(places, _best_first(rival), key=lambda place: _best_first(place.row))

    for rival in rivals[:-1]:
        if (at := index(rival)) < len(places) and places[at].row is rival:
            del places[at]
    # The places above the entry's, and above any that are tied with those, keep their ranks.
    start = min(map(index, rivals))
    start = places[start - 1].rank - 1 if start else 0
    for winner in winners:
        places.insert(index(winner), RankedRow(0, winner, len(rivals)))
    places[start:] = _rank(((place.row, place.attempts) for place in places[start:]), start + 1)
    if len(rivals) > 1:
        names = {rival.id for rival in rivals}
        losers = [rival for rival in rivals if all(rival is not winner for winner in winners)]
        superseded = tuple(sorted([*(old for old in superseded if old.id not in names), *losers], key=_best_first))
    standing = (*board.standing[:first], *places, *board.standing[end:])
    return replace(board, standing=standing, superseded=superseded, _entries={**board._entries, row.entry: rivals})


def _ranking(row: Row) -> tuple[bool, bool]:
    """Which ranking a row competes in. `Board.standing` is sorted by this."""
    return row.in_native_view, row.division == "open"


def _best_first(row: Row) -> tuple[float, float, str]:
    return -row.score, row.submitted_at, row.id


def _versions(rows: list[Row]) -> tuple[Version, ...]:
    newest_first = _by_age(rows)[::-1]
    names = {row.digest: row.suite_version for row in newest_first}
    counts = Counter(row.digest for row in newest_first)
    return tuple(Version(digest, names[digest], count) for digest, count in counts.items())


def _by_age(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.submitted_at, row.id))


def _representatives(rivals: list[Row]) -> list[Row]:
    """The earliest of the most trusted rows, so a rerun gains nothing. If none is checked, each submitter's latest."""
    by_age = _by_age(rivals)
    if checked := [row for row in by_age if row.checked]:
        return [min(checked, key=lambda row: row.trust != "evaluated")]
    return list({row.submitter: row for row in by_age}.values())


def _rank(best_first: Iterable[tuple[Row, int]], first: int = 1) -> list[RankedRow]:
    listed = list(best_first)
    ranks = competition_ranks([row.score for row, _ in listed], first).tolist()
    return [RankedRow(rank, row, attempts) for rank, (row, attempts) in zip(ranks, listed, strict=True)]
