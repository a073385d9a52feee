"""What a place has to offer to hold a store: a revision, files, and a compare-and-swap commit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from tooluse1.core.errors import UnavailableError

Lane = Literal["public", "worker", "spare"]
"""Whose share of a commit budget a change spends: visitors' half, the workers', or theirs while it is plentiful."""


@dataclass(frozen=True, slots=True)
class Head:
    revision: str
    shards: Mapping[str, str]
    """The path of each file under `results/` and `requests/`, with a value that changes when its content does."""
    state: Mapping[str, str] = field(default_factory=dict)
    """The same for `state/`."""


class Conflict(Exception):
    """The store is no longer at the commit's parent. Read again and retry."""


class RetryLater(UnavailableError):
    def __init__(self, code: str, message: str, retry_after: int = 30) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
        """In seconds."""


class Store(Protocol):
    """Every method raises `UnavailableError` when the place cannot be read or written."""

    location: str

    def head(self) -> Head: ...

    def read(self, path: str) -> bytes | None:
        """None when there is no such file."""

    def is_empty(self) -> bool: ...

    def paths(self) -> list[str]:
        """Every file, except the place's own bookkeeping."""

    def commit(self, files: Mapping[str, bytes | None], parent: str, message: str) -> None:
        """Write all of `files` (None deletes) or none of them, and return once that is durable."""


@runtime_checkable
class Remote(Store, Protocol):
    """A store whose calls are slow and whose commits are counted."""

    poll_seconds: float

    def ensure(self, *, create: bool, private: bool = False) -> None:
        """Check that the place exists, or make it."""

    def read_at(self, path: str, revision: str) -> bytes | None: ...

    def forget(self) -> None:
        """Drop what is cached, so that the next reads come from the place itself."""

    def admit(self, lane: Lane, revision: str) -> float:
        """Raise `RetryLater` unless `lane` may commit now. Returns how much of its share it has used, from 0 to 1."""

    def commit_in(self, lane: Lane, files: Mapping[str, bytes | None], parent: str, message: str) -> Head | None:
        """As `commit`. Returns the new head if it is known without asking."""
