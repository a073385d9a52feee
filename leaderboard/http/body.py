"""Reading request bodies under a size limit. The content type is ignored."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request

from leaderboard.http.errors import describe
from tooluse1.core.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

SMALL_BODY_BYTES = 64 * 1024


def too_large(limit: int) -> InputError:
    return InputError("too_large", f"The body is over the limit of {limit:,} bytes. Check that it is the right file.")


async def read_body(request: Request, limit: int) -> bytes:
    """The body, or `InputError` once it passes `limit` bytes."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large(limit)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large(limit)
    except ClientDisconnect:
        raise InputError("cut_off", "The connection closed before the whole body arrived. Send it again.") from None
    return bytes(body)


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
