"""Every failure as `{"error", "message"}`: 4xx when the caller must change something, 503 when the fault is ours."""

import json
import logging
import math
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from tooluse1.core.errors import InputError, ToolUseError, UnavailableError

log = logging.getLogger(__name__)

RETRY_SECONDS = 30

_STATUS = {
    "token_required": 401,
    "sign_in_required": 401,
    "cross_site": 403,
    "read_only": 403,
    "not_found": 404,
    "too_large": 413,
    "quota": 429,
}


class Error(BaseModel):
    error: str
    message: str


class AsciiJsonResponse(JSONResponse):
    """Written as ASCII, because a model's output may hold a lone surrogate, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode("ascii")


def explain(error: Exception) -> ToolUseError:
    """The error to show a visitor. An unexpected error's own text may hold paths, so it goes to the log alone."""
    if isinstance(error, ToolUseError):
        return error
    log.error("A request failed unexpectedly", exc_info=error)
    return UnavailableError("internal", "The board failed on its side, and has logged why. Try again shortly.")


def error_response(error: ToolUseError, status: int | None = None) -> AsciiJsonResponse:
    """The response for an error, with the status that its code stands for unless `status` is given."""
    body = {"error": error.code, "message": error.message}
    if not isinstance(error, InputError):
        return AsciiJsonResponse(
            body, 503, {"Retry-After": str(math.ceil(getattr(error, "retry_after", RETRY_SECONDS)))}
        )
    status = status or _STATUS.get(error.code, 400)
    return AsciiJsonResponse(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def describe(problems: Any) -> str:
    """Pydantic's list of problems, as one sentence."""
    return "; ".join(f"{(problem['loc'] or ['body'])[-1]}: {problem['msg']}" for problem in problems[:5]) + "."


def install(app: FastAPI) -> None:
    """Add the exception handlers that answer every failure in this form."""

    @app.exception_handler(ToolUseError)
    async def refused(request: Request, error: ToolUseError) -> AsciiJsonResponse:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> AsciiJsonResponse:
        return error_response(InputError("invalid_parameter", f"Invalid parameter. {describe(error.errors())}"))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> AsciiJsonResponse:
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        message = f"There is no route {request.method} {request.url.path}. /openapi.json lists the routes."
        response = error_response(InputError(code, message), error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> AsciiJsonResponse:
        return error_response(explain(error))
