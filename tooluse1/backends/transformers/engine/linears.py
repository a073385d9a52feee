"""A second copy of the model's linear weights, in the layout that a fast CPU kernel multiplies by.

The stock CPU product rearranges its weights on every call, which is most of its time when a step has few tokens.

Most float32 models were stored in half precision. FBGEMM keeps such weights in 16 bits and multiplies in float32, so it
reads half the memory for the same result. Other weights go to oneDNN. Where the processor lacks bfloat16, the product
is in float32, which spares it the emulation: the result is rounded once, as native bfloat16 hardware rounds it.
"""

import os
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import torch

from tooluse1.backends.transformers.device import multiplies_bfloat16

_TYPICAL_ROWS = 256
_PACKING_THREADS = 4  # FBGEMM packs a layer on one thread; each of these also starts its own set of torch's threads
_FBGEMM_BLOCK = 512  # it pads each row of weights to a multiple of this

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
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "32")
        self._products: dict[torch.nn.Linear, _Product] = {}
        threads = min(torch.get_num_threads(), _PACKING_THREADS)
        # A kernel that is not in this build of torch, or no memory: either is only slower.
        with suppress(AttributeError, RuntimeError, MemoryError), ThreadPoolExecutor(threads) as pool:
            copies = {module: pool.submit(_copy, module, *how) for module, how in _affordable(model, budget).items()}
            for module, copy in copies.items():
                self._products[module] = copy.result()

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


def _affordable(model: torch.nn.Module, budget: int) -> dict[torch.nn.Linear, tuple[torch.dtype, _Pack]]:
    """The leading layers whose copies fit in `budget` bytes, each with the dtype and the packing of its copy."""
    chosen: dict[torch.nn.Linear, tuple[torch.dtype, _Pack]] = {}
    for module, dtype in _copyable(model).items():
        size, pack = dtype.itemsize * module.weight.numel(), _pack_for_onednn
        if dtype == torch.float32 and _has_fbgemm() and _fits_float16(module.weight.detach().float()):
            padded = module.in_features + -module.in_features % _FBGEMM_BLOCK
            size, pack = 2 * padded * module.out_features, _pack_for_fbgemm
        if (budget := budget - size) < 0:
            break
        chosen[module] = (dtype, pack)
    return chosen


def _copy(module: torch.nn.Linear, dtype: torch.dtype, pack: _Pack) -> _Product:
    weight = module.weight.detach().to(dtype)
    product = pack(weight, None if module.bias is None else module.bias.detach().to(dtype))
    product(weight[:1])  # a kernel that this processor lacks must fail now, and not in a step
    return partial(_multiply, product, dtype, module.out_features)


def _has_fbgemm() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


def _fits_float16(weight: torch.Tensor) -> bool:
    """Whether float16 loses less than float32's own rounding. It drops the last bits of bfloat16's tiniest values."""
    # In slices, which stay in the processor's cache.
    lost = torch.stack([torch.dist(part, part.half()) for part in weight.split(128)]).norm()
    return bool(lost <= torch.finfo(torch.float32).eps / 2 * weight.norm())


def _pack_for_fbgemm(weight: torch.Tensor, bias: torch.Tensor | None) -> _Product:
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda rows: torch.ops.quantized.linear_dynamic_fp16(rows, packed)


def _pack_for_onednn(weight: torch.Tensor, bias: torch.Tensor | None) -> _Product:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")


def _multiply(product: _Product, dtype: torch.dtype, outputs: int, rows: torch.Tensor) -> torch.Tensor:
    if not rows.numel():
        return rows.new_empty((*rows.shape[:-1], outputs))
    return product(rows.to(dtype)).to(rows.dtype)
