"""One request gives a prompted and a native row, and a withdrawn result can be made again."""

import json

import pytest

from submissions.intake.admission import withdraw
from submissions.queue import lifecycle
from submissions.store.records import Request
from submissions.trust.audit import audit
from submissions.trust.followups import FollowUpPlanner
from submissions.trust.regrade import regrade_all
from submissions.worker.executor import JobFailed
from submissions.worker.jobs import Worker
from tests.support.hub.models import fake_model_files
from tests.support.jobs import Scripted, ask, drain, fresh_file
from tests.support.stores import results_file
from tooluse1.core.errors import InputError

LOCAL = {"backend": "transformers", "dtype": "float32"}


def natively(data):
    file = json.loads(data)
    file["records"] = [record | {"protocol": "native"} for record in file["records"] if record["protocol"] == "json"]
    file["settings"] |= LOCAL | {"native_tools": True}
    return json.dumps(file).encode()


def with_tools(request, *_):
    """What the harness writes for a model whose template takes tools."""
    if request.kind == "replay":
        return None
    settings = LOCAL | {"native_tools_supported": True}
    data = results_file(request.model, revision=request.revision, settings=settings, made=request.started_at)
    data = fresh_file(request) if request.kind == "fresh" else data
    return natively(data) if "--native-tools" in request.flags else data


def follow_up(service):
    FollowUpPlanner(service.settings, service.table).plan()
    return drain(service, Scripted(with_tools))


def ranked(service, native):
    return [place.row for place in service.board().ranked(native=native)]


def test_one_request_gives_both_rows_each_with_its_fresh_cases(open_service, hub):
    service = open_service(requests_per_day=2)
    ask(service, hub, "a")
    ask(service, hub, "b")
    ran = drain(service, Scripted(with_tools))
    assert [(r.model, r.native, r.state) for r in ran] == [
        (model, native, "finished") for model in ("org/a", "org/b") for native in (False, True)
    ]
    assert (ran[0].native_request, ran[1].dtype) == (ran[1].id, "float32")
    assert not service.request("org/a", submitter="ann").created
    assert len(follow_up(service)) == 4
    for native in (False, True):
        assert [(row.trust, row.fresh["state"]) for row in ranked(service, native)] == [("evaluated", "done")] * 2
    assert audit(service.table).problems == []
    report = regrade_all(service.table)
    assert (report.problems, report.counts["regraded"]) == ([], 0)


def test_the_native_run_is_queued_by_the_commit_that_publishes_the_prompted_row(open_service, hub):
    service = open_service()
    ask(service, hub, "a")
    Worker(service.settings, service.table, Scripted(with_tools)).run_next()
    [second] = drain(restarted := open_service(), Scripted(with_tools))
    assert [row.id for row in ranked(restarted, True)] == [second.submission]


def test_a_template_without_tools_gets_one_row(service, hub):
    ask(service, hub, "a")
    assert [request.native_request for request in drain(service)] == [None]


def test_a_failed_native_run_leaves_the_prompted_row_and_can_be_requested_again(service, hub):
    ask(service, hub, "a")
    first, second = drain(service, Scripted(lambda request, *_: with_tools(request.replace(flags=[]))))
    assert (first.state, second.state, second.failure.code) == ("finished", "failed", "invalid_result")
    again = service.request("org/a")
    assert (again.created, again.request.id) == (True, second.id)
    drain(service, Scripted(with_tools))
    assert (len(ranked(service, False)), len(ranked(service, True))) == (1, 1)


def test_a_model_that_an_earlier_release_evaluated_gets_its_native_row_on_request(service, hub):
    hub.add("org/a", fake_model_files() | {"chat_template.jinja": b"{{ tools }}"})
    ask(service, hub, "a")
    [done] = drain(service)
    released = Request(**done.model_dump(exclude={"template_names_tools"}))
    service.table.update("As released", lambda edit: edit.put(released))
    assert service.request("org/a").request.native
    assert [request.state for request in drain(service, Scripted(with_tools))] == ["finished"]


def test_a_native_upload_is_replayed_and_then_played_on_fresh_cases(service, hub):
    sha = hub.add("org/a", fake_model_files())
    row = service.submit(natively(results_file("org/a", revision=sha))).row
    assert [job.kind for job in follow_up(service) + follow_up(service)] == ["replay", "fresh"]
    row = service.submission(row.id)
    assert (row.trust, row.fresh["state"], audit(service.table).problems) == ("replayed", "done", [])


@pytest.mark.parametrize("by_operator", [False, True])
@pytest.mark.parametrize("same_bytes", [False, True])
def test_a_withdrawn_result_can_be_made_again(service, hub, by_operator, same_bytes):
    def made(request, *_):
        return results_file(request.model, revision=request.revision, made=request.started_at)

    def run():
        return drain(service, Scripted() if same_bytes else Scripted(made))

    request = ask(service, hub, "a")
    [first] = run()
    with pytest.raises(InputError, match="finished"):
        lifecycle.retry(service.table, request.id)
    withdraw(service.table, first.submission, "The worker was misconfigured.")
    again = lifecycle.retry(service.table, request.id) if by_operator else ask(service, hub, "a")
    assert (again.id, again.state, again.submission) == (request.id, "pending", None)
    assert audit(service.table).problems == []
    [second] = run()
    assert [row.id for row in ranked(service, False)] == [second.submission]
    assert audit(service.table).problems == []


@pytest.mark.parametrize("code", ["non_finite_logits", "context_too_small", "unsupported_quantization"])
def test_a_models_own_fault_fails_the_request_at_once(service, hub, code):
    def fail(*_):
        raise JobFailed(code, "The cause.")

    ask(service, hub, "a")
    [failed] = drain(service, Scripted(fail))
    assert (failed.state, failed.attempts, failed.failure.reason, service.rows()) == ("failed", 1, "The cause.", {})
