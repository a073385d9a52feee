"""Attention for rows with very few queries, on a CPU: keys and values are read where they lie in the pool.

The dense kernel has them gathered and then packed again for its products, which takes twice as long for so few.
"""

import warnings
from functools import cache

import torch
from torch.nn.functional import embedding_bag

_MAX_QUERIES = 4  # for each key head


def suits(queries: torch.Tensor) -> bool:
    """`queries` is [rows, key heads, queries, width]."""
    return queries.is_cpu and queries.dtype == torch.float32 and queries.shape[2] <= _MAX_QUERIES


@cache
def _spend_warning() -> None:
    """torch warns once in a process that sparse tensors are in beta."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        torch.zeros(1, 1).to_sparse_csr()


class SparseTile:
    """Which of the pool's vectors each query of a tile reads. Layers of one shape share it."""

    def __init__(self, slots: torch.Tensor, queries: torch.Tensor, capacity: int) -> None:
        rows, key_heads, count, _ = queries.shape
        self._shape = (rows, key_heads, count, slots.shape[1])
        keys = (slots[:, None, None] * (2 * key_heads) + torch.arange(key_heads)[:, None, None]).expand(self._shape)
        self._values = (keys + key_heads).flatten(0, 2)
        starts = torch.arange(0, keys.numel() + 1, slots.shape[1])
        size = (len(self._values), capacity * 2 * key_heads)
        _spend_warning()
        self._keys = torch.sparse_csr_tensor(
            starts, keys.flatten(), torch.zeros(keys.numel()), size, check_invariants=False
        )

    def attend(
        self, queries: torch.Tensor, stored: torch.Tensor, mask: torch.Tensor | None, scale: float | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The output in the shape of `queries`, and the log of each one's softmax mass."""
        width = queries.shape[-1]
        vectors, scale = stored.view(-1, width), width**-0.5 if scale is None else scale
        products = torch.sparse.sampled_addmm(self._keys, queries.reshape(-1, width), vectors.T, alpha=scale)
        scores = products.values().view(self._shape)
        if mask is not None:
            scores = scores + mask
        weights = scores.softmax(-1)
        output = embedding_bag(self._values, vectors, mode="sum", per_sample_weights=weights.flatten(0, 2))
        return output.view(queries.shape), scores.amax(-1) - weights.amax(-1).log()
