"""The trials in `benchmarks/`, small and seeded. Their times are not judged here."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the trials fork, and read /proc")


@pytest.fixture(autouse=True)
def off_a_space(monkeypatch):
    monkeypatch.delenv("SPACE_ID", raising=False)


@pytest.mark.parametrize("kind", ["folder", "hub"])
def test_kills_lose_no_upload_and_strand_or_repeat_no_job(kind):
    from benchmarks.durability import kills

    found, faults = kills(kind, 9, seed=1)
    assert (found["app kills"], found["worker kills"], faults) == (3, 6, [])
    assert found["jobs"] >= 4


def test_four_writers_on_a_failing_hub_leave_each_row_once():
    from benchmarks.durability import writers

    found, faults = writers(12)
    assert (found["rows"], faults) == (12, [])
    assert found["faults"]


def test_a_full_disk():
    from benchmarks.durability import full_disk

    assert full_disk()[1] == []


@pytest.mark.parametrize("kind", ["folder", "hub"])
def test_damaged_files(kind):
    from benchmarks.durability import damage

    assert damage(kind)[1] == []


def test_each_limit_is_refused_with_its_own_error():
    from benchmarks.store_limits import MEMORY_MB, refusals

    found = list(refusals(apart=False, max_file_mb=5))
    assert {refusal.name: refusal.code for refusal in found} == {refusal.name: refusal.expected for refusal in found}
    assert max(refusal.memory_mb for refusal in found) < MEMORY_MB


def test_an_upload_parses_one_row_however_many_are_held(place, monkeypatch):
    from benchmarks.store_data import fill
    from submissions.store.records import Row
    from tests.submissions.store.hub.helpers import add

    fill(place.table(), 200)
    parsed, parse = [], Row.from_line
    monkeypatch.setattr(Row, "from_line", lambda line: parsed.append(line) or parse(line))
    table = place.table()
    assert len(parsed) == 200
    add(table, "org/a")
    assert (len(table.latest().rows), len(parsed)) == (201, 201)
