"""Decides whether a fast engine gives a model's own answers, and up to what length."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import Pool, UnsupportedModelError, run_step
from tooluse1.backends.transformers.engine.jobs import is_out_of_memory
from tooluse1.backends.transformers.engine.plan import Plan, Span, Tiling
from tooluse1.backends.transformers.engine.states import Batch, cache_bytes, extend, joinable, reads_its_state

_ATTENTION_LAYERS = {"full_attention", "sliding_attention", "chunked_attention"}
_TRIALS = 3
_TRIAL_PREFIX = 6
_TRIAL_LENGTH = 10


@dataclass(frozen=True, slots=True)
class Support:
    slot_bytes: int
    vocabulary: int
    max_length: int | None
    """Beyond this many tokens chunked attention or a change of position scale sets in, which the engine lacks."""
    max_step: int | None = None
    """Llama 4 scales a query by its index in the step, not by its position, in a longer step than this."""
    state_bytes: int = 0
    """What a row holds whatever its length: recurrent and convolution states."""
    whole_prompts: bool = False
    """The model can add only one token at a time to a cache, so a prompt is read in one pass and shares nothing."""


def examine(model: PreTrainedModel) -> Support:
    """Raise `UnsupportedModelError` unless both the configuration and a trial show plain causal attention."""
    config = model.config.get_text_config()
    if others := set(getattr(config, "layer_types", None) or ()) - _ATTENTION_LAYERS:
        raise UnsupportedModelError(f"{', '.join(sorted(others))} layers")
    if getattr(model, "_is_stateful", False):
        raise UnsupportedModelError("state-space or recurrent layers")
    if not getattr(model, "_supports_attention_backend", False):
        raise UnsupportedModelError("attention that cannot be replaced")
    return _try(_packed_trial, model, "on packed input")


def examine_cache(model: PreTrainedModel) -> Support:
    """Raise `UnsupportedModelError` unless the model's own cache can be copied, extended and joined into a batch."""
    return _try(_cache_trial, model, "on a copied cache")


def rope_switches(config: Any) -> list[int]:
    """The lengths beyond which LongRoPE rescales every position of a forward pass, in all its rows."""
    rope = getattr(config, "rope_parameters", None) or {}
    schemes = (rope, *(value for value in rope.values() if isinstance(value, dict)))
    return sorted({s["original_max_position_embeddings"] for s in schemes if s.get("rope_type") == "longrope"})


def _unscaled_length(config: Any) -> int | None:
    return config.floor_scale - 1 if getattr(config, "attn_temperature_tuning", False) else None


def _max_length(config: Any) -> int | None:
    lengths = [getattr(config, "attention_chunk_size", None), _unscaled_length(config), *rope_switches(config)]
    return min(filter(None, lengths), default=None)


@torch.inference_mode()
def _try(
    trial: Callable[[PreTrainedModel, list[list[int]]], Support | None], model: PreTrainedModel, how: str
) -> Support:
    """A trial gives None if its logits are not the stock model's.

    Rounding can send a token to another expert, so it gets other rows then: a real fault shows in all of them.
    """
    size, random = model.get_input_embeddings().num_embeddings, np.random.default_rng(0)
    try:
        for _ in range(_TRIALS):
            first, second = random.integers(size // 8, size // 2, (2, _TRIAL_LENGTH)).tolist()
            if support := trial(model, [first, first[:_TRIAL_PREFIX] + second[_TRIAL_PREFIX:]]):
                return support
    except UnsupportedModelError:
        raise
    except Exception as error:  # whatever an unknown architecture raises, the stock path may still serve it
        if is_out_of_memory(error):
            raise
        raise UnsupportedModelError(f"layers that fail {how} ({type(error).__name__})") from error
    raise UnsupportedModelError(f"layers whose results change {how}")


def _stock_logits(model: PreTrainedModel, rows: list[list[int]]) -> torch.Tensor:
    logits = model(input_ids=torch.tensor(rows, device=model.device), use_cache=False).logits.float()
    if not logits.isfinite().all():
        raise UnsupportedModelError("NaN or infinite logits")
    return logits


def _agree(ours: torch.Tensor, stock: torch.Tensor, dtype: torch.dtype) -> bool:
    return bool((ours.float() - stock).norm() / stock.norm() <= max(1e-3, 8 * torch.finfo(dtype).eps))


def _packed_trial(model: PreTrainedModel, rows: list[list[int]]) -> Support | None:
    """Two rows with a common prefix, packed over two steps, must get the logits that each gets alone.

    Anything that mixes tokens outside attention, or counts positions by itself, shows up here.
    """
    first, second = rows
    first_slots = np.arange(_TRIAL_LENGTH)
    second_slots = np.where(first_slots < _TRIAL_PREFIX, first_slots, first_slots + _TRIAL_LENGTH)
    tail = _TRIAL_LENGTH - _TRIAL_PREFIX
    steps = [
        [Span(first_slots[:_TRIAL_PREFIX], first[:_TRIAL_PREFIX], scored=1)],
        [
            Span(first_slots, first[_TRIAL_PREFIX:], _TRIAL_PREFIX, tail),
            Span(second_slots, second[_TRIAL_PREFIX:], _TRIAL_PREFIX, tail),
        ],
    ]
    pool = Pool(2 * _TRIAL_LENGTH)
    last, packed = (run_step(model, Plan(spans, Tiling(0, pool.capacity, 0), model.device), pool) for spans in steps)
    if len(last) != 1:
        raise UnsupportedModelError("a model that cannot limit its logits to chosen tokens")
    alone = _stock_logits(model, rows)[:, _TRIAL_PREFIX:].flatten(0, 1)
    if not pool.layers or not _agree(packed, alone, model.dtype):
        return None
    config = model.config.get_text_config()
    return Support(pool.bytes_per_token, alone.shape[-1], _max_length(config), _unscaled_length(config))


def _cache_trial(model: PreTrainedModel, rows: list[list[int]]) -> Support | None:
    """Two rows go on from one prefix to different lengths, and then take a step together."""
    prefix, _ = extend(model, None, rows[0][:_TRIAL_PREFIX], 0, 1)
    if not joinable(prefix):
        raise UnsupportedModelError("a cache of an unknown kind")
    whole = not reads_its_state(model, prefix, rows[0][_TRIAL_PREFIX:], _TRIAL_PREFIX)
    base, start = (None, 0) if whole else (prefix, _TRIAL_PREFIX)
    ends, caches, logits = (_TRIAL_LENGTH - 1, _TRIAL_LENGTH - 2), [], []
    for row, end in zip(rows, ends, strict=True):
        cache, scores = extend(model, copy.deepcopy(base), row[start:end], start, 2)
        caches.append(cache)
        logits.append(scores)
    slot_bytes = cache_bytes(caches[0]) - cache_bytes(caches[1])
    state_bytes = cache_bytes(prefix) - _TRIAL_PREFIX * slot_bytes
    batch = Batch(model)
    batch.join(caches, ends)
    last = batch.step([row[end] for row, end in zip(rows, ends, strict=True)])
    alone = _stock_logits(model, rows)
    ours = torch.cat([logits[0], last[:1], logits[1], last[1:]])
    if not _agree(ours, torch.cat([alone[i, end - 2 : end + 1] for i, end in enumerate(ends)]), model.dtype):
        return None
    max_length = _max_length(model.config.get_text_config())
    return Support(max(1, slot_bytes), alone.shape[-1], max_length, state_bytes=state_bytes, whole_prompts=whole)
