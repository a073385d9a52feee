"""The model's own cache: extending one row's, and joining many into a batch.

Padding would corrupt a recurrent state, so each prompt is read without any. Only keys and values are padded, on the
left and afterwards, which gives the batch that `generate` would hold.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.functional import pad
from transformers import DynamicCache, PreTrainedModel, cache_utils

_GROWTH = 64
_KNOWN_LAYERS = (
    cache_utils.DynamicLayer,
    cache_utils.DynamicSlidingWindowLayer,
    cache_utils.LinearAttentionLayer,
    cache_utils.LinearAttentionAndFullAttentionLayer,
    cache_utils.LinearAttentionAndSlidingWindowAttentionLayer,
    cache_utils.DummyLayer,
)


def extend(
    model: PreTrainedModel, cache: DynamicCache | None, tokens: list[int], start: int, scored: int
) -> tuple[DynamicCache, torch.Tensor]:
    """Add `tokens` to a row's cache of `start` tokens. Returns the cache, and the logits after the last `scored`."""
    output = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.arange(start, start + len(tokens), device=model.device)[None],
        cache=cache,
        use_cache=True,
        logits_to_keep=max(1, scored),
    )
    logits = output.logits[0]
    return getattr(output, "cache", None), logits[len(logits) - scored :]


def joinable(cache: Any) -> bool:
    """Subclasses do not count: they hold more than `Batch` knows how to join."""
    return type(cache) is DynamicCache and all(type(layer) in _KNOWN_LAYERS for layer in cache.layers)


def reads_its_state(model: PreTrainedModel, cache: DynamicCache, tokens: list[int], start: int) -> bool:
    """Mamba-1 layers start afresh when given several tokens. NaN in their state shows that in any precision."""
    cache = copy.deepcopy(cache)
    layers = (vars(layer).get("recurrent_states", {}) for layer in cache.layers)
    if not [state.fill_(torch.nan) for states in layers for state in states.values() if state is not None]:
        return True
    return bool(extend(model, cache, tokens, start, 1)[1].isnan().any())


def cache_bytes(cache: DynamicCache) -> int:
    return sum(holder[name].nbytes for holder, name in _tensors(cache))


def _tensors(cache: DynamicCache) -> Iterator[tuple[dict[Any, torch.Tensor], str | int]]:
    """Each tensor that has a row for each row of the batch, as the dictionary that holds it and its name there."""
    for layer in cache.layers:
        attributes = vars(layer)
        yield from ((attributes, name) for name in ("keys", "values") if attributes.get(name) is not None)
        for states in (attributes.get("conv_states", {}), attributes.get("recurrent_states", {})):
            yield from ((states, index) for index in sorted(states) if states[index] is not None)


class _GrowingLayer(cache_utils.DynamicLayer):
    """Appends in place. The stock layer copies all its keys and values to add one token's."""

    def __init__(self, layer: cache_utils.DynamicLayer) -> None:
        self.__dict__ = dict(vars(layer))
        self._buffers: list[torch.Tensor] = []

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        end = start + keys.shape[2]
        if not self._buffers or end > self._buffers[0].shape[2]:
            self._buffers = [pad(old, (0, 0, 0, end - start + _GROWTH)) for old in (self.keys, self.values)]
        self.keys: torch.Tensor = self._buffers[0][: len(keys), :, :end]
        self.values: torch.Tensor = self._buffers[1][: len(keys), :, :end]
        self.keys[:, :, start:], self.values[:, :, start:] = keys, values
        return self.keys, self.values


class Batch:
    """Rows that take a token a step, in one cache."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._width = 0
        self._model = model
        self._cache: DynamicCache | None = None
        self._lengths: list[int] = []

    def join(self, caches: Sequence[DynamicCache], lengths: Sequence[int]) -> None:
        """Append rows, each with its cache of so many tokens. The caches are used up."""
        caches = [self._cache, *caches] if self._lengths else caches
        self._lengths += lengths
        self._width = max(self._lengths)
        for places in list(zip(*map(_tensors, caches), strict=True)):
            holder, name = places[0]
            parts = [other.pop(name) for other, _ in places]
            holder[name] = _left_padded(parts, self._width) if name in ("keys", "values") else torch.cat(parts)
        self._cache = caches[0]
        for index, layer in enumerate(self._cache.layers):
            if type(layer) in (cache_utils.DynamicLayer, _GrowingLayer) and layer.is_initialized:
                self._cache.layers[index] = _GrowingLayer(layer)
            elif isinstance(layer, cache_utils.DynamicSlidingWindowLayer):
                layer.cumulative_length = self._width

    def remove(self, row: int) -> None:
        """The last row takes the place of `row`, so that no other moves."""
        self._lengths[row] = self._lengths[-1]
        self._lengths.pop()
        for holder, name in _tensors(self._cache):
            holder[name][row] = holder[name][-1]
            holder[name] = holder[name][:-1]
        if not self._lengths:
            self._cache, self._width = None, 0

    def step(self, tokens: list[int]) -> torch.Tensor:
        """Add a token to each row, and return the logits after it."""
        if self._width > max(self._lengths):  # the longest row has left, and padding must not outgrow the context
            self.join([], [])
        device = self._model.device
        positions = torch.tensor(self._lengths, device=device)[:, None]
        output = self._model(
            input_ids=torch.tensor(tokens, device=device)[:, None],
            attention_mask=(torch.arange(self._width + 1, device=device) >= self._width - positions).long(),
            position_ids=positions,
            cache=self._cache,
            use_cache=True,
        )
        self._lengths = [length + 1 for length in self._lengths]
        self._width += 1
        return output.logits[:, -1]


def _left_padded(parts: list[torch.Tensor], width: int) -> torch.Tensor:
    """Keys or values of several batches as one, cut to `width` where that leaves out only padding."""
    width = min(width, max(part.shape[2] for part in parts))
    joined = parts[0].new_zeros((sum(map(len, parts)), parts[0].shape[1], width, parts[0].shape[3]))
    for rows, part in zip(joined.split([len(part) for part in parts]), parts, strict=True):
        rows[:, :, -part.shape[2] :] = part[:, :, -width:]
    return joined
