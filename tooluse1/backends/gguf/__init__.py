"""The `gguf` backend: a GGUF file, run by a `llama-server` from PATH that lives as long as the run."""

from pydantic import Field

from tooluse1.backends.openai import RequestOptions
from tooluse1.core.backend import Backend, BackendSpec, OpenRequest
from tooluse1.core.options import Amount, Count


class GgufOptions(RequestOptions):
    concurrency: int = Field(default=4, ge=1, le=256, description="from 1 to 256")
    timeout: Amount = 3600  # A large model on a processor takes minutes to read a prompt.
    context_size: Count = None


def _open(request: OpenRequest) -> Backend:
    from tooluse1.backends.gguf.backend import GgufBackend

    return GgufBackend(request)


SPEC = BackendSpec(_open, GgufOptions, model_only=("extra_body",), native_tools=True)
