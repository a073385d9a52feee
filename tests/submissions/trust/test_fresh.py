import json
from dataclasses import asdict

import pytest

from submissions.service import Service
from submissions.trust import fresh
from submissions.trust.audit import audit
from submissions.trust.regrade import regrade_all
from tests.support.stores import settings_in
from tooluse1 import suites
from tooluse1.core.errors import InputError, UnavailableError
from tooluse1.results.schema import FORMAT
from tooluse1.suites.tooluse1.fresh.selftest import honest, memoriser

COMMIT = "a" * 40


def play(runner, suite, *, protocols=("json", "xml", "plain"), skip=0, model=None, **settings):
    reference = {"name": suite.name, "digest": suite.digest, "twins": suite.fresh_set and asdict(suite.fresh_set)}
    records = [
        {"case": case.id, "protocol": protocol, "outputs": [runner(case, protocol)]}
        for protocol in protocols
        for case in suite.corpus.cases
    ]
    results = {
        "format": FORMAT,
        "suite": reference,
        "model": {"id": "org/model", "revision": COMMIT} | (model or {}),
        "settings": {"backend": "transformers", "do_sample": False, "max_new_tokens": 256} | settings,
        "records": records[skip:],
    }
    return json.dumps(results).encode()


@pytest.fixture
def service(tmp_path):
    opened = Service.open(settings_in(tmp_path))
    yield opened
    opened.close()


def put(service, row):
    service.table.update("Change a row", lambda edit: edit.put(row))
    return row


def with_fresh(service, runner):
    row = service.submit(play(runner, suites.load())).row.replace(
        fresh=fresh.queued(suites.load(), 7) | {"request": "r"}
    )
    played = fresh.validate(row, play(runner, suites.load().fresh(7)), 7)
    service.table.update("Attach", lambda edit: edit.put(fresh.attach(service.table, edit, row, played)))
    return service.submission(row.id)


def test_a_memoriser_is_marked_and_its_raw_file_is_published(service):
    runner = memoriser(suites.load().corpus.cases)
    row = with_fresh(service, runner)
    assert row.fresh.items() >= {"state": "done", "seed": 7, "marked": True, "public_score": 1, "request": "r"}.items()
    assert row.fresh["interval"][0] < row.fresh["difference"] < row.fresh["interval"][1] < 0
    assert fresh.raw(service.table, row) == play(runner, suites.load().fresh(7))
    graded = fresh.graded(service.table, row)
    assert (graded.suite.fresh_set.seed, graded.summary.overall.score) == (7, pytest.approx(row.fresh["score"]))
    # Its figures are sound, but no worker played it.
    assert audit(service.table).problems == [
        f"{row.id}: its fresh result is not that of a finished request with its seed."
    ]


def test_an_honest_runner_is_not_marked(service):
    row = with_fresh(service, honest)
    assert row.fresh["marked"] is False
    assert "no significant drop" in row.fresh["note"]


def test_audit_finds_an_edited_result_and_regrade_restores_it(service):
    row = with_fresh(service, memoriser(suites.load().corpus.cases))
    put(service, row.replace(fresh=row.fresh | {"marked": False}))
    assert [problem for problem in audit(service.table).problems if "fresh.marked is False" in problem]
    regrade_all(service.table)
    assert service.submission(row.id).fresh == row.fresh


def test_a_damaged_fresh_file_is_reported(service, tmp_path):
    row = with_fresh(service, honest)
    (tmp_path / "store" / fresh.raw_path(row)).write_bytes(b"{}")
    assert any("does not match its hash" in problem for problem in audit(service.table).problems)
    with pytest.raises(UnavailableError):
        fresh.raw(service.table, row.replace(fresh=row.fresh | {"raw": "../../store"}))


def test_only_the_right_file_is_taken(service):
    row = service.submit(play(honest, suites.load())).row
    wrong = {
        "seed is 8": play(honest, suites.load().fresh(8)),
        "public cases": play(honest, suites.load()),
        "model is": play(honest, suites.load().fresh(7), model={"id": "org/other"}),
        "commit is": play(honest, suites.load().fresh(7), model={"revision": "b" * 40}),
        "token limit is 9": play(honest, suites.load().fresh(7), max_new_tokens=9),
        "lacks the xml": play(honest, suites.load().fresh(7), protocols=["json"]),
        "incomplete": play(honest, suites.load().fresh(7), skip=1),
    }
    for message, data in wrong.items():
        with pytest.raises(InputError, match=message):
            fresh.validate(row, data, 7)
    with pytest.raises(InputError, match="no result on fresh cases"):
        fresh.graded(service.table, row)


def test_the_fresh_cases_are_played_as_the_row_was(service):
    row = service.submit(play(honest, suites.load(), protocols=["xml"], max_new_tokens=900, thinking=True)).row
    assert " ".join(fresh.run_flags(row, 7)) == "--variant-seed 7 --protocol xml --max-new-tokens 900 --thinking"
    assert fresh.skip_reason(row) is None
    assert fresh.skip_reason(row.replace(suite="tooltalk")) == "tooltalk has no fresh cases."


def test_a_fresh_file_is_no_submission(service):
    with pytest.raises(InputError, match="--variant-seed"):
        service.submit(play(honest, suites.load().fresh(7)))
