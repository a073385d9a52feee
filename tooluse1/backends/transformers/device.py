"""Choosing the device and dtype, and telling how much memory there is."""

import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
import torch

from tooluse1.core.errors import InputError

if TYPE_CHECKING:  # The worker imports this module just to try a GPU.
    from transformers import PreTrainedModel

_GB = 1 << 30
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
_SHORT_DTYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}
_MEND_CUDA = "Update the driver, or install a build of torch that suits it."


def choose_device(name: str, notify: Callable[[str], None] = lambda message: None) -> torch.device:
    """With "auto", a GPU that cannot be used is passed over, and `notify` is told why."""
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        if present["cuda"] and (fault := cuda_fault()):
            notify(f"Warning: the GPU cannot be used ({fault}), so this runs on the processor. {_MEND_CUDA}")
            present["cuda"] = 0
        return torch.device(next(kind for kind, count in present.items() if count))
    kind, _, index = name.partition(":")
    if not (index or "0").isdecimal() or int(index or 0) >= present.get(kind, 0):
        here = [f"cuda:{i}" for i in range(present["cuda"])] + [kind for kind in ("mps", "cpu") if present[kind]]
        raise InputError("unknown_device", f"This machine has no device {name!r}. Use auto, or: {', '.join(here)}.")
    if kind == "cuda" and (fault := cuda_fault(name)):
        raise InputError("unusable_device", f"The GPU cannot be used ({fault}). {_MEND_CUDA} Or use --device cpu.")
    return torch.device(kind, int(index)) if index and kind == "cuda" else torch.device(kind)


def cuda_fault(name: str = "cuda") -> str | None:
    """Why torch cannot compute on this GPU, or None. It counts GPUs whose driver or generation is too old for it."""
    try:
        torch.ones(1, device=name).add(1).item()
    except Exception as error:  # RuntimeError, AssertionError or a deferred call's own, by the build
        cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200].rstrip(".")
        # A GPU that is full just now works, and loading says what it lacks.
        return None if "out of memory" in cause else cause or type(error).__name__
    return None


def multiplies_bfloat16() -> bool:
    """Whether the processor has instructions for it. Others emulate it, several times slower than float32."""
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # Older torch does not say.
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def choose_dtype(name: str, device: torch.device, stored: str | None = None) -> torch.dtype:
    """`stored` is the checkpoint's own dtype. Without it, "auto" is float32 on a processor."""
    if name != "auto":
        if (dtype := _DTYPES.get(_SHORT_DTYPES.get(name, name))) is None:
            raise InputError("unknown_dtype", f"There is no dtype {name!r}. Use auto, or: {', '.join(_DTYPES)}.")
        return dtype
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "mps":
        return torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
    return torch.bfloat16 if stored == "bfloat16" and multiplies_bfloat16() else torch.float32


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


def memory_budget(model: "PreTrainedModel", memory_gb: float | None) -> int:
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
