"""Decides whether the packed path gives a model's own answers, and up to what length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel

from tooluse1.backends.transformers.engine.attention import Pool, UnsupportedModelError, run_step
from tooluse1.backends.transformers.engine.jobs import is_out_of_memory
from tooluse1.backends.transformers.engine.plan import Span, Tiling, make_plan

_ATTENTION_LAYERS = {"full_attention", "sliding_attention", "chunked_attention"}
_TRIAL_PREFIX = 6
_TRIAL_LENGTH = 10


@dataclass(frozen=True, slots=True)
class Support:
    slot_bytes: int
    vocabulary: int
    max_length: int | None
    """Beyond this many tokens a window or a change of position scale sets in, which the packed path lacks."""
    max_step: int | None = None
    """Llama 4 scales a query by its index in the step, not by its position, in a longer step than this."""


def examine(model: PreTrainedModel) -> Support:
    """Raise `UnsupportedModelError` unless both the configuration and a trial show plain causal attention."""
    config = model.config.get_text_config()
    if others := set(getattr(config, "layer_types", None) or ()) - _ATTENTION_LAYERS:
        raise UnsupportedModelError(f"{', '.join(sorted(others))} layers")
    if getattr(model, "_is_stateful", False):
        raise UnsupportedModelError("state-space or recurrent layers")
    if not getattr(model, "_supports_attention_backend", False):
        raise UnsupportedModelError("attention that cannot be replaced")
    max_length = _max_length(config)
    if max_length is not None and max_length < _TRIAL_LENGTH:
        raise UnsupportedModelError("a sliding window")
    try:
        pool, vocabulary = _trial(model)
    except UnsupportedModelError:
        raise
    except Exception as error:  # whatever an unknown architecture raises, the stock path may still serve it
        if is_out_of_memory(error):
            raise
        raise UnsupportedModelError(f"layers that fail on packed input ({type(error).__name__})") from error
    return Support(pool.bytes_per_token, vocabulary, max_length, _unscaled_length(config))


def rope_switches(config: Any) -> list[int]:
    """The lengths beyond which LongRoPE rescales every position of a forward pass, in all its rows."""
    rope = getattr(config, "rope_parameters", None) or {}
    schemes = (rope, *(value for value in rope.values() if isinstance(value, dict)))
    return sorted({s["original_max_position_embeddings"] for s in schemes if s.get("rope_type") == "longrope"})


def _unscaled_length(config: Any) -> int | None:
    return config.floor_scale - 1 if getattr(config, "attn_temperature_tuning", False) else None


def _max_length(config: Any) -> int | None:
    lengths = [getattr(config, "attention_chunk_size", None), _unscaled_length(config), *rope_switches(config)]
    if set(getattr(config, "layer_types", None) or ()) != {"full_attention"}:
        lengths.append(getattr(config, "sliding_window", None))
    return min(filter(None, lengths), default=None)


@torch.inference_mode()
def _trial(model: PreTrainedModel) -> tuple[Pool, int]:
    """Two rows with a common prefix, packed over two steps, must get the logits that each gets alone.

    Anything that mixes tokens outside attention, or counts positions by itself, shows up here.
    """
    size = model.get_input_embeddings().num_embeddings
    first, second = np.random.default_rng(0).integers(size // 8, size // 2, (2, _TRIAL_LENGTH)).tolist()
    second[:_TRIAL_PREFIX] = first[:_TRIAL_PREFIX]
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
    last, packed = (run_step(model, make_plan(spans, Tiling(0, pool.capacity), model.device), pool) for spans in steps)
    if len(last) != 1:
        raise UnsupportedModelError("a model that cannot limit its logits to chosen tokens")
    alone = model(input_ids=torch.tensor([first, second], device=model.device), use_cache=False).logits
    alone = alone[:, _TRIAL_PREFIX:].flatten(0, 1).float()
    if not alone.isfinite().all():
        raise UnsupportedModelError("a model that gives NaN or infinite logits")
    error = (packed.float() - alone).norm() / alone.norm()
    if not pool.layers or not error <= max(1e-3, 8 * torch.finfo(model.dtype).eps):
        raise UnsupportedModelError("layers whose results change on packed input")
    return pool, alone.shape[-1]
