"""What an upload says about itself must not win it a second checked row, or spare it a check."""

from submissions.trust import followups, fresh
from submissions.trust.audit import audit
from tests.submissions.trust.test_follow_ups import derive, replayed, sha, upload  # noqa: F401
from tests.support.hub.models import fake_model_files
from tests.support.jobs import Scripted, ask, drain

FLOAT32 = {"dtype": "float32"}


def change(service, row_id, **changes):
    service.table.update("Change a row", lambda edit: edit.put(edit.base.row(row_id).replace(**changes)))


def test_no_other_name_for_the_same_weights_rolls_again(service, sha):  # noqa: F811
    first = upload(service, revision=sha, right=10, settings=FLOAT32)
    for right, revision in enumerate((None, "main", sha.upper(), f" {sha}"), 11):
        upload(service, revision=revision, right=right, settings=FLOAT32)
    for right, settings in enumerate(({}, {"dtype": "int4"}, FLOAT32 | {"user_model": "any"}), 21):
        upload(service, revision=sha, right=right, settings=settings)
    derive(service)
    drain(service, Scripted(**FLOAT32))
    assert [row.trust for row in service.table.latest().rows.values()] == ["replayed"] * 8
    assert [(place.row.id, place.attempts) for place in service.board().ranked()] == [(first, 8)]


def test_a_new_head_is_a_new_entry_though_neither_file_names_a_commit(service, hub, sha):  # noqa: F811
    before = replayed(service, right=10)
    hub.add("org/model", fake_model_files() | {"README.md": b"Trained on."})
    after = replayed(service, right=20)
    assert [place.row.id for place in service.board().ranked()] == [after.id, before.id]


def test_a_replay_is_sized_in_the_dtype_that_it_loads(service, sha):  # noqa: F811
    upload(service, revision=sha, settings={"dtype": "bfloat16"})
    derive(service)
    [replay] = drain(service)
    derive(service)
    assert [job.dtype for job in (replay, *drain(service))] == ["auto", "bfloat16"]


def test_a_second_replay_keeps_the_evidence_of_the_first(service, sha):  # noqa: F811
    row = replayed(service, Scripted(verdict="mismatch", divergences=[{"case": "a"}]), revision=sha)
    followups.retry_follow_ups(service.table, row.id)
    assert service.submission(row.id).history[-1].details == {"from": {"trust": "disputed", "replay": row.replay}}


def test_what_was_skipped_for_its_version_catches_up_once_it_is_carried_over(service, sha):  # noqa: F811
    row_id = upload(service, revision=sha)
    digest = service.submission(row_id).digest
    for work in ("replay", "fresh"):
        change(service, row_id, digest="sha256:" + "0" * 64)
        derive(service)
        assert (getattr(service.submission(row_id), work)["state"], derive(service)) == ("skipped", 0)
        change(service, row_id, digest=digest)
        derive(service)
        assert [job.kind for job in drain(service)] == [work]
    assert service.submission(row_id).fresh["state"] == "done"


def test_the_audit_refuses_a_fresh_result_of_a_seed_that_was_not_drawn(service, hub):
    ask(service, hub, "m")
    [done] = drain(service)
    derive(service)
    [job] = drain(service)
    service.table.update("Change a seed", lambda edit: edit.put(job.replace(seed=job.seed + 1)))
    assert fresh.regraded(service.table, row := service.submission(done.submission)) == row.fresh
    [problem] = audit(service.table).problems
    assert "its seed" in problem
