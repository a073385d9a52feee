import subprocess
import sys
import time

import pytest

from submissions.intake import admission
from submissions.ops import copying
from submissions.ops.copying import copy_store
from submissions.store import layout, open_store
from submissions.store.table import StoreTable
from submissions.trust.audit import audit
from submissions.trust.regrade import regrade_all
from tests.submissions.store.hub.helpers import LOCATION, REPO, Place, add, candidate, count
from tests.support.paths import ROOT, STORE_FIXTURES
from tooluse1.core.errors import InputError, UnavailableError

RELEASED = STORE_FIXTURES / "store-1"


@pytest.fixture
def source(tmp_path, settings, hub):
    found = Place(settings.model_copy(update={"store": str(tmp_path / "source")}), hub)
    for model in ("org/a", "org/b"):
        add(found.table(), model)
    return found


def content(files):
    return {path: data for path, data in files.items() if not path.startswith(".") and path != "README.md"}


def test_the_command_takes_a_released_store_to_the_hub_and_back(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    command = [sys.executable, "-m", "submissions", "copy", RELEASED, LOCATION, "--private"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stdout.split(". ", 1)[1]) == (
        0,
        "Submissions: 3. Requests: 4. Files: 4. Problems: none.\n",
    )
    assert hub.repo(REPO).private
    assert copy_store(open_store(LOCATION), open_store(str(tmp_path / "back"))).problems == []
    back, released = (StoreTable.open(open_store(str(folder))) for folder in (tmp_path / "back", RELEASED))
    assert (back.latest().rows, back.latest().requests) == (released.latest().rows, released.latest().requests)
    regrade_all(back)
    assert audit(back).problems == []


def test_every_file_is_copied_once_with_the_operators_card(source, place):
    source.edit("raw/tooluse1/9e/" + layout.id_of(b"no row") + ".json", b"no row")
    source.edit("LICENSE", b"Ours")
    source.edit("README.md", source.files()["README.md"] + b"Our notes.\n")
    expected = content(source.files())
    count(source.table())
    assert copy_store(source.store(), place.store()).problems == []
    assert content(files := place.files()) == expected
    assert files["README.md"].endswith(b"Our notes.\n")
    assert copy_store(source.store(), place.store()) == copying.CopyReport()
    assert place.files() == files


def test_a_backup_follows_the_source_but_keeps_what_changed_in_it(source, place):
    a, b = (candidate(model).columns["id"] for model in ("org/a", "org/b"))
    source.edit("LICENSE", b"Theirs")
    copy_store(source.store(), place.store())
    place.edit("LICENSE", b"Ours")
    own = add(place.table(), "org/c").row
    admission.withdraw(source.table(), a, "In the source")
    admission.withdraw(place.table(), b, "In the destination")
    copied = copy_store(source.store(), place.store())
    rows = place.table().latest().rows
    assert [rows[name].withdrawn for name in (a, b, own.id)] == ["In the source", "In the destination", None]
    assert (copied.rows, len(copied.kept), copied.problems, place.files()["LICENSE"]) == (1, 2, [], b"Ours")


def test_what_was_filled_in_without_an_event_is_copied_forwards_only(source, place):
    table = source.table()
    row = add(table, "org/a").row
    table.update("", lambda edit: edit.put(row.replace(replay={"state": "queued", "reason": "Waiting."})))
    copy_store(source.store(), place.store())
    later = row.replace(license="mit", replay={"state": "skipped", "reason": "Sampled."})
    table.update("", lambda edit: edit.put(later))
    assert copy_store(place.store(), source.store()).rows == 0
    assert copy_store(source.store(), place.store()).rows == 1
    assert place.table().latest().rows[row.id] == later


def test_a_copy_that_is_cut_short_leaves_no_row_without_its_file_and_resumes(source, place, monkeypatch):
    monkeypatch.setattr(copying, "_MOST_FILES", 2)
    monkeypatch.setattr(copying, "_READ_AT_ONCE", 1)
    failing, last = source.store(), source.store().paths()
    read, last = failing.read, max(path for path in last if path.startswith("raw/"))

    def read_until_the_last(path):
        if path == last:
            raise UnavailableError("store_unavailable", "Unplugged.")
        return read(path)

    failing.read = read_until_the_last
    with pytest.raises(UnavailableError):
        copy_store(failing, place.store())
    assert place.table().latest().rows == {}
    assert copy_store(source.store(), place.store()) == copying.CopyReport(files=1, rows=2)


def test_damage_on_either_side_is_reported_and_spreads_nowhere(source, place):
    a, b = (layout.raw_path(add(source.table(), model).row) for model in ("org/a", "org/b"))
    copy_store(source.store(), place.store())
    source.edit(a, b"damaged")
    place.edit(b, b"damaged")
    assert [problem.split()[0] for problem in copy_store(source.store(), place.store()).problems] == [b]
    assert (place.files()[a], place.files()[b]) == (candidate("org/a").raw, b"damaged")
    place.edit(a, None)
    assert "in the source is damaged" in copy_store(source.store(), place.store(), quick=True).problems[0]
    assert a not in place.files()


def test_a_file_that_arrives_changed_is_caught(source, place):
    target = place.store()
    read = target.read
    target.read = lambda path: read(path) and b"changed" if path.startswith("corpora/") else read(path)
    assert "reads back differently" in copy_store(source.store(), target).problems[0]


def test_a_large_copy_waits_for_the_next_hours_commits(source, settings, hub, monkeypatch):
    clock, sleep, now = [0], time.sleep, time.time
    monkeypatch.setattr(time, "time", lambda: now() + sum(clock))
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(seconds) if seconds > 60 else sleep(0))
    target = open_store(LOCATION, settings.model_copy(update={"commits_per_hour": 6}))
    assert copy_store(source.store(), target).rows == 2
    assert sum(clock) > 3000


def test_wrong_places_are_refused_before_anything_is_written(source, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/mine.txt").write_bytes(b"")
    before = sorted(tmp_path.rglob("*"))
    for origin, target in [("missing", "new"), ("source", "source"), ("source", "source/in"), ("source", "notes")]:
        with pytest.raises(InputError):
            copy_store(open_store(str(tmp_path / origin)), open_store(str(tmp_path / target)))
    assert sorted(tmp_path.rglob("*")) == before
