"""The daily budget of GPU hours. It is counted from the requests' histories, so every worker sees the same figure."""

import time
from collections.abc import Iterator

from submissions.settings import Settings
from submissions.store.records import Request
from submissions.store.table import Snapshot

DAY = 86_400


def spells(request: Request, now: float) -> Iterator[tuple[float, float, bool]]:
    """When each run of a request began and ended, and whether it had a GPU."""
    for index, event in enumerate(request.history):
        if event.kind != "running":
            continue
        if following := request.history[index + 1 : index + 2]:
            # A dead worker may be noticed days later, and `ran_until` is when it was last heard from.
            end = following[0].details.get("ran_until", following[0].at)
        else:
            end = min(now, request.lease.expires_at if request.lease else now)
        yield event.at, max(event.at, end), bool(event.details.get("gpu"))


def seconds_used(snapshot: Snapshot) -> float:
    """Since midnight UTC, jobs that are still running included."""
    now = time.time()
    midnight = now - now % DAY
    today = (request for request in snapshot.requests.values() if (request.ended_at or now) > midnight)
    return sum(
        max(0.0, end - max(start, midnight)) for request in today for start, end, gpu in spells(request, now) if gpu
    )


def seconds_left(snapshot: Snapshot, settings: Settings, *, follow_up: bool = False) -> float | None:
    """None when there is no budget. Follow-ups stop at half of it, which keeps the rest for people's requests."""
    if settings.gpu_hours_per_day is None:
        return None
    return max(0.0, settings.gpu_hours_per_day * (1800 if follow_up else 3600) - seconds_used(snapshot))


def seconds_to_midnight() -> float:
    return DAY - time.time() % DAY
