"""The layout of one step's attention, computed once and used by every layer.

A token attends to two things: the prefix that its row shares with others, and the row's own tokens. Each shared prefix
is one tile with the queries of all its rows. Own tokens are tiled with rows of similar shape, under a causal mask.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

_KEY_ALIGNMENT = 8  # CUDA's fused kernel wants the rows of a mask aligned


@dataclass(frozen=True, slots=True)
class Span:
    """One row's part in a step."""

    slots: np.ndarray
    """The pool slot of each of the row's tokens so far, those of this step last."""
    tokens: list[int]
    """The tokens of this step."""
    shared: int = 0
    """How many leading slots other rows may have too. None of them belongs to this step's tokens."""
    scored: int = 0
    """How many trailing tokens need logits."""


@dataclass(frozen=True, slots=True)
class Tile:
    queries: torch.Tensor
    """[rows, queries]: indices into the step's tokens."""
    slots: torch.Tensor
    """[rows, keys]: indices into the pool."""
    visible: torch.Tensor | None
    """[rows, queries, keys], or None when every query sees every key."""


@dataclass(frozen=True, slots=True)
class Plan:
    tokens: torch.Tensor
    positions: torch.Tensor
    slots: torch.Tensor
    """Where each token's key and value go."""
    scored: torch.Tensor
    own: list[Tile]
    own_order: torch.Tensor
    """For each token, its place among the queries of the `own` tiles laid end to end."""
    shared: list[Tile]


@dataclass(frozen=True, slots=True)
class Tiling:
    waste: int
    """Query-key pairs of padding that cost as much as one more tile."""
    keys: int
    """The most keys that a tile of several rows may gather."""


@dataclass(frozen=True, slots=True)
class _Own:
    first: int
    count: int
    slots: np.ndarray


def make_plan(spans: Sequence[Span], tiling: Tiling, device: torch.device) -> Plan:
    def tensor(values: np.ndarray | list[int]) -> torch.Tensor:
        return torch.as_tensor(values, dtype=torch.long, device=device)

    firsts = np.cumsum([0, *(len(span.tokens) for span in spans)]).tolist()
    # A prefix is known by its last slot, which no other prefix ends in.
    groups: dict[int, list[int]] = {}
    for row, span in enumerate(spans):
        if span.shared:
            groups.setdefault(int(span.slots[span.shared - 1]), []).append(row)
    skipped = [0] * len(spans)
    shared = []
    for rows in groups.values():
        lead = spans[rows[0]]
        if (len(rows) - 1) * lead.shared * 4 < tiling.waste:
            continue
        queries = [token for row in rows for token in range(firsts[row], firsts[row + 1])]
        shared.append(Tile(tensor(queries)[None], tensor(lead.slots[: lead.shared])[None], None))
        for row in rows:
            skipped[row] = lead.shared

    parts = [_Own(firsts[row], len(span.tokens), span.slots[skipped[row] :]) for row, span in enumerate(spans)]
    own, order, offset = [], np.empty(firsts[-1], np.int64), 0
    for batch in _batches(parts, tiling):
        indices, slots, last_visible = _pad(batch)
        visible = torch.arange(slots.shape[1], device=device) <= tensor(last_visible)[..., None]
        own.append(Tile(tensor(indices), tensor(slots), visible))
        for part in batch:
            order[part.first : part.first + part.count] = np.arange(offset, offset + part.count)
            offset += indices.shape[1]

    return Plan(
        tokens=tensor([token for span in spans for token in span.tokens]),
        positions=tensor([p for span in spans for p in range(len(span.slots) - len(span.tokens), len(span.slots))]),
        slots=tensor(np.concatenate([span.slots[-len(span.tokens) :] for span in spans])),
        scored=tensor([i for span, end in zip(spans, firsts[1:], strict=True) for i in range(end - span.scored, end)]),
        own=own,
        own_order=tensor(order),
        shared=shared,
    )


def _batches(parts: list[_Own], tiling: Tiling) -> list[list[_Own]]:
    """Group rows of similar shape, starting a new tile where that is cheaper than more padding."""
    batches: list[list[_Own]] = []
    queries = keys = useful = 0
    for part in sorted(parts, key=lambda part: ((part.count - 1).bit_length(), len(part.slots))):
        area = part.count * len(part.slots)
        queries, keys, useful = max(queries, part.count), max(keys, len(part.slots)), useful + area
        rows = len(batches[-1]) + 1 if batches else 0
        if rows and rows * queries * keys - useful <= tiling.waste and rows * keys <= tiling.keys:
            batches[-1].append(part)
        else:
            batches.append([part])
            queries, keys, useful = part.count, len(part.slots), area
    return batches


def _pad(batch: list[_Own]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pad with repeats of a row's last query and slot: an unwritten slot may hold NaN, which no mask hides."""
    counts = np.array([part.count for part in batch])[:, None]
    lengths = np.array([len(part.slots) for part in batch])[:, None]
    steps = np.minimum(np.arange(counts.max()), counts - 1)
    slots = np.empty((len(batch), -(-lengths.max() // _KEY_ALIGNMENT) * _KEY_ALIGNMENT), np.int64)
    for row, part in zip(slots, batch, strict=True):
        row[: len(part.slots)] = part.slots
        row[len(part.slots) :] = part.slots[-1]
    return np.array([part.first for part in batch])[:, None] + steps, slots, lengths - counts + steps
