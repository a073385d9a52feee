"""How much memory this process's executor gives one job."""

from typing import NamedTuple

from submissions.queue.gpus import usable_gpus
from submissions.settings import ServiceSettings

# What one card offers, a little under its listed size, by how the Hub's names for the hardware begin.
_RENTED_GB = {"t4": 15, "l4x": 22, "a10g": 22, "l40s": 44, "a100": 79, "rtx-pro-6000": 94, "h200": 139}


class Capacity(NamedTuple):
    """The memory that one job has for its model, and whether it is a GPU's."""

    memory_gb: float
    gpu: bool


def executor_capacity(settings: ServiceSettings) -> Capacity | None:
    """What the hardware offers. None where this process cannot know, as on a Ray cluster."""
    if settings.executor == "hf-jobs":
        family = next((family for family in _RENTED_GB if settings.jobs_flavor.startswith(family)), None)
        return Capacity(_RENTED_GB[family], True) if family else None
    if settings.executor != "local":
        return None
    if gpus := usable_gpus():
        return Capacity(min(gpu.memory_gb or settings.worker_memory_gb for gpu in gpus), True)
    return Capacity(settings.worker_memory_gb, False)
