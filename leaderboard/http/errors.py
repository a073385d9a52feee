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


class Json(JSONResponse):
    """Written as ASCII, because a model's output may hold a lone surrogate, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode("ascii")


def explain(error: Exception) -> ToolUseError:
    """What a visitor is told. An unexpected error's own text may hold paths, so it goes to the log alone."""
    if isinstance(error, ToolUseError):
        return error
    log.error("A request failed unexpectedly", exc_info=error)
    return UnavailableError("internal", "The board failed on its side, and has logged why. Try again shortly.")


def error_response(error: ToolUseError, status: int | None = None) -> Json:
    body = {"error": error.code, "message": error.message}
    if not isinstance(error, InputError):
        return Json(body, 503, {"Retry-After": str(math.ceil(getattr(error, "retry_after", RETRY_SECONDS)))})
    status = status or _STATUS.get(error.code, 400)
    return Json(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def describe(problems: Any) -> str:
    """Pydantic's list of problems, as one sentence."""
    return "; ".join(f"{(problem['loc'] or ['body'])[-1]}: {problem['msg']}" for problem in problems[:5]) + "."


def install(app: FastAPI) -> None:
    @app.exception_handler(ToolUseError)
    async def refused(request: Request, error: ToolUseError) -> Json:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Json:
        return error_response(InputError("invalid_parameter", f"Invalid parameter. {describe(error.errors())}"))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Json:
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        message = f"There is no route {request.method} {request.url.path}. /openapi.json lists the routes."
        response = error_response(InputError(code, message), error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Json:
        return error_response(explain(error))
