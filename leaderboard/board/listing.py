"""A board's lists, as the Browse page and the API both show them."""

from dataclasses import dataclass
from typing import Literal

from submissions.service import Board
from submissions.store.records import Row
from tooluse1 import suites
from tooluse1.core.errors import UnavailableError
from tooluse1.stats.scores import clustered_interval

ListName = Literal["standard", "open", "unranked", "disputed"]


@dataclass(frozen=True, slots=True)
class ListedRow:
    """A row with its rank and intervals, as a list shows it."""

    row: Row
    rank: int | None = None
    attempts: int = 1
    why_unranked: str | None = None
    rank_range: tuple[int, int] | None = None
    """The best and the worst rank that the data supports."""
    clustered: tuple[float, float] | None = None
    """The 95% interval of the score, when a case counts once however many protocols play it."""

    @property
    def interval(self) -> tuple[float, float]:
        """The clustered interval, or else Wilson's, which is too narrow when protocols fail together."""
        return self.clustered or (self.row.score_low, self.row.score_high)


def commit(row: Row) -> str | None:
    """The commit to show: the one that a replay found, since the file may name only a branch."""
    return (row.trust == "replayed" and row.replay.get("revision")) or row.revision


def clustered(row: Row) -> tuple[float, float] | None:
    """A row's 95% interval clustered by case, or None if it was made with other cases than the installed ones."""
    suite = suites.by_name(row.suite)
    if not suite.accepts(row.digest):
        return None
    try:
        passes = row.passes(suite)
    except UnavailableError:  # A damaged row is for `audit` to report, and its pages stay up.
        return None
    return clustered_interval(row.view(suite), passes)


def lines(board: Board, name: ListName, *, checked_only: bool = False, native: bool = False) -> list[ListedRow]:
    """One list of the prompted rows or, with `native`, of those in the suite's native view. The best comes first."""
    if name == "standard" or name == "open":
        places = board.ranked(name, checked_only=checked_only, native=native)
        return [ListedRow(place.row, place.rank, place.attempts) for place in places]
    if name == "disputed":
        found = [
            ListedRow(row, why_unranked="The named weights do not produce these outputs.") for row in board.disputed
        ]
    else:
        found = [
            *(ListedRow(row, why_unranked=row.unranked_reason) for row in board.unranked),
            *(ListedRow(row, why_unranked="Another file holds this entry's place.") for row in board.superseded),
            *(
                ListedRow(row, why_unranked=f"Made with version {row.suite_version} of the suite, whose cases differ.")
                for row in board.other_digests
            ),
        ]
        found.sort(key=lambda line: -line.row.score)
    return [line for line in found if line.row.in_native_view == native and (line.row.checked or not checked_only)]


def locate(board: Board, row: Row) -> tuple[ListName | None, ListedRow]:
    """The list that holds a row. A withdrawn row is in none."""
    for place in board.standing:
        if place.row.id == row.id:
            return place.row.division, ListedRow(place.row, place.rank, place.attempts)
    others: tuple[ListName, ...] = ("unranked", "disputed")
    for name in others:
        for line in lines(board, name, native=row.in_native_view):
            if line.row.id == row.id:
                return name, line
    return None, ListedRow(row, why_unranked=f"Withdrawn: {row.withdrawn}")
