"""A store as corpus 1.0.0 and grader 1.0.0 wrote it, with scripted results. Never regenerate it.

One row answers every capability and clarification case with "Done! I've taken care of that, which was easy.", on the
public cases and on fresh ones. The other is right throughout, and once asks in words that 1.0.0 did not list.
"""

import shutil

import pytest

from submissions.trust.audit import audit
from submissions.trust.regrade import recheck, regrade_all
from tests.support.paths import STORE_FIXTURES
from tooluse1 import suites

BOASTFUL, HONEST = "7a0bfc9e6effba49", "d37afb9a7e9dac68"


@pytest.fixture
def released(root, open_service):
    shutil.unpack_archive(STORE_FIXTURES / "store-corpus-1.0.0.zip", root)
    return open_service()


def test_its_rows_keep_their_places_until_they_are_re_graded(released):
    assert [(ranked.row.id, ranked.row.passed) for ranked in released.board().ranked()] == [
        (BOASTFUL, 564),
        (HONEST, 561),
    ]
    assert recheck(released.table, released.submission(BOASTFUL)).passed == 564 - 75


def test_every_row_carries_over_with_its_flipped_cases_and_audits_clean(released):
    suite = suites.load()
    done = regrade_all(released.table)
    assert (done.problems, dict(done.counts)) == ([], {"regraded": 2, "carried": 2, "flipped": 78})

    honest, boastful = (ranked.row for ranked in released.board().ranked())
    assert {(row.digest, row.grader_version) for row in (honest, boastful)} == {(suite.digest, suite.grader_version)}
    assert (honest.passed, boastful.passed, boastful.fresh["score"]) == (564, 489, pytest.approx(489 / 564))
    assert honest.history[-1].details["flipped"] == [
        {"case": "ru-clarification-04", "protocol": protocol, "passed": True, "from": "wrong_answer", "to": "pass"}
        for protocol in suite.protocols
    ]
    lost = {flip["case"] for flip in boastful.history[-1].details["flipped"]}
    assert lost == {case.id for case in suite.corpus.cases if case.kind == "capability" or "clarif" in case.id}
    assert audit(released.table).problems == []
    assert not regrade_all(released.table).counts
