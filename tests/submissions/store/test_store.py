import errno
import hashlib
import json
import os
import subprocess
import sys

import pytest

from submissions.intake import admission
from submissions.settings import ServiceSettings
from submissions.store import folder, open_store
from submissions.store.base import CommitConflict
from submissions.store.layout import id_of
from submissions.store.records import BUNDLED
from submissions.trust.audit import audit
from tests.support.paths import ROOT
from tests.support.stores import results_file
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.suites.tooluse1 import data as corpus


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def in_shard(digit, data):
    while id_of(data)[0] != digit:
        data += b" "
    return data


class Killed(BaseException):
    """Nothing catches it, so nothing tidies up."""


def fail_at_sync(patch, number, error):
    calls = iter(range(10**6))

    def fsync(_):
        if next(calls) == number:
            raise error

    patch.setattr(folder.os, "fsync", fsync)


def test_layout(service, root):
    data = results_file(right=3)
    row = service.submit(data).row
    assert row.id == hashlib.sha256(data).hexdigest()[:16]
    files = contents(root)
    files.pop(".lock", None)
    assert json.loads(files.pop("store.json")) == {"format": 1}
    assert files.pop(f"raw/tooluse1/{row.id[:2]}/{row.id}.json") == data
    assert files.pop(f"corpora/{row.digest[7:]}.jsonl") == corpus.load().raw
    line = json.loads(files.pop(f"results/tooluse1/{row.id[0]}.jsonl"))
    assert not any(isinstance(value, dict | list) for value in line.values())
    assert list(files) == ["README.md"]


def test_datasets_reads_mixed_rows_and_sees_later_ones(service, root, tmp_path):
    import datasets

    def load():
        return datasets.load_dataset(str(root), "tooluse1", split="train", cache_dir=str(tmp_path / "cache"))

    service.submit(in_shard("0", results_file()))
    assert load()["claimed_score"] == [None]
    odd = results_file("модель \ud800", revision="2026-01-02", protocols=["xml"], summary={"score": 1})
    row = service.submit(in_shard("f", odd)).row
    admission.withdraw(service.table, row.id, "Sent by mistake")
    assert load()["withdrawn"] == [None, "Sent by mistake"]
    assert audit(service.table).problems == []


def test_datasets_reads_a_suite_while_the_default_one_is_empty(service, open_service, tmp_path):
    import datasets

    row = service.submit(results_file()).row.replace(suite="tooltalk")
    other = open_service(store=str(tmp_path / "other"))
    other.table.update("", lambda edit: edit.put(row))
    loaded = datasets.load_dataset(other.settings.store, "tooltalk", split="train", cache_dir=str(tmp_path / "cache"))
    assert loaded["id"] == [row.id]


def test_an_operators_additions_to_the_card_are_kept(service, root):
    card = root / "README.md"
    card.write_bytes(card.read_bytes().replace(b"---\n", b"---\nlicense: mit\n", 1) + b"Our notes.\n")
    service.submit(results_file())
    assert b"license: mit" in card.read_bytes()
    assert card.read_bytes().endswith(b"Our notes.\n")


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("notes.txt", "mine", "not_a_store"),
        ("store.json", '{"format": 2}', "newer_format"),
        ("store.json", "[", "not_a_store"),
    ],
)
def test_other_folders_are_refused_untouched(open_service, root, name, text, code):
    root.mkdir()
    (root / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as caught:
        open_service()
    assert caught.value.code == code
    assert [path.name for path in root.iterdir()] == [name]


def test_a_stale_parent_conflicts_even_after_an_equal_write(root):
    store = open_store(str(root))
    store.commit({"requests/0.jsonl": b"a"}, store.head().revision, "")
    parent = store.head().revision
    for data in (b"b", b"a"):
        store.commit({"requests/0.jsonl": data}, store.head().revision, "")
    with pytest.raises(CommitConflict):
        store.commit({"requests/0.jsonl": b"c"}, parent, "")
    assert store.read("requests/0.jsonl") == b"a"


@pytest.mark.skipif(os.name == "nt", reason="folders are not synced there")
def test_a_crash_at_any_step_leaves_all_of_a_commit_or_none(tmp_path):
    new, outcomes = {"raw/a/b.json": b"new", "results/s/0.jsonl": b"new", "requests/0.jsonl": b"new"}, set()
    for step in range(16):
        store = open_store(str(tmp_path / str(step)))
        store.commit({"requests/0.jsonl": b"old"}, store.head().revision, "")
        with pytest.MonkeyPatch.context() as patch:
            fail_at_sync(patch, step, Killed())
            try:
                store.commit(new, store.head().revision, "")
            except Killed:
                store.head()
                outcomes.add(tuple(store.read(path) for path in new))
        store.commit({"requests/1.jsonl": b"later"}, store.head().revision, "")
    assert outcomes == {(None, None, b"old"), (b"new", b"new", b"new")}


def test_a_full_disk_is_a_clear_error_and_loses_nothing(service, root):
    first = service.submit(results_file()).row
    before = contents(root)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(UnavailableError, match="No space left"):
        fail_at_sync(patch, 2, OSError(errno.ENOSPC, "No space left on device"))
        service.submit(results_file("org/second"))
    assert contents(root) == before
    assert service.submission(first.id) == first
    assert service.submit(results_file("org/second")).created


def test_processes_that_create_and_write_at_once_lose_nothing(open_service, root):
    script = """
import sys
from submissions.intake import admission
from submissions.store import open_store
from submissions.store.table import StoreTable
from submissions.settings import Settings
from tests.support.stores import results_file
table = StoreTable.open(open_store(sys.argv[1]))
files = [results_file(f"org/{sys.argv[2]}{n}", protocols=["json"]) for n in range(6)] + [results_file()]
print(sum(admission.upload(table, Settings(), data, "someone").created for data in files))
"""
    checkout = ROOT
    writers = [
        subprocess.Popen([sys.executable, "-c", script, root, n], stdout=subprocess.PIPE, cwd=checkout) for n in "abc"
    ]
    assert sum(int(writer.communicate()[0]) for writer in writers) == 19
    assert len(open_service().table.latest().rows) == 19


@pytest.mark.parametrize("junk", [b'{"id": "cut of', b"\xff\xfe", b"[1]", b"{}"])
def test_a_corrupt_row_is_reported_and_kept_while_the_rest_is_served(service, root, junk):
    first = service.submit(in_shard("a", results_file("org/a"))).row
    shard = root / "results/tooluse1/a.jsonl"
    shard.write_bytes(shard.read_bytes() + junk)
    second = service.submit(in_shard("a", results_file("org/b"))).row
    assert {place.row.id for place in service.board().ranked()} == {first.id, second.id}
    assert shard.read_bytes().split(b"\n")[1] == junk
    assert "a.jsonl line 2" in service.health().problems[0]


def test_a_corrupt_raw_file_is_never_served_or_overwritten(service, root):
    row = service.submit(data := results_file()).row
    path = root / f"raw/tooluse1/{row.id[:2]}/{row.id}.json"
    path.write_bytes(b"damaged")
    for attempt in (lambda: service.raw(row.id), lambda: service.submit(data)):
        with pytest.raises(UnavailableError, match="does not match its hash"):
            attempt()
    assert path.read_bytes() == b"damaged"
    assert len(service.board().ranked()) == 1
    path.unlink()
    assert not service.submit(data).created
    assert service.raw(row.id) == data


def test_the_last_board_stays_up_when_the_store_goes(service, root):
    service.submit(results_file())
    board = service.board()
    root.rename(root.with_name("elsewhere"))
    assert service.board() is board
    assert not service.health().store_reachable
    with pytest.raises(UnavailableError):
        service.submit(results_file("org/second"))


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    (tmp_path / "data/results").mkdir(parents=True)
    for name, data in {"a": results_file("org/a"), "b": b"{}", "c": results_file("org/c")}.items():
        (tmp_path / f"data/results/{name}.json").write_bytes(data)
    monkeypatch.setattr(admission, "data_dir", lambda: tmp_path / "data")


def test_interrupted_seeding_is_finished_by_the_next_start(open_service, bundle, root):
    real = admission.upload

    def upload_then_die(*arguments):
        real(*arguments)
        raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(admission, "upload", upload_then_die)
        open_service(seed_results=True)
    rows = [place.row for place in open_service(seed_results=True).board().ranked()]
    assert [(r.model, r.trust, r.submitter) for r in rows] == [
        (m, "self-reported", BUNDLED) for m in ("org/a", "org/c")
    ]
    assert not (root / ".seeding").exists()


def test_only_a_new_store_is_seeded(open_service, bundle):
    open_service(seed_results=False)
    assert open_service(seed_results=True).board().ranked() == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("POLL_SECONDS", "soon"), ("POLL_SECONDS", "0"), ("JOB_HOURS", "nan"), ("SEED_RESULTS", "2"), ("EXECUTOR", "gpu")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"TOOLUSE1_{name}='{value}'"):
        ServiceSettings.from_env({f"TOOLUSE1_{name}": value})


def test_settings_come_from_the_environment():
    settings = ServiceSettings.from_env(
        {"TOOLUSE1_SEED_RESULTS": "0", "TOOLUSE1_MAX_FILE_MB": "0.5", "TOOLUSE1_EXECUTOR": ""}
    )
    assert (settings.seed_results, settings.limits.max_bytes, settings.executor) == (False, 2**19, "local")


@pytest.mark.parametrize(
    "location",
    [
        "s3://bucket",
        "hf://org/name",
        "hf://datasets/name",
        "hf:/datasets/a/b",
        "hf://datasets/a/../b",
        "https://u:pw@x",
    ],
)
def test_other_addresses_are_refused_without_being_quoted(location):
    with pytest.raises(InputError, match="hf://datasets/ORG/NAME") as caught:
        open_store(location)
    assert "pw" not in caught.value.message
