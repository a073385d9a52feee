"""Browse: the ranking, as a table or as plots."""

from dataclasses import dataclass, replace
from typing import cast

from leaderboard.board import boards, columns, filters, modes, plots
from leaderboard.board.baselines import baselines
from leaderboard.board.boards import BoardLists
from leaderboard.board.columns import FIXED_COLUMNS, Column, figure_columns
from leaderboard.board.filters import UNFILTERED, Filters
from leaderboard.board.listing import ListName
from leaderboard.board.modes import Mode
from leaderboard.board.plot_layout import Axis
from leaderboard.pages.views import PageContext, link, render
from submissions.store.records import Row
from tooluse1.core.suite import Suite

_INTERVALS_SHOWN = 15


@dataclass(frozen=True, slots=True)
class _Elsewhere:
    """Rows that match a search, in a list or under filters other than the ones shown."""

    mode: Mode | None
    division: ListName
    rows: int


def row_link(row: Row, **filters: str) -> str:
    """A link to the list and the page that hold a row, wherever it has moved since."""
    return link(suite=row.suite, row=row.id, checked=None if row.checked else "0", **filters)


def show(ctx: PageContext) -> str:
    name, digest, mode = ctx.suite().name, ctx.get("digest") or None, ctx.mode()
    by_mode = {one: boards.lists(ctx.service, name, digest, one) for one in modes.offered(ctx.suite())}
    lists = by_mode[mode]
    suite = lists.suite
    ctx = _in_mode(ctx, mode)
    chosen = Filters.read(ctx.query, suite, checked=ctx.checked)
    counts = lists.counts(chosen, ctx.get("q"))
    division = cast(ListName, ctx.choice("division", [*lists.holding(ctx.get("row"), chosen), *counts]))
    ctx = replace(ctx, query={**ctx.query, "division": division})

    ranking = lists.ranking(division, chosen)
    # The fresh score covers every case, and would mislead beside the score of a few.
    columns_left = {key: one for key, one in ranking.columns.items() if key != "fresh" or not chosen.cases}
    if (key := ctx.get("sort", "score")) not in columns_left or not ranking.has(key):
        # The order was chosen for a column that is gone, and would put the worst score on top.
        ctx = replace(ctx, query={name: value for name, value in ctx.query.items() if name not in ("sort", "order")})
    column = ranking.columns[ctx.get("sort", "score")]
    ascending = {"asc": True, "desc": False}.get(ctx.get("order"), column.ascending)
    found = ranking.find(ctx.get("q"), column.key, ascending)
    listed = len(lists.ranking(division, Filters(chosen.checked)))
    references = baselines(suite, chosen.cases) if division in ("standard", "open") and lists.recomputable else []
    common = {
        "ctx": ctx,
        "page": "browse",
        "suite": suite,
        "lists": lists,
        "ranking": ranking,
        "filters": chosen,
        "facets": filters.facets(suite) if lists.recomputable else {},
        "counts": counts,
        "division": division,
        "mode": mode,
        "mode_counts": {one: _count(_in_mode(ctx, one), other, division) for one, other in by_mode.items() if one},
        "elsewhere": [] if len(found) else _elsewhere(by_mode, ctx.get("q")),
        "listed": listed,
        "unchecked": len(lists.ranking(division, Filters())) - listed,
        "found": len(found),
        "baselines": references,
        "export": _export(ctx, suite, chosen, column, ascending),
    }
    if ctx.get("view") == "plots":
        best = ranking.lines(sorted(found.tolist())[:_INTERVALS_SHOWN])
        ends = [end for line in best for end in line.interval]
        axis = Axis.rates("Score, %", ends) if ends else None
        return render("browse_plots", **common, plots=plots.plots(ranking, found, references), best=best, axis=axis)

    order = found.tolist()
    target = ranking.place(ctx.get("row")) if ctx.get("row") else None
    paged = ctx.paged(order, order.index(target) if target in order else None)
    lines = ranking.lines(paged.items)
    decisive = {column.key, chosen.spurious is not None and "spurious_calls", chosen.size is not None and "size"}
    wanted = decisive | {one.key for one in figure_columns(suite, everything=ctx.get("metrics") == "all")}
    figures = [one for one in figure_columns(suite, everything=True) if one.key in wanted]
    measured = {c.key: c for c in columns.OPTIONAL_COLUMNS if c.key in columns_left and ranking.has(c.key)}
    if chosen.cases:
        figures = [c for c in figures if c.key in ranking.columns and lines and c.value(lines[0].row) is not None]
    rows = ctx.service.rows()
    return render(
        "browse_table",
        **common,
        ends=FIXED_COLUMNS,
        figures=figures,
        measured=measured,
        decisive=[one for one in (*figures, *measured.values()) if one.key in decisive],
        sort=column.key,
        ascending=ascending,
        paged=replace(paged, items=lines),
        picked=[rows[id] for id in dict.fromkeys((ctx.get("a"), ctx.get("b"))) if id in rows],
    )


def _in_mode(ctx: PageContext, mode: Mode | None) -> PageContext:
    """The same view in a tool mode. The choice of a prompted protocol does not carry over to native rows."""
    if mode is None:
        return ctx
    query = {name: value for name, value in ctx.query.items() if name != "protocol" or mode != "native"}
    return replace(ctx, query={**query, "mode": mode})


def _count(ctx: PageContext, lists: BoardLists, division: ListName) -> int:
    """How many rows this view would show of `lists`."""
    return len(lists.ranking(division, Filters.read(ctx.query, lists.suite, checked=ctx.checked)).find(ctx.get("q")))


def _elsewhere(by_mode: dict[Mode | None, BoardLists], search: str) -> list[_Elsewhere]:
    return [
        _Elsewhere(mode, division, rows)
        for mode, lists in by_mode.items()
        for division, rows in lists.counts(UNFILTERED, search).items()
        if rows
    ]


def _export(ctx: PageContext, suite: Suite, chosen: Filters, column: Column, ascending: bool) -> str:
    """The API's address for this view."""
    kept = ctx.kept("digest", "mode", "division", "q", "size", "license", "trust", "spurious")
    order = {"sort": column.key, "order": "asc" if ascending else "desc"}
    return f"api/v1/boards/{suite.name}" + link(**kept, **chosen.cases.query, **order, checked=int(chosen.checked))
