"""An immutable view of a store at one revision, and a transaction on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from submissions.store.layout import Shard
from submissions.store.records import Request, Row
from tooluse1.core.errors import InputError


@dataclass(frozen=True, slots=True)
class StoreSnapshot:
    """Every row, request and state file at one revision."""

    revision: str = ""
    shards: Mapping[str, Shard] = field(default_factory=dict)
    rows: Mapping[str, Row] = field(default_factory=dict)
    """The same object from one snapshot to the next, until a row changes."""
    requests: Mapping[str, Request] = field(default_factory=dict)
    state: Mapping[str, bytes] = field(default_factory=dict)
    """Each `state/*.json` by its path."""

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(problem for shard in self.shards.values() for problem in shard.problems)

    def row(self, submission_id: str) -> Row:
        if submission_id not in self.rows:
            raise InputError("not_found", f"There is no submission {submission_id[:40]!r}. Check the id.")
        return self.rows[submission_id]

    def may_run_again(self, request: Request) -> bool:
        """Whether the request failed, or is an evaluation whose row was withdrawn."""
        row = None if request.follow_up else self.rows.get(request.submission or "")
        return request.state == "failed" or (request.state == "finished" and bool(row and row.withdrawn is not None))

    def request(self, request_id: str) -> Request:
        if request_id not in self.requests:
            raise InputError("not_found", f"There is no request {request_id[:40]!r}. Check the id.")
        return self.requests[request_id]


@dataclass(slots=True)
class Edit:
    """A transaction: changes to the snapshot `base`, which take effect together or not at all."""

    base: StoreSnapshot
    files: dict[str, bytes | None] = field(default_factory=dict)
    records: list[Row | Request] = field(default_factory=list)

    def put(self, record: Row | Request) -> None:
        """Add a record, or replace the one with its id."""
        self.records.append(record)
