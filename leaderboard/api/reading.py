"""The routes that anyone may call."""

from collections.abc import AsyncIterator, Callable
from dataclasses import asdict, dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from leaderboard.api import schemas
from leaderboard.api.boards import Limit, Offset
from leaderboard.api.boards import router as board_routes
from leaderboard.api.csv_export import download
from leaderboard.board import boards, listing, sharing
from leaderboard.http.errors import RETRY_SECONDS, AsciiJsonResponse
from leaderboard.http.origin import origin_of
from leaderboard.http.queues import FileQueues
from submissions.service import Service
from submissions.store.records import State
from tooluse1.core.errors import InputError

# A badge has to follow a dispute or a withdrawal soon, through whatever proxy shows it.
_BADGE_HEADERS = {"Cache-Control": "max-age=300", "Content-Security-Policy": "default-src 'none'; sandbox"}


T = TypeVar("T")
_CHUNK = 2**20


@dataclass
class _SharedFile:
    """One copy of a file for all who are downloading it."""

    data: bytes

    async def chunks(self) -> AsyncIterator[bytes]:
        for start in range(0, len(self.data), _CHUNK):
            yield self.data[start : start + _CHUNK]


def router(service: Service) -> APIRouter:
    routes = APIRouter()
    queues = FileQueues()
    sending: WeakValueDictionary[str, _SharedFile] = WeakValueDictionary()

    async def in_turn(id: str, work: Callable[[], T]) -> T:
        row = await to_thread.run_sync(service.submission, id)
        return await queues.run(row.suite, row.id, work)

    async def send_file(id: str, name: str, read: Callable[[str], bytes]) -> Response:
        file = await in_turn(id, lambda: sending.get(name) or sending.setdefault(name, _SharedFile(read(id))))
        headers = download(name) | {"Content-Length": str(len(file.data))}
        return StreamingResponse(file.chunks(), media_type="application/octet-stream", headers=headers)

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
    async def raw(id: str) -> Response:
        """The bytes as received, after gunzip."""
        return await send_file(id, f"{id}.json", service.raw)

    @routes.get("/api/v1/submissions/{id}/fresh/raw", response_class=Response)
    async def fresh_raw(id: str) -> Response:
        """The results file of the run on fresh cases."""
        return await send_file(id, f"{id}.fresh.json", service.fresh_raw)

    @routes.get("/api/v1/submissions/{id}/regrade", response_model=schemas.Regraded)
    async def regraded(id: str) -> Response:
        """Grade the raw file again now, and say whether it gives the stored row. Nothing is written."""
        found = await in_turn(id, lambda: service.recheck(id))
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
    async def cases(id: str, passed: bool | None = None, limit: Limit = None, offset: Offset = 0) -> Response:
        """A verdict per case and protocol, in the suite's order."""
        return await in_turn(id, lambda: AsciiJsonResponse(case_list(service, id, passed, limit, offset)))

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


def case_list(service: Service, id: str, passed: bool | None, limit: int | None, offset: int) -> dict[str, Any]:
    """A submission's verdicts, or a slice of them."""
    found = [pair for pair in service.graded(id).verdicts.items() if passed in (None, pair[1].passed)]
    shown = [schemas.CaseVerdict(**unit._asdict(), **asdict(verdict)) for unit, verdict in found[offset:][:limit]]
    return schemas.CaseList(cases=shown, total=len(found)).model_dump()
