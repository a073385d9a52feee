"""The commit budget, and the batches that stretch it."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from submissions.store import commit_log
from submissions.store.base import RetryLater
from tests.submissions.store.hub.helpers import REPO, add, count
from tests.support.stores import wait_for
from tooluse1.core.errors import InputError


def together(table, actions):
    """Each action's future, once all of them have been waiting for the same commit."""
    with ThreadPoolExecutor(len(actions)) as pool, table._writing:
        futures = []
        for action in actions:
            futures.append(pool.submit(action))
            wait_for(lambda: len(table._waiting) == len(futures))
    return futures


def test_visitors_get_half_across_restarts_and_workers_the_rest(open_table, hub, monkeypatch):
    for _ in range(4):  # Creating the store was the first of five.
        count(open_table(commits_per_hour=12))
    table = open_table(commits_per_hour=12)
    with pytest.raises(RetryLater) as caught:
        add(table, "org/a")
    assert (caught.value.code, table.refresh().rows) == ("commit_budget", {})
    assert 3000 < caught.value.retry_after <= 3600
    assert table.update("Look", lambda edit: "free") == "free"

    assert [count(table, lane="spare") for _ in range(2)] == [5, 6]
    with pytest.raises(RetryLater):
        count(table, lane="spare")
    assert [count(table, lane="worker") for _ in range(4)] == [7, 8, 9, 10]
    with pytest.raises(RetryLater):
        count(table, lane="worker")
    assert len(hub.repo(REPO).log) == 12

    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert add(table, "org/a").created


@pytest.mark.parametrize("seed", range(3))
def test_no_hour_holds_100_commits_and_each_wait_is_long_enough(seed):
    choose, entries, now, made = random.Random(seed), [], 0.0, []
    for number in range(1500):
        now += choose.expovariate(1 / 12)
        lane = choose.choice(["public", "public", "worker", "spare"][seed:])
        try:
            commit_log.admit(entries, lane, 100, now)
        except RetryLater as later:
            commit_log.admit(entries, lane, 100, now + later.retry_after)
            continue
        made.append(commit_log.CommitEntry(now, "public" if lane == "public" else "worker", str(number)))
        entries = commit_log.parse(commit_log.render(entries, made[-1]))
    hours = [[entry.lane for entry in made if 0 <= entry.at - first.at < 3600] for first in made]
    assert max(map(len, hours)) == 99
    assert max(hour.count("public") for hour in hours) <= 49
    assert len(entries) <= 101


def test_a_released_ledger_is_read():
    entries = commit_log.parse((Path(__file__).parent / "fixtures/commits-1.json").read_bytes())
    assert commit_log.admit(entries, "public", 9, 1798200100) == 0.5


@pytest.mark.parametrize("junk", [b"\xff", b"[[1]]", b"7", b'[[NaN, "public", "a"], [1e99, "public", "b"]]'])
def test_a_damaged_ledger_stops_nothing(open_table, hub, junk):
    table = open_table(commits_per_hour=4)
    hub.repo(REPO).commit({commit_log.PATH: junk})
    assert count(table) == 1


def test_a_burst_is_one_commit_and_each_caller_gets_its_own_answer(open_table, hub):
    table = open_table()

    def refused(edit):
        raise InputError("quota", f"{len(edit.base.rows)} already")

    uploads = [lambda model=model: add(table, model) for model in ("org/a", "org/b", "org/a")]
    *accepted, refusal = together(table, [*uploads, lambda: table.update("", refused)])
    assert [future.result().created for future in accepted] == [True, True, False]
    assert refusal.exception().message == "2 already"
    assert [commit.title for commit in hub.repo(REPO).log[2:]] == ["Add, and 2 more"]
    assert len(open_table().latest().rows) == 2


def test_nobody_in_a_batch_is_acknowledged_unless_it_lands(open_table, hub):
    table = open_table()
    hub.faults["/commit/"] = 500
    futures = together(table, [lambda: add(table, "org/a")] * 2)
    assert all(isinstance(future.exception(), RetryLater) for future in futures)


def test_a_visitor_over_budget_does_not_hold_back_a_worker(open_table):
    table = open_table(commits_per_hour=4)
    visitor, worker = together(table, [lambda: count(table), lambda: count(table, lane="worker")])
    assert (visitor.exception().code, worker.result()) == ("commit_budget", 1)


def test_changes_to_one_file_that_is_read_from_the_store_take_turns(place):
    table = place.table()

    def append(letter):
        return lambda: table.update("", lambda edit: edit.files.update(log=(table.store.read("log") or b"") + letter))

    together(table, [append(b"a"), append(b"b")])
    assert place.files()["log"] == b"ab"


def test_a_commit_waits_for_an_upload_that_is_being_graded(open_table, hub, monkeypatch):
    monkeypatch.setattr("submissions.store.table._GATHER_SECONDS", 120)
    table = open_table()
    with ThreadPoolExecutor(2) as pool, table.preparing_update():
        futures = [pool.submit(count, table)]
        wait_for(table._writing.locked)
        futures.append(pool.submit(count, table))
        wait_for(lambda: len(table._waiting) == 2)
    assert ([future.result() for future in futures], len(hub.repo(REPO).log)) == ([1, 2], 3)
