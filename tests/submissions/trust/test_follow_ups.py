"""Sizes, replays and fresh cases, with scripted jobs."""

import json

import pytest
from typer.testing import CliRunner

from submissions.__main__ import app
from submissions.intake import admission
from submissions.queue import lifecycle
from submissions.queue.capacity import Capacity
from submissions.trust import followups
from submissions.trust.audit import audit
from submissions.trust.followups import FollowUpPlanner
from submissions.worker.executor import JobFailed
from tests.support.hub.models import fake_model_files
from tests.support.jobs import Scripted, ask, drain, fresh_file, raising
from tests.support.stores import results_file
from tooluse1 import suites
from tooluse1.core.errors import InputError

ABOUT = {"safetensors": {"total": 1000, "parameters": {"F32": 1000}}, "cardData": {"license": "mit"}}


@pytest.fixture
def sha(hub):
    return hub.add("org/model", fake_model_files(), **ABOUT)


def upload(service, model="org/model", submitter="ann", **options):
    return service.submit(results_file(model, **options), submitter).row.id


def derive(service):
    """Each time as a process that has just started."""
    return FollowUpPlanner(service.settings, service.table).plan()


def replayed(service, scripted=None, **options):
    row_id = upload(service, **options)
    derive(service)
    drain(service, scripted)
    return service.submission(row_id)


def test_an_upload_is_sized_replayed_and_then_given_fresh_cases(open_service, sha, monkeypatch):
    monkeypatch.setattr("submissions.worker.executor.LocalExecutor", lambda _: Scripted())
    service = open_service(executor="local")
    row_id = upload(service, revision=sha, right=60, settings={"max_new_tokens": 300})
    replay, fresh = service.run_once()
    row = service.submission(row_id)
    assert (row.trust, row.parameters, row.license) == ("replayed", 1000, "mit")
    assert (row.replay["state"], row.replay["request"], row.fresh["request"]) == ("done", replay.id, fresh.id)
    assert fresh.flags == ["--variant-seed", str(row.fresh["seed"]), "--max-new-tokens", "300"]
    assert (fresh.revision, row.fresh["state"], row.fresh["marked"]) == (sha, "done", True)
    assert [event.kind for event in row.history] == ["submitted", "replayed", "fresh"]
    assert (service.run_once(), audit(service.table).problems) == ([], [])


@pytest.mark.parametrize(
    ("named", "evidence", "trust"),
    [
        (True, {"verdict": "mismatch"}, "disputed"),
        (True, {"verdict": "inconclusive"}, "self-reported"),
        (True, {"uploaded_user_turns": True}, "self-reported"),
        (False, {"verdict": "mismatch"}, "self-reported"),
        (False, {}, "replayed"),
    ],
)
def test_what_a_verdict_does(service, sha, named, evidence, trust):
    divergences = [{"gap": float("inf"), "recorded": "\ud800"}] * 60
    row = replayed(service, Scripted(divergences=divergences, **evidence), revision=sha if named else None)
    assert (row.trust, row.replay["state"], row.replay["revision"]) == (trust, "done", sha)
    assert row.replay["divergences"] == [{"gap": None, "recorded": "\ud800"}] * 50
    assert derive(service) == (trust == "replayed")


@pytest.mark.parametrize(
    "scripted",
    [
        Scripted(raising(JobFailed("out_of_memory", "Too large."))),
        Scripted(raising(KeyError("bug"))),
        Scripted(lambda *_: b"[]"),
        Scripted(verdict="mismatch", revision="0" * 40),
        Scripted(verdict="match", records=0),
    ],
)
def test_a_failure_of_ours_moves_no_row_and_can_be_retried(service, sha, scripted):
    row = replayed(service, scripted, revision=sha)
    assert (row.trust, row.replay["state"], derive(service)) == ("self-reported", "skipped", 0)
    assert row.replay["reason"].startswith("The replay could not be finished. ")
    lifecycle.retry(service.table, row.replay["request"])
    assert service.submission(row.id).replay["state"] == "queued"
    drain(service)
    assert service.submission(row.id).trust == "replayed"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": "org/absent"}, "org/absent was not found on the Hub."),
        ({"model": "org/private"}, "org/private was not found on the Hub."),
        ({"model": "local/mine"}, "no model on the Hub"),
        ({"model": "../../etc"}, "no model on the Hub"),
        ({"model": "https://huggingface.co/org/model"}, "no model on the Hub"),
        ({"model": "org/pickled"}, "no safetensors"),
        ({"revision": "pull"}, "not on a branch or tag"),
        ({"revision": "refs/pr/1"}, "not on a branch or tag"),
        ({"revision": "f" * 40}, "has no revision"),
        ({"settings": {"do_sample": True}}, "sampled"),
        ({"settings": {"decoding_overrides": ["repetition_penalty"]}}, "repetition_penalty"),
    ],
)
def test_a_skipped_replay_says_why(service, hub, sha, options, said):
    hub.add("org/private", fake_model_files(), private=True, **ABOUT)
    hub.add("org/pickled", {"pytorch_model.bin": b""})
    pulled = hub.add("org/model", fake_model_files(), "refs/pr/1")
    row = replayed(service, **options | ({"revision": pulled} if options.get("revision") == "pull" else {}))
    assert (row.trust, row.replay["state"], service.requests(follow_ups=True)) == ("self-reported", "skipped", [])
    assert said in row.replay["reason"]
    assert (row.parameters, derive(service)) == (None if "model" in options else 1000, 0)


def test_a_hub_fault_delays_one_model_and_skips_nothing(clock, service, hub, sha):
    hub.add("org/other", fake_model_files())
    delayed, other, follow_ups = (
        upload(service),
        upload(service, "org/other"),
        FollowUpPlanner(service.settings, service.table),
    )
    hub.faults = {"org/model": 503}
    follow_ups.plan()
    assert (service.submission(delayed).replay, service.submission(other).replay["state"]) == ({}, "queued")
    hub.faults, calls = {}, len(hub.calls)
    assert (follow_ups.plan(), len(hub.calls)) == (0, calls)
    clock.advance(31)
    assert (follow_ups.plan(), service.submission(delayed).replay["state"]) == (1, "queued")


def test_a_replay_outwaits_a_hub_that_is_down_during_its_download(clock, service, sha):
    row = replayed(service, down := Scripted(raising(JobFailed("hub_unreachable", "Down."))))
    for _ in range(5):
        clock.advance(86_400)
        drain(service, down)
    clock.advance(86_400)
    drain(service)
    assert (len(down.ran), service.submission(row.id).trust) == (8, "replayed")


def test_a_damaged_row_holds_up_no_other(service, sha, root):
    sound, damaged = upload(service), upload(service, right=1)
    next(root.glob(f"raw/*/*/{damaged}.json")).write_bytes(b"{")
    derive(service)
    assert [service.submission(row_id).replay.get("state") for row_id in (sound, damaged)] == ["queued", None]


def test_follow_ups_go_last_use_no_quota_and_stay_out_of_the_released_list(clock, open_service, hub, sha):
    service = open_service(requests_per_day=2)
    for right in range(3):
        upload(service, right=right)
    derive(service)
    ask(service, hub, "a"), ask(service, hub, "b")
    assert [(q.request.model, q.position) for q in service.requests()] == [("org/a", 1), ("org/b", 2)]
    assert (service.health().queue_depth, service.health().follow_ups) == (2, 3)
    clock.advance(7 * 3600)
    assert [request.kind for request in drain(service)] == ["replay", "evaluate", "evaluate", "replay", "replay"]


def test_follow_ups_leave_half_of_the_gpu_budget_to_people(clock, open_service, hub, sha, monkeypatch):
    monkeypatch.setattr("submissions.queue.heartbeats.executor_capacity", lambda _: Capacity(24, True))
    service, hourly = open_service(gpu_hours_per_day=2), Scripted(lambda *_: clock.advance(3600))
    upload(service), upload(service, right=1)
    derive(service)
    assert len(drain(service, hourly)) == 1
    ask(service, hub, "a")
    assert [request.kind for request in drain(service, hourly)] == ["evaluate"]


def test_a_burst_is_one_commit_and_asks_about_each_model_once(open_service, hub, sha):
    service = open_service(store="hf://datasets/org/board")
    for right in range(4):
        upload(service, right=right)
    repo, follow_ups = hub.repo("org/board"), FollowUpPlanner(service.settings, service.table)
    commits = len(repo.log)
    assert (follow_ups.plan(), len(repo.log)) == (4, commits + 1)
    assert sum(path == "/api/models/org/model" for _, path in hub.calls) == 2  # For its size, and to vet it.
    upload(service, right=5)
    assert (follow_ups.plan(), follow_ups.plan(at_once=True)) == (0, 1)


def test_two_processes_draw_one_seed(service, open_service, hub, monkeypatch):
    def race():
        monkeypatch.setattr(followups.fresh, "draw_seed", lambda: 1)
        derive(open_service())
        return 2

    ask(service, hub, "m")
    [done] = drain(service)
    monkeypatch.setattr(followups.fresh, "draw_seed", race)
    assert derive(service) == 0
    assert [service.submission(done.submission).fresh["seed"], *(r.seed for r in drain(service))] == [1, 1]


def test_a_fresh_file_of_another_seed_is_refused(service, hub):
    ask(service, hub, "m")
    [done] = drain(service)
    derive(service)
    drain(service, Scripted(lambda request, *_: fresh_file(request, seed=7)))
    row = service.submission(done.submission)
    assert (row.trust, row.fresh["state"]) == ("evaluated", "skipped")
    followups.retry_follow_ups(service.table, row.id)
    derive(service)
    drain(service)
    assert service.submission(row.id).fresh["state"] == "done"


def test_bundled_rows_are_replayed_only_when_the_operator_asks(open_service, hub):
    service = open_service(seed_results=True)
    first, second, *_ = service.table.latest().rows.values()
    hub.add(first.model, fake_model_files())
    repo = hub.repos[first.model.lower()]
    repo.commits[first.revision], repo.history["refs/heads/main"] = fake_model_files(), [first.revision]
    derive(service)
    assert service.requests(follow_ups=True) == []
    assert f"retry {second.id}" in service.submission(second.id).replay["reason"]
    followups.retry_follow_ups(service.table, first.id)
    derive(service)
    with pytest.raises(InputError, match="waiting for its replay"):
        followups.retry_follow_ups(service.table, first.id)
    assert [request.row for request in drain(service)] == [first.id]


def test_a_space_checks_the_bundled_rows_also_those_that_were_skipped_before(open_service, hub):
    first, *_ = (service := open_service(seed_results=True)).table.latest().rows.values()
    hub.add(first.model, fake_model_files())
    repo = hub.repos[first.model.lower()]
    repo.commits[first.revision], repo.history["refs/heads/main"] = fake_model_files(), [first.revision]
    derive(service)
    space = open_service(replay_bundled=type(service.settings).from_env({"SPACE_ID": "org/board"}).replay_bundled)
    derive(space)
    drain(space)
    assert space.submission(first.id).trust == "replayed"


def test_replays_that_were_switched_off_catch_up_when_they_are_switched_on(service, open_service, sha):
    row = replayed(open_service(replay_uploads=False))
    assert (row.replay["reason"], row.parameters) == ("This board does not replay uploads.", 1000)
    derive(service)
    drain(service)
    assert (service.submission(row.id).trust, derive(open_service(fresh_cases=False))) == ("replayed", 0)


def test_nothing_is_run_for_a_withdrawn_row(service, sha):
    row_id = upload(service)
    derive(service)
    admission.withdraw(service.table, row_id, "Sent by mistake.")
    [ended] = drain(service, scripted := Scripted())
    assert (ended.failure.code, scripted.ran) == ("withdrawn", [])


@pytest.mark.parametrize("name", ["acebench-en", "tooltalk"])
def test_a_job_on_another_suite_finishes_and_gets_no_fresh_cases(service, hub, shared, name):
    def play(request, *_):
        suite, records = suites.load(name), []
        for unit in suite.units():
            episode, outputs = suite.play(*unit), []
            with pytest.raises(StopIteration):
                next(episode)
                while outputs.append("No.") or episode.send("No."):
                    pass
            records.append({"case": unit.case, "outputs": outputs})
        file = json.loads(results_file(request.model, revision=request.revision, records=records))
        file["settings"]["max_new_tokens"] = suite.standard_max_new_tokens
        return json.dumps(file | {"suite": {"name": name, "digest": suite.digest}}).encode()

    ask(service, hub, "m", suite=name)
    [done] = drain(service, Scripted(play))
    row = service.submission(done.submission)
    assert (row.suite, row.trust, row.total, derive(service)) == (name, "evaluated", len(suites.load(name).cases), 0)


def test_retry_takes_a_submissions_id(service, sha, monkeypatch):
    row = replayed(service, Scripted(verdict="inconclusive"))
    monkeypatch.setenv("TOOLUSE1_STORE", service.settings.store)
    assert CliRunner().invoke(app, ["retry", row.id]).output == f"Submission {row.id} will be vetted for a replay.\n"
    derive(service)
    drain(service)
    assert service.submission(row.id).trust == "replayed"
