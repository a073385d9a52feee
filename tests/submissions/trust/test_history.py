"""Rows through a change of grader, a corrected label and a changed prompt. The shipped corpus is never touched."""

import json
import shutil

import pytest

from submissions.intake import admission
from submissions.intake.usage import usage
from submissions.intake.versions import compare_rows
from submissions.store import layout
from submissions.store.records import Request, Row
from submissions.trust import regrade, replays
from submissions.trust.audit import audit
from submissions.trust.regrade import recheck, regrade_all
from tests.submissions.trust.test_fresh import with_fresh
from tests.support.paths import STORE_FIXTURES
from tests.support.results import corpus_rows, make_results, results_bytes
from tooluse1 import suites
from tooluse1.core.episodes import Verdict
from tooluse1.core.errors import InputError
from tooluse1.results.grading import grade_results
from tooluse1.results.reading import read_results
from tooluse1.suites.tooluse1 import data as corpus
from tooluse1.suites.tooluse1 import releases
from tooluse1.suites.tooluse1.fresh.selftest import honest
from tooluse1.suites.tooluse1.suite import ToolUse1

CASE = next(row["id"] for row in corpus_rows() if row["category"] == "get_weather")
RELABEL = {"expect": {"tool": "get_weather", "arguments": {"city": "Atlantis"}}}
FIXTURES = STORE_FIXTURES
COMMIT = "c" * 40


def changed(version="1.0.1", **changes):
    rows = [row | changes if row["id"] == CASE else row for row in corpus_rows()]
    raw = "".join(json.dumps(row) + "\n" for row in rows).encode()
    return ToolUse1(corpus.Corpus(corpus.parse_cases(raw), corpus.digest_of(raw), version, raw))


class Harsher(ToolUse1):
    grader_version = "2"

    def play(self, case_id, protocol, options):
        verdict = yield from super().play(case_id, protocol, options)
        return Verdict(False, "no_call", "", verdict.details) if (case_id, protocol) == (CASE, "xml") else verdict


@pytest.fixture
def upgrade(monkeypatch, open_service):
    """Install another ToolUse.1, and open the store again as a new process would."""

    def install(suite):
        monkeypatch.setitem(suites._registered, "tooluse1", suite)
        return open_service()

    return install


def job(row, kind):
    weights = {"model": row.model, "revision": COMMIT, "dtype": "auto", "files": [], "submitter": "ann"}
    done = {"state": "finished", "submission": row.id, "submitted_at": 1.0, "queued_at": 1.0}
    return Request(id=row.id, kind=kind, suite=row.suite, digest=row.digest, **weights, **done)


def put(service, *records):
    service.table.update("Put", lambda edit: [edit.put(record) for record in records])


def replayed(service, row, **changes):
    evidence = {"verdict": "match", "reason": "", "uploaded_user_turns": False, "model": row.model, "revision": COMMIT}
    row = replays.attach(row, job(row, "replay"), evidence | changes)
    put(service, row, job(row, "replay"))
    return row


def test_a_new_grade_is_kept_beside_the_old_and_repeating_changes_nothing(service, upgrade):
    before = service.submit(results_bytes()).row
    service.submit(results_bytes("org/json", protocols=["json"]))
    assert recheck(service.table, before).agrees
    service = upgrade(Harsher())
    revision = service.table.refresh().revision
    flipped = [{"case": CASE, "protocol": "xml", "passed": False, "from": "pass", "to": "no_call"}]
    found = recheck(service.table, before)
    assert (found.agrees, found.passed, found.flipped) == (False, 563, flipped)
    assert service.table.refresh().revision == revision
    assert any("submissions regrade" in problem for problem in audit(service.table).problems)

    assert regrade_all(service.table).counts == {"regraded": 2, "flipped": 1}
    row = service.submission(before.id)
    event = row.history[-1]
    assert (row.passed, row.grader_version, event.kind, event.details["flipped"]) == (563, "2", "regraded", flipped)
    assert all(getattr(before, name) == value for name, value in event.details["from"].items())
    assert event.details["from"].keys() >= {"digest", "grader_version", "score", "passed", "reasons"}
    assert (row.submitted_at, row.history[:-1]) == (before.submitted_at, before.history)
    assert audit(service.table).problems == []
    revision = service.table.refresh().revision
    assert not regrade_all(service.table).counts
    assert service.table.refresh().revision == revision


def test_one_bad_file_does_not_stop_the_rest_and_commits_are_few(service, upgrade, root, monkeypatch):
    rows = [service.submit(results_bytes(f"org/{number}")).row for number in range(6)]
    (root / layout.raw_path(rows[0])).write_bytes(b"torn")
    (root / layout.raw_path(rows[1])).unlink()
    put(service, rows[2].replace(reasons="damaged"))
    service, commits = upgrade(Harsher()), []
    commit = service.table.store.commit
    monkeypatch.setattr(service.table.store, "commit", lambda *args: commits.append(args) or commit(*args))
    monkeypatch.setattr(regrade, "ROWS_PER_COMMIT", 3)
    done = regrade_all(service.table)
    assert sorted(problem[:16] for problem in done.problems) == sorted(row.id for row in rows[:2])
    assert [service.submission(row.id).passed for row in rows] == [564, 564, 563, 563, 563, 563]
    assert len(commits) == 2


def test_what_happens_to_a_row_during_a_regrade_is_kept(service, upgrade, open_service, monkeypatch):
    row = service.submit(results_bytes()).row
    service, other = upgrade(Harsher()), open_service()
    update = service.table.update

    def late(*args, **kwargs):
        regrade_all(other.table)
        put(other, (held := other.submission(row.id)).replace(license="mit", extra=held.extra | {"hub": "found"}))
        admission.withdraw(other.table, row.id, "Meanwhile")
        return update(*args, **kwargs)

    def later(*args, **kwargs):
        admission.withdraw(other.table, row.id, "Again")
        return update(*args, **kwargs)

    monkeypatch.setattr(service.table, "update", late)
    assert not regrade_all(service.table).counts
    upgrade(changed(**RELABEL))
    monkeypatch.setattr(service.table, "update", later)
    assert regrade_all(service.table).counts["carried"] == 1
    row = service.submission(row.id)
    assert (row.withdrawn, row.license, row.extra["hub"], row.passed) == ("Again", "mit", "found", 561)
    assert [event.kind for event in row.history] == ["submitted", "regraded", "withdrawn", "withdrawn", "regraded"]


@pytest.mark.parametrize("released", [True, False])
def test_a_corrected_label_never_empties_the_board(service, upgrade, monkeypatch, released):
    if not released:
        monkeypatch.setattr(releases, "RELEASES", {})
    checked = replayed(service, service.submit(results_bytes("org/checked")).row)
    plain, earlier = service.submit(results_bytes("org/plain", wrong=1.0)).row, results_bytes("org/late")
    earlier = earlier[:-1] + b', "summary": {"score": 1.0}}'
    service = upgrade(suite := changed(**RELABEL))
    board = service.board()
    assert [place.row for place in board.ranked()] == list(board.awaiting_regrade) == [checked, plain]
    late = service.submit(earlier).row
    assert (late.digest, late.passed, service.raw(late.id)) == (suite.digest, 561, earlier)
    assert late.claimed_score is None
    assert service.graded(checked.id).summary.overall.passed == 564
    with pytest.raises(InputError, match="once the operator has re-graded"):
        compare_rows(service.table, checked, late)
    assert audit(service.table).problems == []

    assert regrade_all(service.table).counts == {"regraded": 2, "carried": 2, "flipped": 3}
    board, row = service.board(), service.submission(checked.id)
    assert (len(board.ranked()), board.awaiting_regrade, board.versions) == (3, (), ())
    assert (row.digest, row.suite_version, row.trust, row.replay) == (suite.digest, "1.0.1", "replayed", checked.replay)
    assert row.passed == service.graded(row.id).summary.overall.passed == 561
    assert [flip["case"] for flip in row.history[-1].details["flipped"]] == [CASE] * 3
    assert compare_rows(service.table, row, late).cases == []
    assert audit(service.table).problems == []

    # Once the prompts do change, the carried rows are read with the corpus that they were carried to.
    service = upgrade(changed("2.0.0", user="Something else"))
    assert [place.row.passed for place in service.board("tooluse1", suite.digest).ranked()] == [561, 561, 0]
    assert audit(service.table).problems == []


def test_a_fresh_result_on_the_hub_is_measured_against_the_corrected_grade(open_service, upgrade, hub):
    service = open_service(store="hf://datasets/org/results")
    before = with_fresh(service, honest)
    upgrade(changed(**RELABEL))
    commits = len(hub.repo("org/results").log)
    assert regrade_all(service.table).problems == []
    assert len(hub.repo("org/results").log) == commits + 1
    row = service.submission(before.id)
    assert row.fresh["public_score"] == pytest.approx(row.score)
    assert row.score < before.score
    assert (row.fresh["score"], row.history[-1].details["fresh_from"]) == (before.fresh["score"], before.fresh)
    # The figures are sound. Only the job is missing, since the test attached the result itself.
    assert audit(service.table).problems == [
        f"{row.id}: its fresh result is not that of a finished request with its seed."
    ]


def test_a_file_for_a_released_version_grades_without_a_store_only_if_the_prompts_stand():
    results = read_results(results_bytes()).results
    assert grade_results(results, changed(**RELABEL)).summary.overall.passed == 561
    with pytest.raises(InputError, match="another version"):
        grade_results(results, changed(user="Something else"))


@pytest.mark.parametrize("change", ["utterance", "template"])
def test_other_prompts_get_a_board_of_their_own(service, upgrade, monkeypatch, change):
    first, second = (service.submit(results_bytes(f"org/{wrong}", wrong=wrong)).row for wrong in (0.0, 0.5))
    earlier = results_bytes("org/late")
    if change == "template":
        monkeypatch.setattr(releases, "fingerprint", lambda cases: "sha256:reworded")
    service = upgrade(changed(**({"user": "Something else"} if change == "utterance" else RELABEL)))
    assert not regrade_all(service.table).counts
    (version,) = service.board().versions
    assert (service.board().ranked(), version.digest, version.version, version.rows) == ([], first.digest, "1.1.0", 2)
    assert [place.row for place in service.board("tooluse1", first.digest).ranked()] == [first, second]
    assert compare_rows(service.table, first, second).verdict == "worse"
    with pytest.raises(InputError, match="another version"):
        service.submit(earlier)
    with pytest.raises(InputError, match="No result"):
        service.board("tooluse1", "../store.json")


def test_the_released_store_regrades_and_gains_usage(root, open_service):
    shutil.copytree(FIXTURES / "store-1", root)
    table = open_service().table
    assert regrade_all(table).problems == []
    assert all("usage" in row.extra for row in table.refresh().rows.values())
    assert audit(table).problems == []


def test_a_regraded_row_is_still_stored_as_it_first_was(service, upgrade):
    stored = Row.from_line((FIXTURES / "regraded-1.jsonl").read_bytes())
    row = service.submit(results_bytes()).row
    regrade_all(upgrade(changed(**RELABEL)).table)
    row = service.submission(row.id)
    then, now = stored.history[-1].details, row.history[-1].details
    assert all(then[part].keys() <= now[part].keys() for part in ("from", "to"))
    assert (then["flipped"][0].keys(), stored.extra["usage"].keys()) == (
        now["flipped"][0].keys(),
        row.extra["usage"].keys(),
    )
    assert (
        regrade.flips(stored.replace(reasons=then["from"]["reasons"]), suites.load(), stored.reasons) == then["flipped"]
    )


def test_attempts_are_the_files_that_compete_for_an_entry(service):
    rows = [service.submit(results_bytes("org/same", wrong=wrong)).row for wrong in (0.1, 0.5, 0.3)]
    alone = service.submit(results_bytes("org/other", wrong=0.9)).row
    withdrawn = admission.withdraw(service.table, rows[1].id, "Sent twice")
    board = service.board()
    assert [(place.row, place.attempts) for place in board.ranked()] == [(rows[2], 2), (alone, 1)]
    assert (board.attempts(rows[0]), board.attempts(withdrawn)) == ((rows[0], rows[2]), (withdrawn,))


def test_audit_wants_the_evidence_for_each_trust_label(service):
    def row(name):
        return service.submit(results_bytes(f"org/{name}", protocols=["json"])).row

    replayed(service, row("sound"))
    replayed(service, row("rollout"), uploaded_user_turns=True)
    forged = [
        replayed(service, row("inconclusive"), verdict="inconclusive").replace(trust="replayed"),
        replayed(service, row("turns"), uploaded_user_turns=True).replace(trust="replayed"),
        replayed(service, row("accused")).replace(trust="disputed"),
        (hushed := replayed(service, row("hushed"))).replace(
            trust="self-reported", replay=hushed.replay | {"verdict": "mismatch"}
        ),
        replayed(service, row("elsewhere"), revision="d" * 40),
        row("borrowed").replace(trust="replayed", replay=hushed.replay | {"model": "org/borrowed"}),
        (promoted := replayed(service, row("promoted"))).replace(trust="evaluated", request=promoted.id),
        row("queued").replace(trust="replayed", replay={"state": "queued"}),
    ]
    put(service, *forged)
    problems = audit(service.table).problems
    assert sorted(problem[:23] for problem in problems) == sorted(f"{one.id}: trust" for one in forged)


@pytest.mark.parametrize(
    ("record", "timings", "expected"),
    [
        ({"completion_tokens": [12]}, {"seconds": 282, "load_seconds": 9}, (12, 0.5)),
        ({"completion_tokens": [None], "token_ids": [[1, 2, 3]]}, {"seconds": 0}, (3, None)),
        ({}, None, (None, None)),
        ({"completion_tokens": [10**400], "token_ids": "x"}, {"seconds": 10**400}, (None, None)),
        ({"completion_tokens": [True]}, {"seconds": "3"}, (None, None)),
        ({"completion_tokens": [-1]}, [], (None, None)),
        ({"completion_tokens": [1, 1]}, {"seconds": -1}, (None, None)),
    ],
)
def test_usage_is_taken_where_the_file_has_it(service, record, timings, expected):
    file = make_results() | {"timings": timings}
    data = json.dumps(file | {"records": [one | record for one in file["records"]]}).encode()
    found = dict(zip(("tokens_per_case", "seconds_per_case"), expected, strict=True))
    assert usage(read_results(data).results) == service.submit(data).row.extra["usage"] == found
