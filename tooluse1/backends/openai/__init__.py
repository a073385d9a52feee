"""The `openai` backend: any server that speaks OpenAI's chat-completions API."""

import json
import os
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tooluse1.core.backend import Backend, BackendSpec, OpenRequest
from tooluse1.core.options import Amount, Options, bad_flag

__all__ = ["SPEC", "OpenAIBackend", "Patience", "ServerOptions"]  # noqa: F822 (see `__getattr__`)

_OPENAI_URL = "https://api.openai.com/v1"
_ROUTER_URL = "https://router.huggingface.co/"


def _json_object(value: Any) -> Any:
    try:
        return json.loads(json.dumps(json.loads(value) if isinstance(value, str) else value, allow_nan=False))
    except (TypeError, RecursionError) as error:
        raise ValueError("not JSON") from error


class RequestOptions(Options):
    concurrency: int = Field(default=8, ge=1, le=1024, description="from 1 to 1024")
    timeout: Amount = None
    extra_body: Annotated[dict[str, Any], BeforeValidator(_json_object)] = Field(
        default={}, description="""a JSON object, such as '{"top_k": 1}'. Check your shell's quoting"""
    )


class ServerOptions(RequestOptions):
    base_url: str | None = None
    quantization: str | None = Field(default=None, pattern=r"^[\w.-]{1,32}$", description="a short name, such as fp8")


def _open(request: OpenRequest) -> Backend:
    from tooluse1.backends.openai.backend import OpenAIBackend, RetryPolicy
    from tooluse1.backends.openai.opening import dialect_for

    options: ServerOptions = request.options
    url = options.base_url or os.environ.get("OPENAI_BASE_URL")
    hub_token = os.environ.get("HF_TOKEN") if url and url.startswith(_ROUTER_URL) else None
    user_key = os.environ.get("TOOLUSE1_USER_API_KEY") if request.role == "user" else None
    key = user_key or hub_token or os.environ.get("OPENAI_API_KEY")
    if not url and not key:
        raise bad_flag("backend", "openai needs --base-url, or OPENAI_API_KEY for OpenAI's own API.")
    return OpenAIBackend(
        request.model,
        url or _OPENAI_URL,
        api_key=key,
        concurrency=options.concurrency,
        patience=RetryPolicy.waiting(options.timeout),
        notify=request.notify if request.role == "model" else lambda message: None,
        dialect=dialect_for(request.model, request),
        weights={"quantization": options.quantization} if options.quantization else None,
    )


def __getattr__(name: str) -> Any:
    """The released names of this package, imported on first use: reading `SPEC` should not import httpx."""
    if name not in ("OpenAIBackend", "Patience"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tooluse1.backends.openai import backend

    return backend.RetryPolicy if name == "Patience" else backend.OpenAIBackend


SPEC = BackendSpec(_open, ServerOptions, model_only=("extra_body", "quantization"), native_tools=True)
