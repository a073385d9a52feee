"""The boards and the overview, as JSON or CSV. They take the pages' filters, so any view can be downloaded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from leaderboard.api import schemas
from leaderboard.api.csv_export import download, to_csv
from leaderboard.board import boards
from leaderboard.board.boards import BoardLists
from leaderboard.board.filters import Filters
from leaderboard.board.listing import ListedRow, ListName
from leaderboard.board.modes import Mode
from leaderboard.board.overview import CrossSuiteOverview, ModelResults
from leaderboard.board.search import MAX_SEARCH
from leaderboard.http.errors import AsciiJsonResponse, error_response
from submissions.service import Service
from tooluse1 import suites
from tooluse1.core.errors import InputError
from tooluse1.core.suite import Suite

DEFAULT_LIMIT = 100

Limit = Annotated[int | None, Query(ge=0)]
Offset = Annotated[int, Query(ge=0)]
Order = Annotated[Literal["asc", "desc"] | None, Query(description="Without it, the best comes first.")]
Search = Annotated[
    str, Query(description=f"Words that the model's name must hold, in {MAX_SEARCH} characters. Ranks are kept.")
]

_NESTED = ("metrics", "protocol_scores", "settings", "caveats")
_MODEL_FILTERS = {
    "size": "Fewer parameters than this, as in 3B or 500M.",
    "license": "The Hub's id of a licence, or `open` for any that the OSI has approved.",
    "trust": "One trust label.",
}
_CASE_FILTERS = {
    "spurious": "The highest spurious-call rate, in percent.",
    "protocol": "Recompute the figures on one protocol.",
    **{
        f"tag.{axis}": f"Recompute the figures on the cases of one {axis}, in a suite that has this tag."
        for axis in ("lang", "category", "difficulty", "group", "subset")
    },
}


@dataclass(frozen=True, slots=True)
class _BoardQuery:
    """The parameters of a request for a board, which are also the key of its cached answer."""

    names: tuple[ListName, ...]
    filters: Filters
    search: str
    sort: str
    order: str | None
    offset: int
    limit: int | None
    stale: str | None

    def lines(self, lists: BoardLists) -> tuple[list[ListedRow], int]:
        """The slice that was asked for, and how many there are in all."""
        lines: list[ListedRow] = []
        total = 0
        for name in self.names:
            ranking = lists.ranking(name, self.filters)
            if (column := ranking.columns.get(self.sort)) is None:
                choices = ", ".join(ranking.columns)
                raise InputError("invalid_parameter", f"`sort` is {self.sort[:40]!r}. Choose from: {choices}.")
            found = ranking.find(self.search, column.key, self.order == "asc" if self.order else column.ascending)
            room = None if self.limit is None else self.limit - len(lines)
            lines += ranking.lines(found.tolist()[max(0, self.offset - total) :][:room])
            total += len(found)
        return lines, total

    def json(self, lists: BoardLists) -> bytes:
        lines, total = self.lines(lists)
        page = schemas.BoardPage(
            suite=lists.suite.name,
            digest=lists.board.digest,
            rows=[schemas.BoardRow.of(line) for line in lines],
            total=total,
            cases=self.filters.cases.query,
            versions=list(lists.board.versions),
            stale=self.stale,
        )
        return bytes(AsciiJsonResponse(page.model_dump()).body)


def router(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.get(
        "/api/v1/boards/{suite}",
        response_model=schemas.BoardPage,
        openapi_extra=_described(_MODEL_FILTERS | _CASE_FILTERS),
    )
    def board(
        request: Request,
        suite: str,
        division: Literal[ListName, "all"] = "standard",
        checked: bool = False,
        limit: Limit = None,
        offset: Offset = 0,
        format: Literal["json", "csv"] = "json",
        digest: str | None = None,
        q: Search = "",
        sort: str = "score",
        order: Order = None,
        mode: Annotated[Mode | None, Query(description="Without it, the suite's default mode.")] = None,
    ) -> Response:
        """One list of a board, best first. Without a limit, JSON has 100 rows and CSV has all."""
        try:
            suites.by_name(suite)
        except InputError as error:
            return error_response(error, 404)
        lists = boards.lists(service, suite, digest or None, mode)
        filters = Filters.read(request.query_params, lists.suite, checked=checked)
        if limit is None and format == "json":
            limit = DEFAULT_LIMIT
        names = get_args(ListName) if division == "all" else (division,)
        asked = _BoardQuery(names, filters, q, sort, order, offset, limit, service.stale)
        if format == "csv":
            applied = _applied(request, checked, *_MODEL_FILTERS, "spurious") | filters.cases.query
            table = _board_csv(lists.suite, asked.lines(lists)[0], applied)
            name = "-".join([suite, *([mode] if mode else []), *filters.cases.query.values()])
            return Response(
                table, media_type="text/csv", headers=download(re.sub(r"[^A-Za-z0-9_.-]", "_", name) + ".csv")
            )
        # Most readers ask for the same first page, so short answers are kept.
        short = limit is not None and limit <= DEFAULT_LIMIT
        body = lists.memo.get(asked, lambda: asked.json(lists)) if short else asked.json(lists)
        return Response(body, media_type="application/json")

    @routes.get("/api/v1/overview", response_model=schemas.OverviewPage, openapi_extra=_described(_MODEL_FILTERS))
    def overview(
        request: Request,
        checked: bool = False,
        limit: Limit = None,
        offset: Offset = 0,
        format: Literal["json", "csv"] = "json",
        q: Search = "",
        sort: Annotated[str | None, Query(description="A suite's name, or `model`.")] = None,
        order: Order = None,
        mode: Annotated[
            Literal[Mode, "all"] | None, Query(description="`all` adds each suite's other mode, as SUITE/MODE.")
        ] = None,
    ) -> Response:
        """Each model's row in the standard division of every suite. There is no combined score."""
        found = CrossSuiteOverview(service, Filters.read(request.query_params, None, checked=checked), mode)
        names = found.find(q, sort or found.default_sort, order == "asc" if order else sort == "model")
        if limit is None and format == "json":
            limit = DEFAULT_LIMIT
        models = found.models(names[offset:][:limit])
        if format == "csv":
            table = _overview_csv(found.columns, models, _applied(request, checked, *_MODEL_FILTERS))
            return Response(table, media_type="text/csv", headers=download("overview.csv"))
        rows = [schemas.OverviewRow.of(model) for model in models]
        return AsciiJsonResponse(
            schemas.OverviewPage(rows=rows, total=len(names), unavailable=found.unavailable).model_dump()
        )

    return routes


def _described(parameters: dict[str, str]) -> dict[str, Any]:
    """OpenAPI entries for the parameters that `Filters` reads from the query itself."""
    return {
        "parameters": [
            {"name": name, "in": "query", "description": description, "schema": {"type": "string"}}
            for name, description in parameters.items()
        ]
    }


def _applied(request: Request, checked: bool, *names: str) -> dict[str, str]:
    """The filters that a request sets, among `names`, `q` and `checked`."""
    given = {name: value for name in (*names, "q") if (value := request.query_params.get(name))}
    return given | ({"checked": "1"} if checked else {})


def _filtered_csv(columns: list[str], rows: Iterable[dict[str, Any]], applied: dict[str, str]) -> str:
    """A file outlives its address, so a filtered one names its filters in a last column."""
    note = {"filters": urlencode(applied)} if applied else {}
    return to_csv([*columns, *note], (row | note for row in rows))


def _board_csv(suite: Suite, lines: list[ListedRow], applied: dict[str, str]) -> str:
    names = list(schemas.BoardRow.model_fields)
    # Columns that were added later go last, so that a program which counts columns keeps working.
    later = names[names.index("caveats") + 1 :]
    fixed = [name for name in names if name not in (*_NESTED, *later)]
    metrics = [metric.key for metric in suite.metrics if metric.key not in names]
    flat = (
        row.metrics
        | {f"score_{name}": score for name, score in row.protocol_scores.items()}
        | dict(row)
        | {"departures": ", ".join(row.settings.get("departures", [])), "caveats": " ".join(row.caveats)}
        for row in map(schemas.BoardRow.of, lines)
    )
    protocols = (f"score_{name}" for name in suite.protocols)
    return _filtered_csv([*fixed, *metrics, *protocols, "departures", "caveats", *later], flat, applied)


def _overview_csv(columns: list[str], models: list[ModelResults], applied: dict[str, str]) -> str:
    fields = list(schemas.Standing.model_fields)
    flat = (
        dict(row)
        | {f"{suite}_{name}": value for suite, standing in row.suites.items() for name, value in standing}
        | {f"{suite}_caveats": " ".join(standing.caveats) for suite, standing in row.suites.items()}
        for row in map(schemas.OverviewRow.of, models)
    )
    scores = (f"{column}_{name}" for column in columns for name in fields)
    return _filtered_csv(["model", "parameters", "license", *scores], flat, applied)
