"""Grouped-query attention without repeating keys: query heads that share a key head become further queries of it.

This module rearranges a step's queries that way for each attention tile, and maps the results back to their tokens.
"""

import torch

from tooluse1.backends.transformers.engine.plan import Layout, Tile


class Folding:
    """The gather indices for a layout's queries and results, reused by all layers with the same head counts."""

    def __init__(self, layout: Layout, heads: int, key_heads: int) -> None:
        self.tiles = layout.own + layout.shared
        self.shares = bool(layout.shared)
        self._heads, self._key_heads = heads, key_heads
        self._sizes = [tile.queries.numel() * heads for tile in self.tiles]
        each_head = torch.arange(heads, device=layout.own_order.device)
        self._sources = torch.cat([self._fold(tile.queries[..., None] * heads + each_head) for tile in self.tiles])

        pieces = torch.arange(len(self._sources), device=each_head.device).split(self._sizes)
        places = [self._unfold(piece, tile) for piece, tile in zip(pieces, self.tiles, strict=True)]
        self.own_places = torch.cat(places[: len(layout.own)])[layout.own_order].flatten()
        """For each head of each token, the place of its result among those of all tiles laid end to end."""
        self.shared_places = self.own_places.clone()
        """The same for its shared prefix, or its own place again if it has none."""
        for tile, place in zip(layout.shared, places[len(layout.own) :], strict=True):
            self.shared_places.view(-1, heads)[tile.queries[0]] = place
        self.alone = self.shared_places == self.own_places
        """Which heads have no shared prefix."""

    def split(self, queries: torch.Tensor) -> list[torch.Tensor]:
        """Gather [tokens, heads, width] queries into one [rows, key heads, queries, width] tensor for each tile."""
        width = queries.shape[-1]
        pieces = queries.reshape(-1, width).index_select(0, self._sources).split(self._sizes)
        return [
            piece.view(len(tile.queries), self._key_heads, -1, width)
            for piece, tile in zip(pieces, self.tiles, strict=True)
        ]

    def _fold(self, values: torch.Tensor) -> torch.Tensor:
        return values.unflatten(2, (self._key_heads, -1)).transpose(1, 2).flatten()

    def _unfold(self, values: torch.Tensor, tile: Tile) -> torch.Tensor:
        rows, count = tile.queries.shape
        return values.view(rows, self._key_heads, count, -1).transpose(1, 2).reshape(-1, self._heads)
