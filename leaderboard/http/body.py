"""Reading request bodies under a size limit. The content type is ignored."""

import json
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from anyio import open_file
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request

from leaderboard.http.errors import describe
from submissions.service import busy
from tooluse1.core.errors import InputError, UnavailableError

Model = TypeVar("Model", bound=BaseModel)

SMALL_BODY_BYTES = 64 * 1024


def too_large(limit: int) -> InputError:
    return InputError("too_large", f"The body is over the limit of {limit:,} bytes. Check that it is the right file.")


async def read_body(request: Request, limit: int) -> bytes:
    """The body, or `InputError` once it passes `limit` bytes."""
    return b"".join([chunk async for chunk in _chunks(request, limit)])


class BodySpool:
    """Keeps large bodies on disk while they wait their turn, up to a total."""

    def __init__(self, limit: int, bodies: int = 32) -> None:
        self._limit, self._room = limit, bodies * limit

    @asynccontextmanager
    async def file(self, request: Request) -> AsyncIterator[Path]:
        """The body as a temporary file."""
        size = 0
        with ExitStack() as cleanup:
            try:
                try:
                    path = Path(cleanup.enter_context(TemporaryDirectory(prefix="tooluse1-")), "upload")
                    async with await open_file(path, "wb") as file:
                        async for chunk in _chunks(request, self._limit):
                            if len(chunk) > self._room:
                                raise busy()
                            size, self._room = size + len(chunk), self._room - len(chunk)
                            await file.write(chunk)
                except OSError as error:
                    message = f"The board cannot hold the upload ({error.strerror}). Try again once its disk has room."
                    raise UnavailableError("store_unavailable", message) from error
                yield path
            finally:
                self._room += size


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large(limit)
    size = 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                raise too_large(limit)
            yield chunk
    except ClientDisconnect:
        raise InputError("cut_off", "The connection closed before the whole body arrived. Send it again.") from None


async def read_json(request: Request, model: type[Model], example: str) -> Model:
    """A small JSON body as `model`. An error shows `example`."""
    body = await read_body(request, SMALL_BODY_BYTES)
    try:
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise InputError("invalid_body", f"Send a JSON object like {example}. {describe(error.errors())}") from None


async def read_fields(request: Request, limit: int) -> dict[str, str]:
    """A form as JSON. Pydantic's parser would refuse a lone surrogate, which a pasted output may hold."""
    body = await read_body(request, limit)
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
        raise InputError("invalid_body", "Send a JSON object whose values are all text.")
    return fields
