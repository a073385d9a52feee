"""The Hub store's log of its recent commits, which enforces the hourly commit budget.

Every commit rewrites the log under the same compare-and-swap as the rest, so all processes and restarts share one
budget. Its random ids tell a writer whose reply was lost whether its commit landed, and keep the client from dropping a
commit as unchanged without checking its parent.
"""

import json
import math
from typing import NamedTuple

from submissions.store.base import Lane, RetryLater

PATH = ".commits.json"
_HOUR = 3600
_ALWAYS_KEPT = 100


class CommitEntry(NamedTuple):
    at: float
    lane: str
    id: str


def parse(data: bytes | None) -> list[CommitEntry]:
    try:
        return [CommitEntry(float(at), str(lane), str(name)) for at, lane, name in json.loads(data or b"[]")]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return []  # Damaged by hand. It holds nothing that matters for longer than an hour.


def render(entries: list[CommitEntry], new: CommitEntry) -> bytes:
    """The log's bytes with `new` added and old entries dropped."""
    older = [entry for entry in entries[:-_ALWAYS_KEPT] if _recent(entry, new.at)]
    return json.dumps([*older, *entries[-_ALWAYS_KEPT:], new], separators=(",", ":")).encode() + b"\n"


def admit(entries: list[CommitEntry], lane: Lane, per_hour: int, now: float) -> float:
    """Raise `RetryLater` unless `lane` may commit now. Returns how much of its share it has used, from 0 to 1."""
    # One short, to stay under the limit in the hour in which the Hub made the repo's first commit itself.
    total = max(per_hour - 1, 2)
    share = {"public": total // 2, "worker": total, "spare": total // 4}[lane]
    recent = sorted(entry for entry in entries if _recent(entry, now))
    own = [entry for entry in recent if (entry.lane == "public") == (lane == "public")]
    free_at = [
        (used[-most].at if most else now) + _HOUR for used, most in ((recent, total), (own, share)) if len(used) >= most
    ]
    if free_at:
        seconds = min(math.ceil(max(free_at) - now) + 1, _HOUR)
        raise RetryLater(
            "commit_budget",
            "The board has used this hour's share of commits to the Hub, and nothing was stored. "
            f"Try again in {math.ceil(seconds / 60)} min.",
            seconds,
        )
    return len(own) / share


def _recent(entry: CommitEntry, now: float) -> bool:
    """An entry from a machine whose clock is far ahead must not block the others for as long."""
    return abs(now - entry.at) < _HOUR
