"""Runs a planned step through the model, with our attention function in place of the model's own.

Attention over two sets of keys is the two results, mixed by each one's share of the softmax mass. That is what lets a
shared prefix be one matrix product for the whole batch (Juravsky et al., Hydragen, 2024).
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

from tooluse1.backends.transformers.engine import sparse
from tooluse1.backends.transformers.engine.folding import Folding
from tooluse1.backends.transformers.engine.plan import Plan, Tile

_NAME = "tooluse1_packed"

# What a model may pass to its attention without changing the result. Its mask says which window applies.
_HARMLESS = frozenset({"dropout", "position_ids", "use_cache", "sliding_window", "is_causal"})


class UnsupportedModelError(Exception):
    """The model does something that an engine cannot reproduce exactly."""


@dataclass(slots=True)
class Pool:
    """Keys and values by slot: one [slots, 2 * heads, width] tensor for each attention call of a forward pass."""

    capacity: int
    layers: list[torch.Tensor] = field(default_factory=list)

    @property
    def bytes_per_token(self) -> int:
        return sum(layer[0].nbytes for layer in self.layers)


@dataclass(slots=True)
class _Step:
    plan: Plan
    pool: Pool
    layer: int = 0
    foldings: dict[tuple[int, int, int], Folding] = field(default_factory=dict)
    masks: dict[tuple[int, int], torch.Tensor] = field(default_factory=dict)
    sparse_tiles: dict[tuple[int, int, int], sparse.SparseTile] = field(default_factory=dict)


@torch.inference_mode()
def run_step(model: PreTrainedModel, plan: Plan, pool: Pool) -> torch.Tensor:
    """Store the keys and values of the plan's tokens, and return the logits of those it scores."""
    with _packed_attention(model):
        output = model(
            input_ids=plan.tokens[None],
            position_ids=plan.positions[None],
            logits_to_keep=plan.scored,
            use_cache=False,
            packed_step=_Step(plan, pool),
        )
    return output.logits[0]


@contextmanager
def _packed_attention(model: PreTrainedModel) -> Iterator[None]:
    AttentionInterface.register(_NAME, _attention)
    AttentionMaskInterface.register(_NAME, _window_mask)
    config = model.config.get_text_config()
    stock = config._attn_implementation
    config._attn_implementation = _NAME
    try:
        yield
    finally:
        config._attn_implementation = stock


def _window_mask(*, local_size: int | None = None, **_: Any) -> torch.Tensor | None:
    """The plan has the real masks. This empty one tells each layer its window, as its last dimension.

    The `sliding_window` argument would not do: some models leave it out, and the stock kernel goes by the mask.
    """
    return None if local_size is None else torch.empty(0, 0, 0, local_size)


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    packed_step: _Step,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: torch.Tensor | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    step, value_width = packed_step, value.shape[-1]
    if narrower := key.shape[-1] - value_width:  # latent attention; the fused kernels take one width
        value = torch.nn.functional.pad(value, (0, narrower))
    entries = torch.cat((key[0].transpose(0, 1), value[0].transpose(0, 1)), dim=1)
    if step.layer == len(step.pool.layers):
        _check_options(attention_mask, options)
        step.pool.layers.append(entries.new_empty((step.pool.capacity, *entries.shape[1:])))
    stored = step.pool.layers[step.layer]
    step.layer += 1
    # Written before anything is read, so a row can use a prefix that another row computes in this same step.
    stored.index_copy_(0, step.plan.slots, entries)

    layout = step.plan.layout(None if attention_mask is None else attention_mask.shape[-1])
    (_, heads, tokens, width), key_heads = query.shape, key.shape[1]
    if (name := (id(layout), heads, key_heads)) not in step.foldings:
        step.foldings[name] = Folding(layout, heads, key_heads)
    folding = step.foldings[name]
    parts = zip(folding.tiles, folding.split(query[0].transpose(0, 1)), strict=True)
    output, mass = _merge(folding, [_attend(step, *part, stored, scaling, softcap) for part in parts])
    output = output.view(1, tokens, heads, width)
    if s_aux is not None:  # an attention sink is one more key, whose value is zero
        output = output * torch.sigmoid(mass.view(tokens, heads) - s_aux)[..., None]
    return output[..., :value_width].to(query.dtype).contiguous(), None


def _merge(folding: Folding, results: list[tuple[torch.Tensor, torch.Tensor]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Combine attention over own keys and over the shared prefix into each head's output and log-sum-exp."""
    outputs = torch.cat([output.flatten(0, 2) for output, _ in results])
    masses = torch.cat([mass.flatten() for _, mass in results])
    own, own_mass = outputs.index_select(0, folding.own_places), masses[folding.own_places]
    if not folding.shares:
        return own, own_mass
    prefix = outputs.index_select(0, folding.shared_places)
    prefix_mass = masses[folding.shared_places].masked_fill_(folding.alone, -torch.inf)
    share = torch.sigmoid(prefix_mass - own_mass)[:, None]
    return own.float().lerp_(prefix.float(), share), torch.logaddexp(own_mass, prefix_mass)


def _check_options(mask: torch.Tensor | None, options: dict[str, Any]) -> None:
    if mask is not None and mask.numel():
        raise UnsupportedModelError("attention with a mask of its own")
    for name, value in options.items():
        if name not in _HARMLESS and value is not None and value is not False:
            raise UnsupportedModelError(f"attention that depends on {name}")


def _attend(
    step: _Step, tile: Tile, queries: torch.Tensor, stored: torch.Tensor, scale: float | None, cap: float | None
) -> tuple[torch.Tensor, torch.Tensor]:
    """One tile's output in the shape of its folded `queries`, and the log of each one's softmax mass."""
    rows, key_heads, folded, width = queries.shape
    mask = step.masks.get((id(tile), folded))
    if mask is None and tile.visible is not None:
        visible = tile.visible.repeat_interleave(folded // tile.queries.shape[1], dim=1)[:, None]
        mask = step.masks[id(tile), folded] = queries.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
    if cap is None and sparse.suits(queries):
        if (name := (id(tile), key_heads, folded)) not in step.sparse_tiles:
            step.sparse_tiles[name] = sparse.SparseTile(tile.slots, queries, len(stored))
        return step.sparse_tiles[name].attend(queries, stored, mask, scale)
    entries = stored[tile.run] if tile.run else stored.index_select(0, tile.slots.view(-1))
    keys, values = entries.view(rows, -1, 2, key_heads, width).permute(2, 0, 3, 1, 4)
    inputs = (queries, keys, values, mask, scale)
    return _fused(*inputs) if cap is None else _unfused(*inputs, cap)


def _fused(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None, scale: float | None
) -> tuple[torch.Tensor, torch.Tensor]:
    """The kernels behind `scaled_dot_product_attention`, which itself does not return the softmax mass."""
    if query.is_cpu:
        return torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
            query, key, value, attn_mask=mask, scale=scale
        )
    if query.is_cuda:
        bias = None if mask is None else mask.expand(-1, query.shape[1], -1, -1)
        output, mass, *_ = torch.ops.aten._scaled_dot_product_efficient_attention(
            query, key, value, bias, True, scale=scale
        )
        return output, mass[..., : query.shape[2]]
    return _unfused(query, key, value, mask, scale)


def _unfused(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scale: float | None,
    cap: float | None = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    scores = query.float() @ key.float().mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    if cap is not None:
        scores = scores.div_(cap).tanh_().mul_(cap)
    if mask is not None:
        scores += mask
    return scores.softmax(-1).to(value.dtype) @ value, scores.logsumexp(-1)
