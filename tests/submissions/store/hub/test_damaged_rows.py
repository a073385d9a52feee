"""A line can be valid JSON with the right columns, and still hold what no page could show."""

import json

import pytest

from submissions.store import layout
from tests.submissions.store.hub.helpers import add


@pytest.mark.parametrize(
    "change",
    [{"submitted_at": 1e30}, {"extra": '{"usage": 3}'}, {"extra": '{"usage": {"tokens_per_case": "a"}}'}],
    ids=str,
)
def test_it_is_left_out_named_and_kept(place, change):
    table = place.table()
    row = add(table, "org/a").row
    place.edit(layout.shard_path(row), line := json.dumps(json.loads(row.to_line()) | change).encode())
    assert table.refresh().rows == {} and "line 1 is not a valid record" in table.refresh().problems[0]
    assert add(table, "org/a").created and line in place.files()[layout.shard_path(row)]
