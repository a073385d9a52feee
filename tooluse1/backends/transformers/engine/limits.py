"""How much work goes into a step, by device and memory."""

from dataclasses import dataclass, replace

import torch

from tooluse1.backends.transformers.engine.plan import Tiling


@dataclass(frozen=True, slots=True)
class Limits:
    rows: int
    step_tokens: int
    slots: int
    """The size of the key-value pool."""
    max_slots: int
    """What the pool may grow to for a prompt that would not fit otherwise."""
    step_cost: float
    """What an empty step costs, counted in tokens: reading the weights and launching the kernels."""
    tiling: Tiling
    draft_tokens: int = 24
    """The longest draft. 0 turns speculation off."""
    copy_bytes: int = 0
    """What a faster copy of the linear weights may take."""
    copy_slots: int = 0
    """What `max_slots` gains without that copy."""
    state_slots: int = 0
    """What a row's recurrent state takes, counted in slots."""
    whole_prompts: bool = False
    """A prompt cannot be split over steps, however long it is."""
    scarce: bool = False
    """Memory has run out once, so the budget overstates what there is."""

    def holding(self, tokens: int) -> "Limits | None":
        """Limits whose pool has room for a row of `tokens`, or None if the budget has not."""
        limits = self if tokens <= self.max_slots else self._without_copy()
        if tokens > limits.max_slots:
            return None
        return replace(limits, slots=tokens if self.scarce else min(2 * tokens, limits.max_slots))

    def frugal(self) -> "Limits":
        return replace(self._without_copy(), scarce=True)

    def halved(self) -> "Limits":
        return replace(
            self.frugal(),
            rows=max(1, self.rows // 2),
            step_tokens=max(1, self.step_tokens // 2),
            slots=max(1, self.slots // 2),
            tiling=replace(self.tiling, keys=self.tiling.keys // 2),
        )

    def _without_copy(self) -> "Limits":
        return replace(self, copy_bytes=0, copy_slots=0, max_slots=self.max_slots + self.copy_slots)


def size_limits(
    device: torch.device,
    budget: int,
    slot_bytes: int,
    vocabulary: int,
    rows: int | None,
    copyable: int = 0,
    max_step: int | None = None,
) -> Limits:
    """Spend `budget` bytes, beyond the weights.

    Up to half may go on a faster copy of the `copyable` weights. Three quarters of the rest go on keys and values, and
    a quarter on a step's activations.
    """
    copy_bytes = min(copyable, budget // 2)
    budget -= copy_bytes
    max_slots = max(1, budget * 3 // 4 // slot_bytes)
    # Logits dominate a step's memory; as much again covers the layers' activations.
    affordable = max(1, budget // 4 // (vocabulary * 8))
    if device.type == "cuda":
        # Arithmetic on padding is nearly free there, but gathering keys is bound by memory as anywhere.
        tiling = Tiling(waste=1 << 20, keys=1 << 17, gather=1 << 12)
        best = Limits(1024, 8192, 1 << 19, max_slots, step_cost=2048, tiling=tiling)
    else:
        # Products are at full speed by a few hundred tokens, and small tiles stay in the processor's cache.
        best = Limits(160, 512, 1 << 15, max_slots, step_cost=24, tiling=Tiling(waste=2048, keys=4096, gather=1024))
    step_tokens = min(best.step_tokens, affordable, max_step or affordable)
    return replace(
        best,
        rows=min(rows or best.rows, step_tokens),
        step_tokens=step_tokens,
        copy_bytes=copy_bytes,
        copy_slots=(budget + copy_bytes) * 3 // 4 // slot_bytes - budget * 3 // 4 // slot_bytes,
        slots=min(best.slots, max_slots),
        tiling=replace(best.tiling, keys=min(best.tiling.keys, max_slots // 4)),
    )
