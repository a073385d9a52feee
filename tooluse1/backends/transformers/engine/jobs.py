"""What goes into a token-level engine, and what comes out."""

from collections import Counter
from dataclasses import dataclass
from typing import Protocol

import torch


@dataclass(frozen=True, slots=True)
class Job:
    ticket: int
    prompt: list[int]
    max_new_tokens: int


Finished = tuple[Job, list[int] | None]
"""A job with its new tokens, stop token included, or with None if memory cannot hold it even alone."""


class Engine(Protocol):
    counters: Counter[str]

    @property
    def busy(self) -> bool: ...

    def add(self, job: Job) -> None: ...

    def step(self) -> list[Finished]:
        """Do some of the work, and return the jobs that it finished."""


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an exception type for it; the CPU and MPS allocators raise a plain RuntimeError."""
    signs = ("out of memory", "allocate memory", "not enough memory", "alloc_failed", "bad_alloc")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(sign in str(error).lower() for sign in signs)
