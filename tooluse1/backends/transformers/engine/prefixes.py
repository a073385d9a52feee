"""Prefix caching for any architecture: snapshots of the model's own cache, at the points where prompts part.

A recurrent state cannot be cut back to a shorter prefix, so those points must be known before a prompt is read.
"""

import copy
from bisect import bisect_left, insort
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from transformers import DynamicCache, PreTrainedModel

from tooluse1.backends.transformers.engine.limits import Limits
from tooluse1.backends.transformers.engine.linears import PackedLinears
from tooluse1.backends.transformers.engine.states import extend

SNAPSHOT_SHARE = 0.2
"""How much of the memory for keys, values and states goes on snapshots."""
_TOKEN = np.dtype(">u4")
_ABOVE_ANY_TOKEN = b"\xff" * _TOKEN.itemsize
_MAX_PROMPTS = 20_000
_WORTH_STEPS = 4  # a snapshot costs a step and a copy, and takes another's place


class PromptReader:
    """Runs token sequences through the model, each from the longest snapshot that it starts with."""

    def __init__(self, model: PreTrainedModel, limits: Limits) -> None:
        self.counters: Counter[str] = Counter()
        self.linears = PackedLinears(model, limits.copy_bytes)
        self._model = model
        # Sorted, so that those with a common prefix are neighbours. Past ones stay: an episode's turns share theirs.
        self._prompts: list[bytes] = []
        self.reset(limits)

    def reset(self, limits: Limits) -> None:
        """Drop every snapshot, and go on within `limits`."""
        if not limits.copy_bytes:
            self.linears.drop()
        self.limits = limits
        self._snapshots: OrderedDict[bytes, DynamicCache] = OrderedDict()

    def expect(self, tokens: Sequence[int]) -> None:
        """Announce a prompt, so that whichever is read first keeps the state of what they share."""
        if len(self._prompts) >= _MAX_PROMPTS:
            del self._prompts[::2]
        insort(self._prompts, _key(tokens))

    def read(self, tokens: list[int], scored: int) -> Iterator[tuple[DynamicCache, torch.Tensor]]:
        """Yields a cache of the caller's own as it grows, and piece by piece the logits after the last `scored`."""
        unscored = len(tokens) - scored
        key = _key(tokens[:unscored])
        cache, start = None, 0
        if known := max(filter(key.startswith, self._snapshots), key=len, default=None):
            self._snapshots.move_to_end(known)
            cache, start = copy.deepcopy(self._snapshots[known]), len(known) // _TOKEN.itemsize
        self.counters["reused_tokens"] += start
        whole = self.limits.whole_prompts
        for stop in (*(() if whole else self._branch_points(key, start)), len(tokens)):
            while start < stop:
                end = stop if whole else min(stop, start + self.limits.step_tokens)
                with self.linears.installed():
                    cache, logits = extend(
                        self._model, cache, tokens[start:end], start, max(0, end - max(start, unscored))
                    )
                self.counters.update(steps=1, computed_tokens=end - start)
                start = end
                if len(logits):
                    yield cache, logits
            if stop < len(tokens):
                self._keep(key[: stop * _TOKEN.itemsize], cache)

    def _branch_points(self, key: bytes, start: int) -> Iterator[int]:
        """The lengths beyond `start` at which enough other prompts part from this one to pay for a snapshot."""
        length, longest = start, len(key) // _TOKEN.itemsize
        while length < longest:
            prefix = key[: (length + 1) * _TOKEN.itemsize]
            first, end = bisect_left(self._prompts, prefix), bisect_left(self._prompts, prefix + _ABOVE_ANY_TOKEN)
            if end - first < 2:
                return
            length = min(_common_length(key, self._prompts[first]), _common_length(key, self._prompts[end - 1]))
            if (length - start) * (end - first - 1) > _WORTH_STEPS * self.limits.step_cost:
                yield (start := length)

    def _keep(self, key: bytes, cache: DynamicCache) -> None:
        def slots(key: bytes) -> int:
            return len(key) // _TOKEN.itemsize + self.limits.state_slots

        if (room := self.limits.slots * SNAPSHOT_SHARE - slots(key)) >= 0:
            while sum(map(slots, self._snapshots)) > room:
                self._snapshots.popitem(last=False)
            self._snapshots[key] = copy.deepcopy(cache)


def _key(tokens: Sequence[int]) -> bytes:
    return np.array(tokens, _TOKEN).tobytes()


def _common_length(first: bytes, second: bytes) -> int:
    count = min(len(first), len(second)) // _TOKEN.itemsize
    differing = np.flatnonzero(np.frombuffer(first, _TOKEN, count) != np.frombuffer(second, _TOKEN, count))
    return int(differing[0]) if len(differing) else count
