"""Audit: choose a submission, see where it fails, and read any case."""

from collections import Counter
from typing import get_args

from leaderboard import listing
from leaderboard.pages.browse import figure_columns, row_link
from leaderboard.views import PAGE_SIZE, Visit, render
from tooluse1.results.grading import Graded
from tooluse1.suites.base import Unit

TAG = "tag."
"""Starts the name of a filter on a case's tag, as in `tag.lang=ru`."""


def show(visit: Visit) -> str:
    if not visit.get("id"):
        return _choose(visit)
    row = visit.service.submission(visit.get("id"))
    graded = visit.service.graded(row.id)
    common = {"visit": visit, "page": "audit", "suite": graded.suite, "suite_query": row.suite, "row": row}
    sliced = _slice(visit, graded)
    units = [unit for unit in sliced if _has_outcome(graded, unit, visit.get("reason"))]
    if visit.get("case"):
        view = visit.service.case(row.id, visit.get("case"), visit.get("in") or None)
        order = {unit: index for index, unit in enumerate(graded.verdicts)}
        before = [unit for unit in units if order[unit] < order[view.unit]]
        return render(
            "audit_case",
            **common,
            view=view,
            graded=graded,
            list_page=1 + len(before) // PAGE_SIZE,
            before=before,
            after=[unit for unit in units if order[unit] > order[view.unit]],
        )
    division, line = listing.locate(visit.service.board(row.suite), row)
    return render(
        "audit_submission",
        **common,
        graded=graded,
        line=line,
        row_link=row_link(row) if division else None,
        figures=figure_columns(graded.suite, everything=True),
        facets=_facets(graded),
        failures=Counter(graded.verdicts[unit].reason for unit in sliced if not graded.verdicts[unit].passed),
        passes=Counter(graded.verdicts[unit].reason for unit in sliced if graded.verdicts[unit].passed),
        paged=visit.paged(units),
    )


def _choose(visit: Visit) -> str:
    suite = visit.suite()
    board = visit.service.board(suite.name)
    rows = [line.row for name in get_args(listing.ListName) for line in listing.lines(board, name)]
    words = visit.get("q").casefold().split()
    found = [row for row in rows if all(word in f"{row.model} {row.id}".casefold() for word in words)]
    found.sort(key=lambda row: -row.submitted_at)
    return render("audit_choose", visit=visit, page="audit", suite=suite, paged=visit.paged(found))


def _facets(graded: Graded) -> dict[str, list[str]]:
    """Each filter's name in the address, with the values that it can take."""
    values: dict[str, dict[str, None]] = {"protocol": dict.fromkeys(graded.protocols)}
    for case in graded.suite.cases.values():
        for axis, value in case.tags.items():
            values.setdefault(TAG + axis, {})[value] = None
    return {name: list(found) for name, found in values.items()}


def _slice(visit: Visit, graded: Graded) -> list[Unit]:
    """The evaluations that pass every filter but the one on the outcome."""
    tags = {name.removeprefix(TAG): value for name, value in visit.query.items() if name.startswith(TAG) and value}
    wanted = visit.get("q").strip().casefold()
    cases = {
        case.id
        for case in graded.suite.cases.values()
        if tags.items() <= case.tags.items() and wanted in f"{case.id} {case.title}".casefold()
    }
    return [unit for unit in graded.verdicts if unit.case in cases and visit.get("protocol") in ("", unit.protocol)]


def _has_outcome(graded: Graded, unit: Unit, wanted: str) -> bool:
    verdict = graded.verdicts[unit]
    return wanted in ("", "any-pass" if verdict.passed else "any-failure", verdict.reason)
