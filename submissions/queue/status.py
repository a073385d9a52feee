"""The queue's status: live workers, the GPU budget, and each request's position and estimated wait."""

import heapq
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import log
from statistics import median

from submissions.queue import budget, heartbeats, lifecycle
from submissions.settings import ServiceSettings
from submissions.store.records import Request
from submissions.store.table import StoreSnapshot

_UNKNOWN = float("inf")


@dataclass(frozen=True, slots=True)
class QueueStatus:
    """The queue at one moment."""

    workers_alive: int
    slots: int
    """How many jobs they can run at once."""
    gpu_hours_used: float
    """Since midnight UTC."""
    gpu_hours_per_day: float | None
    notice: str
    """The state of the workers and the budget, in sentences for the Request page."""
    positions: Mapping[str, int]
    waits: Mapping[str, float]
    """Estimated seconds until each pending request starts, where there is anything to go by."""


def queue_status(
    snapshot: StoreSnapshot, settings: ServiceSettings, own: Mapping[str, int], remark: str = ""
) -> QueueStatus:
    """`own` maps this process's machine to its worker's slots, and `remark` is a sentence from its executor."""
    workers = heartbeats.alive(snapshot, settings) | {machine: slots for machine, slots in own.items() if slots}
    count, slots, rents = len(workers), sum(workers.values()), settings.executor == "hf-jobs"
    if count:
        notice = "1 worker is alive" if count == 1 else f"{count} workers are alive"
        notice += f", with room for {slots} jobs at once." if slots > count else "."
    elif rents:
        notice = "" if remark else "A GPU is rented whenever requests wait."
    else:
        notice = "No worker is alive. Requests are kept until one starts."
    left = budget.seconds_left(snapshot, settings)
    if settings.gpu_hours_per_day == 0:
        notice += " The daily budget of GPU hours is 0, so no job starts on a GPU."
    elif left == 0:
        notice += f" Today's {settings.gpu_hours_per_day:g} GPU hours are spent. Jobs start again at 00:00 UTC."
    waiting = lifecycle.waiting(snapshot)
    positions = {request.id: position for position, request in enumerate(waiting, 1)}
    waits = _waits(snapshot, settings, waiting, slots or int(rents), left)
    used = budget.seconds_used(snapshot) / 3600
    return QueueStatus(
        count, slots, used, settings.gpu_hours_per_day, f"{remark} {notice.strip()}".strip(), positions, waits
    )


def _waits(
    snapshot: StoreSnapshot, settings: ServiceSettings, waiting: list[Request], slots: int, left: float | None
) -> dict[str, float]:
    """Estimate the waits by simulating the queue, up to the first job whose duration is unknown."""
    if not waiting or not slots or settings.gpu_hours_per_day == 0:
        return {}
    now, lengths = time.time(), _DurationEstimator(snapshot)
    busy = [lengths.remaining(request, now) for request in lifecycle.running(snapshot.requests.values())]
    free_at = sorted([*busy, *[0.0] * (slots - len(busy))])
    day_starts, day_ends = 0.0, budget.seconds_to_midnight()
    left = None if left is None else left - sum(busy)
    waits = {}
    for request in waiting:
        if (start := free_at[0]) == _UNKNOWN:
            break
        length = lengths.of(request)
        if left is not None and settings.gpu_hours_per_day:
            if left == -_UNKNOWN:
                break
            allowance = settings.gpu_hours_per_day * 3600
            while start >= day_ends or left <= (allowance / 2 if request.follow_up else 0):
                day_starts, day_ends, left = day_ends, day_ends + budget.DAY, allowance
            start, left = max(start, day_starts), left - length
        waits[request.id] = max(start, request.not_before - now)
        if request.not_before - now <= start:  # Otherwise those behind it go first.
            heapq.heapreplace(free_at, start + length)
    return waits


class _DurationEstimator:
    """Estimates a job's duration from recent jobs of its kind and suite with models of a similar size."""

    def __init__(self, snapshot: StoreSnapshot) -> None:
        finished = (request for request in snapshot.requests.values() if request.state == "finished")
        self._guess = cache(self._estimate)
        self._recent: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
        for request in sorted(finished, key=lambda request: -(request.ended_at or 0)):
            if len(alike := self._recent[request.kind, request.suite]) < 30:
                seconds = sum(end - start for start, end, _ in budget.run_intervals(request, 0))
                alike.append((_size(request), seconds))

    def of(self, request: Request) -> float:
        return self._guess(request.kind, request.suite, round(_size(request), 1))

    def _estimate(self, kind: str, suite: str, wanted: float) -> float:
        alike = self._recent.get((kind, suite)) or self._recent.get(("evaluate", suite))
        if not alike:
            return _UNKNOWN
        distances = [(abs(size - wanted), seconds) for size, seconds in alike]
        # Those nearest in size, give or take a half.
        nearest = min(distances)[0]
        return median([seconds for distance, seconds in distances if distance <= nearest + log(1.5)][:5])

    def remaining(self, request: Request, now: float) -> float:
        elapsed, progress = now - (request.started_at or now), request.progress
        if progress and progress.stage in ("evaluating", "replaying") and 0 < progress.total <= 10 * progress.done:
            return max(0.0, elapsed * (progress.total / progress.done - 1))
        # A job that is running late is not about to end.
        return max(self.of(request) - elapsed, 0.1 * elapsed)


def _size(request: Request) -> float:
    return log(max(1, request.parameters or (request.weight_bytes or 0) // 2))
