"""What every store has to do. Each test runs on a folder, and on the stand-in Hub through the real client."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.store_data import small_file
from submissions.service import Service
from submissions.store import layout
from submissions.store.base import CommitConflict
from submissions.store.table import StoreTable
from submissions.trust.audit import audit
from tests.submissions.store.hub.helpers import add, candidate, count
from tooluse1.core.errors import InputError, UnavailableError


def test_a_first_start_creates_the_store_and_a_second_changes_nothing(place):
    place.table()
    files = place.files()
    assert json.loads(files["store.json"]) == {"format": 1}
    assert b"config_name: tooluse1" in files["README.md"]
    place.table()
    assert place.files() == files


def test_a_command_does_not_create_one(place):
    with pytest.raises(InputError, match="There is no store in"):
        StoreTable.open(place.store(), create=False)
    assert place.hub.hosted == {}


@pytest.mark.parametrize(
    ("path", "data", "code"),
    [("notes/mine.txt", b"x", "not_a_store"), ("store.json", b'{"format": 2}', "newer_format")],
)
def test_other_places_are_refused_untouched(place, path, data, code):
    place.edit(path, data)
    before = place.files()
    with pytest.raises(InputError) as caught:
        place.table()
    assert (caught.value.code, place.files()) == (code, before)


def test_a_commit_writes_and_deletes_together_and_others_see_it(place):
    store, other = place.table().store, place.table().store
    files = {"requests/0.jsonl": b"a", "raw/é #?%.json": bytes(range(256)), "empty": b""}
    store.commit(files, store.head().revision, "First")
    assert {path: other.read(path) for path in files} == files
    first = other.head()
    store.commit({"requests/0.jsonl": b"b", "empty": None, "never/there": None}, first.revision, "")
    assert other.read("empty") is None
    assert other.paths() == ["README.md", "raw/é #?%.json", "requests/0.jsonl", "store.json"]
    assert list(other.head().shards) == ["requests/0.jsonl"]
    assert other.head().shards != first.shards


@pytest.mark.parametrize("late", [b"theirs", b"mine"])
def test_a_stale_parent_conflicts_even_when_the_write_would_change_nothing(place, late):
    store, other = place.table().store, place.table().store
    parent = store.head().revision
    other.commit({"requests/0.jsonl": b"theirs"}, parent, "")
    with pytest.raises(CommitConflict):
        store.commit({"requests/0.jsonl": late}, parent, "")
    assert store.read("requests/0.jsonl") == b"theirs"


def test_an_upload_outlives_its_process_and_repeating_it_writes_nothing(place, service):
    row = service.submit(data := small_file("org/a")).row
    assert service.submission(row.id) == row
    files, restarted = place.files(), Service.open(place.settings)
    assert files[f"raw/tooluse1/{row.id[:2]}/{row.id}.json"] == restarted.raw(row.id) == data
    assert restarted.submission(row.id) == row
    assert not restarted.submit(data).created
    assert place.files() == files
    assert audit(restarted.table).problems == []


def test_writers_in_many_threads_and_tables_each_take_effect_once(place):
    tables = [place.table(), place.table()]
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(count, tables * 12)) == list(range(1, 25))
    assert place.table().latest().state == {"state/count.json": b"24"}


def test_a_change_that_fails_writes_nothing(place):
    table, before = place.table(), place.files()

    def change(edit):
        edit.files["half"] = b"done"
        raise KeyError

    with pytest.raises(KeyError):
        table.update("Fail", change)
    assert place.files() == before
    assert count(table) == 1


def test_a_corrupt_row_is_named_and_kept_while_the_rest_is_served(place):
    table = place.table()
    shard = f"results/tooluse1/{candidate('org/b').columns['id'][0]}.jsonl"
    first = add(table, "org/a").row
    place.edit(shard, damaged := place.files().get(shard, b"") + b'{"id": "cut of\n')
    second = add(table, "org/b").row
    snapshot = place.table().latest()
    assert snapshot.rows.keys() == {first.id, second.id}
    assert place.files()[shard].startswith(damaged)
    assert [problem.split()[0] for problem in snapshot.problems] == [shard]


def test_a_corrupt_raw_file_is_never_served_or_overwritten(place):
    table = place.table()
    bad, good = add(table, "org/a").row, add(table, "org/b").row
    place.edit(layout.raw_path(bad), b"damaged")
    for attempt in (lambda: table.raw(bad), lambda: add(table, "org/a")):
        with pytest.raises(UnavailableError, match="does not match its hash"):
            attempt()
    assert place.files()[layout.raw_path(bad)] == b"damaged"
    assert table.raw(good) == candidate("org/b").raw
    place.edit(layout.raw_path(bad), None)
    assert not add(table, "org/a").created
    assert table.raw(bad) == candidate("org/a").raw


def test_a_deleted_corpus_comes_back_with_the_next_upload(place):
    table = place.table()
    digest = add(table, "org/a").row.digest
    kept = table.corpus(digest)
    place.edit(layout.corpus_path(digest), None)
    add(table, "org/b")
    assert place.files()[layout.corpus_path(digest)] == kept


def test_a_store_upgraded_by_a_newer_version_is_no_longer_written(place):
    table = place.table()
    row = add(table, "org/a").row
    place.edit("store.json", b'{"format": 2}')
    with pytest.raises(UnavailableError, match="Upgrade"):
        count(table)
    assert list(table.latest().rows) == [row.id]
    assert "Upgrade" in table.stale


def test_on_a_space_only_a_folder_is_read_only(place, monkeypatch):
    row = add(place.table(), "org/a").row
    monkeypatch.setenv("SPACE_ID", "org/space")
    service = Service.open(place.settings)
    assert service.submission(row.id) == row
    if place.remote:
        assert add(service.table, "org/b").created
        return
    with pytest.raises(InputError, match="loses its disk") as caught:
        add(service.table, "org/b")
    assert caught.value.code == "read_only"


def test_a_row_reads_back_exactly(place):
    table = place.table()
    odd = {"text": "\ud800 я 😀 \u2028\n", "numbers": [0.1 + 0.2, 1e-320, 2**70, 1.0]}
    rows = [add(table, model).row.replace(extra=extra) for model, extra in (("org/a", odd), ("org/b", {"n": 1 / 3}))]
    table.update("Edit", lambda edit: edit.records.extend(rows))
    assert place.table().latest().rows == {row.id: row for row in rows}
