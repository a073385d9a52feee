"""A store in format 1, as released. Its results are scripted, and its corpus has two cases. Never regenerate it."""

import json
import shutil

import pytest

from submissions.store.layout import shard_path
from submissions.store.records import Row
from submissions.trust.audit import audit
from tests.support.paths import STORE_FIXTURES
from tests.support.stores import results_file

FIXTURE = STORE_FIXTURES / "store-1"


@pytest.fixture
def released(root, open_service):
    shutil.copytree(FIXTURE, root)
    return open_service()


def test_it_is_read_and_re_graded_against_the_corpus_that_it_kept(released):
    board = released.board()
    assert [(row.model, row.trust, row.passed, row.total) for row in board.other_digests] == [
        ("example/uploaded", "self-reported", 2, 6),
        ("example/finished", "evaluated", 1, 6),
    ]
    assert [row.withdrawn for row in board.withdrawn] == ["Sent by mistake."]
    assert [released.graded(row.id).summary.overall.passed for row in board.other_digests] == [2, 1]
    assert [queued.request.state for queued in released.requests()] == ["running", "pending", "failed", "finished"]
    assert released.health().problems == ()


def test_the_columns_are_still_the_released_ones(released):
    for row in released.table.latest().rows.values():
        stored = [json.loads(line) for line in (FIXTURE / shard_path(row)).read_bytes().splitlines()]
        assert json.loads(row.to_line()) in stored
        assert list(stored[0]) == list(Row.model_fields)


def test_it_takes_new_rows_beside_the_old(released):
    row = released.submit(results_file()).row
    found = audit(released.table)
    assert found.rows == 4
    # A later grader may disagree with the old rows' figures, and with nothing else.
    assert [problem for problem in found.problems if "the raw file" not in problem or row.id in problem] == []
