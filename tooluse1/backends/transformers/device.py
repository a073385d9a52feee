"""Choosing the device and dtype, and telling how much memory there is."""

import platform
from contextlib import suppress
from pathlib import Path

import psutil
import torch
from transformers import PreTrainedModel

from tooluse1.core.errors import InputError

_GB = 1 << 30
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_SHORT_DTYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        return torch.device(next(kind for kind, count in present.items() if count))
    kind, _, index = name.partition(":")
    if not (index or "0").isdecimal() or int(index or 0) >= present.get(kind, 0):
        here = [f"cuda:{i}" for i in range(present["cuda"])] + [kind for kind in ("mps", "cpu") if present[kind]]
        raise InputError("unknown_device", f"This machine has no device {name!r}. Use auto, or: {', '.join(here)}.")
    return torch.device(kind, int(index)) if index and kind == "cuda" else torch.device(kind)


def choose_dtype(name: str, device: torch.device) -> torch.dtype:
    if name != "auto":
        if (dtype := _DTYPES.get(_SHORT_DTYPES.get(name, name))) is None:
            raise InputError("unknown_dtype", f"There is no dtype {name!r}. Use auto, or: {', '.join(_DTYPES)}.")
        return dtype
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "mps":
        return torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
    # Most processors emulate half precision, several times slower than they run float32.
    return torch.float32


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def spare_memory(device: torch.device) -> int:
    """The bytes that a run may take without being told. Main memory is shared with other programs, so half of it."""
    if device.type == "cuda":
        return int(torch.cuda.mem_get_info(device)[0] * 0.85)
    free = psutil.virtual_memory().available
    # In a container the host's figure is not ours to spend.
    with suppress(OSError, ValueError):
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii"))
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free // 2


def memory_budget(model: PreTrainedModel, memory_gb: float | None) -> int:
    """The bytes left for work beside the weights, of `--memory-gb` if it was given."""
    if memory_gb is None:
        return spare_memory(model.device)
    weights = model.get_memory_footprint()
    if memory_gb * _GB <= weights:
        raise InputError(
            "out_of_memory",
            f"The weights alone take {weights / _GB:.2f} GB, which leaves nothing of --memory-gb {memory_gb:g}. "
            "Raise it, or use --dtype bfloat16.",
        )
    return int(memory_gb * _GB) - weights
