"""A clock that is set back an hour holds nothing up."""

from datetime import datetime, timedelta

import pytest

from submissions.trust.followups import FollowUpPlanner
from submissions.worker.executor import JobFailed
from tests.support.jobs import Scripted, ask, drain, raising
from tests.support.stores import results_file, wait_for


def test_the_scheduler_keeps_ticking(open_service, monkeypatch):
    service = open_service(poll_seconds=0.05)
    service.start()
    wait_for(lambda: service.health().last_tick)

    class SetBack(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(hours=1)

    for module in ("apscheduler.schedulers.base", "submissions.worker.scheduler"):
        monkeypatch.setattr(f"{module}.datetime", SetBack)
    ticks = set()
    wait_for(lambda: ticks.add(service.health().last_tick) or len(ticks) > 5)


@pytest.mark.parametrize(("moved", "runs"), [(1, 0), (-3600, 1)])
def test_the_pause_after_a_fault_does_not_grow(open_service, hub, clock, moved, runs):
    service = open_service(retry_seconds=60)
    ask(service, hub, "a")
    drain(service, Scripted(raising(JobFailed("crashed", "It crashed."))))
    clock.advance(moved)
    assert len(drain(service)) == runs


def test_follow_ups_are_still_planned(service, clock):
    planner = FollowUpPlanner(service.settings, service.table)
    for name in ("local/a", "local/b"):
        service.submit(results_file(name))
        assert planner.plan() == 1
        clock.advance(-3600)
