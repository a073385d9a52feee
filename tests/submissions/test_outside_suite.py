"""A suite from another package gets the store, the queue and re-grading, as the built-in ones do."""

import datasets
import pytest

from submissions.store import layout
from submissions.trust.audit import audit
from submissions.trust.followups import FollowUpPlanner
from submissions.trust.regrade import regrade_all
from tests.support.jobs import Scripted, ask, drain
from tests.support.outside_suite import SUMS, Bare, Versioned, answers, install
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError


@pytest.fixture
def suite(request):
    return install(getattr(request, "param", Versioned), request)


def adder(suite):
    def run(request, *_):
        played = suite.fresh(request.seed) if request.kind == "fresh" else suite
        return answers(played, request.model, request.revision, dtype="float32")

    return Scripted(run)


@pytest.mark.parametrize(("suite", "fresh_state"), [(Bare, None), (Versioned, "done")], indirect=["suite"])
def test_a_request_is_evaluated_followed_up_and_in_the_dataset(suite, fresh_state, service, hub, root, tmp_path):
    ask(service, hub, "adder", suite=suite.name)
    [done] = drain(service, adder(suite))
    FollowUpPlanner(service.settings, service.table).plan(at_once=True)
    drain(service, adder(suite))
    row = service.submission(done.submission)
    assert (row.trust, row.passed, row.fresh.get("state")) == ("evaluated", 2, fresh_state)
    assert (row.fresh.get("version"), row.fresh.get("score")) == (("f1", 1.0) if fresh_state else (None, None))
    assert (root / layout.corpus_path(suite.digest)).exists() == (suite.snapshot() is not None)
    loaded = datasets.load_dataset(str(root), suite.name, split="train", cache_dir=str(tmp_path / "datasets"))
    assert list(loaded["id"]) == [row.id]
    assert audit(service.table).problems == []


def test_rows_carry_over_to_a_corrected_label(suite, service):
    row = service.submit(answers(suite)).row
    suites.register(corrected := Versioned(SUMS | {"two": ["2+2", "4"]}, "2"))
    assert service.board(suite.name).awaiting_regrade == (row,)
    late = service.submit(answers(suite, "org/late")).row
    assert (late.digest, late.passed) == (corrected.digest, 3)
    assert regrade_all(service.table).counts == {"regraded": 1, "carried": 1, "flipped": 1}
    assert audit(service.table).problems == []


def test_a_row_for_other_prompts_is_graded_with_the_cases_that_the_store_kept(suite, service, root):
    row = service.submit(answers(suite)).row
    suites.register(Versioned(SUMS | {"two": ["2+3", "5"]}, "2"))
    assert service.board(suite.name).other_digests == (row,)
    assert (service.graded(row.id).suite.version, service.recheck(row.id).agrees) == ("1", True)
    (root / layout.corpus_path(row.digest)).unlink()
    assert any(problem.startswith("corpora/") for problem in audit(service.table).problems)


@pytest.mark.parametrize("suite", [Bare], indirect=True)
def test_without_versions_an_old_row_is_listed_and_left_as_it_is(suite, service):
    row = service.submit(answers(suite)).row
    suites.register(Bare(SUMS | {"two": ["2+2", "4"]}, "2"))
    assert service.board(suite.name).other_digests == (row,)
    with pytest.raises(InputError, match="only 2 is installed"):
        service.graded(row.id)
    done = regrade_all(service.table)
    assert (len(done.notes), done.problems, service.submission(row.id)) == (1, [], row)


def test_a_snapshot_that_does_not_give_the_digest_is_never_stored(suite, service, monkeypatch):
    monkeypatch.setattr(suite, "snapshot", lambda: b"other cases")
    with pytest.raises(UnavailableError, match="not the SHA-256 of its snapshot"):
        service.submit(answers(suite))
    assert not service.rows()
