"""The routes that change the store. `AccessGuard` has checked the caller's rights before any of them runs."""

from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response

from leaderboard.api import schemas
from leaderboard.board import listing
from leaderboard.http.body import BodySpool, read_json
from leaderboard.http.errors import AsciiJsonResponse
from submissions.service import Service
from submissions.store.records import LOCAL

SUBMITTER = "tooluse1.submitter"
"""The key in a request's ASGI scope."""


def router(service: Service) -> APIRouter:
    routes = APIRouter()
    # Threads of their own, so that a burst of uploads or a slow Hub leaves the readers' pool alone.
    # Uploads wait in the service, each suite apart and in bounded numbers, so one suite cannot take all of these.
    grading, vetting = CapacityLimiter(512), CapacityLimiter(8)
    spool = BodySpool(service.settings.max_file_bytes)

    def publish(data: Path, submitter: str) -> Response:
        accepted = service.submit(data) if submitter == LOCAL else service.submit(data, submitter)
        _, line = listing.locate(service.board(accepted.row.suite), accepted.row)
        return _created_or_held(schemas.Submission.of(line).model_dump(), "submissions", accepted.created)

    def enqueue(asked: schemas.NewRequest, submitter: str) -> Response:
        queued = service.request(asked.model, asked.revision, asked.dtype, asked.suite, submitter)
        return _created_or_held(schemas.RequestStatus.of(queued).model_dump(), "requests", queued.created)

    @routes.post(
        "/api/v1/submissions",
        status_code=201,
        response_model=schemas.Submission,
        responses={200: {"model": schemas.Submission, "description": "Already held."}},
        openapi_extra=_request_body("application/octet-stream", {"type": "string", "format": "binary"}),
    )
    async def submit(request: Request) -> Response:
        """Re-grade a results file and publish it. The body is the file itself, plain or gzipped."""
        async with spool.file(request) as path:
            return await to_thread.run_sync(publish, path, _submitter(request), limiter=grading)

    @routes.post(
        "/api/v1/requests",
        status_code=201,
        response_model=schemas.RequestStatus,
        responses={200: {"model": schemas.RequestStatus, "description": "Already held."}},
        openapi_extra=_request_body("application/json", schemas.NewRequest.model_json_schema()),
    )
    async def request_model(request: Request) -> Response:
        """Vet a Hub model, pin it to a commit and queue it."""
        asked = await read_json(request, schemas.NewRequest, '{"model": "org/name"}')
        return await to_thread.run_sync(enqueue, asked, _submitter(request), limiter=vetting)

    return routes


def _submitter(request: Request) -> str:
    """The name that the guard found. A program that mounts the API without the guard writes as the local operator."""
    return request.scope.get(SUBMITTER, LOCAL)


def _created_or_held(body: dict[str, Any], collection: str, created: bool) -> Response:
    return AsciiJsonResponse(body, 201 if created else 200, {"Location": f"/api/v1/{collection}/{body['id']}"})


def _request_body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}
