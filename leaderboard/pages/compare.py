"""Compare: whether two submissions really differ, where, and what each wrote."""

from leaderboard.board import comparing
from leaderboard.pages.submission import neighbours, newest, unit_of
from leaderboard.pages.views import PageContext, link, render
from submissions.store.records import Row
from tooluse1.core.scoring import Unit
from tooluse1.report import slices


def show(ctx: PageContext) -> str:
    chosen = [ctx.service.submission(ctx.get(side)) for side in "ab" if ctx.get(side)]
    if len(chosen) < 2:
        return _choose(ctx, chosen[0] if chosen else None)
    a, b = chosen
    comparison, cases = comparing.compare_on(ctx.service, a, b, ctx.query)
    sides = [(letter, row, ctx.service.overview(row.id)) for letter, row in zip("AB", chosen, strict=True)]
    suite = comparing.shared_view(ctx.service, a, b)
    runs = [overview.graded for _, _, overview in sides]

    def own(row: Row, unit: Unit) -> Unit:
        return comparing.own_unit(row, suite, unit)

    winners = {Unit(case.case, case.protocol): "b" if case.b else "a" for case in comparison.cases}
    sliced = slices.select(suite, winners, ctx.query)
    units = [unit for unit in sliced if ctx.get("passed") in ("", winners[unit])]
    common = {"ctx": ctx, "page": "compare", "suite": suite, "suite_query": a.suite, "a": a, "b": b, "sides": sides}
    common["own"] = own
    if ctx.get("case"):
        unit = unit_of(ctx, *(run for run in runs if run.suite.is_native == suite.is_native))
        return render("compare_case", **common, **neighbours(suite, unit, units))
    shared = [
        unit
        for unit in cases.units(suite)
        if all(own(r, unit) in run.verdicts for r, run in zip(chosen, runs, strict=True))
    ]
    metrics = [
        suite.summarise({unit: run.verdicts[own(row, unit)] for unit in shared}).overall.metrics
        for row, run in zip(chosen, runs, strict=True)
    ]
    return render(
        "compare",
        **common,
        comparison=comparison,
        cases=cases,
        metrics=metrics,
        to=lambda filters: link(tab="compare", a=a.id, b=b.id, **cases.query | filters),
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
    kept = {name: value for name, value in ctx.query.items() if name == "protocol" or name.startswith(slices.TAG)}
    return render(
        "compare_choose", ctx=ctx, page="compare", suite_query=suite, first=first, kept=kept, paged=ctx.paged(rows)
    )
