"""A Hub or a mirror that sends only what `huggingface_hub` itself needs."""

from dataclasses import replace

import pytest

from tests.submissions.store.hub.helpers import add, candidate, count
from tests.support.hub import Reply
from tooluse1.core.errors import UnavailableError


def headers_only_on_head(method, target, reply):
    if method == "GET" and "/resolve/" in target and reply.status == 200:
        return replace(reply, headers={})
    return reply


def bare_404s(method, target, reply):
    return Reply(404) if reply.headers.get("X-Error-Code") == "EntryNotFound" else reply


def no_folders(method, target, reply):
    if "/tree/" in target and reply.status == 200:
        return replace(reply, body=[entry for entry in reply.body if entry["type"] == "file"])
    return reply


def other_blob_ids(method, target, reply):
    if "/tree/" in target and reply.status == 200:
        return replace(reply, body=[entry | {"oid": entry["oid"][::-1]} for entry in reply.body])
    return headers_only_on_head(method, target, reply)


def answering(hub, change):
    answer = hub.answer
    hub.answer = lambda method, target, *rest: change(method, target, answer(method, target, *rest))


@pytest.mark.parametrize("change", [headers_only_on_head, bare_404s, no_folders, other_blob_ids])
def test_two_writers_lose_nothing(open_table, hub, change):
    answering(hub, change)
    first, second = open_table(), open_table()
    rows = [add(first, "org/a").row, add(second, "org/b").row]
    assert [count(first), count(second)] == [1, 2]
    table = open_table()
    assert table.latest().rows == {row.id: row for row in rows}
    assert table.raw(rows[0]) == candidate("org/a").raw


@pytest.mark.parametrize("fault", [404, b"<html>A proxy's page</html>"])
def test_a_file_that_is_there_is_never_taken_for_absent_or_for_a_proxys_page(open_table, hub, fault):
    table = open_table()
    row = add(table, "org/a").row
    hub.faults["/resolve/"] = fault
    with pytest.raises(UnavailableError) as caught:
        table.raw(row)
    assert caught.value.code in ("hub_refused", "hub_unreachable")
