"""The `transformers` backend: a model in this process. Only opening it imports torch."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Literal

from pydantic import Field

from tooluse1.calls import syntax_for
from tooluse1.core.backend import Backend, BackendSpec, Decoding, OpenRequest
from tooluse1.core.errors import InputError
from tooluse1.core.options import Amount, Count, Options

__all__ = ["SPEC", "open_local"]

_GREEDY = Decoding()


class LocalOptions(Options):
    revision: str | None = None
    dtype: str = "auto"
    device: str = "auto"
    engine: Literal["auto", "padded"] = Field(default="auto", description="auto or padded")
    batch_size: Count = None
    memory_gb: Amount = None


def open_local(
    model: Any,
    *,
    tokenizer: Any = None,
    revision: str | None = None,
    dtype: str = "auto",
    device: str = "auto",
    engine: str = "auto",
    batch_size: int | None = None,
    memory_gb: float | None = None,
    decoding: Decoding = _GREEDY,
    notify: Callable[[str], None] = lambda message: None,
    native_tools: bool = False,
) -> Backend:
    """Open a Hub id, a folder, a PEFT adapter or a model in memory. The keywords are the flags of `run`.

    Closing the backend puts a model in memory, and the random state, back as they were.
    """
    from tooluse1.backends.transformers.backend import LocalBackend
    from tooluse1.backends.transformers.in_memory import borrow, random_state_kept
    from tooluse1.backends.transformers.loading import open_checkpoint

    if engine not in ("auto", "padded"):
        raise InputError("unknown_engine", f"There is no engine {engine!r}. Use auto or padded.")
    with ExitStack() as stack:
        stack.enter_context(random_state_kept())
        if isinstance(model, str):
            if tokenizer is not None:
                raise InputError("bad_flag", "A checkpoint brings its own tokenizer. Leave out `tokenizer`.")
            check = syntax_for if native_tools else None
            checkpoint = open_checkpoint(model, revision, device, dtype, notify, check_tokenizer=check, as_stored=True)
        else:
            if (revision, dtype, device) != (None, "auto", "auto"):
                raise InputError("bad_flag", "A model in memory runs as it is. Leave out revision, dtype and device.")
            checkpoint = stack.enter_context(borrow(model, tokenizer))
        backend = LocalBackend(
            checkpoint,
            engine=engine,
            batch_size=batch_size,
            memory_gb=memory_gb,
            decoding=decoding,
            notify=notify,
            native_tools=native_tools,
        )
        backend.on_close.push(stack.pop_all())
    return backend


def _open(request: OpenRequest) -> Backend:
    options = dict(request.options)
    # What "auto" means depends on the machine and the release, and a run goes on as it began.
    if (
        options["dtype"] == "auto"
        and isinstance(request.model, str)
        and request.resumed.get("backend") == "transformers"
    ):
        options["dtype"] = str(request.resumed.get("dtype", "auto"))
    return open_local(
        request.model,
        tokenizer=request.tokenizer,
        decoding=request.decoding,
        notify=request.notify,
        native_tools=request.native_tools,
        **options,
    )


SPEC = BackendSpec(_open, LocalOptions, model_only=("revision",), native_tools=True, runs_weights=True)
