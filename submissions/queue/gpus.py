"""Detecting GPUs with nvidia-smi, since torch is too heavy for the process that serves the site."""

import logging
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import takewhile

log = logging.getLogger(__name__)

_DEVICE = re.compile(r"[0-9]+|(GPU|MIG)-[\w/-]+")


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    """The value of CUDA_VISIBLE_DEVICES that shows this one alone."""
    memory_gb: float | None


def usable_gpus() -> list[Gpu]:
    """The visible GPUs, unless torch cannot compute on them, as with an old driver or a build for processors only."""
    gpus = visible_gpus()
    return gpus if gpus and _torch_runs_on(gpus[0].name) else []


@cache
def _torch_runs_on(gpu: str) -> bool:
    if version("torch").endswith("+cpu"):  # No need to wait for the import.
        log.warning("This torch is built for processors only, so jobs are vetted for the processor and run there.")
        return False
    check = "import sys; from tooluse1.backends.transformers.device import cuda_fault; sys.exit(cuda_fault())"
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": gpu, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        done = subprocess.run([sys.executable, "-c", check], capture_output=True, env=environment, timeout=300)
    except (OSError, subprocess.SubprocessError):
        return True  # Nothing was learnt, and a job will say what is wrong.
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        log.warning("torch cannot use the GPU (%s), so jobs are vetted for the processor and run there.", cause)
    return done.returncode == 0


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
