"""Several jobs at once, outages, and results that wait for the store."""

import threading

import pytest

from submissions.queue import lifecycle
from submissions.store.records import Progress
from submissions.worker import scheduler
from submissions.worker.executor import JobInterrupted
from submissions.worker.jobs import Worker
from submissions.worker.leases import LeaseReclaimer
from tests.support.jobs import Scripted, ask, drain, names, raising
from tests.support.paths import ROOT
from tests.support.stores import wait_for
from tooluse1.core.errors import UnavailableError

HUB_STORE = "hf://datasets/org/board"
WORKING = Progress(stage="evaluating", done=1, total=564)


class Outage:
    def __init__(self, service, monkeypatch, methods=("head", "commit")):
        self.on = False
        for name in methods:
            monkeypatch.setattr(service.table.store, name, self._guard(getattr(service.table.store, name)))

    def _guard(self, method):
        def guarded(*arguments):
            if self.on:
                raise UnavailableError("store_unavailable", "Down.")
            return method(*arguments)

        return guarded

    def begin(self, *_):
        self.on = True


def test_each_slot_runs_a_job_and_no_more(service, hub):
    together, running = threading.Barrier(3, timeout=120), []

    def act(*_):
        together.wait()
        running.append(service.health().running)
        together.wait()

    for name in "abcdef":
        ask(service, hub, name, submitter=name)
    assert [request.state for request in drain(service, Scripted(act, slots=3))] == ["finished"] * 6
    assert running == [3] * 6


def test_a_free_slot_takes_a_request_that_arrives_during_a_job_and_closing_hands_both_back(
    open_service, hub, monkeypatch
):
    endless = Scripted(lambda _, __, report: wait_for(lambda: report(WORKING)), slots=2)
    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: endless)
    service, site = open_service(executor="local", poll_seconds=3600), open_service()
    service.start(standalone=True)
    wait_for(lambda: site.queue_status().slots == 2)
    for count, name in enumerate("ab", 1):
        ask(service, hub, name)
        wait_for(lambda count=count: len(endless.ran) == count)
    service.close()
    assert [(q.request.state, q.request.restarts) for q in site.requests()] == [("pending", 0)] * 2
    assert site.queue_status().workers_alive == 0


def test_on_the_hub_an_hour_of_three_jobs_costs_six_renewals(clock, open_service, hub):
    service = open_service(store=HUB_STORE)
    together = threading.Barrier(3, action=lambda: clock.advance(60), timeout=120)
    in_turn, marks = threading.Lock(), []

    def act(_, __, report):
        for minute in range(61):
            together.wait()
            with in_turn:
                marks.append(len(hub.repo("org/board").log))
                report(Progress(stage="evaluating", done=minute, total=564))
        together.wait()

    for name in "abc":
        ask(service, hub, name)
    assert [(r.state, r.restarts) for r in drain(service, Scripted(act, slots=3))] == [("finished", 0)] * 3
    assert marks[-1] - marks[0] == 6


def test_the_site_shows_its_own_workers_progress_ahead_of_the_hub(open_service, hub, monkeypatch):
    endless = Scripted(lambda _, __, report: wait_for(lambda: report(WORKING)))
    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: endless)
    service = open_service(store=HUB_STORE, executor="local")
    service.start()
    job = ask(service, hub, "m")
    wait_for(lambda: service.request_status(job.id).request.progress == WORKING)
    assert service.table.refresh().request(job.id).progress.stage == "starting"


def test_a_lost_node_costs_a_restart_and_the_last_one_shows_the_log(open_service, hub):
    def act(_, folder, __):
        (folder / "job.log").write_text("Last words.", encoding="utf-8")
        raise JobInterrupted("Its node died.")

    ask(service := open_service(job_restarts=1), hub, "m")
    ran = drain(service, Scripted(act))
    assert [(r.state, r.attempts, r.restarts) for r in ran] == [("pending", 0, 1), ("failed", 0, 2)]
    assert (ran[1].failure.code, ran[1].failure.log_tail) == ("worker_died", "Last words.")


def test_our_own_bug_ends_with_its_traceback_and_no_path(service, hub):
    ask(service, hub, "m")
    tail = drain(service, Scripted(raising(KeyError("bug"))))[-1].failure.log_tail
    assert tail.endswith("KeyError: 'bug'")
    assert str(ROOT) not in tail


@pytest.mark.parametrize("disk_full", [False, True])
def test_a_result_outlasts_any_outage_at_no_cost(clock, open_service, hub, monkeypatch, disk_full):
    def act(_, folder, __):
        outage.begin()
        if disk_full:
            (folder / "finished.draft").mkdir()

    service = open_service(job_restarts=0)
    outage, scripted = Outage(service, monkeypatch, ["commit"]), Scripted(act)
    ask(service, hub, "m")
    worker = Worker(service.settings, service.table, scripted)
    for _ in range(3):
        with pytest.raises(UnavailableError):
            worker.drain()
        clock.advance(10 * 86_400)
    assert worker.holds_result()
    outage.on = False
    [done] = worker.drain() if disk_full else drain(open_service(job_restarts=0), scripted)
    assert (done.state, done.restarts, len(scripted.ran)) == ("finished", 0, 1)


def test_a_rented_worker_does_not_leave_before_the_store_has_its_result(open_service, hub, monkeypatch):
    service = open_service(executor="local", fresh_cases=False)
    outage, pauses = Outage(service, monkeypatch), []

    def pause(seconds):
        pauses.append(seconds)
        outage.on = len(pauses) < 3

    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: Scripted(outage.begin))
    monkeypatch.setattr(scheduler.time, "sleep", pause)
    monkeypatch.setenv("JOB_ID", "1234")
    monkeypatch.setenv("TOOLUSE1_RENTED", "1")
    ask(service, hub, "m")
    assert ([request.state for request in service.run_once()], pauses) == (["finished"], [30] * 3)


def test_after_an_outage_a_live_worker_gets_time_to_renew(clock, service, open_service, hub, monkeypatch):
    site = open_service()
    outages, reclaimer = (
        [Outage(each, monkeypatch) for each in (service, site)],
        LeaseReclaimer(site.settings, site.table),
    )

    def act(_, __, report):
        for on in (True, False):
            for outage in outages:
                outage.on = on
            clock.advance(3600 if on else 61)
            if on:
                with pytest.raises(UnavailableError):
                    reclaimer.run()
            else:
                reclaimer.run()
            report(WORKING)
        clock.advance(500)
        reclaimer.run()

    ask(service, hub, "m")
    [done] = drain(service, Scripted(act))
    assert [event.kind for event in done.history] == ["requested", "running", "finished"]


@pytest.mark.parametrize("reports", [True, False])
def test_a_job_whose_lease_lapsed_is_not_run_again_if_nobody_took_it(clock, service, hub, reports):
    def act(_, __, report):
        clock.advance(3600)
        lifecycle.reclaim(service.table, service.settings, lambda _: False)
        if reports:
            report(WORKING)

    ask(service, hub, "m")
    assert drain(service, scripted := Scripted(act))[-1].state == "finished"
    assert names(scripted.ran) == "m"


def test_a_job_that_another_worker_took_is_stopped(clock, service, hub):
    def act(request, _, report):
        clock.advance(3600)
        lifecycle.reclaim(service.table, service.settings, lambda _: False)
        lifecycle.claim(service.table, service.settings, request.id, "elsewhere")
        report(WORKING)
        pytest.fail("It went on.")

    ask(service, hub, "m")
    assert [request.lease.machine for request in drain(service, Scripted(act))] == ["elsewhere"]


def test_a_site_without_a_worker_puts_a_dead_workers_job_back(open_service, hub):
    service = open_service(lease_seconds=1e-3)
    job = lifecycle.claim(service.table, service.settings, ask(service, hub, "m").id, "elsewhere")
    service.start()
    wait_for(lambda: service.request_status(job.id).position == 1)


def test_a_step_of_the_tick_that_breaks_stops_no_other(open_service, hub, monkeypatch):
    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: Scripted())
    monkeypatch.setattr(scheduler.PullRequestIntake, "tick", raising(KeyError("bug")))
    service = open_service(executor="local", poll_seconds=0.2)
    ask(service, hub, "m")
    service.start()
    wait_for(lambda: [row.fresh.get("state") for row in service.table.latest().rows.values()] == ["done"])
