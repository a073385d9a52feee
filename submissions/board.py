"""Which row stands for an entry, and its rank."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from submissions import versions
from submissions.records import Division, Row
from submissions.store.table import Table
from tooluse1 import suites
from tooluse1.errors import InputError, UnavailableError
from tooluse1.results.text import quoted


@dataclass(frozen=True, slots=True)
class Ranked:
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

    standing: tuple[Ranked, ...]
    """The rows that stand for an entry, each ranked within its division."""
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

    def ranked(self, division: Division = "standard", *, checked_only: bool = False) -> list[Ranked]:
        found = [place for place in self.standing if place.row.division == division]
        return _rank((p.row, p.attempts) for p in found if p.row.checked) if checked_only else found


class Boards:
    """A store's boards. Each is the same object until a row changes."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._built: dict[tuple[str, str], tuple[object, Board]] = {}

    def get(self, name: str, digest: str | None = None) -> Board:
        """The board of the installed version, or of another digest that some row has."""
        rows, suite = self._table.latest().rows, suites.load(name)
        digest = digest or suite.digest
        built = self._built.get((name, digest))
        if built is not None and built[0] is rows:
            return built[1]
        own = [row for row in rows.values() if row.suite == name]
        digests = {row.digest for row in own}
        if digest != suite.digest and digest not in digests:
            raise InputError("not_found", f"No result for {name} has the digest {quoted(digest)}. Leave it out.")
        try:
            carried = [
                one for one in digests if digest == suite.digest and versions.carries_over(self._table, one, suite)
            ]
        except UnavailableError:
            return build_board(own, digest)  # Not kept, so that the next reader asks the store again.
        self._built[name, digest] = built = rows, build_board(own, digest, carried)
        return built[1]


def build_board(rows: Iterable[Row], digest: str, carried: Collection[str] = ()) -> Board:
    """Rows with a `carried` digest keep their places until they are re-graded, so a correction empties no board."""
    entries: dict[tuple[str | None, ...], list[Row]] = {}
    unranked, disputed, withdrawn, other_digests = [], [], [], []
    ordered = sorted(rows, key=lambda row: (-row.score, row.submitted_at, row.id))
    for row in ordered:
        if row.withdrawn is not None:
            withdrawn.append(row)
        elif row.digest != digest and row.digest not in carried:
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
    lists = (superseded, tuple(unranked), tuple(disputed), tuple(withdrawn), tuple(other_digests))
    awaiting = tuple(row for row in ordered if row.digest in carried and row.withdrawn is None) if carried else ()
    return Board(tuple(standing), *lists, digest, awaiting, _versions(other_digests), entries)


def _versions(rows: list[Row]) -> tuple[Version, ...]:
    newest_first = _by_age(rows)[::-1]
    names = {row.digest: row.suite_version for row in newest_first}
    counts = Counter(row.digest for row in newest_first)
    return tuple(Version(digest, names[digest], count) for digest, count in counts.items())


def _by_age(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.submitted_at, row.id))


def _standing(rivals: list[Row]) -> list[Row]:
    """The earliest of the most trusted, so nobody can roll again; until one is checked, each submitter's latest."""
    if len(rivals) == 1:
        return rivals
    by_age = _by_age(rivals)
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
