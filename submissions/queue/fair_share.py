"""Fair-share ordering of the queue: round robin between submitters, with people's requests before follow-ups."""

import time
from collections import defaultdict
from collections.abc import Iterable

from submissions.store.records import Request

OVERDUE_SECONDS = 6 * 3600
"""When no follow-up has had a turn for this long, one goes first, so that a busy board still checks its uploads."""


def order(requests: Iterable[Request]) -> list[Request]:
    """The pending requests among `requests`, in the order that they will run if no more arrive."""
    everything, now = list(requests), time.time()
    if not any(request.state == "pending" for request in everything):
        return []
    people = _round_robin([request for request in everything if not request.follow_up], now)
    follow_ups = [request for request in everything if request.follow_up]
    later = _round_robin(follow_ups, now)
    due = next((request for request in later if not request.is_paused(now)), None)
    if due and max(due.queued_at, *(_served_at(request, now) for request in follow_ups)) < now - OVERDUE_SECONDS:
        return [due, *people, *(request for request in later if request is not due)]
    return people + later


def _round_robin(requests: list[Request], now: float) -> list[Request]:
    """One request of each submitter per round. Whoever was served last goes last."""
    served: dict[str, float] = defaultdict(float)
    lines: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        if request.state == "pending":
            lines[request.submitter].append(request)
        else:
            served[request.submitter] = max(served[request.submitter], _served_at(request, now))
    placed = []
    for submitter, line in lines.items():
        line.sort(key=lambda request: (request.queued_at, request.id))
        since = max(line[0].queued_at, served[submitter])
        placed += [((turn, since, request.queued_at, request.id), request) for turn, request in enumerate(line)]
    return [request for _, request in sorted(placed, key=lambda pair: pair[0])]


def _served_at(request: Request, now: float) -> float:
    """A job that was interrupted has not had its turn yet."""
    return now if request.state == "running" else request.ended_at or 0.0
