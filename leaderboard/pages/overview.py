"""Overview: each model on every suite, side by side."""

from dataclasses import replace

from leaderboard.board.filters import Filters
from leaderboard.board.overview import CrossSuiteOverview
from leaderboard.pages.views import PageContext, link, render


def show(ctx: PageContext) -> str:
    filters = Filters.read(ctx.query, None, checked=ctx.checked)
    overview = CrossSuiteOverview(ctx.service, filters, "all")
    sort = ctx.choice("sort", [overview.default_sort, "model", *overview.columns])
    ascending = {"asc": True, "desc": False}.get(ctx.get("order"), sort == "model")
    paged = ctx.paged(overview.find(ctx.get("q"), sort, ascending))
    kept = ctx.kept("q", "size", "license", "trust")
    export = link(**kept, mode="all", sort=sort, order="asc" if ascending else "desc", checked=int(filters.checked))
    return render(
        "overview",
        ctx=ctx,
        page="overview",
        overview=overview,
        filters=filters,
        licenses={name for ranking in overview.rankings.values() for name in ranking.pool.licenses},
        sort=sort,
        ascending=ascending,
        paged=replace(paged, items=overview.models(list(paged.items))),  # type: ignore[arg-type]
        export="api/v1/overview" + export,
    )
