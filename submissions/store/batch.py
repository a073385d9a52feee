"""Group commit: waiting changes share one commit, and each sees what those before it did."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from submissions.store import layout
from submissions.store.base import Lane
from submissions.store.records import Request, Row
from submissions.store.snapshot import Edit, StoreSnapshot

_MOST_FILES, _MOST_BYTES = 100, 64 * 2**20


@dataclass(eq=False, slots=True)
class PendingChange:
    """One call of `StoreTable.update`, with its outcome once it has one."""

    message: str
    change: Callable[[Edit], Any]
    lane: Lane
    result: Any = None
    error: Exception | None = None
    done: bool = False


@dataclass(slots=True)
class CommitBatch:
    """The changes that go into one commit."""

    edit: Edit
    """Everything taken so far."""
    members: list[PendingChange] = field(default_factory=list)
    """Those whose outcome holds only if the commit lands."""
    writers: list[PendingChange] = field(default_factory=list)

    @property
    def lane(self) -> Lane:
        lanes: tuple[Lane, ...] = ("public", "worker", "spare")
        return next(lane for lane in lanes if any(writer.lane == lane for writer in self.writers))

    @property
    def message(self) -> str:
        first, more = self.writers[0].message, len(self.writers) - 1
        return f"{first}, and {more} more" if more else first


def collect_batch(base: StoreSnapshot, waiting: list[PendingChange], admit: Callable[[Lane], object]) -> CommitBatch:
    """Run as many changes as fit in a commit. `admit` raises for a lane that may not write."""
    batch = CommitBatch(Edit(base))
    files = batch.edit.files
    for item in waiting:
        edit = Edit(_after(batch.edit))
        item.error = None
        try:
            item.result = item.change(edit)
            if edit.files or edit.records:
                admit(item.lane)
        except Exception as error:
            item.error, edit = error, Edit(base)
        # It has read a file from the store that this batch is about to replace, so it has to go after it.
        stale = any(files.get(path, data) != data and not layout.is_state(path) for path, data in edit.files.items())
        whole_shard = any(map(layout.is_shard, edit.files))
        if stale or (whole_shard and batch.writers):
            break
        if edit.files or edit.records:
            batch.writers.append(item)
            files |= edit.files
            batch.edit.records += edit.records
        if batch.writers:
            batch.members.append(item)
        else:
            item.done = True
        if whole_shard or len(files) >= _MOST_FILES or sum(len(data or b"") for data in files.values()) >= _MOST_BYTES:
            break
    return batch


def _after(edit: Edit) -> StoreSnapshot:
    base = edit.base
    if rows := {record.id: record for record in edit.records if isinstance(record, Row)}:
        base = replace(base, rows={**base.rows, **rows})
    if requests := {record.id: record for record in edit.records if isinstance(record, Request)}:
        base = replace(base, requests={**base.requests, **requests})
    if state := {path: data for path, data in edit.files.items() if layout.is_state(path)}:
        base = replace(base, state={path: data for path, data in {**base.state, **state}.items() if data is not None})
    # Not the store's revision, so that nothing derived from this snapshot is cached under it.
    return base if base is edit.base else replace(base, revision=f"{base.revision}+{secrets.token_hex(4)}")
