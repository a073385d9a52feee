"""Compare: whether two submissions really differ, where, and what each wrote."""

from leaderboard.pages.submission import neighbours, newest, unit_of
from leaderboard.pages.views import PageContext, link, render
from submissions.store.records import Row
from tooluse1.core.scoring import Unit
from tooluse1.report import slices
from tooluse1.report.overview import Overview


def show(ctx: PageContext) -> str:
    chosen = [ctx.service.submission(ctx.get(side)) for side in "ab" if ctx.get(side)]
    if len(chosen) < 2:
        return _choose(ctx, chosen[0] if chosen else None)
    a, b = chosen
    comparison = ctx.service.compare(a, b)
    sides = [(letter, row, Overview(ctx.service.graded(row.id))) for letter, row in zip("AB", chosen, strict=True)]
    suite = sides[0][2].graded.suite
    winners = {Unit(case.case, case.protocol): "b" if case.b else "a" for case in comparison.cases}
    sliced = slices.select(suite, winners, ctx.query)
    units = [unit for unit in sliced if ctx.get("passed") in ("", winners[unit])]
    common = {"ctx": ctx, "page": "compare", "suite": suite, "suite_query": a.suite, "a": a, "b": b, "sides": sides}
    if ctx.get("case"):
        unit = unit_of(ctx, *(overview.graded for _, _, overview in sides))
        return render("compare_case", **common, **neighbours(suite, unit, units))
    return render(
        "compare",
        **common,
        comparison=comparison,
        to=lambda filters: link(tab="compare", a=a.id, b=b.id, **filters),
        facets=slices.facets(suite, suite.units()),
        wins={side: sum(winners[unit] == side for unit in sliced) for side in "ab"},
        paged=ctx.paged(units),
    )


def _choose(ctx: PageContext, first: Row | None) -> str:
    suite = first.suite if first else ctx.suite().name
    rows = newest(ctx.service.board(suite), ctx.get("q"))
    if first:
        # Another checkpoint of the same model is the likeliest partner.
        rows = [row for row in rows if row.id != first.id and row.digest == first.digest]
        rows.sort(key=lambda row: row.model != first.model)
    return render("compare_choose", ctx=ctx, page="compare", suite_query=suite, first=first, paged=ctx.paged(rows))
