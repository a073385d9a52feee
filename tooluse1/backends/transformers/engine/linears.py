"""A second copy of the model's linear weights, in the layout that a fast CPU kernel multiplies by.

The stock CPU product rearranges its weights on every call, which is most of its time when a step has few tokens.

Most float32 models were stored in half precision. FBGEMM keeps such weights in 16 bits and multiplies in float32, so it
reads less memory for the same result. Other weights go to oneDNN. Where the processor lacks bfloat16, the product
is in float32, which spares it the emulation: the result is rounded once, as native bfloat16 hardware rounds it.
"""

import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import torch

from tooluse1.backends.transformers.device import multiplies_bfloat16

_TYPICAL_ROWS = 256
_FBGEMM_BLOCK = 512  # it pads each row of weights to a multiple of this
_FLOAT16_UNDERFLOW = 2.0**-25  # the most that float16 loses of a number near zero
_SMALLEST_MEAN = 2.0**-9  # in a layer of smaller weights, that loss outweighs float32's own rounding

_Product = Callable[[torch.Tensor], torch.Tensor]
_Pack = Callable[[torch.Tensor, torch.Tensor | None], _Product]


def _copy_dtypes() -> dict[torch.dtype, torch.dtype]:
    """The dtypes of weights that are worth copying, each with the dtype that the copy multiplies in."""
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
    """What a copy of every layer takes if none can be kept in 16 bits."""
    return sum(dtype.itemsize * module.weight.numel() for module, dtype in _copyable(model).items())


class PackedLinears:
    def __init__(self, model: torch.nn.Module, budget: int) -> None:
        """Copy as many layers as fit in `budget` bytes."""
        # oneDNN keeps a buffer for every shape that it has seen, and nearly every step has a new number of rows.
        for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(variable, "32")
        self._products: dict[torch.nn.Linear, _Product] = {}
        # Not on other threads: the allocator would keep their memory for them after `drop`.
        for module, dtype in _copyable(model).items():
            try:
                size, pack = _best_packing(module.weight.detach(), dtype)
                if (budget := budget - size) < 0:
                    break
                weight = module.weight.detach().to(dtype)
                product = pack(weight, None if module.bias is None else module.bias.detach().to(dtype))
                if not self._products:
                    product(weight[:1])
            except (AttributeError, RuntimeError, MemoryError):  # not in this build, or no memory: only slower
                break
            self._products[module] = partial(_multiply, product, dtype, module.out_features)

    def drop(self) -> None:
        """Free the copy, and use the stock product from now on."""
        self._products = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Outside this block the model is as it was."""
        for module, product in self._products.items():
            vars(module)["forward"] = product
        try:
            yield
        finally:
            for module in self._products:
                del vars(module)["forward"]


def _best_packing(weight: torch.Tensor, dtype: torch.dtype) -> tuple[int, _Pack]:
    """The bytes of the smallest copy that multiplies in `dtype`, and the function that makes it."""
    outputs, inputs = weight.shape
    whole, halved = dtype.itemsize * weight.numel(), 2 * outputs * (inputs + -inputs % _FBGEMM_BLOCK)
    if dtype == torch.float32 and halved < whole and _has_fbgemm() and _fits_float16(weight):
        return halved, _pack_for_fbgemm
    return whole, _pack_for_onednn


@cache
def _has_fbgemm() -> bool:
    one = torch.ones(1, 1, dtype=torch.float32, device="cpu")
    try:
        _pack_for_fbgemm(one, None)(one)
    except (AttributeError, RuntimeError):
        return False
    return True


def _fits_float16(weight: torch.Tensor) -> bool:
    """Whether float16 holds every weight exactly, but for the last bits of the few that are nearly zero."""
    total = 0.0
    for rows in weight.split(128):  # slices stay in the processor's cache
        exact = rows.float()
        if not (exact - exact.half()).abs().max() <= _FLOAT16_UNDERFLOW:
            return False
        total += exact.abs().sum().item()
    return total >= _SMALLEST_MEAN * weight.numel()


def _pack_for_fbgemm(weight: torch.Tensor, bias: torch.Tensor | None) -> _Product:
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda rows: torch.ops.quantized.linear_dynamic_fp16(rows[None], packed)[0]  # it takes no lone vector


def _pack_for_onednn(weight: torch.Tensor, bias: torch.Tensor | None) -> _Product:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")


def _multiply(product: _Product, dtype: torch.dtype, outputs: int, rows: torch.Tensor) -> torch.Tensor:
    if not rows.numel():
        return rows.new_empty((*rows.shape[:-1], outputs))
    return product(rows.to(dtype)).to(rows.dtype)
