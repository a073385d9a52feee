"""What a place has to offer to hold a store: a revision, files, and a compare-and-swap commit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Head:
    revision: str
    shards: Mapping[str, str]
    """The path of each file under `results/` and `requests/`, with a value that changes when its content does."""


class Conflict(Exception):
    """The store is no longer at the commit's parent. Read again and retry."""


class Store(Protocol):
    """Every method raises `UnavailableError` when the place cannot be read or written."""

    location: str

    def head(self) -> Head: ...

    def read(self, path: str) -> bytes | None:
        """None when there is no such file."""

    def is_empty(self) -> bool: ...

    def commit(self, files: Mapping[str, bytes | None], parent: str, message: str) -> None:
        """Write all of `files` (None deletes) or none of them, and return once that is durable."""
