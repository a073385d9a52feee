"""The daily budget of GPU hours. It is counted from the requests' histories, so every worker sees the same figure."""

import time
from collections.abc import Iterator

from submissions.settings import ServiceSettings
from submissions.store.records import Request
from submissions.store.table import StoreSnapshot

DAY = 86_400


def run_intervals(request: Request, now: float) -> Iterator[tuple[float, float, bool]]:
    """The start and end of each run of a request, and whether it had a GPU."""
    for index, event in enumerate(request.history):
        if event.kind != "running":
            continue
        if following := request.history[index + 1 : index + 2]:
            # A dead worker may be noticed days later, and `ran_until` is when it was last heard from.
            end = following[0].details.get("ran_until", following[0].at)
        else:
            end = min(now, request.lease.expires_at if request.lease else now)
        yield event.at, max(event.at, end), bool(event.details.get("gpu"))


def seconds_used(snapshot: StoreSnapshot) -> float:
    """GPU seconds used since midnight UTC, including jobs that are still running."""
    now = time.time()
    midnight = now - now % DAY
    today = (request for request in snapshot.requests.values() if (request.ended_at or now) > midnight)
    return sum(
        max(0.0, end - max(start, midnight))
        for request in today
        for start, end, gpu in run_intervals(request, now)
        if gpu
    )


def seconds_left(snapshot: StoreSnapshot, settings: ServiceSettings, *, follow_up: bool = False) -> float | None:
    """GPU seconds left today, or None without a budget. Follow-ups may use half, which keeps the rest for people."""
    if settings.gpu_hours_per_day is None:
        return None
    return max(0.0, settings.gpu_hours_per_day * (1800 if follow_up else 3600) - seconds_used(snapshot))


def seconds_to_midnight() -> float:
    return DAY - time.time() % DAY
