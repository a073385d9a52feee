"""The Hub store's own troubles: faults, lost replies, outages, tokens and large files."""

import logging
import threading
import traceback

import pytest
from huggingface_hub import constants

from benchmarks.store_data import fill
from submissions.store import layout
from submissions.store.hub_client import HubRetryPolicy
from tests.submissions.store.hub.helpers import REPO, add, candidate, count
from tests.support.hub import Reply
from tests.support.stores import wait_for
from tooluse1.core.errors import InputError, UnavailableError


@pytest.mark.parametrize("part", ["/commit/", "/preupload/", "/tree/", "/resolve/", "/api/datasets/"])
def test_passing_faults_are_retried_on_every_route(open_table, hub, part):
    table = open_table()
    count(open_table())
    hub.fail_next(part, 429, 500, "drop", b"<html>A proxy's page</html>", 503)
    assert count(table) == 2
    assert len(hub.injected) == 5
    assert hub.repo(REPO).files()["state/count.json"] == b"2"


@pytest.mark.parametrize(
    "faults", [[412, 409], ["lost"], ["lost-502"], ["drop", 412], [502, "lost"], [429, 412, "lost"]], ids=str
)
def test_a_change_takes_effect_once_whatever_becomes_of_its_reply(open_table, hub, faults):
    table = open_table()
    hub.fail_next("/commit/", *faults)
    assert count(table) == 1
    assert table.latest().state == {"state/count.json": b"1"}
    assert len(hub.repo(REPO).log) == 3


@pytest.mark.parametrize("landed", [True, False])
def test_a_lost_reply_is_settled_though_another_writer_has_moved_on(open_table, hub, landed):
    table, other = open_table(), open_table()
    answer = hub.answer

    def lose_the_reply(method, target, *rest):
        if "/commit/" not in target:
            return answer(method, target, *rest)
        hub.answer = answer
        if landed:
            answer(method, target, *rest)
        count(other)
        return None

    hub.answer = lose_the_reply
    assert count(table) == (1 if landed else 2)
    assert hub.repo(REPO).files()["state/count.json"] == b"2"


def test_while_the_hub_is_down_the_board_is_stale_and_writes_are_refused(open_table, hub):
    table = open_table()
    row = add(table, "org/a").row
    hub.faults["/"] = 503
    for model in ("org/a", "org/b"):
        with pytest.raises(UnavailableError, match="HTTP 503"):
            add(table, model)
    assert list(table.latest().rows) == [row.id]
    assert "HTTP 503" in table.stale
    hub.faults.clear()
    wait_for(lambda: table.latest(max_age=0) and table.stale is None)
    assert add(table, "org/b").created


def test_a_commit_that_may_have_landed_says_so(open_table, hub):
    table = open_table()
    hub.faults["/commit/"] = 502
    with pytest.raises(UnavailableError, match="may or may not have been stored"):
        add(table, "org/a")
    assert table.latest().rows == {}


@pytest.mark.parametrize("part", ["/commit/", "/preupload/", "/tree/", "/resolve/", "/api/datasets/"])
def test_every_call_times_out(open_table, hub, part):
    table = open_table()
    count(open_table())
    setattr(table.store, {"/resolve/": "_reading"}.get(part, "_listing"), HubRetryPolicy(0.1))
    table.store._writing = HubRetryPolicy(0.1)
    hub.faults[part] = "hang"
    with pytest.raises(UnavailableError, match="Timeout"):
        count(table)


def test_a_long_rate_limit_is_passed_on_and_obeyed(open_table, hub):
    table = open_table()
    hub.retry_after = 900
    hub.fail_next("/preupload/", 429)
    for _ in range(2):
        with pytest.raises(UnavailableError, match="429") as caught:
            count(table)
        assert 600 < caught.value.retry_after <= 900
    assert "/preupload/" in [path for method, path in hub.calls if method == "POST"][-1]
    assert table.stale is None


def test_readers_are_served_from_memory_and_never_queue_behind_the_hub(open_table, hub):
    table = open_table(poll_seconds=3600)
    row = add(table, "org/a").row
    count(open_table())
    hub.calls.clear()
    assert list(table.latest().rows) == [row.id]
    assert hub.calls == []
    released = threading.Event()
    hub.route("GET", f"/api/datasets/{REPO}", lambda call: released.wait(120) and Reply(200, info))
    info = {"id": REPO, "sha": hub.repo(REPO).refs["main"]}
    assert [table.latest(max_age=0).state for _ in range(3)] == [{}] * 3
    released.set()
    wait_for(lambda: table.latest().state)


def test_a_cold_start_reads_each_shard_once_at_one_revision_and_no_raw_file(open_table, hub):
    first = open_table()
    fill(first, 40)
    add(first, "org/a")
    hub.page_size = 3
    hub.calls.clear()
    table = open_table()
    assert table.latest().rows == first.latest().rows
    fetched = [path.split("/resolve/")[1] for _, path in hub.calls if "/results/" in path]
    assert sorted(fetched) == [f"{table.latest().revision}/{path}" for path in table.latest().shards]
    assert not any("raw" in path for _, path in hub.calls)

    row = add(first, "org/b").row
    hub.calls.clear()
    assert row.id in table.refresh().rows
    assert [path.rsplit("/", 1)[1] for _, path in hub.calls if "/resolve/" in path] == [f"{row.id[0]}.jsonl"]


def test_large_files_go_through_lfs(open_table, hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    hub.lfs_bytes = 1000
    table = open_table()
    hub.fail_next("/commit/", 502)
    rows = [add(table, "org/a").row, add(open_table(), "org/b").row]
    assert hub.repo(REPO).log[-1].tree.find(layout.shard_path(rows[1])).lfs
    assert [table.raw(table.refresh().row(row.id)) for row in rows] == [candidate(row.model).raw for row in rows]


def test_a_repo_made_on_the_website_keeps_its_card(open_table, hub):
    hub.add_repo(REPO).commit({"README.md": b"---\nlicense: mit\n---\nOurs.\n"})
    add(open_table(), "org/a")
    card = hub.repo(REPO).files()["README.md"]
    assert b"license: mit" in card and b"config_name: tooluse1" in card and card.endswith(b"Ours.\n")


def test_a_write_that_gitignore_would_halve_is_refused(open_table, hub):
    table = open_table()
    hub.repo(REPO).commit({".gitignore": b"raw/"})
    with pytest.raises(UnavailableError, match="gitignore"):
        add(table, "org/a")
    assert table.refresh().rows == {}


def test_a_card_that_the_hub_rejects_is_named(open_table, hub):
    table = open_table()
    hub.route("POST", "/api/validate-yaml", lambda call: Reply(400, {"errors": [{"message": "Bad license"}]}))
    with pytest.raises(UnavailableError, match=r"metadata in README\.md"):
        add(table, "org/a")


def test_a_deleted_repo_is_not_taken_for_an_empty_one(open_table, hub):
    table = open_table()
    row = add(table, "org/a").row
    hub.hosted.clear()
    for attempt in (lambda: add(table, "org/b"), lambda: table.raw(row)):
        with pytest.raises(UnavailableError, match="is gone"):
            attempt()
    assert (list(table.latest().rows), hub.hosted) == ([row.id], {})


def test_a_repo_that_cannot_be_created_names_the_token(open_table, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", hub.add_user("stranger"))
    with pytest.raises(InputError, match="set HF_TOKEN to a token that may write to org"):
        open_table()


@pytest.mark.parametrize("token", ["read-only", "hf_revokedSecret", "hf_Secret\0broken", "hf_Secreté"])
def test_a_bad_token_is_named_and_never_shown(open_table, hub, monkeypatch, caplog, token):
    table = open_table()
    token = table.store.api.token = hub.add_user("stranger") if token == "read-only" else token
    with caplog.at_level(logging.INFO), pytest.raises(UnavailableError, match="HF_TOKEN") as caught:
        count(table)
    assert token[3:9] not in "".join(traceback.format_exception(caught.value)) + caplog.text
