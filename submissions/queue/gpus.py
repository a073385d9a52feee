"""Detecting GPUs with nvidia-smi, since torch is too heavy for the process that serves the site."""

import logging
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

log = logging.getLogger(__name__)

_DEVICE = re.compile(r"[0-9]+|(GPU|MIG)-[\w/-]+")


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    """The value of CUDA_VISIBLE_DEVICES that shows this one alone."""
    memory_gb: float | None


def visible_gpus() -> list[Gpu]:
    """The GPUs that CUDA would show this process."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    # CUDA reads the list up to its first invalid entry, which is how -1 hides every GPU.
    names = list(dict.fromkeys(takewhile(_DEVICE.fullmatch, (name.strip() for name in (listed or "").split(",")))))
    if listed is not None and not names:
        return []
    program = shutil.which("nvidia-smi")
    installed = _installed(program) if program else {}
    if listed is None:
        return list(installed.values())
    gpus = []
    for name in names:
        found = installed.get(name) or next((gpu for gpu in installed.values() if gpu.name.startswith(name)), None)
        if installed and not found and not name.startswith("MIG-"):
            break
        # Where nothing can check the list, as with other makers' cards, the operator is taken at their word.
        gpus.append(Gpu(name, found.memory_gb if found else None))
    return gpus


@cache
def _installed(program: str) -> dict[str, Gpu]:
    """By index, and named by UUID, since CUDA may number the cards in another order than this program does."""
    command = [program, "--query-gpu=index,uuid,memory.total", "--format=csv,noheader,nounits"]
    try:
        listing = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError) as error:
        log.warning("nvidia-smi failed (%s), so jobs run one at a time. Check the driver.", type(error).__name__)
        return {}
    lines = re.findall(r"^([0-9]+), *(GPU-[\w-]+), *([0-9]*)", listing, re.MULTILINE)
    return {index: Gpu(uuid, int(mib) / 1024 if mib else None) for index, uuid, mib in lines}
