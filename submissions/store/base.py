"""The storage interface: a revision, files, and a compare-and-swap commit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from tooluse1.core.errors import UnavailableError

Lane = Literal["public", "worker", "spare"]
"""A change's priority under the commit budget: "public" may use half of it, "worker" all, and "spare" a quarter."""


@dataclass(frozen=True, slots=True)
class StoreHead:
    """A store's current revision, with the version of each file that a table keeps in memory."""

    revision: str
    shards: Mapping[str, str]
    """The path of each file under `results/` and `requests/`, with a value that changes when its content does."""
    state: Mapping[str, str] = field(default_factory=dict)
    """The same for `state/`."""


class CommitConflict(Exception):
    """The store is no longer at the commit's parent. Read again and retry."""


class RetryLater(UnavailableError):
    """A temporary failure that says how long to wait."""

    def __init__(self, code: str, message: str, retry_after: int = 30) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
        """In seconds."""


class Store(Protocol):
    """What a storage backend implements. Every method raises `UnavailableError` if it cannot read or write."""

    location: str

    def head(self) -> StoreHead:
        """The current revision."""

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None when there is no such file."""

    def is_empty(self) -> bool:
        """Whether a new store can be created here without touching anyone's files."""

    def paths(self) -> list[str]:
        """Every file, except the backend's own bookkeeping."""

    def commit(self, files: Mapping[str, bytes | None], parent: str, message: str) -> None:
        """Write all of `files` (None deletes) or none, durably. Raises `CommitConflict` unless still at `parent`."""


@runtime_checkable
class RemoteStore(Store, Protocol):
    """A store whose calls are slow and whose commits are rate-limited."""

    poll_seconds: float

    def ensure(self, *, create: bool, private: bool = False) -> None:
        """Check that the repo exists or, with `create`, create it."""

    def read_at(self, path: str, revision: str) -> bytes | None:
        """As `read`, at a given revision."""

    def forget(self) -> None:
        """Clear the caches, so that the next reads go to the repo."""

    def admit(self, lane: Lane, revision: str) -> float:
        """Raise `RetryLater` unless `lane` may commit now. Returns how much of its share it has used, from 0 to 1."""

    def commit_in(self, lane: Lane, files: Mapping[str, bytes | None], parent: str, message: str) -> StoreHead | None:
        """As `commit`, charged to `lane`. Returns the new head if that needs no further call."""
