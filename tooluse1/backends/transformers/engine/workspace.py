"""The memory that packed steps work in, for generating and for replay."""

from collections.abc import Sequence

import torch
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import Pool, run_step
from tooluse1.backends.transformers.engine.cache import PrefixCache
from tooluse1.backends.transformers.engine.limits import Limits
from tooluse1.backends.transformers.engine.linears import PackedLinears
from tooluse1.backends.transformers.engine.plan import Plan, Span


class Workspace:
    """The key-value pool, the trie that says what is in it, and the faster copy of the weights."""

    def __init__(self, model: PreTrainedModel, limits: Limits) -> None:
        self._model = model
        self._linears = PackedLinears(model, limits.copy_bytes)
        self.reset(limits)

    def reset(self, limits: Limits) -> None:
        """Drop every stored key and value, and go on within `limits`."""
        if not limits.copy_bytes:
            self._linears.drop()
        self.limits = limits
        self.cache = PrefixCache(limits.slots)
        self._pool = Pool(limits.slots)

    def make_room(self, tokens: int) -> bool:
        """Whether a row of `tokens` fits the budget. A pool that is too small is replaced, so no row may be in it."""
        if tokens > self.limits.slots:
            if (larger := self.limits.holding(tokens)) is None:
                return False
            self.reset(larger)
        return True

    def run(self, spans: Sequence[Span]) -> torch.Tensor:
        """Store the spans' keys and values, and return the logits of the tokens that they score."""
        with self._linears.installed():
            return run_step(self._model, Plan(spans, self.limits.tiling, self._model.device), self._pool)
