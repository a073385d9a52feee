"""Which row stands for an entry, and its rank."""

from collections.abc import Iterable
from dataclasses import dataclass

from submissions.records import Division, Row


@dataclass(frozen=True, slots=True)
class Ranked:
    rank: int
    """Equal scores share a rank: 1, 2, 2, 4."""
    row: Row
    attempts: int
    """How many listed submissions there are for this row's entry."""


@dataclass(frozen=True, slots=True)
class Board:
    """One suite's rows. Every list has the best score first."""

    standing: tuple[Ranked, ...]
    """The rows that stand for an entry, each ranked within its division."""
    superseded: tuple[Row, ...]
    unranked: tuple[Row, ...]
    disputed: tuple[Row, ...]
    withdrawn: tuple[Row, ...]
    other_digests: tuple[Row, ...]

    def ranked(self, division: Division = "standard", *, checked_only: bool = False) -> list[Ranked]:
        found = [place for place in self.standing if place.row.division == division]
        return _rank((p.row, p.attempts) for p in found if p.row.checked) if checked_only else found


def build_board(rows: Iterable[Row], digest: str) -> Board:
    entries: dict[tuple[str | None, ...], list[Row]] = {}
    unranked, disputed, withdrawn, other_digests = [], [], [], []
    ordered = sorted(rows, key=lambda row: (-row.score, row.submitted_at, row.id))
    for row in ordered:
        if row.withdrawn is not None:
            withdrawn.append(row)
        elif row.digest != digest:
            other_digests.append(row)
        elif row.trust == "disputed":
            disputed.append(row)
        elif row.division is None:
            unranked.append(row)
        else:
            entries.setdefault(row.entry, []).append(row)
    attempts = {row.id: len(rivals) for rivals in entries.values() for row in _standing(rivals)}
    beaten = {row.id for rivals in entries.values() for row in rivals} - attempts.keys()
    standing = [
        place
        for division in ("standard", "open")
        for place in _rank(
            (row, attempts[row.id]) for row in ordered if row.id in attempts and row.division == division
        )
    ]
    superseded = tuple(row for row in ordered if row.id in beaten)
    return Board(tuple(standing), superseded, tuple(unranked), tuple(disputed), tuple(withdrawn), tuple(other_digests))


def _standing(rivals: list[Row]) -> list[Row]:
    """The earliest of the most trusted, so nobody can roll again; until one is checked, each submitter's latest."""
    by_age = sorted(rivals, key=lambda row: (row.submitted_at, row.id))
    if checked := [row for row in by_age if row.checked]:
        return [min(checked, key=lambda row: row.trust != "evaluated")]
    return list({row.submitter: row for row in by_age}.values())


def _rank(best_first: Iterable[tuple[Row, int]]) -> list[Ranked]:
    places: list[Ranked] = []
    for position, (row, attempts) in enumerate(best_first, 1):
        # A weighted mean can reach one value by two sums that round differently.
        tied = places and places[-1].row.score - row.score < 1e-12
        places.append(Ranked(places[-1].rank if tied else position, row, attempts))
    return places
