"""The layout of one step's attention, computed once for all layers of a kind.

A token attends to two things: the prefix that its row shares with others, and the row's own tokens. Each shared prefix
is one tile with the queries of all its rows. Own tokens are tiled with rows of similar shape, under a causal mask.
Layers with a sliding window get a layout of their own, without the keys that have left the window.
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

    @property
    def start(self) -> int:
        """The position of the first of `tokens`."""
        return len(self.slots) - len(self.tokens)


@dataclass(frozen=True, slots=True)
class Tile:
    queries: torch.Tensor
    """[rows, queries]: indices into the step's tokens."""
    slots: torch.Tensor
    """[rows, keys]: indices into the pool."""
    visible: torch.Tensor | None
    """[rows, queries, keys], or None when every query sees every key."""
    run: slice | None = None
    """`slots` as a slice, if they are contiguous in the pool and so need no gathering."""


@dataclass(frozen=True, slots=True)
class Layout:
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
    gather: int = 128
    """Gathered keys that cost as much as one more tile. A prefix gets a tile if that saves so many."""


@dataclass(frozen=True, slots=True)
class _Own:
    first: int
    count: int
    slots: np.ndarray


class Plan:
    def __init__(self, spans: Sequence[Span], tiling: Tiling, device: torch.device) -> None:
        self._spans, self._tiling, self._device = spans, tiling, device
        self._firsts = np.cumsum([0, *(len(span.tokens) for span in spans)]).tolist()
        self._positions = np.concatenate([np.arange(span.start, len(span.slots)) for span in spans])
        self._longest = max(len(span.slots) for span in spans)
        self._layouts: dict[int, Layout] = {}
        self.tokens = self._tensor([token for span in spans for token in span.tokens])
        self.positions = self._tensor(self._positions)
        self.slots = self._tensor(np.concatenate([span.slots[span.start :] for span in spans]))
        """Where each token's key and value go."""
        ends = zip(spans, self._firsts[1:], strict=True)
        self.scored = self._tensor([i for span, end in ends for i in range(end - span.scored, end)])

    def layout(self, window: int | None = None) -> Layout:
        """The tiles of a layer in which a token sees the last `window` tokens, itself included."""
        window = min(window or self._longest, self._longest)
        if window not in self._layouts:
            self._layouts[window] = self._lay_out(window)
        return self._layouts[window]

    def _lay_out(self, window: int) -> Layout:
        spans = self._spans
        skipped = [max(0, span.start - window + 1) for span in spans]
        # A prefix is known by its last slot, which no other prefix ends in.
        groups: dict[int, list[int]] = {}
        for row, span in enumerate(spans):
            # Every query of the row must see some of the prefix, or its softmax there would be over nothing.
            if span.shared > max(0, len(span.slots) - window):
                groups.setdefault(int(span.slots[span.shared - 1]), []).append(row)
        shared = []
        for rows in groups.values():
            end = spans[rows[0]].shared
            reads = [end - skipped[row] for row in rows]
            if sum(reads) - max(reads) >= self._tiling.gather:
                shared.append(self._shared_tile(rows, end - max(reads), end, window))
                for row in rows:
                    skipped[row] = end

        parts = [_Own(self._firsts[i], len(span.tokens), span.slots[skipped[i] :]) for i, span in enumerate(spans)]
        own, order, offset = [], np.empty(self._firsts[-1], np.int64), 0
        for batch in _batches(parts, self._tiling):
            indices, slots, last_visible = _pad(batch)
            behind = self._tensor(last_visible)[..., None] - torch.arange(slots.shape[1], device=self._device)
            own.append(Tile(self._tensor(indices), self._tensor(slots), (behind >= 0) & (behind < window)))
            for part in batch:
                order[part.first : part.first + part.count] = np.arange(offset, offset + part.count)
                offset += indices.shape[1]
        return Layout(own, self._tensor(order), shared)

    def _shared_tile(self, rows: list[int], start: int, end: int, window: int) -> Tile:
        queries = np.concatenate([np.arange(self._firsts[row], self._firsts[row + 1]) for row in rows])
        slots, oldest = self._spans[rows[0]].slots, self._positions[queries] - window + 1
        if oldest.max() <= start:
            prefix = slots[start:end]
            run = slice(int(prefix[0]), int(prefix[-1]) + 1) if (np.diff(prefix) == 1).all() else None
            return Tile(self._tensor(queries)[None], self._tensor(prefix)[None], None, run)
        keys = np.arange(start, start + _aligned(end - start))
        positions = self._tensor(keys)
        visible = (positions >= self._tensor(oldest)[:, None]) & (positions < end)
        return Tile(self._tensor(queries)[None], self._tensor(slots[np.minimum(keys, end - 1)])[None], visible[None])

    def _tensor(self, values: np.ndarray | list[int]) -> torch.Tensor:
        return torch.as_tensor(values, dtype=torch.long, device=self._device)


def _aligned(keys: int) -> int:
    return -(-keys // _KEY_ALIGNMENT) * _KEY_ALIGNMENT


def _batches(parts: list[_Own], tiling: Tiling) -> list[list[_Own]]:
    """Group rows of similar shape, starting a new tile where that is cheaper than more padding."""
    batches: list[list[_Own]] = []
    queries = keys = pairs = reads = 0
    for part in sorted(parts, key=lambda part: ((part.count - 1).bit_length(), len(part.slots))):
        length = len(part.slots)
        queries, keys = max(queries, part.count), max(keys, length)
        pairs, reads = pairs + part.count * length, reads + length
        rows = len(batches[-1]) + 1 if batches else 0
        cheap = rows * queries * keys - pairs <= tiling.waste and rows * keys - reads <= tiling.gather
        if rows and cheap and rows * keys <= tiling.keys:
            batches[-1].append(part)
        else:
            batches.append([part])
            queries, keys, pairs, reads = part.count, length, part.count * length, length
    return batches


def _pad(batch: list[_Own]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pad with repeats of a row's last query and slot: an unwritten slot may hold NaN, which no mask hides."""
    counts = np.array([part.count for part in batch])[:, None]
    lengths = np.array([len(part.slots) for part in batch])[:, None]
    steps = np.minimum(np.arange(counts.max()), counts - 1)
    slots = np.empty((len(batch), _aligned(lengths.max())), np.int64)
    for row, part in zip(slots, batch, strict=True):
        row[: len(part.slots)] = part.slots
        row[len(part.slots) :] = part.slots[-1]
    return np.array([part.first for part in batch])[:, None] + steps, slots, lengths - counts + steps
