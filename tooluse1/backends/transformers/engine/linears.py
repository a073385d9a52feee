"""A second copy of the model's linear weights, in the layout that oneDNN multiplies by.

The stock CPU product rearranges its weights on every call, which is most of its time when a step has few tokens.
Where the processor lacks bfloat16, the copy is in float32, which also spares it the emulation: the result is rounded
once, as native bfloat16 hardware rounds it.
"""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch

from tooluse1.backends.transformers.device import multiplies_bfloat16

_TYPICAL_ROWS = 256


def _copy_dtypes() -> dict[torch.dtype, torch.dtype]:
    """The dtypes of weights that are worth copying, each with that of its copy."""
    if not torch.backends.mkldnn.is_available() or platform.machine().lower() not in ("x86_64", "amd64"):
        return {}
    if multiplies_bfloat16():
        return {torch.float32: torch.float32, torch.bfloat16: torch.bfloat16}
    if torch.backends.cpu.get_cpu_capability() == "AVX512":
        return {torch.float32: torch.float32}
    return {torch.float32: torch.float32, torch.bfloat16: torch.float32}


def _copyable(model: torch.nn.Module) -> dict[torch.nn.Linear, torch.dtype]:
    # A subclass or a hooked layer may do more than multiply.
    plain = (module for module in model.modules() if type(module) is torch.nn.Linear and "forward" not in vars(module))
    dtypes = _copy_dtypes()
    return {
        module: dtypes[module.weight.dtype]
        for module in plain
        if module.weight.is_cpu and module.weight.dtype in dtypes
    }


def copyable_bytes(model: torch.nn.Module) -> int:
    return sum(dtype.itemsize * module.weight.numel() for module, dtype in _copyable(model).items())


class PackedLinears:
    def __init__(self, model: torch.nn.Module, budget: int) -> None:
        """Copy as many layers as fit in `budget` bytes."""
        # oneDNN keeps a buffer for every shape that it has seen, and nearly every step has a new number of rows.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "32")
        self._weights: dict[torch.nn.Linear, torch.Tensor] = {}
        for module, dtype in _copyable(model).items():
            if (budget := budget - dtype.itemsize * module.weight.numel()) < 0:
                break
            try:
                weight = torch.ops.mkldnn._reorder_linear_weight(module.weight.detach().to(dtype), _TYPICAL_ROWS)
                if not self._weights:
                    _multiply(weight, None, module.weight.detach()[:1])
                self._weights[module] = weight
            except (AttributeError, RuntimeError):  # not in this build of torch, or no memory: either is only slower
                break

    def drop(self) -> None:
        """Free the copy, and use the stock product from now on."""
        self._weights = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Outside this block the model is as it was."""
        for module, weight in self._weights.items():
            vars(module)["forward"] = partial(_multiply, weight, module.bias)
        try:
            yield
        finally:
            for module in self._weights:
                del vars(module)["forward"]


def _multiply(weight: torch.Tensor, bias: torch.Tensor | None, rows: torch.Tensor) -> torch.Tensor:
    if not rows.numel():
        return rows.new_empty((*rows.shape[:-1], weight.shape[0]))
    bias = None if bias is None else bias.to(weight.dtype)
    return torch.ops.mkldnn._linear_pointwise(rows.to(weight.dtype), weight, bias, "none", [], "").to(rows.dtype)
