"""Overview: each model on every suite, side by side."""

from dataclasses import replace

from leaderboard.board.filters import Filters
from leaderboard.board.overview import Overview
from leaderboard.pages.views import Visit, link, render
from tooluse1 import suites


def show(visit: Visit) -> str:
    filters = Filters.read(visit.query, None, checked=visit.checked)
    overview = Overview(visit.service, filters)
    sort = visit.choice("sort", [overview.default_sort, "model", *suites.names()])
    ascending = {"asc": True, "desc": False}.get(visit.get("order"), sort == "model")
    paged = visit.paged(overview.find(visit.get("q"), sort, ascending))
    kept = visit.kept("q", "size", "license", "trust")
    export = link(**kept, sort=sort, order="asc" if ascending else "desc", checked=int(filters.checked))
    return render(
        "overview",
        visit=visit,
        page="overview",
        overview=overview,
        filters=filters,
        licenses={name for ranking in overview.rankings.values() for name in ranking.pool.licenses},
        sort=sort,
        ascending=ascending,
        paged=replace(paged, items=overview.models(list(paged.items))),  # type: ignore[arg-type]
        export="api/v1/overview" + export,
    )
