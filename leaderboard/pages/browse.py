"""Browse: the ranking, as a table or as plots."""

from dataclasses import replace
from typing import cast

from leaderboard.board import boards, columns, filters, plots
from leaderboard.board.baselines import baselines
from leaderboard.board.columns import FIXED_COLUMNS, Column, figure_columns
from leaderboard.board.filters import Filters
from leaderboard.board.listing import ListName
from leaderboard.board.plot_layout import Axis
from leaderboard.pages.views import PageContext, link, render
from submissions.store.records import Row
from tooluse1.core.suite import Suite

_INTERVALS_SHOWN = 15


def row_link(row: Row) -> str:
    """A link to the list and the page that hold a row, wherever it has moved since."""
    return link(suite=row.suite, row=row.id, checked=None if row.checked else "0")


def show(ctx: PageContext) -> str:
    lists = boards.lists(ctx.service, ctx.suite().name, ctx.get("digest") or None)
    suite = lists.suite
    chosen = Filters.read(ctx.query, suite, checked=ctx.checked)
    counts = lists.counts(chosen)
    division = cast(ListName, ctx.choice("division", [*lists.holding(ctx.get("row"), chosen), *counts]))
    ctx = replace(ctx, query={**ctx.query, "division": division})

    ranking = lists.ranking(division, chosen)
    column = ranking.columns.get(ctx.get("sort"), FIXED_COLUMNS["score"])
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
    figures = figure_columns(suite, everything=ctx.get("metrics") == "all")
    measured = {column.key: column for column in columns.OPTIONAL_COLUMNS if ranking.has(column.key)}
    if chosen.cases:
        measured.pop("fresh", None)  # It covers every case, and would mislead beside the score of a few.
        figures = [c for c in figures if c.key in ranking.columns and lines and c.value(lines[0].row) is not None]
    rows = ctx.service.rows()
    return render(
        "browse_table",
        **common,
        ends=FIXED_COLUMNS,
        figures=figures,
        measured=measured,
        sort=column.key,
        ascending=ascending,
        paged=replace(paged, items=lines),
        picked=[rows[id] for id in dict.fromkeys((ctx.get("a"), ctx.get("b"))) if id in rows],
    )


def _export(ctx: PageContext, suite: Suite, chosen: Filters, column: Column, ascending: bool) -> str:
    """The API's address for this view."""
    kept = ctx.kept("digest", "division", "q", "size", "license", "trust", "spurious")
    order = {"sort": column.key, "order": "asc" if ascending else "desc"}
    return f"api/v1/boards/{suite.name}" + link(**kept, **chosen.cases.query, **order, checked=int(chosen.checked))
