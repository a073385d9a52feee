"""Slow and heavy requests are done once, wait apart from the others, and are bounded."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from submissions.intake import admission, lanes
from submissions.store.folder import FolderStore
from tests.leaderboard.clients import assert_error
from tests.support.stores import results_file, wait_for

SUBMISSIONS = "/api/v1/submissions"


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


def test_readers_of_a_hanging_file_share_one_read_and_hold_up_nobody_else(client, service, monkeypatch, release):
    slow, other = (service.submit(results_file(name)).row for name in ("org/slow", "org/other"))
    reads, raw = [], service.table.raw

    def hanging(row):
        reads.append(row.id)
        assert row.id != slow.id or release.wait(120)
        return raw(row)

    monkeypatch.setattr(service.table, "raw", hanging)
    paths = [f"/_site/view?tab=audit&id={slow.id}&case=en-negative-14", f"{SUBMISSIONS}/{slow.id}/cases?limit=1"]
    with client, ThreadPoolExecutor(90) as pool:
        readers = [pool.submit(client.get, path) for path in paths * 45]
        wait_for(lambda: reads)
        for path in ("/", "/healthz", f"{SUBMISSIONS}/{slow.id}/badge.svg", f"/_site/view?tab=audit&id={other.id}"):
            assert client.get(path).status_code == 200
        assert not any(reader.done() for reader in readers)
        release.set()
        assert {reader.result().status_code for reader in readers} == {200}
    assert reads.count(slow.id) == 1


def test_a_suite_whose_places_are_taken_blocks_no_other_and_refuses_a_long_queue(client, monkeypatch):
    monkeypatch.setattr(lanes, "MAX_WAITING", 0)
    with lanes.LANES.place("tooltalk", 1), lanes.LANES.place("tooltalk", 1), lanes.LANES.place("tooluse1", 2**30):
        assert client.post(SUBMISSIONS, content=results_file()).status_code == 201
    with lanes.LANES.place("tooluse1", 1), lanes.LANES.place("tooluse1", 1):
        refused = client.post(SUBMISSIONS, content=results_file("org/late"))
    assert_error(refused, 503, "busy")
    assert refused.headers["Retry-After"]


def test_large_uploads_are_graded_and_committed_one_at_a_time(client, service, monkeypatch):
    monkeypatch.setattr(lanes, "LARGE_BYTES", 0)
    monkeypatch.setattr(admission, "LARGE_BYTES", 0)
    held, derive = [], admission.derive_columns

    def counting(raw, graded):
        held.append(len(service.rows()))
        return derive(raw, graded)

    monkeypatch.setattr(admission, "derive_columns", counting)
    with client, ThreadPoolExecutor(6) as pool:
        sent = pool.map(lambda n: client.post(SUBMISSIONS, content=results_file(f"org/{n}")), range(6))
        assert {response.status_code for response in sent} == {201}
    assert held == list(range(6))


def test_health_tells_of_a_full_disk_until_a_write_succeeds(client, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(FolderStore, "_stage", full)
        assert client.post(SUBMISSIONS, content=results_file()).status_code == 503
        assert "No space left" in client.get("/healthz").json()["problems"][0]
    assert client.post(SUBMISSIONS, content=results_file()).status_code == 201
    assert not any("No space" in problem for problem in client.get("/healthz").json()["problems"])


@pytest.mark.parametrize(("age", "said"), [(-3600, "clock was set back"), (3600, "scheduler has not run")])
def test_health_tells_of_a_scheduler_that_is_out_of_step(client, service, age, said):
    service.start()
    wait_for(lambda: service.health().last_tick)
    service._scheduler.last_tick -= age
    assert any(said in problem for problem in client.get("/healthz").json()["problems"])
