"""Browse: the ranking."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, cast, get_args

from leaderboard import listing
from leaderboard.listing import Line, ListName
from leaderboard.views import TRUST, Visit, link, render
from submissions.records import Row
from tooluse1.suites.base import Baseline, Suite


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    label: str
    description: str
    value: Callable[[Row], Any]
    ascending: bool = False
    """Which way the first click sorts: the best comes first."""


ENDS = {
    column.key: column
    for column in (
        Column("model", "Model", "Opens the audit of this submission.", lambda row: row.model.casefold(), True),
        Column("score", "Score", "The only figure that ranks, with its 95% interval.", lambda row: row.score),
        Column("trust", "Trust", "What is known about the outputs' origin.", lambda r: [*TRUST].index(r.trust), True),
        Column("date", "Date", "When the board received the file, in UTC.", lambda row: row.submitted_at),
    )
}


def row_link(row: Row) -> str:
    """Leads to the list and the page that hold a row, wherever it has moved since."""
    return link(suite=row.suite, row=row.id, checked=None if row.checked else "0")


def show(visit: Visit) -> str:
    suite = visit.suite()
    board = visit.service.board(suite.name)
    checked = visit.get("checked", "1" if visit.checked_by_default else "0") == "1"
    lists = {name: listing.lines(board, name, checked_only=checked) for name in get_args(ListName)}
    holders = [name for name, lines in lists.items() if _index(lines, visit.get("row")) is not None]
    division = cast(ListName, visit.choice("division", [*holders, *lists]))
    visit = replace(visit, query={**visit.query, "division": division})

    figures = figure_columns(suite, everything=visit.get("metrics") == "all")
    columns = ENDS | {column.key: column for column in figures}
    column = columns.get(visit.get("sort"), ENDS["score"])
    ascending = {"asc": True, "desc": False}.get(visit.get("order"), column.ascending)
    words = visit.get("q").casefold().split()
    found = [line for line in lists[division] if all(word in line.row.model.casefold() for word in words)]
    found = _sorted(found, column, ascending)
    return render(
        "browse",
        visit=visit,
        page="browse",
        suite=suite,
        counts={name: len(lines) for name, lines in lists.items()},
        division=division,
        checked=checked,
        unchecked=len(listing.lines(board, division)) - len(lists[division]) if checked else 0,
        ends=ENDS,
        figures=figures,
        sort=column.key,
        ascending=ascending,
        paged=visit.paged(found, _index(found, visit.get("row"))),
        baselines=_baselines(suite),
    )


def figure_columns(suite: Suite, *, everything: bool) -> list[Column]:
    """The rates beside the score: the headline metrics, each protocol, and on demand the rest."""

    def metrics(headline: bool) -> list[Column]:
        return [
            Column(m.key, m.label, m.description, partial(_metric, m.key), m.lower_is_better)
            for m in suite.metrics
            if m.headline == headline
        ]

    protocols = [
        Column(f"protocol.{name}", name, f"The score in the {name} protocol alone.", partial(_protocol, name))
        for name in suite.protocols
        if len(suite.protocols) > 1
    ]
    cut = Column("cut", "Cut off", "Outputs that ran into the token limit.", lambda row: row.truncated_rate, True)
    return metrics(True) + protocols + ([*metrics(False), cut] if everything else [])


def _metric(key: str, row: Row) -> float | None:
    return row.metrics.get(key)


def _protocol(name: str, row: Row) -> float | None:
    return row.protocol_scores.get(name)


def _index(lines: list[Line], row_id: str) -> int | None:
    return next((index for index, line in enumerate(lines) if line.row.id == row_id), None) if row_id else None


def _sorted(lines: list[Line], column: Column, ascending: bool) -> list[Line]:
    """Rows without the figure go last, whichever way the rest runs."""
    known = [line for line in lines if column.value(line.row) is not None]
    known.sort(key=lambda line: column.value(line.row), reverse=not ascending)
    return known + [line for line in lines if column.value(line.row) is None]


@cache
def _baselines(suite: Suite) -> list[Baseline]:
    return sorted(suite.baselines(), key=lambda baseline: -baseline.score)
