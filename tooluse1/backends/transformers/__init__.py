"""Running a model in this process. Importing this package imports torch."""

from collections.abc import Callable

from tooluse1.backends.transformers.backend import LocalBackend
from tooluse1.backends.transformers.loading import open_checkpoint
from tooluse1.core.backend import Backend, Decoding
from tooluse1.core.errors import InputError

__all__ = ["open_local"]

_GREEDY = Decoding()


def open_local(
    model: str,
    *,
    revision: str | None = None,
    dtype: str = "auto",
    device: str = "auto",
    engine: str = "auto",
    batch_size: int | None = None,
    memory_gb: float | None = None,
    decoding: Decoding = _GREEDY,
    notify: Callable[[str], None] = lambda message: None,
) -> Backend:
    """Load a Hub id, a folder or a PEFT adapter. `notify` is told what was chosen, and of any fallback."""
    if engine not in ("auto", "padded"):
        raise InputError("unknown_engine", f"There is no engine {engine!r}. Use auto or padded.")
    checkpoint = open_checkpoint(model, revision, device, dtype, notify)
    return LocalBackend(
        checkpoint, engine=engine, batch_size=batch_size, memory_gb=memory_gb, decoding=decoding, notify=notify
    )
