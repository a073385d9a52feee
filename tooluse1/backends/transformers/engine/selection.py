"""Picks the fastest engine that is exact for a model, and sizes it to the device."""

from dataclasses import dataclass, replace

from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import UnsupportedModelError
from tooluse1.backends.transformers.engine.cached import CachedEngine
from tooluse1.backends.transformers.engine.limits import Limits, size_limits
from tooluse1.backends.transformers.engine.linears import copyable_bytes
from tooluse1.backends.transformers.engine.scheduler import PackedEngine
from tooluse1.backends.transformers.engine.support import Support, examine, examine_cache

ENGINES: dict[str, type[PackedEngine | CachedEngine]] = {"packed": PackedEngine, "cached": CachedEngine}


@dataclass(frozen=True, slots=True)
class Selection:
    name: str
    """A key of `ENGINES`."""
    limits: Limits
    max_length: int | None
    """Longer sequences need the stock model."""
    note: str | None = None
    """Why it is not the packed engine."""


def select_engine(model: PreTrainedModel, budget: int, rows: int | None = None) -> Selection:
    """Spend `budget` bytes beyond the weights, on at most `rows` at once. Raises `UnsupportedModelError`."""

    def limits(support: Support) -> Limits:
        copyable = copyable_bytes(model)
        return size_limits(
            model.device, budget, support.slot_bytes, support.vocabulary, rows, copyable, support.max_step
        )

    try:
        support = examine(model)
    except UnsupportedModelError as error:
        note = f"the packed engine cannot serve {error}"
    else:
        return Selection("packed", limits(support), support.max_length)
    support = examine_cache(model)
    sized = limits(support)
    # There is no pool to keep small: a row takes memory only while it runs.
    state_slots = support.state_bytes // support.slot_bytes
    sized = replace(sized, slots=sized.max_slots, state_slots=state_slots, whole_prompts=support.whole_prompts)
    return Selection("cached", sized, support.max_length, note)
