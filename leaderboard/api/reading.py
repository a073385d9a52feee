"""The routes that anyone may call."""

from dataclasses import asdict

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response

from leaderboard.api import schemas
from leaderboard.api.boards import Limit, Offset
from leaderboard.api.boards import router as board_routes
from leaderboard.api.csv_export import download
from leaderboard.board import boards, listing, sharing
from leaderboard.http.errors import RETRY_SECONDS, AsciiJsonResponse
from leaderboard.http.origin import origin_of
from submissions.service import Service
from submissions.store.records import State
from tooluse1.core.errors import InputError

# A badge has to follow a dispute or a withdrawal soon, through whatever proxy shows it.
_BADGE_HEADERS = {"Cache-Control": "max-age=300", "Content-Security-Policy": "default-src 'none'; sandbox"}


def router(service: Service) -> APIRouter:
    routes = APIRouter()
    # Anyone may ask for a re-grade, so they take turns and leave the other threads to readers.
    regrading = CapacityLimiter(1)

    @routes.head("/healthz", include_in_schema=False)
    @routes.get("/healthz", response_model=schemas.HealthReport)
    def health() -> Response:
        """The store, the board's age, the scheduler and the queue. 503 while the store is out of reach."""
        found = service.health()
        if found.store_reachable:
            return AsciiJsonResponse(asdict(found))
        body = {"error": "store_unreachable", "message": " ".join(found.problems), **asdict(found)}
        return AsciiJsonResponse(body, 503, {"Retry-After": str(RETRY_SECONDS)})

    routes.include_router(board_routes(service))

    @routes.get("/api/v1/submissions/{id}", response_model=schemas.Submission)
    def submission(id: str, ranges: bool = False) -> Response:
        """A submission's record, evidence and history. `ranges` adds its rank range and its interval by case."""
        row = service.submission(id)
        line = boards.locate(service, row) if ranges else listing.locate(service.board(row.suite), row)[1]
        return AsciiJsonResponse(schemas.Submission.of(line).model_dump())

    @routes.head("/api/v1/submissions/{id}/raw", include_in_schema=False)
    @routes.get("/api/v1/submissions/{id}/raw", response_class=Response)
    def raw(id: str) -> Response:
        """The bytes as received, after gunzip."""
        return Response(service.raw(id), media_type="application/octet-stream", headers=download(f"{id}.json"))

    @routes.get("/api/v1/submissions/{id}/fresh/raw", response_class=Response)
    def fresh_raw(id: str) -> Response:
        """The results file of the run on fresh cases."""
        data = service.fresh_raw(id)
        return Response(data, media_type="application/octet-stream", headers=download(f"{id}.fresh.json"))

    @routes.get("/api/v1/submissions/{id}/regrade", response_model=schemas.Regraded)
    async def regraded(id: str) -> Response:
        """Grade the raw file again now, and say whether it gives the stored row. Nothing is written."""
        found = await to_thread.run_sync(service.recheck, id, limiter=regrading)
        return AsciiJsonResponse(schemas.Regraded(**asdict(found)).model_dump())

    @routes.head("/api/v1/submissions/{id}/badge.svg", include_in_schema=False)
    @routes.get("/api/v1/submissions/{id}/badge.svg", response_class=Response)
    def badge(id: str, request: Request) -> Response:
        """The score with its trust label. A disputed or withdrawn row says so, and shows no score."""
        found = sharing.share(service, service.submission(id), origin_of(request))
        return Response(found.badge, media_type="image/svg+xml", headers=_BADGE_HEADERS)

    @routes.get("/api/v1/submissions/{id}/eval-results.yaml", response_class=Response)
    def eval_results(id: str, request: Request) -> Response:
        """A file for the `.eval_results` folder of the model's Hub repository."""
        row = service.submission(id)
        found = sharing.share(service, row, origin_of(request))
        if found.refusal:
            raise InputError("no_score", found.refusal)
        return Response(found.eval_results, media_type="application/yaml", headers=download(f"{row.suite}.yaml"))

    @routes.get("/api/v1/submissions/{id}/cases", response_model=schemas.CaseList)
    def cases(id: str, passed: bool | None = None, limit: Limit = None, offset: Offset = 0) -> Response:
        """A verdict per case and protocol, in the suite's order."""
        verdicts = [
            schemas.CaseVerdict(**unit._asdict(), **asdict(verdict))
            for unit, verdict in service.graded(id).verdicts.items()
            if passed in (None, verdict.passed)
        ]
        return AsciiJsonResponse(schemas.CaseList(cases=verdicts[offset:][:limit], total=len(verdicts)).model_dump())

    @routes.get("/api/v1/requests", response_model=schemas.RequestList)
    def requests(
        state: State | None = None, limit: Limit = None, offset: Offset = 0, follow_ups: bool = False
    ) -> Response:
        """Running, then pending in the order they will run, then ended. `follow_ups` adds the board's own jobs."""
        queue = [queued for queued in service.requests(follow_ups=follow_ups) if state in (None, queued.request.state)]
        shown = [schemas.RequestStatus.of(queued) for queued in queue[offset:][:limit]]
        status = service.queue_status()
        workers, notice = status.workers_alive, status.notice
        found = schemas.RequestList(requests=shown, total=len(queue), workers_alive=workers, notice=notice)
        return AsciiJsonResponse(found.model_dump())

    @routes.get("/api/v1/requests/{id}", response_model=schemas.RequestStatus)
    def request(id: str) -> Response:
        """One request's state, position, progress and outcome."""
        return AsciiJsonResponse(schemas.RequestStatus.of(service.request_status(id)).model_dump())

    return routes
