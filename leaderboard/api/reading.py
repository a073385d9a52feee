"""The routes that anyone may call."""

from dataclasses import asdict
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Response

from leaderboard import listing
from leaderboard.api import shapes
from leaderboard.api.errors import RETRY_SECONDS, Json, error_response
from leaderboard.api.spreadsheet import to_csv
from submissions.records import State
from submissions.service import Service
from tooluse1 import suites
from tooluse1.errors import InputError
from tooluse1.suites.base import Suite

DEFAULT_LIMIT = 100

Limit = Annotated[int | None, Query(ge=0)]
Offset = Annotated[int, Query(ge=0)]

_NESTED = ("metrics", "protocol_scores", "settings", "caveats")


def router(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.head("/healthz", include_in_schema=False)
    @routes.get("/healthz", response_model=shapes.HealthReport)
    def health() -> Response:
        """The store, the board's age, the scheduler and the queue. 503 while the store is out of reach."""
        found = service.health()
        if found.store_reachable:
            return Json(asdict(found))
        body = {"error": "store_unreachable", "message": " ".join(found.problems), **asdict(found)}
        return Json(body, 503, {"Retry-After": str(RETRY_SECONDS)})

    @routes.get("/api/v1/boards/{suite}", response_model=shapes.BoardPage)
    def board(
        suite: str,
        division: Literal[listing.ListName, "all"] = "standard",
        checked: bool = False,
        limit: Limit = None,
        offset: Offset = 0,
        format: Literal["json", "csv"] = "json",
    ) -> Response:
        """One list of a board, best first. Without a limit, JSON has 100 rows and CSV has all."""
        try:
            loaded = suites.load(suite)
        except InputError as error:
            return error_response(error, 404)
        held = service.board(suite)
        names = get_args(listing.ListName) if division == "all" else [division]
        lines = [line for name in names for line in listing.lines(held, name, checked_only=checked)]
        if limit is None and format == "json":
            limit = DEFAULT_LIMIT
        rows = [shapes.BoardRow.of(line) for line in lines[offset:][:limit]]
        if format == "csv":
            return Response(_board_csv(loaded, rows), media_type="text/csv", headers=_download(f"{suite}.csv"))
        return Json(shapes.BoardPage(suite=suite, digest=loaded.digest, rows=rows, total=len(lines)).model_dump())

    @routes.get("/api/v1/submissions/{id}", response_model=shapes.Submission)
    def submission(id: str) -> Response:
        """A submission's record and its history."""
        row = service.submission(id)
        return Json(shapes.Submission.of(listing.locate(service.board(row.suite), row)[1]).model_dump())

    @routes.head("/api/v1/submissions/{id}/raw", include_in_schema=False)
    @routes.get("/api/v1/submissions/{id}/raw", response_class=Response)
    def raw(id: str) -> Response:
        """The bytes as received, after gunzip."""
        return Response(service.raw(id), media_type="application/octet-stream", headers=_download(f"{id}.json"))

    @routes.get("/api/v1/submissions/{id}/cases", response_model=shapes.CaseList)
    def cases(id: str, passed: bool | None = None, limit: Limit = None, offset: Offset = 0) -> Response:
        """A verdict per case and protocol, in the suite's order."""
        verdicts = [
            shapes.CaseVerdict(**unit._asdict(), **asdict(verdict))
            for unit, verdict in service.graded(id).verdicts.items()
            if passed in (None, verdict.passed)
        ]
        return Json(shapes.CaseList(cases=verdicts[offset:][:limit], total=len(verdicts)).model_dump())

    @routes.get("/api/v1/requests", response_model=shapes.RequestList)
    def requests(state: State | None = None, limit: Limit = None, offset: Offset = 0) -> Response:
        """Running, then pending in the order they will run, then ended with the newest first."""
        queue = [queued for queued in service.requests() if state in (None, queued.request.state)]
        shown = [shapes.RequestStatus.of(queued) for queued in queue[offset:][:limit]]
        return Json(shapes.RequestList(requests=shown, total=len(queue)).model_dump())

    @routes.get("/api/v1/requests/{id}", response_model=shapes.RequestStatus)
    def request(id: str) -> Response:
        """One request's state, position, progress and outcome."""
        return Json(shapes.RequestStatus.of(service.request_status(id)).model_dump())

    return routes


def _download(name: str) -> dict[str, str]:
    """Headers that make a browser save a file, and never render it."""
    return {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }


def _board_csv(suite: Suite, rows: list[shapes.BoardRow]) -> str:
    fixed = [name for name in shapes.BoardRow.model_fields if name not in _NESTED]
    metrics = [metric.key for metric in suite.metrics if metric.key not in fixed]
    flat = (
        row.metrics
        | {f"score_{name}": score for name, score in row.protocol_scores.items()}
        | dict(row)
        | {"departures": ", ".join(row.settings.get("departures", [])), "caveats": " ".join(row.caveats)}
        for row in rows
    )
    return to_csv([*fixed, *metrics, *(f"score_{name}" for name in suite.protocols), "departures", "caveats"], flat)
