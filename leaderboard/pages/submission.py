"""Audit: choose a submission, see where it fails and what is known of it, and read any case."""

from dataclasses import replace
from typing import Any

from leaderboard.board import boards, comparing, modes
from leaderboard.board.filters import CaseFilter, Filters
from leaderboard.board.search import search_words
from leaderboard.pages import evidence, views
from leaderboard.pages.browse import row_link
from leaderboard.pages.views import PageContext, link, render
from submissions.service import Board, Service
from submissions.store.records import Row
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.core.scoring import Figures, Unit
from tooluse1.core.suite import Suite
from tooluse1.report import slices
from tooluse1.report.commands import native_note
from tooluse1.report.overview import Overview
from tooluse1.results.grading import Graded
from tooluse1.stats.scores import clustered_interval


def show(ctx: PageContext) -> str:
    if not ctx.get("id"):
        suite = ctx.suite()
        board = ctx.service.board(suite.name)
        paged = ctx.paged(newest(board, ctx.get("q"), withdrawn=True))
        return render("audit_choose", ctx=ctx, page="audit", suite=suite, paged=paged)
    row = ctx.service.submission(ctx.get("id"))
    try:
        overview = overview_of(ctx, row)
    except InputError as error:
        if error.code != "other_version":
            raise
        return render("audit_stored", ctx=ctx, page="audit", suite_query=row.suite, row=row, error=error)
    graded = overview.graded
    sliced = _slice(ctx, overview)
    units = [unit for unit in sliced if ctx.get("reason") in ("", *slices.outcomes(graded, unit))]
    here = {"tab": "audit", "id": row.id, "set": "fresh" if _is_fresh(ctx) else None}
    common = {"ctx": ctx, "page": "audit", "suite": graded.suite, "suite_query": row.suite, "row": row}
    common |= {"graded": graded, "overview": overview, "here": here, "to": lambda filters: link(**here, **filters)}
    common["mode"] = modes.of_row(row) if graded.suite.native_protocol else None
    if ctx.get("case"):
        return render("audit_case", **common, **neighbours(graded.suite, unit_of(ctx, graded), units))
    board = ctx.service.board(row.suite)
    if any(other.id == row.id for other in board.other_digests):
        board = ctx.service.board(row.suite, row.digest)
    cases = CaseFilter.read(ctx.query, graded.suite)
    part = _part(graded, cases)
    among = Filters(checked=ctx.checked and row.checked, cases=cases if part else CaseFilter())
    return render(
        "audit_submission",
        **common,
        cases=among.cases,
        part=part,
        line=boards.locate(ctx.service, row, among),
        among_all=boards.locate(ctx.service, row, replace(among, checked=False)).rank,
        modes=None if _is_fresh(ctx) else _both_modes(ctx.service, board, row),
        native_note=native_note(graded),
        row_link=row_link(row, **among.cases.query),
        row_evidence=None if _is_fresh(ctx) else evidence.gather(ctx, row, graded, board),
        commands=evidence.commands(ctx, row, graded, fresh=_is_fresh(ctx)),
        failures=slices.reason_counts(graded, sliced, passed=False),
        passes=slices.reason_counts(graded, sliced, passed=True),
        paged=ctx.paged(units),
    )


def _part(graded: Graded, cases: CaseFilter) -> tuple[Figures, tuple[float, float]] | None:
    """The figures and the clustered interval on the chosen cases, if some were chosen and the file has any."""
    verdicts = {unit: graded.verdicts[unit] for unit in cases.units(graded.suite) if unit in graded.verdicts}
    if not cases or not verdicts:
        return None
    passed = {unit: verdict.passed for unit, verdict in verdicts.items()}
    return graded.suite.summarise(verdicts).overall, clustered_interval(graded.suite, passed)


def _both_modes(service: Service, board: Board, row: Row) -> dict[str, Any] | None:
    """The model's prompted row, its native row, and their paired comparison, if the board has both."""
    other = comparing.in_other_mode(board, row) if row.withdrawn is None and row.trust != "disputed" else None
    if other is None:
        return None
    prompted, native = (other, row) if row.tool_mode == "native" else (row, other)
    try:
        return {"prompted": prompted, "native": native, "comparison": service.compare(prompted, native)}
    except UnavailableError:  # The other row is damaged, which must not take this one's page down.
        return None


def overview_of(ctx: PageContext, row: Row) -> Overview:
    """The graded overview of the row's own file or, with `set=fresh`, of its run on fresh cases."""
    return ctx.service.overview(row.id, fresh_cases=_is_fresh(ctx))


def newest(board: Board, search: str, *, withdrawn: bool = False) -> list[Row]:
    """The board's rows whose model or id holds every word of `search`, with the latest first."""
    rows = [place.row for place in board.standing]
    rows += [*board.superseded, *board.unranked, *board.disputed, *board.other_digests]
    rows += board.withdrawn if withdrawn else ()
    for word in search_words(search):
        rows = [row for row in rows if word in row.model.casefold() or word in row.id]
    return sorted(rows, key=lambda row: -row.submitted_at)


def _is_fresh(ctx: PageContext) -> bool:
    return ctx.get("set") == "fresh"


def _slice(ctx: PageContext, overview: Overview) -> list[Unit]:
    """The evaluations that pass every filter but the one on the outcome."""
    units = list(overview.graded.verdicts)
    if key := ctx.get("finding"):
        units = next((finding.units for finding in overview.findings if finding.key == key), [])
    return slices.select(overview.graded.suite, units, ctx.query)


def neighbours(suite: Suite, unit: Unit, listed: list[Unit]) -> dict[str, Any]:
    """The evaluations in `listed` before and after `unit`, for a case page's previous and next links."""
    order = {one: index for index, one in enumerate(suite.units())}
    before = [one for one in listed if order[one] < order[unit]]
    after = [one for one in listed if order[one] > order[unit]]
    return {"unit": unit, "before": before, "after": after, "list_page": 1 + len(before) // views.PAGE_SIZE}


def unit_of(ctx: PageContext, *runs: Graded) -> Unit:
    """The evaluation that the address names, which each of `runs` must hold."""
    shared = [protocol for protocol in runs[0].protocols if all(protocol in run.protocols for run in runs)]
    unit = runs[0].suite.unit(ctx.get("case", next(iter(runs[0].suite.cases))), ctx.get("in", shared[0]))
    if unit.protocol not in shared:
        raise InputError("not_found", f"The submission was not run in the {unit.protocol} protocol.")
    return unit
